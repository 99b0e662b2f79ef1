"""How alike two distributions over the same choices are."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gridmcmc.errors import InputError, brief

# Weights of the choices: probabilities, or counts of answers.
Weights = Sequence[float]
Metric = Callable[[Weights, Weights], float]

# Sums taken in another order differ in their last digits, which must not break a true tie.
TIE_TOLERANCE = 1e-9


class Average(NamedTuple):
    """`mean` is None where no trial counts."""

    mean: float | None
    trials: int


def hellinger(first: Weights, second: Weights) -> float:
    """sqrt(1 - sum(sqrt(p q))) of the normalised weights, from 0 to 1."""
    _check_lengths(first, second)
    # This form, unlike the one above, keeps its digits when the two are close.
    roots = [[math.sqrt(p) for p in _normalised(weights)] for weights in (first, second)]
    return min(1.0, math.dist(*roots) / math.sqrt(2))


def top_choices(weights: Weights) -> frozenset[int]:
    """The indices that tie for the largest weight."""
    shares = _normalised(weights)
    least = max(shares) * (1 - TIE_TOLERANCE)
    return frozenset(index for index, share in enumerate(shares) if share >= least)


def top_choice_agreement(first: Weights, second: Weights) -> float:
    """The chance that both pick the same top choice, if each breaks its own ties at random."""
    _check_lengths(first, second)
    ours, theirs = top_choices(first), top_choices(second)
    return len(ours & theirs) / (len(ours) * len(theirs))


def average(
    metric: Metric, first: Sequence[Weights | None], second: Sequence[Weights | None]
) -> Average:
    """The mean of a metric over the trials that both sides answer; None is no answer."""
    values = [
        metric(ours, theirs)
        for ours, theirs in zip(first, second, strict=True)
        if ours is not None and theirs is not None
    ]
    return Average(math.fsum(values) / len(values) if values else None, len(values))


def _check_lengths(first: Weights, second: Weights) -> None:
    if len(first) != len(second):
        raise InputError(
            f"one side has {len(first)} choices and the other {len(second)}. Give both the same."
        )


def _normalised(weights: Weights) -> list[float]:
    total = sum(weights)
    if not 0 < total < math.inf or min(weights) < 0:
        raise InputError(
            f"the weights are {brief(weights)}, but must be finite, not negative and not all 0."
        )
    return [weight / total for weight in weights]
