"""The number game's networks. Times are CPU seconds, without the import of torch."""

import time

import numpy as np
import pytest

from gridmcmc.number.networks.agreement import SENSIBLE_SETS, mean_correlation
from gridmcmc.number.networks.concepts import found_concepts
from gridmcmc.number.networks.observations import ground_truth
from gridmcmc.number.networks.recipe import PAPER_DIMENSIONS, checked_recipe
from gridmcmc.number.networks.training import train_number_network, train_side_by_side

SWEEP = checked_recipe("paper", widths=PAPER_DIMENSIONS)


def test_six_dimension_sweep(benchmark, report):
    train_number_network(steps=1)
    sweeps, seconds = [], []

    def sweep():
        seed, started = len(sweeps), time.process_time()
        sweeps.append(train_side_by_side(SWEEP, ground_truth(seed), seed))
        seconds.append(time.process_time() - started)

    benchmark.pedantic(sweep, rounds=10)
    report("CPU seconds", np.median(seconds))
    losses = np.mean([[run.loss for run in runs] for runs in sweeps], axis=0)
    r = np.mean(
        [[mean_correlation(run.network, SENSIBLE_SETS) for run in runs] for runs in sweeps], 0
    )
    # Means of ten seeds of an independent implementation. Seeds vary by up to 0.04.
    bound = 3 * 0.04 * np.sqrt(2 / 10)
    assert losses == pytest.approx([3.17, 2.95, 2.76, 2.58, 2.53, 2.47], abs=bound)
    assert r == pytest.approx([0.33, 0.60, 0.73, 0.84, 0.88, 0.91], abs=bound)


def test_slots_on_seeds_that_did_not_shape_the_recipe(benchmark, report):
    train_number_network(steps=1)
    started = time.process_time()
    runs = benchmark.pedantic(
        lambda: [train_number_network(architecture="slots", seed=s) for s in range(1000, 1040)]
    )
    report("CPU seconds a network", (time.process_time() - started) / len(runs))
    exact = [[c.overlap for c in found_concepts(run.network)] == [1] * 7 for run in runs]
    r = np.array([run.held_out_r for run in runs])
    report("share with exactly the seven concepts", np.mean(exact))
    report("1 - r, mean", 1 - r.mean())
    report("1 - r, worst seed", 1 - r.min())
    assert np.mean(exact & (r >= 0.99)) >= 0.9
