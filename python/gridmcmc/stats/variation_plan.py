"""Which parameters are to differ between conditions or participants."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from gridmcmc.errors import InputError, brief, notify
from gridmcmc.options import as_list, one_of
from gridmcmc.stats.answers import CONDITION, PARTICIPANT, Answers
from gridmcmc.stats.arrays import Floats, ranks
from gridmcmc.stats.likelihood import Grouping, Task
from gridmcmc.stats.parameters import check_words, named_by

Vary: TypeAlias = str | Sequence[str] | Mapping[str, str | Sequence[str] | None] | None
Plan = Mapping[str, Sequence[str]]  # by kind of cell, the words that name parameters, if any

_KINDS = (CONDITION, PARTICIPANT)
_MOST_VALUES = 4000
_USUAL_SPREAD = 0.5  # between people, on a log or logit scale; it counts as one person's evidence


def checked_plan(vary: Vary, answers: Answers, names: Sequence[str]) -> Plan:
    """`names` are those of all the models' parameters."""
    plan: dict[str, list[Any]] = {}
    for kind, words in _pairs(vary):
        kind = one_of("vary", kind, _KINDS)
        if plan.setdefault(kind, words) is not words:
            raise InputError(
                f"--vary has {kind} twice. Give it once, as in {kind}=lapse,sharpness."
            )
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
            yield kind, _listed(words)
        return
    for entry in _listed(vary):
        if not isinstance(entry, str):
            raise InputError(f"vary holds {brief(entry)}. Give condition or participant.")
        kind, _, words = entry.partition("=")
        yield kind.strip(), [word.strip() for word in words.split(",") if word.strip()]


def _listed(value: object) -> list[Any]:
    return (
        [] if value is None else [value] if isinstance(value, str) else as_list("vary", value, 1000)
    )


def notice_of_pooling(answers: Answers, plan: Plan, where: str = "") -> tuple[str, ...]:
    names = answers.labels[CONDITION].names if CONDITION in answers.labels else ()
    if len(names) < 2 or CONDITION in plan:
        return ()
    text = (
        f"The {len(names)} conditions {brief(list(names))} are pooled{where}. To fit each its own "
        "parameters, give --vary condition."
    )
    return (notify(text),)


def planned(task: Task, plan: Plan) -> dict[str, Grouping]:
    """By default all parameters differ between conditions, and the way of answering between people.

    So do a model's own, but for a group of weights, if it is asked about each person's items alone.
    """
    declared, found = task.scale.declared, {}
    candidates = declared if task.predictor.is_costly else task.answering.parameters
    personal = [name for name, entry in candidates.items() if not entry.group]
    for kind, words in plan.items():
        usual = [*declared] if kind == CONDITION else personal
        if names := [*named_by(words, declared)] if words else usual:
            spread = usual_spreads(task, names) if kind == PARTICIPANT else 1.0
            codes, cells = task.answers.labels[kind]
            found[kind] = Grouping(codes, len(cells), names, spread)
    if (size := sum(g.cells * len(g.names) for g in found.values())) > _MOST_VALUES:
        raise InputError(
            f"--vary asks for {size:,} values, and the limit is {_MOST_VALUES:,}. Name fewer "
            "parameters, as in participant=lapse."
        )
    return found


def usual_spreads(task: Task, names: Sequence[str]) -> Floats:
    return np.array([_USUAL_SPREAD / task.scale.declared[name].spread for name in names])
