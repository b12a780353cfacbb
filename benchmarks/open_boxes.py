"""Train the models that chapters 8 and 9 write out, from other seeds, and run their checks.

python benchmarks/open_boxes.py [SEED ...]
"""

import sys
import time
from pathlib import Path

import nbformat

BOOK = Path(__file__).parents[1] / "book"
SEEDED = "rng = np.random.default_rng(0)\nfit ="


def run(chapter: str, seeds: list[int]) -> None:
    cells = nbformat.read(BOOK / f"{chapter}.ipynb", as_version=4).cells
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    first = next(i for i, source in enumerate(code) if SEEDED in source)
    own = [source for source in code[first:] if "train(" in source or "def compare(" in source]
    names: dict[str, object] = {}
    exec("\n".join(code[:first]), names)
    for seed in seeds:
        print(f"{chapter}, seed {seed}")
        start = time.process_time()
        exec(code[first].replace(SEEDED, SEEDED.replace("0", str(seed))), names)
        for source in own:
            try:
                exec(source, names)
            except AssertionError:
                print("That check FAILED.")
        print(f"{time.process_time() - start:.1f} processor seconds")


if __name__ == "__main__":
    for chapter in "08-densities-and-moments", "09-samplers":
        run(chapter, [int(seed) for seed in sys.argv[1:]] or list(range(301, 311)))
