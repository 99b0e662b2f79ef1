"""Tables with a row for each object that was shown, or for each answer to one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain
from typing import Any

import numpy as np

from gridmcmc.errors import InputError, brief, located, notify
from gridmcmc.files import cells
from gridmcmc.files.answer_rows import Who, who_answered
from gridmcmc.files.columns import CONDITION, NO, PARTICIPANT, SIMULATED, YES, Column
from gridmcmc.files.declared import read_declared
from gridmcmc.files.frames import TableSource, is_frame, with_named_index
from gridmcmc.files.naming import IGNORE, ColumnNames, flag
from gridmcmc.files.schema import Schema
from gridmcmc.files.sheets import Sheet
from gridmcmc.files.table import Table, sheets_of
from gridmcmc.rules.items import key_of
from gridmcmc.rules.trials.problem import UNLABELLED, Problem
from gridmcmc.stats.arrays import Floats, Integers

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")
# The file of Piantadosi, Tenenbaum and Goodman (2016), which has no header.
_PUBLIC_ROW = re.compile(r"\S+ +L[12] +\d+ +\d+ +(True|False)( +\S+){3} +\d+ +\d+")
_PUBLIC_HEADER = [
    "problem",
    "list",
    "trial",
    "place",
    "label",
    "shape",
    "colour",
    "size",
    "yes",
    "no",
]


def _number(text: str) -> float:
    if not _NUMBER.fullmatch(text) or len(text) > 100:
        raise InputError(f"{brief(text)} is not a number. Write one, such as 3.")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        raise InputError(
            f"the comma in {text} may mark thousands or decimals. Write it without a comma."
        )
    number = Decimal(text.replace(",", "."))
    return int(number) if number == int(number) else float(number)


def _are_truths(texts: Any) -> bool:
    return all(cells.word(text) in cells.TRUTH for text in texts)


LABEL = Column(
    "label", "label labels", cells.truth, lambda cell: "" if cell == "?" else cells.said(cell)
)
PROBLEM = Column("problem", "problem problem_id concept", str, cells.named)
LIST = Column("list", "list", str, cells.named)
TRIAL = Column("trial", "trial trial_number trial_no trial_nr trial_num", _number)
ANSWER = Column("answer", "answer response", cells.truth, holds=_are_truths)
_TRIALS = Schema(
    [LABEL],
    [PROBLEM, LIST, TRIAL, YES, NO, ANSWER, PARTICIPANT, CONDITION, SIMULATED],
    takes_others=True,
)


@dataclass(frozen=True, eq=False)
class TrialTable:
    """People who saw the same trials share a problem. A *slot* counts the problems' objects."""

    source: object
    features: list[str]
    problems: list[Problem]
    simulated: bool
    # By row.
    names: list[str]  # in the column `problem`
    trials: list[float]
    who: list[Who]
    slots: Integers
    counts: Floats  # of no and of yes

    @property
    def items(self) -> list[dict[str, Any]]:
        """By slot."""
        return [item for problem in self.problems for item in problem.items]


def read_trials(source: TableSource, columns: ColumnNames = None) -> TrialTable:
    expected = "a column label, beside problem, trial and the features"
    table, _ = read_declared(source, [_TRIALS], columns, expected=expected, sheets=_sheets)
    items, who = _items(table, source), who_answered(table)
    labels = [UNLABELLED if (label := row[LABEL]) is None else int(label) for row in table.rows]
    trials = [row[TRIAL] if table.has(TRIAL) else place for place, row in enumerate(table.rows, 1)]
    names, by_learner = table.ids(PROBLEM), defaultdict(list)
    if any(names) and "" in names:
        with table.rows[names.index("")].at(PROBLEM):
            raise InputError("this cell is empty. Name the problem in every row.")
    for place, (name, order, (person, condition)) in enumerate(
        zip(names, table.ids(LIST), who, strict=True)
    ):
        by_learner[name or "1", order, condition, person].append(place)

    # Equal objects get equal numbers, so that a trial is the same in whatever order it is listed.
    numbers: dict[Any, int] = {}
    kinds = [numbers.setdefault(key_of(item), len(numbers)) for item in items]
    problems: dict[str, Problem] = {}
    firsts: dict[Any, int] = {}
    slots, size = np.empty(len(items), int), 0
    for (name, *details), rows in by_learner.items():
        rows.sort(key=lambda row: (trials[row], kinds[row], labels[row]))
        ranks = np.unique([trials[row] for row in rows], return_inverse=True)[1]
        seen = name, ranks.tobytes(), *((kinds[row], labels[row]) for row in rows)
        if seen not in firsts:
            firsts[seen], size = size, size + len(rows)
            name = ", ".join(filter(None, [name, *details[: 3 if name in problems else 0]]))
            name += "'" * (name in problems)
            with located(table.path):
                problems[name] = Problem(
                    name,
                    [items[row] for row in rows],
                    ranks,
                    np.array([labels[row] for row in rows]),
                )
        slots[rows] = firsts[seen] + np.arange(len(rows))
    simulated = any(row[SIMULATED] for row in table.rows)
    return TrialTable(
        table.path,
        list(items[0]),
        list(problems.values()),
        simulated,
        names,
        trials,
        who,
        slots,
        _counts(table),
    )


def _sheets(source: TableSource) -> Iterator[Sheet]:
    for name, records in sheets_of(source):
        first = next(records, (1, []))
        records = chain([first], records)
        if _PUBLIC_ROW.fullmatch(" ".join(first[1])):
            rows = chain([(0, _PUBLIC_HEADER)], ((n, " ".join(row).split()) for n, row in records))
            records = ((n, row[:3] + row[4:]) for n, row in rows)  # the place is no feature
        yield Sheet(name, records)


def _items(table: Table, source: TableSource) -> list[dict[str, Any]]:
    if not table.others:
        raise InputError(
            f"{table.path}: no column holds a feature. Add one for each, such as colour."
        )
    columns = {}
    for position, name in zip(table.others, table.spelled(table.others), strict=True):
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


def _counts(table: Table) -> Floats:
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
