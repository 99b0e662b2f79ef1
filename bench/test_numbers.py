"""The Numba kernels beside plain NumPy, on 255 sets at N = 100."""

import timeit
import tracemalloc

import numpy as np
import pytest

from gridmcmc.number import language_space, load_model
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


@pytest.mark.parametrize("size", [100_000, 1_000_000])
def test_language(benchmark, report, size):
    language_space(100, 1000)  # compiles the kernels
    benchmark.pedantic(language_space, (100, size), rounds=3)
    report("seconds", benchmark.stats["median"])
    tracemalloc.start()
    assert len(language_space(100, size)) == size
    report("MB at the peak", tracemalloc.get_traced_memory()[1] / 2**20)
    tracemalloc.stop()
