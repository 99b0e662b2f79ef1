"""Which model fits each participant best, and whether people follow different models."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gridmcmc.number.fitting.losses import clipped, log_chances
from gridmcmc.number.fitting.responses import Responses
from gridmcmc.number.fitting.results import Evaluation, ParticipantScore
from gridmcmc.number.hypotheses.bitsets import Reals
from gridmcmc.stats.estimates import Estimate, bootstrap_estimate
from gridmcmc.stats.people import held_out_population

_FEWEST_PEOPLE = 5
_TIE = 1e-6  # models that tie share a participant


def participant_scores(responses: Responses, answers: Reals) -> tuple[ParticipantScore, ...]:
    people = responses._individuals
    if people is None:
        return ()
    yes, no = (
        table[people.rows, people.columns] for table in log_chances(responses, clipped(answers))
    )
    totals = np.bincount(people.who, people.sums * yes + (people.counts - people.sums) * no)
    counts = np.bincount(people.who, people.counts).astype(int)
    return tuple(map(ParticipantScore, people.participants, counts.tolist(), totals.tolist()))


class Population(NamedTuple):
    shares: dict[str, float]
    gain: Estimate | None


def population(evaluations: Mapping[str, Evaluation], seed: int) -> Population:
    """The share that each model fits best, and the gain of a mixed population on held-out people.

    The shares alone cannot tell whether people differ, since similar models split them by chance.
    """
    table = np.array(
        [[score.log_likelihood for score in e.participants] for e in evaluations.values()]
    ).T
    if not len(table):
        return Population({}, None)
    is_best = table >= table.max(axis=1, keepdims=True) - _TIE
    shares = dict(
        zip(
            evaluations,
            (is_best / is_best.sum(axis=1, keepdims=True)).mean(axis=0).tolist(),
            strict=True,
        )
    )
    if len(table) < _FEWEST_PEOPLE:
        return Population(shares, None)
    gains = held_out_population(table) - table[:, table.sum(axis=0).argmax()]
    return Population(shares, bootstrap_estimate(np.divide, [gains, np.ones(len(gains))], seed))
