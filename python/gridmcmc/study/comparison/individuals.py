"""Which model fits each participant best, and whether people follow different models."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from gridmcmc.stats import people
from gridmcmc.stats.answering import choice_chances
from gridmcmc.stats.answers import PARTICIPANT, Answers
from gridmcmc.stats.arrays import Floats, sum_by
from gridmcmc.stats.estimates import Estimate
from gridmcmc.stats.folds import HeldOut
from gridmcmc.stats.grid_search import search
from gridmcmc.study.design.predictions import UNIFORM

# In the test of whether people differ, each person has one of these lapses and sharpnesses.
_LAPSES = np.array([0.01, 0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1])
_SHARPNESSES = 2.0 ** np.arange(2, -5, -1)


@dataclass(frozen=True, kw_only=True)
class Individuals:
    """The participants of one condition, one by one.

    Attributes:
        participants: Their numbers in the `Choices`.
        answers: How many answers each gave.
        log_likelihood: For each model, each participant's held-out log likelihood, in nats and
            summed over their answers.
        best: The model that fits each participant best: of several that tie, the first.
        shares: For each model, the share of the participants that it fits best. Ties are shared.
        fits: For each model that fits anyone best, the (lapse, temperature) of those people alone.
        gain: How much better new people are predicted if each may follow any of the models, than
            if all follow one. It is in nats a participant, and None under five participants.
        differ: Whether the interval of that gain is above zero.
    """

    participants: tuple[int, ...] = field(repr=False)
    answers: tuple[int, ...] = field(repr=False)
    log_likelihood: Mapping[str, tuple[float, ...]] = field(repr=False)
    best: tuple[str, ...] = field(repr=False)
    shares: Mapping[str, float]
    fits: Mapping[str, tuple[float, float]]
    gain: Estimate | None
    differ: bool


def score_individuals(
    answers: Answers, models: Mapping[str, Floats], held_out: Mapping[str, HeldOut]
) -> Individuals:
    codes, numbers = answers.labels[PARTICIPANT]
    totals = {name: people.by_person(answers, found.logs) for name, found in held_out.items()}
    wins, cells, fits = people.is_best(totals, UNIFORM), answers.menus.slots[answers.option], {}
    for name, model in models.items():
        if wins[name].any() and name != UNIFORM:
            counts = sum_by(cells, wins[name][codes].astype(float), model.size).reshape(model.shape)
            lapse, sharpness = search(model, models[UNIFORM], counts)
            fits[name] = float(lapse), float(1 / sharpness)
    gain = gain_of_mixing(answers, models)
    return Individuals(
        participants=numbers,
        answers=tuple(np.bincount(codes).tolist()),
        log_likelihood={name: tuple(row.tolist()) for name, row in totals.items()},
        best=tuple([*wins][index] for index in np.argmax([*wins.values()], axis=0)),
        shares=people.best_shares(totals, UNIFORM),
        fits=fits,
        gain=gain,
        differ=people.is_above_zero(gain),
    )


def gain_of_mixing(answers: Answers, models: Mapping[str, Floats]) -> Estimate | None:
    """People have their own lapse and sharpness, or the careless would seem to follow a rival."""
    cells = answers.menus.slots[answers.option]

    def by_kind_of_person(model: Floats) -> Floats:
        return np.transpose(
            [
                people.by_person(answers, np.log(table.ravel()[cells]))
                for sharpness in _SHARPNESSES
                for table in choice_chances(
                    model, models[UNIFORM], _LAPSES[:, None, None], sharpness
                )
            ]
        )

    return people.gain_of_mixing([by_kind_of_person(m) for n, m in models.items() if n != UNIFORM])
