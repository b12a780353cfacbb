"""Chapter 6: a Gaussian family against the truth."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from course_lib._internal.arrays import Array
from course_lib.explorers._engine import marks
from course_lib.explorers._engine.explorer import Explorer, Panel, Slider
from course_lib.explorers._engine.marks import Axis, Mark
from course_lib.explorers.common import BLURRED, GRID, INPUT, cloud, output_axis, spread_band
from course_lib.laws import Law, heteroscedastic, skewed
from course_lib.objectives.divergence import entropy, kl_divergence
from course_lib.objectives.gaussian import GaussianFit, fit_gaussian
from course_lib.objectives.network import log_gaussian


def _default_laws() -> dict[str, Law]:
    return {"two branches": BLURRED, "skewed": skewed(), "Gaussian": heteroscedastic()}


MEANS = tuple(tenths / 10 for tenths in range(-10, 11))
SCALES = tuple(tenths / 10 for tenths in range(1, 16))


def gaussian_family(
    laws: Mapping[str, Law] | None = None,
    x: float = 0.0,
    means: Sequence[float] = MEANS,
    scales: Sequence[float] = SCALES,
) -> Explorer:
    """Fit N(μ, s²) by hand to the conditional law at one x, and watch the KL divergence."""
    laws = laws or _default_laws()
    reach = max(abs(law.mean(x)[0]) + 12 * law.std(x)[0] for law in laws.values())
    fine = np.linspace(-reach, reach, 2401)
    y = np.linspace(-reach / 4, reach / 4, 201)
    log_truth = {name: law.log_density(fine, x) for name, law in laws.items()}
    peak = max(np.exp(values.max()) for values in log_truth.values())

    @cache
    def kl(law: str, mu: float, s: float) -> float:
        return kl_divergence(log_truth[law], log_gaussian(fine, mu, s), fine)

    def model(mu: float, s: float) -> Mark:
        return marks.line(y, np.exp(log_gaussian(y, mu, s)), "model", "your Gaussian q")

    def readout(law: str, mu: float, s: float) -> tuple[str, str]:
        H, KL = entropy(log_truth[law], fine), max(kl(law, mu, s), 0)
        return f"Mean NLL {KL + H:.3f}", f"= KL {KL:.3f} + entropy {H:.3f}."

    return Explorer(
        "Find the nearest Gaussian",
        [
            Slider("mu", "mean μ", means, 0.8),
            Slider("s", "scale s", scales, 0.3),
            Slider("law", "truth", laws),
        ],
        [
            Panel(
                f"Densities at x = {x:g}",
                Axis("output y", y[0], y[-1]),
                Axis("density", 0, 1.3 * peak),
                [
                    lambda law: marks.band(y, 0 * y, laws[law].density(y, x), "truth", "truth ρ"),
                    model,
                ],
            ),
            Panel(
                "Divergence at this μ",
                Axis("scale s", 0, 1.05 * max(scales)),
                Axis("KL(ρ ‖ q)", -0.2, 8),
                [
                    lambda law, mu: marks.line(scales, [kl(law, mu, s) for s in scales], "model"),
                    lambda law, mu, s: marks.markers(s, kl(law, mu, s), "model"),
                ],
            ),
        ],
        [readout],
    )


def learned_scale(
    laws: Mapping[str, Law] | None = None,
    mean_degrees: Sequence[int] = (1, 3, 5, 7, 9, 11),
    scale_degrees: Sequence[int] = (0, 1, 2, 4, 6, 8),
    n: int = 1000,
    seed: int = 0,
) -> Explorer:
    """Maximum likelihood with a polynomial mean and a polynomial log-scale."""
    laws = laws or _default_laws()
    data = {name: law.split(seed, train=n) for name, law in laws.items()}
    best = {name: -law.log_density(*data[name].test[::-1]).mean() for name, law in laws.items()}

    @cache
    def fit(law: str, mean_degree: int, scale_degree: int) -> GaussianFit:
        return fit_gaussian(*data[law].train, mean_degree, scale_degree)

    def std(law: str, mean_degree: int, scale_degree: int) -> Array:
        return fit(law, mean_degree, scale_degree).std(GRID)

    def band(law: str, mean_degree: int, scale_degree: int) -> list[Mark]:
        mean = fit(law, mean_degree, scale_degree).mean(GRID)
        return [
            spread_band(mean, std(law, mean_degree, scale_degree), "μ ± 2s"),
            marks.line(GRID, mean, "fit", "μ"),
        ]

    def scale(law: str, mean_degree: int, scale_degree: int) -> list[Mark]:
        return [
            marks.line(GRID, std(law, mean_degree, scale_degree), "model", "learned s(x)"),
            marks.line(GRID, laws[law].std(GRID), "truth", "true conditional std", dashed=True),
        ]

    def readout(law: str, mean_degree: int, scale_degree: int) -> tuple[str, str]:
        nll = fit(law, mean_degree, scale_degree).nll(*data[law].test)
        return f"Test NLL {nll:.3f}.", f"The true density scores {best[law]:.3f}."

    top = 1.6 * max(law.std(GRID).max() for law in laws.values())
    return Explorer(
        "Let likelihood choose the mean and the scale",
        [
            Slider("scale_degree", "degree of log s", scale_degrees),
            Slider("mean_degree", "degree of μ", mean_degrees, 9),
            Slider("law", "truth", laws, "Gaussian"),
        ],
        [
            Panel(
                "Data and model",
                INPUT,
                output_axis(*laws.values()),
                [lambda law: cloud(data[law].train), band],
            ),
            Panel("The spread", INPUT, Axis("standard deviation", 0, top), [scale]),
        ],
        [readout],
    )
