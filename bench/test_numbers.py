"""The Numba kernels beside plain NumPy, on 255 sets at N = 100."""

import timeit

import numpy as np
import pytest

from gridmcmc.number import load_model
from plain_numbers import plain_scores, plain_space

RANDOM = np.random.default_rng(0)
SETS = [(RANDOM.choice(100, 1 + i % 4, replace=False) + 1).tolist() for i in range(255)]


@pytest.mark.parametrize("noise", [0, 0.1])
def test_scoring(benchmark, report, noise):
    space, listed = load_model("mixture"), plain_space("mixture", 100)
    expected = plain_scores(*listed, SETS, noise)[0]
    assert np.allclose(space._score(SETS, noise).probabilities, expected, atol=1e-10)
    benchmark.pedantic(space._score, (SETS, noise), rounds=30)
    plain = np.median(timeit.repeat(lambda: plain_scores(*listed, SETS, noise), number=1, repeat=9))
    report("ms", 1000 * benchmark.stats["median"])
    report("times as fast as NumPy", plain / benchmark.stats["median"])
