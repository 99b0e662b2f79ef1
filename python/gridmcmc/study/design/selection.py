"""Fitting lapse and temperature, scoring on held-out answers, and naming the best model.

`compare_models` and `recover_models` both go through `cross_validate` and `best_of`, so a recovery
matrix is about the very rule that a comparison uses.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridmcmc.errors import InputError
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.stats.distances import Floats
from gridmcmc.study.design.predictions import UNIFORM

HOLD_OUTS = ("participants", "concepts")
FOLDS = 5

# The likelihood can have several peaks, so the fit tries every pair. No lapse is 0, since one
# held-out answer that a model rules out would then cost it everything.
LAPSES = np.r_[1, 5, 10:300:10, 300:1001:20] / 1000
# Nearest to 1 first: that is the one kept where the answers cannot tell them apart.
TEMPERATURES = 2.0 ** (np.array(sorted(range(-18, 37), key=abs)) / 6)
# Sums of log likelihoods that are closer than this differ only by rounding.
TIE = 1e-7

Integers = NDArray[np.int64]


class Study(NamedTuple):
    """The answers of one condition. Participants are counted from 0 without gaps."""

    participant: Integers
    trial: Integers
    choice: Integers


def concept_indices(trials: TrialSet) -> Integers:
    return np.unique([trial.concept for trial in trials], return_inverse=True)[1]


def respond(
    model: Floats, uniform: Floats, lapse: float | Floats, temperature: float | Floats
) -> Floats:
    """(1 - lapse) p^(1/temperature) / Z + lapse / ways, over the last axis."""
    weights = (model / model.max(-1, keepdims=True)) ** (1 / temperature)
    mixed: Floats = (1 - lapse) * (weights / weights.sum(-1, keepdims=True)) + lapse * uniform
    return mixed


def fit(model: Floats, uniform: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """The likeliest lapse and temperature for each of many tables of trials by queries."""
    from threadpoolctl import threadpool_limits

    offered = uniform > 0
    seen = counts[..., offered].reshape(-1, offered.sum())
    best = np.full(len(seen), -np.inf)
    lapse, temperature = np.empty_like(best), np.empty_like(best)
    with threadpool_limits(1):  # sums in one order, so the same fit on any number of cores
        for candidate in TEMPERATURES:
            table = respond(model, uniform, LAPSES[:, None, None], candidate)
            scores = seen @ np.log(table[:, offered]).T
            peak = scores.max(1)
            better = peak > best + TIE
            first = (scores[better] >= peak[better, None] - TIE).argmax(1)
            best[better], lapse[better], temperature[better] = (
                peak[better],
                LAPSES[first],
                candidate,
            )
    return lapse.reshape(counts.shape[:-2]), temperature.reshape(counts.shape[:-2])


def folds_of(study: Study, concepts: Integers, hold_out: str) -> Integers:
    """The fold of each answer: participants, or concepts, are dealt out in turn."""
    groups = study.participant if hold_out == "participants" else concepts[study.trial]
    distinct, ranks = np.unique(groups, return_inverse=True)
    if len(distinct) < 2:
        other = HOLD_OUTS[1 - HOLD_OUTS.index(hold_out)]
        raise InputError(
            f"it takes two {hold_out} to fit on some and score on others, and there is one. "
            f"Add answers, or use --hold-out {other}."
        )
    return ranks % FOLDS


def tally(study: Study, folds: Integers, shape: tuple[int, ...]) -> Floats:
    """Counts by fold, trial and query."""
    counts = np.zeros((FOLDS, *shape))
    np.add.at(counts, (folds, study.trial, study.choice), 1)
    return counts


def cross_validate(model: Floats, uniform: Floats, counts: Floats) -> Floats:
    """For counts by (..., fold, trial, query), each cell's log probability by the other folds."""
    lapse, temperature = fit(model, uniform, counts.sum(-3, keepdims=True) - counts)
    shares = respond(model, uniform, lapse[..., None, None], temperature[..., None, None])
    return np.log(np.where(uniform > 0, shares, 1))


def best_of(totals: Mapping[str, float]) -> str:
    """The largest held-out log likelihood. A tie goes to uniform, and then to the first named."""
    least = max(totals.values()) - TIE
    return next(name for name in [UNIFORM, *totals] if totals[name] >= least)
