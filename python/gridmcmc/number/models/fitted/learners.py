"""Bayesian learners that share their hypotheses, and differ in prior, noise and size exponent.

An example x has likelihood (1 - noise) [x in h] / |h| ^ exponent + noise / n ^ exponent. Up to a
constant for each set, that is a factor 1 + exp(support) for each example that h holds.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gridmcmc.number.hypotheses import bitsets
from gridmcmc.number.hypotheses.bitsets import Bitsets, example_counts
from gridmcmc.stats.arrays import Floats

Singles = NDArray[np.float32]

MAX_FIT_N = 150
MAX_HYPOTHESES = 40_000


class Hypotheses:
    def __init__(self, rows: Bitsets, n: int) -> None:
        self.n = n
        self.members = bitsets.membership(rows, n).astype(np.float32)
        self.sizes = bitsets.sizes(rows)
        self.log_narrowness = np.log(n / self.sizes)

    def examples_held(self, sets: Sequence[Sequence[int]]) -> Singles:
        return example_counts(sets, self.n).astype(np.float32) @ self.members.T

    def allowed(self, non_members: Sequence[Sequence[int]]) -> NDArray[np.bool_] | None:
        """Sets by hypotheses: which hold no non-member. None if there are no non-members."""
        return np.asarray(self.examples_held(non_members) == 0) if any(non_members) else None


@dataclass(frozen=True, eq=False)
class Learners:
    log_priors: Floats  # learners by hypotheses, each row up to a constant
    log_odds: Floats  # of 1 - noise against noise
    exponents: Floats
    shares: Floats

    def support(self, learner: int, hypotheses: Hypotheses) -> Floats:
        return np.asarray(
            self.log_odds[learner] + self.exponents[learner] * hypotheses.log_narrowness
        )

    def posterior(
        self,
        learner: int,
        hypotheses: Hypotheses,
        examples_held: Singles,
        allowed: NDArray[np.bool_] | None = None,
    ) -> Singles:
        """Sets by hypotheses."""
        log_factors = np.logaddexp(0, self.support(learner, hypotheses))
        weights: Singles = examples_held * log_factors.astype(np.float32)
        weights += self.log_priors[learner].astype(np.float32)
        if allowed is not None:
            weights[~allowed] = -np.inf
        weights -= weights.max(axis=1, keepdims=True)
        np.exp(np.maximum(weights, -40, out=weights), out=weights)  # denormals are slow
        if allowed is not None:
            weights *= allowed
        weights /= weights.sum(axis=1, keepdims=True)
        return weights
