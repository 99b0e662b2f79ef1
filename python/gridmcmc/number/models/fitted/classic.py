"""The part of a fitted model that is not fitted.

People take a tight cluster for an interval, and four powers of two for the powers of two. Data
with few such sets cannot teach that, and a fit to them tends to weaken the size principle.
So a fitted model always allows that the examples were sampled strictly from Tenenbaum's space. That
explanation has a small prior, and its rival is that the examples are random. So it wins only where
they would otherwise be a great coincidence.
"""

import math
from collections.abc import Sequence

import numpy as np

from gridmcmc.number.models.space import HypothesisSpace, Scores
from gridmcmc.stats.arrays import Floats

CLASSIC_PRIOR = 0.001


def classic_explanation(
    space: HypothesisSpace,
    sets: Sequence[Sequence[int]],
    prior: float,
    top: int = 1,
    non_members: Sequence[Sequence[int]] | None = None,
) -> tuple[Floats, Scores]:
    """For each set, the posterior of the classic explanation, and its scores."""
    scores = space._score(sets, 0.0, non_members=non_members, top=top)
    chance = -np.array([len(examples) for examples in sets]) * math.log(space.n)
    log_odds = scores.log_evidence - chance + math.log(prior / (1 - prior))
    return np.exp(-np.logaddexp(0, -log_odds)), scores
