"""A table that names no participant is one person's, unless a column suggests otherwise."""

import re
from collections.abc import Sequence
from itertools import groupby

from gridmcmc.errors import InputError, brief
from gridmcmc.files.cells import person_code
from gridmcmc.files.clutter import is_one_run
from gridmcmc.files.columns import AnyColumn
from gridmcmc.files.naming import IGNORE, flag
from gridmcmc.files.table import Table
from gridmcmc.study.readers.layout import PERSON

# Words in the headings of what changes within one person's session.
_WITHIN_A_PERSON = re.compile(
    r"trial|block|phase|stage|round|step|item|stim|order|position|index|time|date|duration|latency"
    r"|correct|accura|score|confiden|rating|difficult|level|note|comment|concept|categor|type"
    r"|target|label|question|prompt|response|answer|choice|feedback|practice|rule|(\b|_)rt"
)


def check_one_person(table: Table, columns: Sequence[AnyColumn]) -> None:
    """`columns` are those of the question and the answer."""
    rows = [row for row in table.rows if all(map(row.text, columns))]
    questions = [row.text(columns[0]) for row in rows]
    is_asked_again = len(set(questions)) < len(questions)
    indices = [row.get("trial_index") for row in rows]
    if is_one_run(table.header) and not is_asked_again and len(set(indices)) in (1, len(rows)):
        return
    unheaded = [0] * (
        table.header[0] == "column 1" and not all(row.cells[0].isdecimal() for row in rows)
    )
    for position in [*table.unused, *unheaded]:
        name, codes = table.header[position], [person_code(row.cells[position]) for row in rows]
        is_measure = all(re.fullmatch(r"-?\d*[.,]\d+", code) for code in codes)
        if _WITHIN_A_PERSON.search(name) or is_measure or len(set(codes) - {""}) < 2:
            continue
        is_in_runs = len([*groupby(codes)]) == len(set(codes)) and "" not in codes
        if is_in_runs or (
            is_asked_again and len({*zip(codes, questions, strict=True)}) == len(rows)
        ):
            raise InputError(
                f"{table.path}: no column is known to name the participants, but {brief(name)} "
                f"may. If it does, give {flag(PERSON.role, name)}. If the answers are all one "
                f"person's, give {flag(IGNORE, name)}."
            )
