"""Tables with a row for each object that was shown, or for each answer to one."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridmcmc.errors import InputError, located, notify
from gridmcmc.files.answer_rows import Who, who_answered
from gridmcmc.files.columns import CONDITION, SIMULATED
from gridmcmc.files.frames import TableSource
from gridmcmc.files.naming import IGNORE, ColumnNames, flag
from gridmcmc.files.table import Table
from gridmcmc.rules.items import key_of
from gridmcmc.rules.trials.columns import (
    LABEL,
    LIST,
    PROBLEM,
    TRIAL,
    counts_in,
    items_in,
    read_table,
)
from gridmcmc.rules.trials.problem import UNLABELLED, Problem
from gridmcmc.stats.arrays import Floats, Integers

_Learner = tuple[str, str, str, str]  # a problem, a list, a participant and a condition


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
    table = read_table(source, columns)
    items, who, names = items_in(table, source), who_answered(table), table.ids(PROBLEM)
    if any(names) and "" in names:
        with table.rows[names.index("")].at(PROBLEM):
            raise InputError("this cell is empty. Name the problem in every row.")
    labels = [UNLABELLED if (label := row[LABEL]) is None else int(label) for row in table.rows]
    trials = [row[TRIAL] if table.has(TRIAL) else place for place, row in enumerate(table.rows, 1)]
    by_learner: dict[_Learner, list[int]] = defaultdict(list)
    for place, order in enumerate(table.ids(LIST)):
        by_learner[names[place] or "1", order, *who[place]].append(place)
    if table.has(TRIAL):
        _check_sequences(table, by_learner, trials)

    # Equal objects get equal numbers, so that a trial is the same in whatever order it is listed.
    numbers: dict[Any, int] = {}
    kinds = [numbers.setdefault(key_of(item), len(numbers)) for item in items]
    sequences: dict[Any, tuple[_Learner, list[int], int]] = {}  # with the rows and the first slot
    slots, size = np.empty(len(items), int), 0
    for learner, rows in by_learner.items():
        rows.sort(key=lambda row: (trials[row], kinds[row], labels[row]))
        ranks = np.unique([trials[row] for row in rows], return_inverse=True)[1].tolist()
        seen = learner[0], tuple(ranks), *((kinds[row], labels[row]) for row in rows)
        if seen not in sequences:
            sequences[seen], size = (learner, rows, size), size + len(rows)
        slots[rows] = sequences[seen][2] + np.arange(len(rows))
    repeats, problems = Counter(name for name, *_ in sequences), dict[str, Problem]()
    for (name, ranks, *_), (learner, rows, _) in sequences.items():
        name = ", ".join(filter(None, learner)) if repeats[name] > 1 else name
        while name in problems:
            name += "'"
        shown = [items[row] for row in rows], np.array(ranks), np.array([labels[r] for r in rows])
        with located(table.path):
            problems[name] = Problem(name, *shown)
    simulated = any(row[SIMULATED] for row in table.rows)
    by_row = names, trials, who, slots, counts_in(table)
    return TrialTable(table.path, list(items[0]), list(problems.values()), simulated, *by_row)


def _check_sequences(
    table: Table, by_learner: dict[_Learner, list[int]], trials: list[float]
) -> None:
    """Tell of rows that may belong to another learner than they seem to."""
    ends: dict[tuple[str, ...], float] = {}
    for learner, rows in by_learner.items():
        own = [trials[row] for row in rows]
        falls = [place for place in range(1, len(own)) if own[place] < own[place - 1]]
        if (
            falls
            and own[falls[0]] == own[0]
            and len({*own[: falls[0]]}) > 2
            and 3 * len(falls) < len(own)
        ):
            notify(
                f"{table.path}: row {table.rows[rows[falls[0]]].number} starts the trials again, "
                "so rows that are far apart count as one trial. If a new problem or person begins "
                "there, name its column, as in --column problem=NAME. If a new block does, number "
                "the trials through."
            )
            return
        if min(own) > ends.setdefault(learner[:-1], max(own)):
            notify(
                f"{table.path}: in row {table.rows[rows[0]].number} the trials run on into another "
                "condition, which is learnt from the start. If learning goes on there, give "
                f"{flag(IGNORE, table.heading(CONDITION))}."
            )
            return
