"""The rules of the verdict, on evidence whose every number is set by hand."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import course_lib as cl
from course_lib.diagnostics._machinery.cells import Grid
from course_lib.diagnostics._machinery.joint import Direction
from course_lib.diagnostics._machinery.shares import Share
from course_lib.diagnostics.challenge import Challenge, challenge
from course_lib.diagnostics.verdict import Diagnosis

X, Y = cl.TwoBranch().sample(100, seed=0)
Z95, Z99 = stats.t.isf([0.025, 0.01], 49)


def exactly(share):
    return Share(share, 0, 0)


def cells(share):
    return (Grid((0,), exactly(share), 0, 1),)


MEASURED = cl.diagnose(X, Y, 0 * Y).evidence
CLEAN = replace(
    MEASURED,
    case=MEASURED.case._replace(names=tuple("abcde")),
    **{"rows": 2500, "groups": 50, "mean_square": 2.0, "variance": 8.0, "concentration": 0},
    **{"mean_square_error": 0, "unexplained_error": 0, "importances": np.zeros(0)},
    **{"joint": exactly(0), "directions": (), "grids": cells(0), "challenge": Challenge(2.0, 0)},
    overfits=False,
)


def judge(tolerance=1, epsilon=0.01, **changes):
    return Diagnosis(replace(CLEAN, **changes), tolerance, epsilon)


def gain(share, error=0, **others):
    return Challenge(2 * (1 - share), 0, share, error, **others)


def probe(correlation, error=0, name="probe"):
    return Direction(name, (0,), correlation, error)


# What is changed, the value at which the verdict turns, and the verdicts below and above it.
TURNS = [
    (lambda v: {"joint": exactly(v)}, 0.07, "III", "I"),
    (lambda v: {"joint": exactly(v), "epsilon": 0.002}, 0.014, "III", "I"),
    (lambda v: {"joint": exactly(v), "epsilon": 0.5}, 0.0875, "III", "I"),
    (lambda v: {"grids": cells(v)}, 0.07, "III", "I"),
    (lambda v: {"concentration": v}, 0.15 - 25 / 2500, "III", "inconclusive"),
    (lambda v: {"concentration": v, "grids": cells(0.05)}, 0.09, "III", "inconclusive"),
    (lambda v: {"rows": v}, 25 / 0.15, "inconclusive", "III"),
    (lambda v: {"directions": (probe(v, 0.01),)}, 0.1 + 0.01 * stats.t.isf(0.005, 49), "III", "I"),
    (
        lambda v: {"directions": (probe(-v, 0.01),) * 5},
        0.1 + stats.t.isf(0.001, 49) / 100,
        "III",
        "I",
    ),
    (lambda v: {"challenge": gain(v, 0.02)}, 0.07 - 0.02 * Z95, "III", "inconclusive"),
    (lambda v: {"challenge": gain(v, 0.02)}, 0.07 + 0.02 * Z99, "inconclusive", "I"),
    (
        lambda v: {"challenge": gain(0.05, 1, agreement=v, agreement_error=0.03)},
        *(0.1 + 0.03 * Z99, "inconclusive", "I"),
    ),
    (lambda v: {"challenge": gain(v, 1, agreement=0.5)}, 0.01, "inconclusive", "I"),
    (lambda v: {"challenge": gain(0.5), "groups": v}, 5, "inconclusive", "I"),
    (lambda v: {"challenge": gain(v), "wild": "Row 3"}, 0.07, "inconclusive", "I"),
    (lambda v: {"tolerance": v, "joint": exactly(0.05)}, 1.9, "III", "I"),
    (lambda v: {"tolerance": v, "joint": exactly(0.05)}, 2, "I", "II"),
    (lambda v: {"tolerance": v, "joint": exactly(0.5)}, 2, "I", "I'"),
    (
        lambda v: {"mean_square": 0, "seen_before": True, "challenge": Challenge(v, 0)},
        *(8e-4, "II", "inconclusive"),
    ),
]


@pytest.mark.parametrize(("change", "turn", "below", "above"), TURNS, ids=range(len(TURNS)))
def test_the_verdict_turns_where_the_manual_says(change, turn, below, above):
    assert [judge(**change(turn * factor)).regime for factor in (0.999, 1.001)] == [below, above]


def test_probes_and_neighbours_are_sure_at_the_one_percent_level():
    for estimate in np.linspace(0.08, 0.14, 30):
        share = Share(estimate, 0.001, 0.0003)
        verdict = judge(joint=share).regime
        assert (verdict == "I") == (share.interval(Z99).low > 0.07)
        verdict = judge(grids=(Grid((0,), share, 0, 1),) * 4).regime
        assert (verdict == "I") == (share.interval(stats.t.isf(0.0025, 49)).low > 0.07)


def test_the_floor_and_the_ceiling_are_the_error_less_its_removable_share():
    d = judge(
        joint=exactly(0.2),
        grids=cells(0.3),
        challenge=gain(0.25, 0.01),
        mean_square_error=0.05,
        unexplained_error=0.02,
        concentration=0.03,
    )
    share = np.array([0.25, 0.25 - 0.01 * Z95, 0.3 + 0.03 + 0.01])
    assert d.removable_share == pytest.approx(share)
    assert d.r2 == 0.75

    def widened(error):
        return np.array([1, np.exp(-Z95 * error), np.exp(Z95 * error) * (1 + 4 * 0.03)])

    assert d.error == pytest.approx(2 * widened(0.05))
    assert d.floor == pytest.approx(2 * widened(0.05) * (1 - share[[0, 2, 1]]))
    unexplained = 2 / 8 * widened(0.02) * (1 - share[[0, 2, 1]])
    assert d.r2_ceiling == pytest.approx(1 - unexplained[[0, 2, 1]])
    assert judge(mean_square=20.0).r2_ceiling == (0, 0, 0)
    assert judge(concentration=0.1).removable_share == (0, 0, 0)  # a stop shows what was seen


def test_a_floor_with_no_useful_lower_end_is_only_a_bound():
    assert judge(joint=exactly(0.1), grids=cells(0.68)).floor.low == pytest.approx(2 * 0.31)
    assert judge(joint=exactly(0.1), grids=cells(0.7)).floor == (2, 0, 2)
    beaten = judge(grids=(), challenge=Challenge(0.5, 0.05, 0.75, 0.01))
    assert beaten.floor == pytest.approx([0.5, 0, 0.5 * np.exp(0.1 * Z95)])
    assert beaten.removable_share == pytest.approx([0.75, 0.75 - 0.01 * Z95, 1])
    assert f"{beaten.floor}" == "at most 0.500 (0.611 with sampling error)"
    assert f"{beaten.r2_ceiling:.2f}" == "at least 0.94 (0.92 with sampling error)"
    assert judge(grids=(), challenge=gain(-0.1)).floor == (2, 0, 2)
    # Neighbours saw nothing where the challenger found much, so they bound nothing.
    assert judge(challenge=gain(0.3)).floor == pytest.approx([1.4, 0, 1.4])
    leaked = judge(seen_before=True, challenge=gain(-0.5))
    assert (leaked.floor, leaked.removable_share) == ((3, 0, 3), (0, 0, 1))


def test_the_largest_sure_directions_are_named():
    found = [probe(c, e, str(c)) for c, e in [(0.1, 0), (0.5, 0.2), (-0.3, 0), (0.2, 0), (0.05, 0)]]
    assert [d.name for d in judge(directions=found).directions] == ["-0.3", "0.2", "0.1"]
    assert judge(directions=found).directions[0].share == pytest.approx(0.09)
    small = [probe(np.sqrt(0.00101), name="named"), probe(np.sqrt(0.00099))]
    assert [d.name for d in judge(directions=small).directions] == ["named"]


def test_the_challengers_inputs_are_named_when_it_surely_wins():
    parts = np.array([0.099, 0.8, 0, 0.101, 0])
    options = {"importances": parts, "directions": [probe(0.3)]}
    assert judge(**options).inputs_that_matter == ()
    assert judge(**options, challenge=gain(0.17)).inputs_that_matter == ("b", "d")
    assert len(judge(**options, challenge=gain(0.17)).directions) == 1
    won = judge(**options, challenge=gain(0.19))
    assert won.directions[0] == ("a pattern in b, d", 0.19, (1, 3))
    assert "wiggles" in judge(**options, challenge=gain(0.19), overfits=True).directions[0].name
    many = judge(importances=np.arange(5.0) + 9, challenge=gain(0.5))
    assert many.inputs_that_matter == ("e", "d", "c")


def test_the_rows_asked_for_leave_room_and_stay_within_the_limit():
    # 25 / n must fall under 15%: 100 × 1.3² rows would do, and 2.5 times that is about 420.
    assert judge(rows=100).rows_needed == 420
    assert judge().rows_needed is judge(grids=()).rows_needed is None
    assert judge(rows=100, wild="Row 3").rows_needed is None
    assert judge(rows=100, seen_before=True).rows_needed is None
    assert judge(rows=615_000, concentration=0.151).rows_needed == 2_000_000
    assert judge(rows=650_000, concentration=0.151).rows_needed is None
    blurred = [judge(concentration=c) for c in (1, 2)]
    assert [d.rows_needed for d in blurred] == [320_000, None]


def test_without_a_tolerance_the_report_says_which_lead_where():
    done, poor = judge(None), judge(None, joint=exactly(0.5), grids=cells(0.5))
    assert done.regime is poor.regime is None and judge(None, grids=()).regime == "inconclusive"
    assert repr(done).startswith("At the conditional mean") and "barrier (III)" in done.action
    assert "A tolerance of 2.00 or more" in poor.action and "down to about 1.00" in poor.action


@pytest.mark.parametrize("seed", range(3))
def test_a_challenges_errors_are_those_of_its_groups(seed):
    rng = np.random.default_rng(seed)
    psi = rng.normal(size=400)
    r, unit = psi + rng.normal(size=400), np.arange(400) % 40
    found = challenge(r, psi, unit)
    before, after = ((v**2).reshape(10, 40).mean(axis=0) for v in (r, r - psi))
    left = after.mean() / before.mean()
    assert [found.reached, found.reached_error] == pytest.approx([after.mean(), stats.sem(after)])
    assert found.gain == pytest.approx(1 - left)
    assert found.gain_error == pytest.approx(stats.sem(after - left * before) / before.mean())
    assert found.agreement == pytest.approx(r @ psi / np.sqrt((r @ r) * (psi @ psi)))
    t = cl.t_statistic((r * psi).reshape(10, 40).sum(axis=0), np.ones(40))
    assert found.agreement / found.agreement_error == pytest.approx(t / np.sqrt(2))
    for unchanged in (challenge(r, 0 * r, unit), challenge(0 * r, r, unit)):
        assert unchanged == Challenge(unchanged.reached, unchanged.reached_error, 0, 0, 0, 0)
