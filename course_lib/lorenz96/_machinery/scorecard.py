"""What `score` finds, and how it shows itself."""

from dataclasses import dataclass

from course_lib._internal.arrays import Array
from course_lib._internal.tables import Summarised, Table
from course_lib.lorenz96._machinery.running import UnstableRun
from course_lib.lorenz96.climate import ClimateComparison
from course_lib.lorenz96.forecasts import ForecastSkill
from course_lib.lorenz96.system import Lorenz96

SHOWN_LEAD = 19  # one time unit
HEADER = ["Var(E) ratio", "Var(X) ratio", "Mean E ratio", "Timing of E", "Timing of X"]


@dataclass(frozen=True)
class Result:
    """One closure's scores. A part that blew up is None, and has the time at which it did."""

    x: Array | None = None  # (members, snapshots, K)
    climate: ClimateComparison | None = None
    weather: ForecastSkill | None = None
    blew_up_at: float | None = None
    forecast_blew_up_at: float | None = None

    def cells(self) -> list[object]:
        climate: list[object] = [f"blew up at time {self.blew_up_at or 0:.3g}", "", "", "", ""]
        if found := self.climate:
            ratios = (f"{r.estimate:.3f}" for r in (found.x_variance, found.mean_energy))
            errors = found.energy_autocorrelation_error, found.x_autocorrelation_error
            climate = [f"{found.energy_variance:.2f}", *ratios, *(f"{e:.3f}" for e in errors)]
        weather = ["", "", ""]
        if skill := self.weather:
            weather = [f"{v[SHOWN_LEAD]:.2f}" for v in (skill.error, skill.spread, skill.crps)]
        elif self.forecast_blew_up_at is not None:
            weather[0] = f"blew up at lead {self.forecast_blew_up_at:.3g}"
        return climate + list(weather)


@dataclass(frozen=True, repr=False)
class Scorecard(Summarised):
    """The results by name, as in ``card["mine"].climate``. "Timing" is an autocorrelation error."""

    system: Lorenz96
    reference: Array
    results: dict[str, Result]

    def __getitem__(self, name: str) -> Result:
        return self.results[name]

    def summary(self) -> Table:
        """A row for each closure. The last three columns are of forecasts, one time unit ahead."""
        header = [f"F = {self.system.F:g}", *HEADER, "Error at lead 1", "Spread", "CRPS"]
        return Table(header, [[name, *result.cells()] for name, result in self.results.items()])


def time_of(failure: UnstableRun) -> float:
    """A failure with no time is the full system's, and no result of the closure."""
    if failure.time is None:
        raise failure
    return failure.time
