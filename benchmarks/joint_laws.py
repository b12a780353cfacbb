"""The joint samplers on a Gaussian field and on Burgers' shocks, against their targets.

Arguments choose fields, objectives or seeds: `burgers diffusion 0 1`. Defaults were chosen on seeds
below 100.

On the Gaussian field, the best sampler's energy score must be within 3% of the true law's, and its
spectrum within 15% in every octave. On Burgers', the spectrum must be within 25% in every octave,
and the sampler must beat "gaussian" on one statistic, named before any run: the skewness of the
steps between neighbouring points, which is what a shock is, must be nearer to the truth's.
"""

import sys
import time
from dataclasses import replace
from itertools import product

import numpy as np
from scipy.stats import skew

import course_lib as cl
from course_lib.objectives.conditional import JOINT

ROWS, NEW_ROWS, DRAWS = 4000, 2000, 8
SEEDS = range(101, 106)
FIELDS = {
    "ring": cl.fields.GaussianField(),
    "burgers": cl.fields.BurgersField(),
    "square": cl.fields.GaussianField(size=32, coarse=4, dimensions=2),
}


def skewness_of_steps(fields):
    return skew(np.roll(fields, -1, axis=-1) - fields, axis=None)


def octave_ratios(made, y, dimensions):
    return cl.octaves(cl.spectrum(made, dimensions)) / cl.octaves(cl.spectrum(y, dimensions))


def measure(field, objective, seed):
    rng = np.random.default_rng(seed)
    training, (x, y) = field.sample(ROWS, rng), field.sample(NEW_ROWS, rng)
    start = time.process_time()
    model = cl.fit_conditional(objective, *training, seed=seed)
    seconds = time.process_time() - start
    draws = model.sample(x, rng, count=DRAWS)
    found = {
        "seconds": seconds,
        "stage": model.stage,
        "energy": cl.energy_score(y, draws),
        "variogram": cl.variogram_score(y, draws, np.eye(field.points, k=1)),
        "skewness": skewness_of_steps(draws),
        "true skewness": skewness_of_steps(y),
        "octaves": octave_ratios(draws, y, field.dimensions),
    }
    if model.scaling.reference:
        unstretched = replace(model, scaling=replace(model.scaling, reference=None))
        found["unstretched"] = octave_ratios(
            unstretched.sample(x, rng, count=2), y, field.dimensions
        )
    if hasattr(field, "draw"):
        exact = np.stack([field.draw(x, rng) for _ in range(DRAWS)], axis=1)
        found["energy over the truth's"] = found["energy"] / cl.energy_score(y, exact)
    return found


def main(words):
    fields = [word for word in words if word in FIELDS] or FIELDS
    objectives = [word for word in words if word in JOINT] or JOINT
    seeds = [int(word) for word in words if word.isdigit()] or SEEDS
    for name, objective, seed in product(fields, objectives, seeds):
        found = measure(FIELDS[name], objective, seed)
        figures = ", ".join(f"{key} {np.round(value, 3)}" for key, value in found.items())
        print(f"{name}, {objective}, seed {seed}: {figures}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
