"""What the networks and trees of a hybrid model see, as arrays of sets by numbers by features.

Stored models depend on the features and their order, so a change needs a new version of the file.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from gridmcmc.stats.arrays import Floats


def log_odds(chances: Floats) -> Floats:
    chances = chances.clip(1e-3, 1 - 1e-3)
    return np.asarray(np.log(chances / (1 - chances)))


def cell_features(sets: Sequence[Sequence[int]], answers: Floats, beliefs: Floats) -> Floats:
    """For the networks: the Bayesian part's view, and arithmetic. Each is of about unit size."""
    n = answers.shape[1]
    rows = [
        np.column_stack(
            [log_odds(answer) / 2, *belief, _arithmetic(examples, n), [answer.mean()] * n]
        )
        for examples, answer, belief in zip(sets, answers, beliefs.transpose(1, 0, 2), strict=True)
    ]
    return np.array(rows)


def tree_features(sets: Sequence[Sequence[int]], answers: Floats) -> Floats:
    """For the trees: arithmetic, and of the Bayesian part only how often it says yes to a set.

    Seeing so little of it, they make other errors than it does, and so the average gains.
    """
    n = answers.shape[1]
    rows = [
        np.column_stack([_arithmetic(examples, n), [answer.mean()] * n, _magnitudes(examples, n)])
        for examples, answer in zip(sets, answers, strict=True)
    ]
    return np.array(rows)


@lru_cache(maxsize=2)
def _tables(n: int) -> tuple[Floats, Floats]:
    """Numbers by traits, and relations by examples by targets."""
    x = np.arange(1, n + 1)
    divisors = (x[:, np.newaxis] % x == 0).sum(axis=1)
    digits = np.array([[str(d) in str(value) for d in range(10)] for value in x], dtype=float)
    first_digit = np.array([int(str(value)[0]) for value in x])
    traits = [*(x % k == 0 for k in (2, 3, 4, 5, 10, 11)), divisors == 2, divisors % 2 == 1, x < 10]
    gap = np.abs(x[:, np.newaxis] - x)
    relations = [
        *(gap % k == 0 for k in (2, 3, 5, 10)),
        x % x[:, np.newaxis] == 0,
        x[:, np.newaxis] % x == 0,
        np.gcd.outer(x, x) > 2,
        digits @ digits.T > 0,
        first_digit[:, np.newaxis] == first_digit,
        gap == 0,
        np.exp(-gap / 3),
        np.exp(-gap / 15),
        x > x[:, np.newaxis],
    ]
    return np.array(traits, dtype=float).T, np.array(relations, dtype=float)


def _arithmetic(examples: Sequence[int], n: int) -> Floats:
    traits, relations = _tables(n)
    x, seen = np.arange(1, n + 1), np.array(examples) - 1
    related, shared = relations[:, seen], traits[seen]
    common = math.gcd(*examples)
    by_target = [
        *related.mean(axis=1),
        *related.max(axis=1),
        *related.min(axis=1),
        *traits.T,
        *(traits * shared.mean(axis=0)).T,
        *(traits * shared.min(axis=0)).T,
        (x % common == 0) * (common > 2),
        x / n,
    ]
    whole_set = [*np.eye(4)[min(len(seen), 4) - 1], *shared.min(axis=0)[:2]]
    return np.column_stack([*by_target, np.tile(whole_set, (n, 1))])


def _magnitudes(examples: Sequence[int], n: int) -> Floats:
    x, seen = np.arange(1, n + 1), np.unique(examples)
    gaps, factors = np.abs(x[:, np.newaxis] - seen), np.gcd.outer(x, seen)
    step, common = math.gcd(*(seen - seen[0])), math.gcd(*seen)
    pairs = seen[:, np.newaxis]
    by_target = [
        x % 10,
        gaps.min(axis=1),
        gaps.mean(axis=1),
        gaps.max(axis=1),
        x - seen[0],
        x - seen[-1],
        factors.min(axis=1),
        factors.max(axis=1),
        np.gcd(x, common),
        (x[:, np.newaxis] % x == 0).sum(axis=1),
        ((x - seen[0]) % max(step, 1) == 0) * (step > 1),
        (x[:, np.newaxis] // 10 == seen // 10).mean(axis=1),
        *(
            np.isin(x, made)
            for made in (pairs + seen, pairs - seen, 2 * pairs - seen, pairs * seen)
        ),
    ]
    whole_set = [len(examples), seen[0], seen[-1], np.ptp(seen), step, common, np.mean(seen % 2)]
    return np.column_stack([*by_target, np.tile(whole_set, (n, 1))])
