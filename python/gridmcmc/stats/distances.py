"""How alike two distributions over the same choices are.

The last axis holds the choices' weights, which are probabilities or counts of answers.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gridmcmc.stats.arrays import Floats

Metric = Callable[[ArrayLike, ArrayLike], Floats]
# For each trial, the weight of each query, or None for no answer.
ByTrial = Sequence[Sequence[float] | None]

# Sums taken in another order differ in their last digits, which must not break a true tie.
_TIE_TOLERANCE = 1e-9


class Average(NamedTuple):
    """A measure's mean over some trials. It is None where no trial counts."""

    mean: float | None
    trials: int


Pairs = Mapping[tuple[str, str], Average]
PAIR_COLUMNS = ("first", "second", *Average._fields)


def shares_of(weights: ArrayLike) -> Floats:
    """A trial with no answers stays all zero."""
    totals = np.asarray(weights).sum(-1, keepdims=True)
    shares: Floats = np.asarray(weights, float) / np.where(totals > 0, totals, 1)
    return shares


def hellinger(first: ArrayLike, second: ArrayLike) -> Floats:
    """sqrt(1 - sum(sqrt(p q))), in a form that keeps its digits when the two are close."""
    gaps = np.sqrt(shares_of(first)) - np.sqrt(shares_of(second))
    distances: Floats = np.minimum(1, np.sqrt((gaps**2).sum(-1) / 2))
    return distances


def top_choice_agreement(first: ArrayLike, second: ArrayLike) -> Floats:
    """The chance that both pick the same top choice, if each breaks its own ties at random."""
    ours, theirs = (
        shares_of(side >= side.max(-1, keepdims=True) * (1 - _TIE_TOLERANCE))
        for side in (np.asarray(first), np.asarray(second))
    )
    chances: Floats = (ours * theirs).sum(-1)
    return chances


def average(metric: Metric, first: ByTrial, second: ByTrial) -> Average:
    """The mean of a metric over the trials that both sides answer."""
    pairs = [(a, b) for a, b in zip(first, second, strict=True) if a is not None and b is not None]
    if not pairs:
        return Average(None, 0)
    ways = max(len(ours) for ours, _ in pairs)
    padded = np.array([[[*side, *[0] * (ways - len(side))] for side in pair] for pair in pairs])
    return Average(float(metric(padded[:, 0], padded[:, 1]).mean()), len(pairs))


def between_pairs(metric: Metric, series: Mapping[str, ByTrial]) -> Pairs:
    """The `average` for every two series, as in the grid paper's Tables 1 and 2."""
    return {
        (first, second): average(metric, series[first], series[second])
        for first, second in itertools.combinations(series, 2)
    }


def pair_records(pairs: Pairs) -> list[dict[str, Any]]:
    return [dict(zip(PAIR_COLUMNS, (*names, *mean), strict=True)) for names, mean in pairs.items()]
