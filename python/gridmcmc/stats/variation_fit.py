"""Fitting parameters for each condition or participant, and judging them on held-out answers."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from gridmcmc.stats import curvature
from gridmcmc.stats.answers import CONDITION, PARTICIPANT, Answers
from gridmcmc.stats.arrays import Floats, Integers, Mask, ranks
from gridmcmc.stats.folds import FOLDS, HeldOut, cross_validate, deal
from gridmcmc.stats.likelihood import Grouping, Likelihood, Task
from gridmcmc.stats.optimiser import peak, predict
from gridmcmc.stats.people import is_above_zero
from gridmcmc.stats.scores import log_likelihood
from gridmcmc.stats.variation import Variation
from gridmcmc.stats.variation_plan import Plan, planned, usual_spreads

_MOST_ROUNDS = 12
_CLOSE = 0.03  # the relative change in a spread at which the rounds end


def fit_variation(
    task: Task, plan: Plan, seed: int, as_taken: Callable[[Floats], Floats] | None = None
) -> Variation | None:
    """None if the model has none of the parameters that the plan names."""
    if not (groupings := planned(task, plan)):
        return None
    with threadpool_limits(1):  # BLAS would round by its number of threads
        return _variation(task, groupings, seed, as_taken)


def _variation(
    task: Task,
    groupings: Mapping[str, Grouping],
    seed: int,
    as_taken: Callable[[Floats], Floats] | None,
) -> Variation:
    if not task.answers.sampled:  # one participant, say, whose items are then the only sample
        alone = replace(task.answers, group=task.answers.item, group_name="item")
        task = replace(task, answers=alone)
    answers, has_people = task.answers, PARTICIPANT in groupings
    varied = replace(task, groupings=(*task.groupings, *groupings.values()))
    folds, held_out = _folds(answers, has_people)
    score = log_likelihood(answers, cross_validate(folds, partial(_predict, varied, has_people)))
    pooled = log_likelihood(answers, cross_validate(folds, partial(predict, task)))
    varied, point = _fit(varied, has_people)
    precision = curvature.observed(Likelihood(varied), point, has_people)

    # The cells of the task's own groupings are left at what they share.
    own = -np.ones((len(answers.option), len(task.groupings)), int)
    cells = np.column_stack([own, *(g.cell for g in groupings.values())])
    typical = np.column_stack([cells[:, :-1], np.full(len(cells), -1)]) if has_people else cells
    cells = np.unique(np.vstack([typical, cells]), axis=0)
    conditions: dict[str, Any] = {}
    participants: dict[str, Any] = {}
    found = curvature.estimates(varied, point, precision, cells, seed, as_taken)
    for row, parameters in zip(cells[:, own.shape[1] :], found, strict=True):
        at = {
            k: str(answers.labels[k].names[i])
            for k, i in zip(groupings, row, strict=True)
            if i >= 0
        }
        if PARTICIPANT in at:
            theirs = {name: parameters[name] for name in groupings[PARTICIPANT].names}
            participants.setdefault(at[PARTICIPANT], {})[at.get(CONDITION, "all")] = theirs
        else:
            conditions[at.get(CONDITION, "all")] = parameters
    gain = (score - pooled).estimate()
    return Variation(
        varies={kind: tuple(grouping.names) for kind, grouping in groupings.items()},
        held_out=held_out,
        log_loss=(score * -1).estimate(),
        gain=gain,
        is_better=is_above_zero(gain),
        spreads=_spreads(varied) if has_people else {},
        conditions=conditions,
        participants=participants,
        simulated=answers.simulated,
    )


def _predict(task: Task, has_people: bool, is_held: Mask) -> HeldOut:
    task, point = _fit(task, has_people, ~is_held)
    return Likelihood(task, is_held).scored(point)


def _folds(answers: Answers, has_people: bool) -> tuple[Integers, str]:
    """A cell's parameters can only be judged if some of its answers are left to fit them to."""
    if has_people:
        people = answers.labels[PARTICIPANT].codes
        folds, dealt = deal(ranks(people, answers.item)), "each participant's items"
    else:
        conditions = answers.labels[CONDITION].codes
        units, name = answers.group, answers.group_name
        if ranks(conditions, units).max() == conditions.max() or not np.ptp(units):
            units, name = ranks(conditions, answers.item), "item"
        folds, dealt = deal(units, FOLDS, conditions), f"each condition's values of {name}"
    return folds, f"{dealt} were dealt into {folds.max() + 1} folds"


def _fit(task: Task, has_people: bool, kept: Mask | None = None) -> tuple[Task, Floats]:
    """The spreads between people are learnt too, by MacKay's rule for the most evidence."""
    point = peak(likelihood := Likelihood(task, kept))
    for _ in range(_MOST_ROUNDS * has_people):
        people = task.groupings[-1]
        departures = point[-people.cells * len(people.names) :].reshape(people.cells, -1)
        unsettled = (curvature.root_of_inverse(curvature.of_people(likelihood, point)) ** 2).sum(-1)
        usual = usual_spreads(task, people.names)
        squares = ((people.spread * departures) ** 2).sum(0) + usual**2
        spread = np.sqrt(squares / ((1 - unsettled).sum(0) + 1))
        if np.allclose(spread, people.spread, rtol=_CLOSE):
            break
        departures *= people.spread / spread
        task = replace(task, groupings=(*task.groupings[:-1], people._replace(spread=spread)))
        point = peak(likelihood := Likelihood(task, kept), point)
    return task, point


def _spreads(task: Task) -> dict[str, float]:
    people = task.groupings[-1]
    priors = dict(zip(task.scale.names, task.scale.spreads, strict=True))
    spreads = people.spread * np.array([priors[name] for name in people.names])
    return dict(zip(people.names, spreads.tolist(), strict=True))
