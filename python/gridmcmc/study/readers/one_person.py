"""A table that names no participant is one person's, unless a column suggests otherwise."""

import re
from collections.abc import Sequence
from itertools import groupby

from gridmcmc.errors import InputError, brief
from gridmcmc.files.cells import person_code
from gridmcmc.files.clutter import is_one_run
from gridmcmc.files.columns import PARTICIPANT, AnyColumn, heading_key
from gridmcmc.files.naming import IGNORE, flag
from gridmcmc.files.table import Table
from gridmcmc.study.readers.layout import IDENTIFYING

# How words begin in the headings of what changes within one person's session, and of people.
_WITHIN_A_PERSON = re.compile(
    r"(?<![a-z])(trial|block|phase|stage|round|step|item|stim|order|position|index|date|duration"
    r"|latency|rt|sec|ms|correct|acc|score|confiden|rating|difficult|level|note|comment|concept"
    r"|categor|type|target|label|question|prompt|response|answer|choice|feedback|practice|rule"
    r"|condition|strateg|mouse|key|task|example|hypothes|guess)|time"
)
_OF_PEOPLE = re.compile(r"partic|subj|user|worker|person|respondent")


def check_one_person(table: Table, columns: Sequence[AnyColumn]) -> None:
    """`columns` are those of the question and the answer."""
    rows = [row for row in table.rows if all(map(row.text, columns))]
    questions = [row.text(columns[0]) for row in rows]
    is_asked_again = len(set(questions)) < len(questions)
    indices = [row.get("trial_index") for row in rows]
    if is_one_run(table.header) and not is_asked_again and len(set(indices)) in (1, len(rows)):
        return
    for position in table.others:
        name, codes = table.header[position], [person_code(row.cells[position]) for row in rows]
        is_measure = all(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", code) for code in codes)
        is_unknown = not _WITHIN_A_PERSON.search(name) and (
            position in table.unused
            or (name == "id" and is_asked_again)
            or (name == "column 1" and not "".join(codes).isdecimal())
        )
        may_be = is_unknown or _OF_PEOPLE.search(name) or IDENTIFYING.fullmatch(heading_key(name))
        is_in_runs = len([*groupby(codes)]) == len(set(codes)) and "" not in codes
        tells_apart = is_asked_again and len({*zip(codes, questions, strict=True)}) == len(rows)
        if may_be and not is_measure and len(set(codes) - {""}) > 1 and (is_in_runs or tells_apart):
            raise InputError(
                f"{table.path}: no column is known to name the participants, but {brief(name)} "
                f"may. If it does, give {flag(PARTICIPANT.role, name)}. If the answers are all one "
                f"person's, give {flag(IGNORE, name)}."
            )
