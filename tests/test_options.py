"""The options, seeds and defaults of `fit_conditional`, and what each one changes."""

import dataclasses

import numpy as np
import pytest
from scipy import stats

import course_lib as cl
from course_lib.objectives.base import Batch, Objective
from course_lib.objectives.conditional import OBJECTIVES
from course_lib.objectives.diffusion import Diffusion
from course_lib.objectives.gan import GAN
from course_lib.objectives.model import LearnedLaw
from course_lib.objectives.moments import Moments

pytestmark = pytest.mark.filterwarnings("ignore:With steps")
X, Y = cl.TwoBranch(blur=0.1).sample(2000, seed=0)
RNG = np.random.default_rng


def fit(objective="gaussian", **options):
    return cl.fit_conditional(objective, X, Y, **{"steps": 2} | options)


def batch(y):
    return Batch(np.zeros((len(y), 1)), y[:, None], np.zeros((len(y), 1)), 1.0)


@pytest.mark.parametrize(
    ("objective", "option", "default", "taken", "refused"),
    [
        ("mixture", "components", 5, [1], [0, 1.5]),
        ("flow", "pieces", 6, [0], [-1]),
        ("vae", "warm_up", 0.4, [0, 1], [-0.01, 1.01]),
        ("gan", "blur", 0.5, [0, 10], [-0.01, 10.01]),
        ("diffusion", "levels", 48, [1], [0]),
        ("moments", "observables", None, [[abs]], []),
    ],
)
def test_an_option_has_its_documented_default_and_range(objective, option, default, taken, refused):
    assert getattr(OBJECTIVES[objective](), option) == default
    for value in taken:
        assert getattr(fit(objective, **{option: value}).objective, option) == value
    for value in refused:
        with pytest.raises(ValueError, match=option):
            fit(objective, **{option: value})


@pytest.mark.parametrize("objective", ["squared", "gaussian", "mixture", "flow", "moments", "vae"])
def test_training_lowers_the_loss(objective):
    model = fit(objective, steps=150)
    features, trend = model.scaling(X)
    data = Batch(features, (Y[:, None] - trend) / model.scaling.unit, trend, model.scaling.unit)
    first, last = (model.objective.loss(model.at_stage(k).theta, data, RNG(0)) for k in (0, -1))
    assert last < first - 0.2


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_every_objective_has_settings_that_adam_can_use(objective):
    method = OBJECTIVES[objective]()
    assert 0 < method.learning_rate < 0.1 and 0 <= method.decay < 0.1 and 0 <= method.momentum < 1


def test_nothing_goes_to_disk_unless_asked_and_sure_to_repeat(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path))
    fit(), fit(seed=RNG(0), cache=True), fit("moments", observables=[abs], cache=True)
    cl.diagnose(X, Y + 1)
    assert list(tmp_path.iterdir()) == []
    cl.diagnose(X, Y + 2, cache=True)
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("objective", ["auto", "gaussian"])
def test_a_model_is_frozen_and_follows_its_seed(objective):
    steps = {} if objective == "auto" else {"steps": 2}
    models = [
        cl.fit_conditional(objective, X[:60], Y[:60], seed=seed, **steps)
        for seed in (RNG(1), RNG(1), RNG(2), 1)
    ]
    means = [m.mean([0.3])[0] for m in models]
    assert means[0] == means[1] and len(set(means)) == 3
    assert models[0].inputs == ["x"] and len(repr(models[0])) < 60
    with pytest.raises(dataclasses.FrozenInstanceError):
        models[0].name = "other"
    if objective == "auto":
        same = cl.fit_stack(X[:60], Y[:60], seed=1)
        assert np.array_equal(models[3].stack.fold, same.fold)
        assert not np.array_equal(models[0].stack.fold, models[2].stack.fold)


def test_only_a_diffusion_model_has_a_path_and_options():
    model = fit("diffusion").with_options(levels=3)
    sigmas, draws = model.denoising_path([0, 0.5], 0)
    assert sigmas[[0, -1]] == pytest.approx([20 * model.scaling.unit, 0]) and draws.shape == (4, 2)
    assert draws[-1] == pytest.approx(model.sample([0, 0.5], 0))
    for call in (lambda: fit().with_options(levels=3), lambda: fit().denoising_path([0], 0)):
        with pytest.raises(ValueError, match="gaussian"):
            call()


@pytest.mark.parametrize("rows", [30, 500, 10_000])
def test_by_default_a_small_table_gets_fewer_steps(rows, monkeypatch):
    lengths = []

    def train(method, theta, data, units, length, rng):
        lengths.append(length)
        raise InterruptedError

    monkeypatch.setattr("course_lib.objectives.conditional.train", train)
    with pytest.raises(InterruptedError):
        cl.fit_conditional("mixture", *cl.TwoBranch().sample(rows, 0))
    assert lengths == [np.clip(300 * rows // 128, 400, 3000)]


def test_a_diffusion_model_trains_on_levels_around_its_spread():
    seen = []

    class Watched(Diffusion):
        def denoise(self, theta, noisy, sigma, x):
            seen.append(np.log(sigma[:, 0]))
            return noisy

    Watched().loss(None, batch(np.zeros(20_000)), RNG(0))
    quartiles = stats.norm(-1, 1.4).ppf([0.25, 0.5, 0.75])
    assert np.quantile(seen[0], [0.25, 0.5, 0.75]) == pytest.approx(quartiles, abs=0.05)


def test_the_gan_keeps_its_blur_on_point_masses_and_is_judged_by_its_crps():
    coin, smooth = GAN(), GAN()
    coin.start(batch(np.arange(200.0) % 2), RNG(0))
    smooth.start(batch(RNG(0).normal(size=200)), RNG(0))
    assert (coin.kept, smooth.kept) == (1, 0.1)
    standard = [(np.array([[0.0], [1], [0]]), np.zeros(1))], None
    score = smooth.held_out_loss(standard, batch(RNG(1).normal(size=20_000)), RNG(2))
    assert np.exp(score) == pytest.approx(1 / np.sqrt(np.pi), rel=0.02)


def test_a_long_tail_weakens_the_pull_on_a_moment_model():
    for y, weaker in [(np.array([-1, 0.5, 1.0]), 1), (np.array([0, 0, 0, 4.0]), 48)]:
        method = Moments()
        method.start(batch(y), RNG(0))
        assert method.decay == pytest.approx(0.001 / weaker)


def test_the_two_interfaces_name_what_they_need():
    assert Objective.__abstractmethods__ == {"start", "loss", "draw"}
    assert LearnedLaw.__abstractmethods__ == {"_outcomes", "_draws", "_log_density", "inputs"}
    assert batch(Y).progress == batch(Y).rows([0]).progress == 1
