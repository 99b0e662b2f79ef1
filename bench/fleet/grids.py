"""How soon each sampler comes near the true template masses of the program model."""

import warnings
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import peer
from measures import LEAST_SECONDS, Arrival, Pair, arrival

import gridmcmc

CASES = ("two-diagonals", "two-squares", "zigzag-twice")
NOISE, WITHIN = 0.02, 0.05
SEEDS = range(1, 6)
STEPS = [round(1000 * 2 ** (k / 2)) for k in range(19)]


def distance(weights: dict[str, float], truth: dict[str, float]) -> float:
    total = sum(weights.values()) or 1
    return 1 - sum(min(weight / total, truth.get(name, 0)) for name, weight in weights.items())


def infer(examples: list[str], **settings: Any) -> gridmcmc.Posterior:
    with warnings.catch_warnings(action="ignore", category=gridmcmc.Notice):
        return gridmcmc.infer(examples, noise=NOISE, threads=1, **settings)


def run_ours(examples: list[str], truth: dict[str, float], seed: int) -> Arrival:
    """Separate calls of growing length, without help from the exact method."""
    runs = [
        infer(examples, seed=seed, tolerance=0, max_steps=steps, exact_help=False)
        for steps in STEPS
    ]
    errors = [distance(dict(run.templates), truth) for run in runs]
    return arrival([run.seconds for run in runs], errors, WITHIN)


def run_fleet(
    program: Path, examples: list[str], truth: dict[str, float], seed: int, budget: float
) -> tuple[Arrival, Arrival, float]:
    """By its sample frequencies, by the better of two estimates, and its steps a second."""
    lines = [seed, NOISE, len(examples), *gridmcmc.read_images(examples).bits]
    times, visits, plain, best = [0.0], [Counter[str]()], [1.0], [1.0]
    with closing(peer.reports(program, lines, budget)) as reports:
        for seconds, steps, words in reports:
            names = [name.replace("-", " ") for name in words[::3]]
            counts, masses = (
                dict(zip(names, map(float, words[k::3]), strict=True)) for k in (1, 2)
            )
            times.append(seconds)
            speed = steps / seconds
            visits.append(Counter(counts))
            burnt = visits[np.searchsorted(times, peer.BURN_IN_SHARE * seconds) - 1]
            plain.append(distance(visits[-1] - burnt, truth))
            best.append(min(plain[-1], distance(masses, truth)))
            found = arrival(times, plain, WITHIN)
            if found.reached and seconds > max(2 * found.seconds, LEAST_SECONDS):
                break
    return found, arrival(times, best, WITHIN), speed


def measure_grid(program: Path, case: dict[str, Any], budget: float) -> dict[str, Any]:
    examples = case["examples"]
    truth = dict(infer(examples, tolerance=0.001).templates)
    plain, best, speeds = zip(
        *(run_fleet(program, examples, truth, seed, budget) for seed in SEEDS), strict=True
    )
    ours = [run_ours(examples, truth, seed) for seed in SEEDS]
    ours, plain, best, speed = (
        sorted(runs)[len(SEEDS) // 2] for runs in (ours, plain, best, speeds)
    )
    return {"plain": Pair(ours, plain), "best": Pair(ours, best), "speed": speed}
