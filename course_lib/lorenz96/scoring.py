"""Score closures on weather and on climate, beside the built-in ones and the truth (chapter 15)."""

from collections.abc import Mapping, Sequence

from course_lib._internal.arrays import require_between, require_whole
from course_lib.lorenz96._machinery.called_runs import OwnClosure
from course_lib.lorenz96._machinery.judging import judge, system_of
from course_lib.lorenz96._machinery.scorecard import Result, Scorecard
from course_lib.lorenz96._machinery.true_runs import UNSTATED, true_run
from course_lib.lorenz96.climate import compare_climates
from course_lib.lorenz96.closures import LONG_RUN, fit_closure
from course_lib.lorenz96.reduced_model import Closure
from course_lib.lorenz96.system import Lorenz96

TRUTH = "truth, another run"
REFERENCE_SEED, TRUTH_SEEDS = 1_000_000, 3_000_000  # never trained on


def score(
    closures: OwnClosure | Closure | Mapping[str, OwnClosure | Closure],
    *,
    system: Lorenz96 = UNSTATED,
    duration: float = 2000,
    seed: int = 0,
    beside: Sequence[str] = ("mean", "calibrated"),
) -> Scorecard:
    """Judge closures by their climate and by their forecasts (chapter 15).

    The climate is `compare_climates` against a long true run. Another true run, as long as the
    rollouts, shows how well a perfect closure would do. The weather is 80 forecasts of 8 members,
    before each of which a closure is shown half a time unit of the true past. A blow-up is a
    result, with its time. `figures.closure_report` shows the table and its figure.

    Parameters
    ----------
    closures : a closure, or a dict of them by name
        Anything that `rollout` takes.
    system : Lorenz96
        By default the standard one, or that of a `Closure` among them.
    duration : float
        Of each rollout, and at least 200.
    seed : int
    beside : names for `fit_closure`
        These are trained on `system` itself.

    Examples
    --------
    >>> from course_lib import lorenz96
    >>> card = lorenz96.score(lambda x, rng: 3 * x, duration=200, beside=[])
    >>> card["yours"].blew_up_at < 5
    True
    """
    require_between(duration, "duration", 200)
    require_whole(seed, "seed")
    named = dict(closures) if isinstance(closures, Mapping) else {"yours": closures}
    system = system_of(named.values()) if system is UNSTATED else system
    for name in beside:
        named[f"built-in {name}"] = fit_closure(name, seed=0, system=system)
    reference = true_run(system, LONG_RUN, REFERENCE_SEED).x

    results = {name: judge(each, system, reference, duration, seed) for name, each in named.items()}
    again = true_run(system, duration, TRUTH_SEEDS + seed).x[None]
    results[TRUTH] = Result(again, compare_climates(again, reference))
    return Scorecard(system, reference, results)
