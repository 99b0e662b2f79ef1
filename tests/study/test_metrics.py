import math

import numpy as np
import pytest

from gridmcmc.stats.distances import average, hellinger, top_choice_agreement


def test_hellinger_matches_its_definition():
    for p, q in np.random.default_rng(0).dirichlet(np.full(9, 0.3), (20, 2)):
        assert hellinger(p, 36 * q) == pytest.approx(math.sqrt(1 - np.sqrt(p * q).sum()))
    assert hellinger([0.1] * 9, [0.1] * 9) == 0
    assert hellinger([1, 0], [0, 1]) == pytest.approx(1)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ([1, 2, 0], [0, 9, 8], 1),
        ([2, 1, 0], [0, 9, 8], 0),
        ([1, 1, 1], [0, 9, 8], 1 / 3),
        ([1, 1, 0], [0, 1, 1], 1 / 4),
        ([0.1 + 0.2, 0.3, 0], [0, 1, 0], 1 / 2),
    ],
)
def test_ties_count_as_broken_at_random(first, second, expected):
    assert top_choice_agreement(first, second) == expected


def test_averages_leave_out_what_either_side_does_not_answer():
    first, second = [[1, 0], None, [1, 0], [1, 0]], [[1, 0], [1, 0], None, [0, 1]]
    assert average(top_choice_agreement, first, second) == (0.5, 2)
    assert average(hellinger, [None], [[1, 0]]) == (None, 0)


def test_averages_take_trials_with_different_numbers_of_queries():
    first, second = [[1, 1], [0, 0, 1]], [[1, 0], [1, 1, 1]]
    assert average(top_choice_agreement, first, second) == pytest.approx(((1 / 2 + 1 / 3) / 2, 2))
