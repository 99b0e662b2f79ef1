"""Answers about single numbers: counts of yes and no, yes/no trials, or ratings."""

import math
from collections import defaultdict
from functools import cache, partial

import numpy as np

from gridmcmc.errors import InputError, brief, notify
from gridmcmc.files.table import Row, Table
from gridmcmc.number.fitting.columns import (
    GROUP_NAMES,
    SET_NAMES,
    VALUE_NAMES,
    check_size,
    column_among,
    note_group,
    participant_column,
    who_answered,
)
from gridmcmc.number.fitting.responses import Entries, Examples, Responses
from gridmcmc.number.fitting.survey import MISSING
from gridmcmc.number.lists import parse_examples
from gridmcmc.options import as_list, real_number

_YES_NO = {"yes": 1.0, "y": 1.0, "true": 1.0, "no": 0.0, "n": 0.0, "false": 0.0}


def judgments_from(table: Table, n: int, scale: tuple[float, float] | None) -> Responses:
    set_column, group_column = column_among(table, SET_NAMES), column_among(table, GROUP_NAMES)
    value_column = "" if {"yes", "no"} <= set(table.header) else column_among(table, VALUE_NAMES)
    if scale is not None and not value_column:
        raise InputError(f"{table.path} holds counts, which have no scale. Leave it out.")
    scale = None if scale is None else _checked_scale(scale)
    numbers_in = cache(partial(parse_examples, n=n))  # a raw file repeats each set many times
    totals: dict[Examples, list[list[float]]] = defaultdict(lambda: [[0.0] * n for _ in range(3)])
    groups: dict[Examples, str] = {}
    spellings: dict[Examples, None] = {}
    unanswered, entries, person_column = [], [], participant_column(table)
    for row in table.rows:
        if value_column and row[value_column].lower() in MISSING:
            unanswered.append(row.number)
            continue
        with row.at(set_column):
            spelling = numbers_in(row[set_column])
            spellings[spelling], examples = None, tuple(sorted(spelling))
            check_size(len(totals) + (examples not in totals), examples)
        with row.at("target"):
            targets = numbers_in(row["target"]) if row["target"] else ()
            if len(targets) != 1:
                raise InputError(f"{brief(row['target'])} is not one number. Give one in each row.")
        if value_column:
            value = _rating(row, value_column, scale)
            added = (1.0, value, value * value)
        else:
            yes, no = _count(row, "yes"), _count(row, "no")
            added = (yes + no, yes, yes)
        for total, amount in zip(totals[examples], added, strict=True):
            total[targets[0] - 1] += amount
        if added[0]:
            entries.append((who_answered(row, person_column), examples, targets[0], *added[:2]))
        note_group(groups, examples, row, group_column)
    if unanswered:
        notify(
            f"{table.path}: {len(unanswered)} rows have no {value_column} and were left out, "
            f"the first being row {unanswered[0]}."
        )
    sets = tuple(examples for examples in totals if any(totals[examples][0]))
    if not sets:
        raise InputError(f"{table.path}: no row has an answer. Check the export.")
    counts, sums, squares = np.array([totals[examples] for examples in sets]).transpose(1, 0, 2)
    places = {tuple(sorted(s)): place for place, s in reversed(list(enumerate(spellings)))}
    rows = {examples: row for row, examples in enumerate(sets)}
    return Responses(
        kind="judgments",
        n=n,
        sets=sets,
        _positions=tuple(places[examples] for examples in sets),
        counts=counts,
        sums=sums,
        _squares=squares,
        _groups=tuple(groups[examples] for examples in sets),
        _labels=("",) * len(sets),
        lists=((),) * len(sets),
        _entries=Entries.of([(who, rows[s], x, k, y) for who, s, x, k, y in entries]),
    )


def _checked_scale(scale: tuple[float, float]) -> tuple[float, float]:
    ends = as_list("scale", scale, 2)
    if len(ends) != 2:
        raise InputError(f"scale is {brief(scale)}. Give the lowest and the highest rating.")
    low = real_number("the lowest rating", ends[0], -1e6, 1e6)
    return low, real_number("the highest rating", ends[1], low + 1e-6, 1e7)


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def _count(row: Row, column: str) -> float:
    digits = row[column].removesuffix(".0")
    if not digits.isdecimal() or len(digits) > 9:
        with row.at(column):
            raise InputError(f"{brief(row[column])} is not a count. Write a whole number, or 0.")
    return float(digits)


def _rating(row: Row, column: str, scale: tuple[float, float] | None) -> float:
    text = row[column].lower()
    low, high = scale or (0, 1)
    value = _YES_NO[text] if text in _YES_NO else (_number(text) - low) / (high - low)
    if not 0 <= value <= 1:
        with row.at(column):
            raise InputError(
                f"{brief(row[column])} is not yes, no, or a rating from {low:g} to {high:g}. "
                "For another scale give its ends, as in --scale 1 7."
            )
    return value
