"""The four grid models and the 9-way task."""

from statistics import median

import pytest

from gridmcmc import classify
from gridmcmc.grid.images.image import Grid
from gridmcmc.grid.models.catalogue import MODEL_NAMES, as_model
from support import GRID


@pytest.mark.parametrize("model", MODEL_NAMES)
def test_trial_generation(benchmark, report, model):
    count = 500_000
    benchmark.pedantic(as_model(model).draw_trials, (Grid(5, 5), count, 0), rounds=3)
    report("trials/s", count / benchmark.stats["median"])


@pytest.mark.parametrize("method", ["exact", "mcmc"])
def test_classify(benchmark, report, method):
    def seconds(trial):
        return classify(trial["examples"], trial["queries"], method=method, threads=2).seconds

    times = benchmark.pedantic(lambda: [seconds(trial) for trial in GRID["trials"]])
    report("median seconds", median(times))
