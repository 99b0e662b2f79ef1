"""How closely a network follows the Bayesian model `mao`."""

import itertools
from collections.abc import Sequence

import numpy as np

from gridmcmc.number.fitting.survey import PROMPTS
from gridmcmc.number.models.network import NumberNetwork
from gridmcmc.number.models.prediction import predict_sets
from gridmcmc.number.networks.observations import Observations, paper_concepts
from gridmcmc.stats.arrays import Floats

SENSIBLE_SETS: Sequence[tuple[int, ...]] = tuple(
    prompt.examples for prompt in PROMPTS if prompt.concept is not None
)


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
    return float(correlations(network._distributions(sets), bayesian_predictions(sets)).mean())


def held_out_sets(trained_on: Observations) -> dict[str, list[tuple[int, ...]]]:
    """For each concept, all its sets of four different numbers that are not in the data."""
    seen = set(trained_on.sets)
    return {
        name: [four for four in itertools.combinations(members, 4) if four not in seen]
        for name, members in paper_concepts().items()
    }


def held_out_correlation(network: NumberNetwork, trained_on: Observations) -> float:
    """Concepts count equally, or the even numbers would make up two thirds of the sets."""
    by_concept = held_out_sets(trained_on).values()
    return float(np.mean([mean_correlation(network, sets) for sets in by_concept]))
