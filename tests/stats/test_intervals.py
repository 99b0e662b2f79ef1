import numpy as np
import pytest

from gridmcmc.stats.estimates import bootstrap_estimate


def test_the_interval_of_a_mean_is_that_of_the_normal_approximation():
    values = np.random.default_rng(0).normal(size=400)
    estimate = bootstrap_estimate(np.divide, [values, np.ones(400)], seed=0)
    half = 1.96 * values.std() / 20
    assert estimate.value == pytest.approx(values.mean())
    assert (estimate.low, estimate.high) == pytest.approx(
        (values.mean() - half, values.mean() + half), abs=0.1 * half
    )


def test_a_unit_is_resampled_whole():
    counts = np.arange(1.0, 30)
    estimate = bootstrap_estimate(np.divide, [3 * counts, counts], seed=0)
    assert (estimate.low, estimate.high) == pytest.approx((3, 3))


def test_two_units_give_no_interval():
    estimate = bootstrap_estimate(np.divide, [np.array([1.0, 2.0]), np.ones(2)], seed=0)
    assert estimate.value == 1.5
    assert np.isnan([estimate.low, estimate.high]).all()
