"""The number game's networks. Times are CPU seconds, without the import of torch."""

import time

import numpy as np
import pytest

from gridmcmc.number.neural.agreement import SENSIBLE_SETS, mean_correlation
from gridmcmc.number.neural.observations import ground_truth
from gridmcmc.number.neural.recipe import PAPER_DIMENSIONS, checked_recipe
from gridmcmc.number.neural.training import train_number_network, train_side_by_side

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
