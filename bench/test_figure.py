"""The figure model's times on two threads, with the gallery's rules as examples."""

import time
from statistics import median

import numpy as np
import pytest

from gallery import cases
from gridmcmc import FigureModel, build_trials, classify_trials, complete, infer, read_images
from gridmcmc.grid.models.figure import tables
from planted_shapes import plant_shape


def solve(examples, noise):
    return infer(examples, model="figure", noise=noise, threads=2)


@pytest.mark.parametrize("side", [5, 6, 7, 8])
def test_tables(benchmark, side):
    model, grid = FigureModel(), read_images("/".join(["0" * side] * side))[0].grid
    benchmark.pedantic(model._on, (grid, 2), setup=tables._KEPT.slots.cache_clear, rounds=3)


@pytest.mark.filterwarnings("ignore::gridmcmc.Notice")
@pytest.mark.parametrize("noise", [0, 0.02])
@pytest.mark.parametrize(("side", "count"), [(5, 4), (5, 12), (5, 40), (6, 4), (7, 4), (8, 4)])
def test_infer(benchmark, report, side, count, noise):
    sets = [c.examples + [c.draw() for _ in range(count - 4)] for c in cases(sides=(side,))]
    solve(sets[0], 0)  # builds the tables
    found = benchmark.pedantic(lambda: [solve(examples, noise) for examples in sets])
    report("median seconds", median(posterior.seconds for posterior in found))
    report("worst seconds", max(posterior.seconds for posterior in found))
    report("largest gap", max(posterior.diagnostics.log_evidence_gap for posterior in found))


@pytest.mark.filterwarnings("ignore::gridmcmc.Notice")
@pytest.mark.parametrize("noise", [0.02, 0.1])
@pytest.mark.parametrize("count", [10, 40, 160])
def test_many_noisy_8x8_examples(benchmark, report, count, noise):
    """Six planted shapes, and six of the gallery's rules with their cells flipped."""
    rng = np.random.default_rng(0)
    sets = [plant_shape(seed, 8, count, (noise, 0)).examples for seed in range(6)]
    for case in cases(sides=(8,))[::3]:
        cells = np.asarray(read_images([case.draw() for _ in range(count)]))
        sets.append(cells ^ (rng.random(cells.shape) < noise))
    solve(sets[0][:1], 0)
    found = benchmark.pedantic(lambda: [solve(examples, noise) for examples in sets])
    report("median seconds", median(posterior.seconds for posterior in found))
    report("worst seconds", max(posterior.seconds for posterior in found))
    report("exact", sum(posterior.method == "exact" for posterior in found))


def test_the_built_in_trials(benchmark, report):
    trials = build_trials(infer_concepts=False)
    answers = benchmark.pedantic(lambda: classify_trials(trials, model="figure", threads=2))
    report("seconds", answers.seconds)
    report("unanswered", len(answers.unanswered))


@pytest.mark.filterwarnings("ignore::gridmcmc.Notice")
@pytest.mark.parametrize("model", ["figure", "fitted", "program"])
def test_half_a_hidden_image(benchmark, report, model):
    def seconds(case):
        started = time.perf_counter()
        complete(case.draw()[:14] + "???/?????/?????", model=model, noise=0, threads=2)
        return time.perf_counter() - started

    times = benchmark.pedantic(lambda: [seconds(case) for case in cases(sides=(5,))[:8]])
    report("worst seconds", max(times))
