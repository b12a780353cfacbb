"""What every model of `fit_conditional` can do, and the tables that it takes."""

import subprocess
import sys
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import course_lib as cl
from course_lib import figures
from course_lib.objectives._machinery import stopping, storage
from course_lib.objectives.conditional import OBJECTIVES

X, Y = cl.laws.heteroscedastic().sample(600, seed=0)
AT = np.array([-0.6, 0.1, 0.7])
EVERY = ["auto", *OBJECTIVES]
pytestmark = pytest.mark.filterwarnings("ignore:With steps=")


@cache
def fitted(objective):
    return cl.fit_conditional(objective, X, Y, steps=None if objective == "auto" else 150)


def people(n, seed):
    """The output is the size, plus 5 in the north, plus noise of std 0.5."""
    rng = np.random.default_rng(seed)
    size, region = rng.uniform(0, 4, n), rng.choice(["north", "south", "east"], n)
    table = {
        "size": size,
        "region": region,
        "kind": pd.Categorical(rng.choice(["a", "b"], n)),
        "member": rng.random(n) < 0.5,
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, n), "D"),
        "age": pd.Series(rng.integers(20, 70, n), dtype="Int64").mask(rng.random(n) < 0.2),
    }
    return pd.DataFrame(table), size + 5 * (region == "north") + 0.5 * rng.normal(size=n)


@pytest.mark.parametrize("objective", EVERY)
def test_the_mean_and_the_quantiles_are_those_of_the_draws(objective):
    model, levels = fitted(objective), np.array([0.05, 0.5, 0.95])
    G, quantiles = model.sample(AT, seed=0, count=4000), model.quantile(AT, levels)
    assert (np.abs(model.mean(AT) - G.mean(axis=1)) < 0.1 * G.std(axis=1)).all()
    below = (G[:, :, None] <= quantiles[:, None, :]).mean(axis=1)
    assert np.abs(below - levels).max() < 0.04
    assert model.interval(AT) == pytest.approx(quantiles[:, [0, 2]])
    assert model.quantile(AT[1:2], 0.5) == pytest.approx(quantiles[1:2, 1])  # with no other rows
    fine = model.quantile(AT, [1e-9, 1e-4, *np.linspace(0.001, 0.999, 99), 1 - 1e-4, 1 - 1e-9])
    assert np.isfinite(fine).all() and (np.diff(fine) >= 0).all()


def test_a_gaussians_quantiles_are_its_closed_form():
    model, levels = fitted("gaussian"), [0.001, 0.05, 0.3, 0.95]
    features, trend = model.scaling(AT)
    mu, s = (model.scaling.unit * part for part in model.objective.parts(model.theta, features))
    assert model.mean(AT) == pytest.approx((trend + mu)[:, 0])
    z = (model.quantile(AT, levels) - trend - mu) / s
    assert np.abs(z - stats.norm.ppf(levels)).max() < 0.02


@pytest.mark.parametrize("objective", ["auto", "gan"])
def test_a_seed_goes_by_either_name(objective):
    model = fitted(objective)
    ways = [{"seed": 3}, {"rng": 3}, {"rng": np.random.default_rng(3)}]
    for way in ways[:2]:
        assert np.array_equal(model.sample(AT, **way), model.sample(AT, 3))
    for way in ways:
        many = cl.draw_many(model.sample, AT, 5, **way)
        assert many == pytest.approx(model.sample(AT, 3, count=5))
    assert not np.array_equal(model.sample(AT, 3), model.sample(AT, 4))
    for way in ({}, {"seed": 1, "rng": 2}):
        with pytest.raises(TypeError, match="one seed"):
            model.sample(AT, **way)


def test_a_saved_model_is_the_same_in_another_process(tmp_path):
    models = {name: fitted(name) for name in EVERY}
    models["own"] = cl.fit_conditional("moments", X, Y, observables=[lambda y: y], steps=5)
    for name, model in models.items():
        model.save(tmp_path / name)
    code = (
        "import sys, numpy, course_lib\n"
        "numpy.save('out', [course_lib.load_model(n).sample([0.1], 0) for n in sys.argv[1:]])"
    )
    subprocess.run([sys.executable, "-c", code, *models], cwd=tmp_path, check=True)
    expected = [model.sample([0.1], 0) for model in models.values()]
    assert np.array_equal(np.load(tmp_path / "out.npy"), expected)


def test_a_file_that_cannot_be_trusted_to_match_is_refused(tmp_path, monkeypatch):
    path = tmp_path / "model"
    with pytest.raises(ValueError, match="no folder"):
        fitted("gan").save(tmp_path / "missing" / "model")
    fitted("gan").save(path)
    whole = path.read_bytes()
    for content, cause in [(b"x,y\n1,2\n", "not a file that"), (whole[:-9], "damaged")]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=cause):
            cl.load_model(path)
    path.write_bytes(whole)
    monkeypatch.setattr(storage, "FORMAT", storage.FORMAT + 1)
    with pytest.raises(ValueError, match="saved with format"):
        cl.load_model(path)


@pytest.mark.parametrize("objective", ["auto", "gaussian"])
def test_a_frame_is_read_by_name(objective):
    (x, y), (new, y_new) = people(300, 0), people(500, 1)
    y[[5, 9]] = np.nan
    with pytest.warns(UserWarning, match="Left out 2 of 300 rows"):
        model = cl.fit_conditional(objective, x, y)
    mean = model.mean(new)
    assert cl.mean_squared_error(y_new, mean) < 1.4 * 0.5**2
    assert np.array_equal(model.mean(new[new.columns[::-1]].assign(other="?")), mean)
    assert np.isfinite(model.interval(new[:5].assign(region="west", size=None))).all()
    with pytest.raises(ValueError, match="no column 'region'"):
        model.mean(new.drop(columns="region"))

    grid = np.linspace(-10, 20, 1500)
    density = model.density(grid, new[:1])
    assert np.trapezoid(density, grid) == pytest.approx(1, abs=0.01)
    assert np.trapezoid(density * grid, grid) == pytest.approx(mean[0], abs=0.02)
    for row in (new.iloc[0], list(new.iloc[0])):
        assert model.density(grid[::100], row) == pytest.approx(density[::100])
    assert figures.calibration(model, new[:50], y_new[:50]).png()


def test_an_array_may_have_gaps():
    x = np.where(X > 0.5, np.nan, X)
    model = cl.fit_conditional("auto", x, Y + 10 * np.isnan(x))
    assert model.mean([np.nan])[0] == pytest.approx(10 + Y[X > 0.5].mean(), abs=0.5)


@pytest.mark.parametrize("objective", ["auto", "mixture"])
def test_a_stray_output_is_named_and_left_out(objective):
    options = {} if objective == "auto" else {"steps": 30}
    y = np.where(np.arange(600) == 17, -9999, Y)
    with pytest.warns(UserWarning, match=r"^Row 17 \(y = -9999\) holds 100%.*Left out 1 of"):
        model = cl.fit_conditional(objective, X, y, **options)
    clean = cl.fit_conditional(objective, np.delete(X, 17), np.delete(Y, 17), **options)
    assert np.array_equal(model.sample(X, 0), clean.sample(X, 0))


def test_a_code_for_unknown_in_many_rows_is_named():
    with pytest.warns(UserWarning, match="^30 rows have y = -9999, far from"):
        cl.fit_conditional("auto", X, np.where(np.arange(600) % 20, Y, -9999))


def test_a_rare_event_is_named_and_kept():
    claims = np.where(np.arange(600) % 150 == 0, 100.0, 0)
    with pytest.warns(UserWarning, match="part of the law"):
        model = cl.fit_conditional("auto", X, claims)
    assert model.mean(X).mean() == pytest.approx(claims.mean(), rel=0.5)


@pytest.mark.parametrize("seed", range(3))
def test_a_group_is_held_out_whole(seed):
    rng = np.random.default_rng(seed)
    units = np.unique(rng.integers(40, size=500), return_inverse=True)[1]
    held, trained = stopping.hold_out(units, rng)
    assert sorted([*held, *trained]) == list(range(500)) and 70 < len(held) <= 100
    assert not set(units[held]) & set(units[trained])


@pytest.mark.parametrize("objective", ["auto", "gaussian"])
def test_with_groups_the_law_is_the_one_for_a_new_group(objective):
    """x only tells the groups apart, and each has an offset of its own."""
    groups, covered = np.arange(60).repeat(10), []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        x, y = rng.random(60)[groups], rng.normal(size=60)[groups] + 0.05 * rng.normal(size=600)
        steps = None if objective == "auto" else 200
        model = cl.fit_conditional(objective, x, y, groups=groups, steps=steps)
        covered.append(np.diff(stats.norm.cdf(model.interval(rng.random(200)))).mean())
    assert np.mean(covered) > 0.8


def test_the_figure_tells_a_calibrated_model_from_a_collapsed_one():
    x, y = cl.laws.heteroscedastic().sample(1000, seed=1)
    titles = [figures.calibration(fitted(n), x, y).axes[1].get_title() for n in ("auto", "squared")]
    good, bad = (int(title.split()[-1].rstrip("%")) for title in titles)
    assert 85 <= good <= 95 and bad < 40


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: fitted("auto").quantile(AT, [5, 95]), "below 1"),
        (lambda: fitted("auto").interval(AT, 90), "level must be"),
        (lambda: fitted("auto").sample(AT, 0, count=0), "count must be"),
        (lambda: fitted("auto").mean(np.ones((3, 2))), "1 input"),
        (lambda: fitted("auto").density([1, 2], AT), "rows differ"),
        (lambda: cl.fit_conditional("auto", X, Y, steps=5), "no options"),
        (lambda: cl.fit_conditional("auto", X, 0 * Y), "constant"),
        (lambda: cl.fit_conditional("auto", X, Y, groups=X > 0), "too few groups"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
