"""How closely a network follows the Bayesian model `mao`."""

from collections.abc import Sequence

import numpy as np

from gridmcmc.number.neural.networks import Floats, NumberNetwork
from gridmcmc.number.prediction import predict_sets
from gridmcmc.number.survey import PROMPTS

SENSIBLE_SETS = tuple(prompt.examples for prompt in PROMPTS if prompt.concept is not None)


def bayesian_predictions(sets: Sequence[Sequence[int]]) -> Floats:
    """P(x in C | D) as (sets, 30), free of noise. Every set must fit some concept."""
    return np.array([row.probabilities for row in predict_sets(sets, "mao", noise=0, top=1)])


def correlations(first: Floats, second: Floats) -> Floats:
    """Pearson's r along the last axis; 0 where a side is constant."""
    first, second = (side - side.mean(axis=-1, keepdims=True) for side in (first, second))
    scale = np.linalg.norm(first, axis=-1) * np.linalg.norm(second, axis=-1)
    return np.asarray((first * second).sum(axis=-1) / np.where(scale > 0, scale, 1))


def mean_correlation(network: NumberNetwork, sets: Sequence[Sequence[int]]) -> float:
    """The mean over the sets of r between f and the Bayesian prediction."""
    return float(correlations(network.distributions(sets), bayesian_predictions(sets)).mean())
