"""Parameters for each condition and for each participant, judged on held-out answers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from threadpoolctl import threadpool_limits

from gridmcmc.errors import InputError, brief, notify
from gridmcmc.files.frames import TableData, make_frame
from gridmcmc.files.records import AsDict
from gridmcmc.options import one_of, one_or_more
from gridmcmc.stats import curvature
from gridmcmc.stats.answers import CONDITION, PARTICIPANT, Answers
from gridmcmc.stats.arrays import Floats, Integers, Mask, ranks
from gridmcmc.stats.estimates import Estimate, FittedParameter
from gridmcmc.stats.folds import FOLDS, HeldOut, cross_validate, deal
from gridmcmc.stats.likelihood import Grouping, Likelihood, Task
from gridmcmc.stats.optimiser import peak, predict
from gridmcmc.stats.parameters import check_words, named_by
from gridmcmc.stats.people import is_above_zero
from gridmcmc.stats.scores import log_likelihood

if TYPE_CHECKING:
    from pandas import DataFrame

Vary: TypeAlias = str | Sequence[str] | Mapping[str, str | Sequence[str] | None] | None
Plan = Mapping[str, Sequence[str]]  # by kind of cell, the words that name parameters, if any

_KINDS = (CONDITION, PARTICIPANT)
_MOST_VALUES = 4000
_USUAL_SPREAD = 0.5  # between people, on a log or logit scale; it counts as one person's evidence
_MOST_ROUNDS = 12
_CLOSE = 0.03  # the relative change in a spread at which the rounds end


@dataclass(frozen=True, kw_only=True)
class Variation(AsDict):
    """One model with parameters for each condition or participant, against one set for all.

    Attributes:
        varies: By "condition" or "participant", the parameters that differ.
        held_out: How answers were kept from the fits that predicted them, in words.
        log_loss: In nats a held-out answer.
        gain: By how much that is less than with pooled parameters, in the same folds.
        is_better: Whether the interval of the gain is above zero.
        spreads: For each parameter that differs between participants, their standard deviation on
            its log or logit scale.
        conditions: By condition and name, each a `FittedParameter`. They are those of a typical
            participant. If nothing differs between conditions, there is one, "all".
        participants: The same by participant, condition and name.
        simulated: Whether the answers are.
    """

    varies: Mapping[str, tuple[str, ...]]
    held_out: str
    log_loss: Estimate
    gain: Estimate
    is_better: bool
    spreads: Mapping[str, float]
    conditions: Mapping[str, Mapping[str, FittedParameter]] = field(repr=False)
    participants: Mapping[str, Mapping[str, Mapping[str, FittedParameter]]] = field(repr=False)
    simulated: bool

    def to_frame(self) -> "DataFrame":
        """A row for each parameter of each condition, and then of each participant."""
        return make_frame(*variation_table({"": self})).drop(columns="model")


def variation_table(variations: Mapping[str, Variation]) -> TableData:
    rows = (
        (label, condition, person, name, p.value, p.low, p.high, p.settled, found.simulated)
        for label, found in variations.items()
        for person, conditions in [(None, found.conditions), *found.participants.items()]
        for condition, parameters in conditions.items()
        for name, p in parameters.items()
    )
    return ("model", *_KINDS, "parameter", "value", "low", "high", "settled", "simulated"), rows


def in_words(label: str, found: Variation) -> str:
    gain, better = found.gain, "predict" if found.is_better else "do not clearly predict"
    return (
        f"Under {label}, parameters for each {' and '.join(found.varies)} {better} better than "
        f"pooled ones. They gain {gain.value:z.3f} nats a held-out answer (95% interval "
        f"{gain.low:z.3f} to {gain.high:z.3f}), for a log loss of {found.log_loss.value:.3f}; "
        f"{found.held_out}."
    )


def checked_plan(vary: Vary, answers: Answers, names: Sequence[str]) -> Plan:
    """`names` are those of all the models' parameters."""
    plan: dict[str, list[Any]] = {}
    for kind, words in _pairs(vary):
        kind = one_of("vary", kind, _KINDS)
        plan.setdefault(kind, []).extend(words)
        check_words(words, names)
        found = answers.labels[kind].names if kind in answers.labels else ()
        if len(found) < 2 or "" in found:
            raise InputError(
                f"parameters for each {kind} need a column `{kind}` with two or more values, and "
                f"no empty cell. Mend the table, or leave {kind} out of --vary."
            )
    if PARTICIPANT in plan:
        people = answers.labels[PARTICIPANT]
        if ranks(people.codes, answers.item).max() < len(people.names):
            raise InputError(
                "each participant answered one item, so none of theirs can be held out. "
                "Leave participant out of --vary."
            )
    return {kind: plan[kind] for kind in _KINDS if kind in plan}


def _pairs(vary: Vary) -> Iterator[tuple[object, list[Any]]]:
    if isinstance(vary, Mapping):
        for kind, words in vary.items():
            yield kind, [] if words is None else one_or_more(words)
        return
    for entry in [] if vary is None else one_or_more(vary):
        if not isinstance(entry, str):
            raise InputError(f"vary holds {brief(entry)}. Give condition or participant.")
        kind, _, words = entry.partition("=")
        yield kind.strip(), [word.strip() for word in words.split(",") if word.strip()]


def notice_of_pooling(answers: Answers, plan: Plan) -> tuple[str, ...]:
    names = answers.labels[CONDITION].names if CONDITION in answers.labels else ()
    if len(names) < 2 or CONDITION in plan:
        return ()
    text = (
        f"The {len(names)} conditions {brief(list(names))} are pooled: they share the fitted "
        "parameters. To fit each its own, give --vary condition."
    )
    return (notify(text),)


def planned(task: Task, plan: Plan) -> dict[str, Grouping]:
    """By default all parameters differ between conditions, and the way of answering between people.

    So do a model's own, but for weights, if it is asked about each person's items alone.
    """
    declared, found = task.scale.declared, {}
    candidates = declared if task.predictor.is_costly else task.answering.parameters
    personal = [name for name, entry in candidates.items() if not entry.group]
    for kind, words in plan.items():
        usual = [*declared] if kind == CONDITION else personal
        if names := [*named_by(words, declared)] if words else usual:
            spread = _usual_spreads(task, names) if kind == PARTICIPANT else 1.0
            codes, cells = task.answers.labels[kind]
            found[kind] = Grouping(codes, len(cells), names, spread)
    if (size := sum(g.cells * len(g.names) for g in found.values())) > _MOST_VALUES:
        raise InputError(
            f"--vary asks for {size:,} values, and the limit is {_MOST_VALUES:,}. Name fewer "
            "parameters, as in participant=lapse."
        )
    return found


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
        squares = ((people.spread * departures) ** 2).sum(0) + _usual_spreads(
            task, people.names
        ) ** 2
        spread = np.sqrt(squares / ((1 - unsettled).sum(0) + 1))
        if np.allclose(spread, people.spread, rtol=_CLOSE):
            break
        departures *= people.spread / spread
        task = replace(task, groupings=(*task.groupings[:-1], people._replace(spread=spread)))
        point = peak(likelihood := Likelihood(task, kept), point)
    return task, point


def _usual_spreads(task: Task, names: Sequence[str]) -> Floats:
    return np.array([_USUAL_SPREAD / task.scale.declared[name].spread for name in names])


def _spreads(task: Task) -> dict[str, float]:
    people, priors = (
        task.groupings[-1],
        dict(zip(task.scale.names, task.scale.spreads, strict=True)),
    )
    spreads = people.spread * np.array([priors[name] for name in people.names])
    return dict(zip(people.names, spreads.tolist(), strict=True))
