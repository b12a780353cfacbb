"""What runs in a browser needs only NumPy, and agrees with SciPy."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import optimize, special, stats

import course_lib as cl
from course_lib import laws
from course_lib._internal.noises import Coin, GammaTwo, Normal
from course_lib.diagnostics._machinery.tails import chi_squared_tail

BLOCK = """
import sys

class OnlyNumPy:
    def find_spec(self, name, path=None, target=None):
        if name.partition(".")[0] not in {"numpy", "course_lib", *sys.stdlib_module_names}:
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, OnlyNumPy())
"""
CALLS = """
import doctest, importlib, pickle
import numpy as np
import course_lib as cl

for name in '''
    laws bases traps datasets coarse_graining scores checks _internal.tables lorenz96.equations
    fields field_scores
    fitting.least_squares fitting.polynomials fitting.other_losses fitting.holdout
    diagnostics.probes diagnostics.regimes diagnostics.paper_rule
    objectives.divergence objectives.gaussian objectives.latent_noise
'''.split():
    failed, tried = doctest.testmod(importlib.import_module(f"course_lib.{name}"))
    assert tried and not failed, name

for law in cl.TwoBranch(blur=0.1), cl.laws.heteroscedastic(), cl.laws.skewed():
    x, y = law.sample(600, seed=0)
    model = pickle.loads(pickle.dumps(cl.fit_gaussian(x, y, 9, 2)))
    assert model.nll(x, y) < cl.gaussian_nll(y, y.mean(), y.std())
    for fit in cl.fit_polynomial, cl.fit_median, cl.fit_mode:
        assert law.gap(fit(x, y, 9).predict) < 1
    assert law.gap(cl.fit_and_hold_out(np.c_[x], y, groups=np.arange(600) // 3).predict) < 0.1
for make in cl.traps.TRAPS.values():
    trap = make(0)
    x, y = trap.law.sample(600, seed=0)
    for groups in None, np.arange(600) // 3:
        options = {"degree": trap.degree, "tolerance": 0.1, "groups": groups}
        assert "Table 1" in str(cl.paper_rule(x, y, trap.predict(x), **options))
for name in "sunlight", "penguins", "engel":
    assert cl.datasets.load(name)
importlib.import_module("course_lib.palette")
"""


def run_with_numpy_alone(code):
    return subprocess.run([sys.executable, "-c", BLOCK + code], capture_output=True, text=True)


def test_the_light_half_of_the_library_works_with_numpy_alone():
    done = run_with_numpy_alone(CALLS)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_other_half_names_the_package_that_it_lacks():
    done = run_with_numpy_alone("from course_lib import diagnose")
    assert "ModuleNotFoundError: scipy" in done.stderr


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(Normal(), stats.norm()), (GammaTwo(), stats.gamma(2)), (Coin(), stats.bernoulli(0.5))],
)
def test_a_noise_gives_the_same_law_and_stream_as_scipy(ours, theirs):
    ours, theirs = (laws.LocationScale(np.sin, np.cos, noise) for noise in (ours, theirs))
    x, y = ours.sample(200, seed=0)
    assert y == pytest.approx(theirs.sample(200, seed=0).y, abs=1e-14)
    if ours.noise != Coin():
        assert ours.log_density(3 * y, x) == pytest.approx(theirs.log_density(3 * y, x))


def test_the_skewed_law_has_gamma_noise():
    assert laws.skewed().noise == GammaTwo()


def test_the_quadrature_agrees_with_scipy():
    nodes, weights = special.roots_legendre(1000)
    assert np.abs(laws.NODES - nodes).max() < 1e-15
    assert np.abs(laws.WEIGHTS - weights / 2).max() < 1e-12


@pytest.mark.parametrize("freedom", [1, 2, 2.5, 7, 30, 999, 10**7, np.inf])
def test_critical_t_agrees_with_scipy(freedom):
    for probes, alpha in (1, 0.99), (1, 0.05), (40, 0.05), (10**4, 1e-8):
        expected = stats.t.isf(alpha / probes / 2, freedom)
        assert cl.critical_t(probes, alpha, freedom) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("freedom", [1, 2, 3, 10, 55, 2000])
def test_the_tail_of_chi_squared_agrees_with_scipy(freedom):
    for statistic in freedom * np.array([0, 0.01, 1, 1.2, 30]):
        expected = stats.chi2.sf(statistic, freedom)
        assert chi_squared_tail(statistic, freedom) == pytest.approx(expected, rel=1e-9, abs=1e-300)


@pytest.mark.parametrize("level", [0.001, 0.3, 0.5, 0.95])
@pytest.mark.parametrize("kind", ["heavy tails", "ties"])
def test_a_quantile_fit_has_the_least_loss_that_a_linear_programme_finds(kind, level):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=200), rng.standard_cauchy(200)
    if kind == "ties":
        x, y = x.round(), y.round().clip(0, 3)
    powers = np.vander(x, 4).T
    least = -optimize.linprog(-y, A_eq=powers, b_eq=np.zeros(4), bounds=(level - 1, level)).fun
    r = y - cl.fit_quantile(x, y, 3, level).predict(x)
    assert np.maximum(level * r, (level - 1) * r).sum() == pytest.approx(least, rel=1e-9)


def test_a_table_lines_up_cells_that_are_long_missing_or_of_several_lines():
    table = cl.Table(["a", "b"], [["one\ntwo", "x"], ["longest"], ["", "y"]])
    lines = ["a        b", "-------  ---", "one      x", "two", "longest", "         y"]
    assert repr(table).splitlines() == lines
