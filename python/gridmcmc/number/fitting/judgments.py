"""Answers about single numbers: counts of yes and no, yes/no trials, or ratings."""

import math
from collections import defaultdict
from functools import cache, partial

import numpy as np

from gridmcmc.errors import InputError, brief
from gridmcmc.files.answer_rows import count_of, drop_unanswered, who_answered
from gridmcmc.files.cells import TRUTH
from gridmcmc.files.columns import NO, YES
from gridmcmc.files.table import Row, Table
from gridmcmc.number.columns import SET
from gridmcmc.number.fitting.columns import GROUP, TARGET, VALUE, check_size, note_group
from gridmcmc.number.fitting.responses import Entries, Examples, Responses
from gridmcmc.number.lists import parse_examples
from gridmcmc.options import as_list, real_number


def judgments_from(table: Table, n: int, scale: tuple[float, float] | None) -> Responses:
    if scale is not None and not table.has(VALUE):
        raise InputError(f"{table.path} holds counts, which have no scale. Leave it out.")
    scale = None if scale is None else _checked_scale(scale)
    numbers_in = cache(partial(parse_examples, n=n))  # a raw file repeats each set many times
    totals: dict[Examples, list[list[float]]] = defaultdict(lambda: [[0.0] * n for _ in range(3)])
    groups: dict[Examples, str] = {}
    spellings: dict[Examples, None] = {}
    entries = []
    if table.has(VALUE):
        drop_unanswered(table, VALUE)
    for row, who, group in zip(table.rows, who_answered(table), table.ids(GROUP), strict=True):
        with row.at(SET):
            spelling = numbers_in(row.text(SET))
            spellings[spelling], examples = None, tuple(sorted(spelling))
            check_size(len(totals) + (examples not in totals), examples)
        with row.at(TARGET):
            targets = numbers_in(target) if (target := row.text(TARGET)) else ()
            if len(targets) != 1:
                raise InputError(f"{brief(target)} is not one number. Give one in each row.")
        if table.has(VALUE):
            value, count = _rating(row, scale), float(count_of(row))
            added = (count, count * value, count * value * value)
        else:
            yes, no = float(row[YES]), float(row[NO])
            added = (yes + no, yes, yes)
        for total, amount in zip(totals[examples], added, strict=True):
            total[targets[0] - 1] += amount
        if added[0]:
            entries.append((who, examples, targets[0], *added[:2]))
        note_group(groups, examples, row, group)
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


def _rating(row: Row, scale: tuple[float, float] | None) -> float:
    text = row.text(VALUE)
    low, high = scale or (0, 1)
    is_word = text.isalpha() and text.lower() in TRUTH
    value = float(TRUTH[text.lower()]) if is_word else (_number(text) - low) / (high - low)
    if not 0 <= value <= 1:
        with row.at(VALUE):
            raise InputError(
                f"{brief(text)} is not yes, no, or a rating from {low:g} to {high:g}. "
                "For another scale give its ends, as in --scale 1 7."
            )
    return value
