"""The columns of a table of trials, and what their cells mean."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import chain
from typing import Any

import numpy as np

from gridmcmc.errors import InputError, brief, notify
from gridmcmc.files import cells
from gridmcmc.files.columns import CONDITION, NO, PARTICIPANT, SIMULATED, YES, Column, heading_key
from gridmcmc.files.declared import notice_of_unused, read_declared
from gridmcmc.files.frames import TableSource, is_frame, with_named_index
from gridmcmc.files.naming import IGNORE, ColumnNames, flag
from gridmcmc.files.schema import Schema
from gridmcmc.files.sheets import Sheet
from gridmcmc.files.table import Table, sheets_of
from gridmcmc.stats.arrays import Floats

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")
# The file of Piantadosi, Tenenbaum and Goodman (2016), which has no header.
_PUBLIC_ROW = re.compile(r"\S+ +L[12] +\d+ +\d+ +(True|False)( +\S+){3} +\d+ +\d+")
_PUBLIC_HEADER = "problem list trial place label shape colour size yes no"
# Records of the experiment, which no learner sees in an object.
_NO_FEATURES = {"block", "correct", "iscorrect", "accuracy", "trialid", "trialindex"}


def _number(text: str) -> float:
    if not _NUMBER.fullmatch(text) or len(text) > 100:
        raise InputError(f"{brief(text)} is not a number. Write one, such as 3.")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        raise InputError(
            f"the comma in {text} may mark thousands or decimals. Write it without a comma."
        )
    number = Decimal(text.replace(",", "."))
    return int(number) if number == int(number) else float(number)


def _truth(text: str) -> bool | None:
    if text and not _are_truths([text]):
        raise InputError(f"{brief(text)} is not yes or no. Write 1 or 0, or leave the cell empty.")
    return cells.truth(text)


def _are_truths(texts: Any) -> bool:
    return all(cells.word(text) in cells.TRUTH for text in texts)


LABEL = Column(
    "label", "label labels", _truth, lambda cell: "" if cell == "?" else cells.said(cell)
)
PROBLEM = Column("problem", "problem problem_id concept", str, cells.named)
LIST = Column("list", "list", str, cells.named)
TRIAL = Column(
    "trial", "trial trial_number trial_no trial_nr trial_num trial_index trials.thisN", _number
)
ANSWER = Column("answer", "answer response", _truth, holds=_are_truths)
_TRIALS = Schema(
    [LABEL],
    [PROBLEM, LIST, TRIAL, YES, NO, ANSWER, PARTICIPANT, CONDITION, SIMULATED],
    takes_others=True,
)


def read_table(source: TableSource, columns: ColumnNames) -> Table:
    expected = "a column label, beside problem, trial and the features"
    return read_declared(source, [_TRIALS], columns, expected=expected, sheets=_sheets)[0]


def _sheets(source: TableSource) -> Iterator[Sheet]:
    for name, records in sheets_of(source):
        first = next(records, (1, []))
        records = chain([first], records)
        if _PUBLIC_ROW.fullmatch(" ".join(first[1])):
            rows = chain(
                [(0, _PUBLIC_HEADER.split())], ((n, " ".join(row).split()) for n, row in records)
            )
            records = ((n, row[:3] + row[4:]) for n, row in rows)  # the place is no feature
        yield Sheet(name, records)


def items_in(table: Table, source: TableSource) -> list[dict[str, Any]]:
    # These may count up from 1 without being row numbers.
    numbers = [i for i in table.others if table.spelled([i])[0] in ("x", "number", "Number")]
    seen = sorted({*table.unused, *numbers}) or table.others
    records = [i for i in seen if heading_key(table.header[i]) in _NO_FEATURES]
    notice_of_unused(table.path, table.spelled(records))
    if not (positions := [i for i in seen if i not in records]):
        raise InputError(
            f"{table.path}: no column holds a feature. Add one for each, such as colour."
        )
    columns = {}
    for position, name in zip(positions, table.spelled(positions), strict=True):
        heading = table.header[position]
        column = table.declare(replace(LIST, role=f"value of {name}"), heading)
        if "" in (texts := table.ids(column)):
            with table.rows[texts.index("")].at(column):
                raise InputError(
                    "this feature has no value. Write one, such as none, or leave the column out "
                    f"with {flag(IGNORE, heading)}."
                )
        if is_frame(source):  # whose cells can be any objects
            values = with_named_index(source).iloc[:, position].tolist()
            columns[name] = [values[row.number] for row in table.rows]
        else:
            columns[name] = _typed(table, column, texts)
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _typed(table: Table, column: Column[str], texts: list[str]) -> list[Any]:
    if {text.lower() for text in texts} <= {"true", "false"}:
        return [text.lower() == "true" for text in texts]
    if any(re.match(r"0\d", row[column]) for row in table.rows):  # codes, such as 011
        return [row[column] for row in table.rows]
    others = [row for row in table.rows if not _NUMBER.fullmatch(row[column])]
    if not others:
        number = table.declare(replace(TRIAL, role=column.role), table.heading(column))
        return [row[number] for row in table.rows]
    if 2 * len(others) < len(texts):
        notify(
            f"{table.path}: row {others[0].number} has {brief(others[0][column])} among the "
            f"numbers of {brief(table.heading(column))}, so all of them count as text. If it is a "
            "mistake, mend it."
        )
    return texts


def counts_in(table: Table) -> Floats:
    has_counts = table.has(YES) or table.has(NO)
    if has_counts and (table.has(ANSWER) or not (table.has(YES) and table.has(NO))):
        raise InputError(
            f"{table.path}: give either both the columns yes and no, or the column answer."
        )
    if has_counts:
        return np.array(
            [
                [row[NO], row[YES]] if row.text(NO) or row.text(YES) else [0, 0]
                for row in table.rows
            ],
            float,
        )
    return np.array([[row[ANSWER] is False, row[ANSWER] is True] for row in table.rows], float)
