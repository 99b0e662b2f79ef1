"""How the scene model's time and memory grow with the grid and with the number of examples.

python bench/scene_sizes.py

Each problem is solved in a new process, so its time includes building the model's tables.
"""

import multiprocessing
import resource
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import gridmcmc
from scene_gallery import RULES

SIDES, COUNTS, PROBLEMS = (8, 16, 32), (16, 64, 256), 15
SCENES = [rule for rule in RULES if rule.size == 8]


def image(rule, side, rng):
    """A scene of 8x8 in each square of 16x16, so that the objects grow with the cells."""
    if side == 8:
        return rule.draw(rng)
    cells = np.zeros((side, side), int)
    for square in np.ndindex(side // 16, side // 16):
        top, left = 16 * np.array(square) + rng.integers(8, size=2)
        cells[top : top + 8, left : left + 8] = rule.draw(rng)
    return cells


def solve(side, count, number):
    warnings.simplefilter("ignore", gridmcmc.Notice)
    rule, rng = SCENES[number % len(SCENES)], np.random.default_rng(number)
    examples = np.array([image(rule, side, rng) for _ in range(count)])
    seconds = gridmcmc.infer(examples, model="scene").seconds
    return side, count, seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


if __name__ == "__main__":
    sizes = [(side, 4) for side in SIDES] + [(16, count) for count in COUNTS]
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        rows = pool.starmap(solve, [(*size, i) for size in sizes for i in range(PROBLEMS)], 1)
    runs = pd.DataFrame(rows, columns=["side", "examples", "seconds", "MB"])
    print(runs.groupby(["side", "examples"]).agg(["median", "max"]).round(2))
