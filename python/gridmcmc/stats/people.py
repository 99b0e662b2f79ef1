"""Which model fits best, for all or for each person, and whether people follow different models."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from gridmcmc.stats.answers import PARTICIPANT, Answers
from gridmcmc.stats.arrays import TIE, Floats, Mask, sum_by
from gridmcmc.stats.estimates import Estimate
from gridmcmc.stats.folds import FOLDS, deal
from gridmcmc.stats.scores import ENOUGH_UNITS, mean_score

_EM_STEPS = 50


def by_person(answers: Answers, values: Floats | float = 1.0) -> Floats:
    """Each participant's sum, which by default is their number of answers."""
    codes, names = answers.labels[PARTICIPANT]
    return sum_by(codes, values * answers.count, len(names))


def is_best(totals: Mapping[str, Floats], guessing: str | None = None) -> dict[str, Mask]:
    """From each model's log likelihoods by person, whom it fits best. Ties are shared.

    A model that only ties with the one that is `guessing`, as by a lapse of 1, explains nothing.
    """
    least = np.max([*totals.values()], axis=0) - TIE
    is_guessing = False if guessing is None else totals[guessing] >= least
    return {
        label: (row >= least) & ((label == guessing) | np.logical_not(is_guessing))
        for label, row in totals.items()
    }


def best_of(totals: Mapping[str, float], guessing: str | None = None) -> str:
    """For where one name is needed: of models that tie, the first."""
    found = is_best({label: np.array(total) for label, total in totals.items()}, guessing)
    return next((label for label in found if found[label]), next(iter(found)))


def best_shares(totals: Mapping[str, Floats], guessing: str | None = None) -> dict[str, float]:
    """The share of the people that each model fits best."""
    wins = np.array([*is_best(totals, guessing).values()])
    return dict(zip(totals, (wins / wins.sum(0)).mean(1).tolist(), strict=True))


def gain_of_mixing(tables: Sequence[Floats]) -> Estimate | None:
    """A population of several models against the best population of one, on held-out people.

    The shares of best fits cannot settle this: similar models split the people by chance. Each
    model's table holds log likelihoods by person, and by any kinds of its followers.
    """
    from threadpoolctl import threadpool_limits

    if (people := len(tables[0])) < ENOUGH_UNITS:
        return None
    with threadpool_limits(1):  # sums in one order, so the same result on any number of cores
        gains = _held_out(np.hstack(tables)) - max(map(_held_out, tables), key=np.sum)
    score = mean_score(gains, np.ones(people), {PARTICIPANT: np.arange(people)})
    return replace(score, guess=0.0).estimate()


def is_above_zero(gain: Estimate | None) -> bool:
    return gain is not None and gain.low > TIE


def _held_out(log_likelihood: Floats) -> Floats:
    """Each person's log likelihood under the shares of the kinds that fit the other folds."""
    people, kinds = log_likelihood.shape
    peak = log_likelihood.max(1)
    likelihood = np.exp(log_likelihood - peak[:, None])
    folds = deal(np.arange(people))
    is_training = folds != np.arange(FOLDS)[:, None]
    shares = np.full((FOLDS, kinds), 1 / kinds)
    for _ in range(_EM_STEPS):
        members = shares * ((is_training / (shares @ likelihood.T)) @ likelihood)
        members += 1 / kinds  # one more person, spread over all the kinds
        shares = members / members.sum(1, keepdims=True)
    return np.asarray(peak + np.log((shares[folds] * likelihood).sum(1)))
