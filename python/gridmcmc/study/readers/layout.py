"""The columns of each task's answers, and one answer as its file gives it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gridmcmc.errors import InputError, brief
from gridmcmc.files.cells import person_code, said, truth
from gridmcmc.files.columns import (
    CONDITION,
    COUNT,
    PARTICIPANT,
    SIMULATED,
    AnyColumn,
    Column,
    heading_key,
)
from gridmcmc.files.ids import id_key
from gridmcmc.files.names import column_name, escaped
from gridmcmc.files.naming import ColumnNames, Naming
from gridmcmc.files.schema import Schema
from gridmcmc.files.table import Row
from gridmcmc.options import require

# Beside another code, Prolific's id tells who took part again.
PROLIFIC = Column("prolific", "prolific_pid prolific_id", str, person_code)
RESPONSE_TIME = Column("rt", "rt", str)
RESUMED = Column("resumed", "resumed", truth)

_SHARED: Sequence[AnyColumn] = (PARTICIPANT, PROLIFIC, RESPONSE_TIME, RESUMED, SIMULATED)
IDENTIFYING = re.compile(r"sessionid|responseid|ipaddress|(recipient)?email(address)?|username")


@dataclass(frozen=True)
class Task:
    """How the columns and questions of a task are named.

    Attributes:
        schema: Of a table with a row for each answer. It needs the question and the answer, and its
            first optional column is the group, which results show.
        question_in: The question that a form's heading asks, or "".
        is_question: Whether a user's word names a question.
    """

    name: str
    schema: Schema
    question_in: Callable[[str], str]
    is_question: Callable[[str], bool]
    expected: str


@dataclass(frozen=True)
class Layout:
    task: Task
    naming: Naming

    @classmethod
    def of(cls, task: Task, columns: ColumnNames) -> "Layout":
        roles = [column.role for column in (*_SHARED, *task.schema.columns)]
        naming = Naming.of(columns, roles, task.is_question)
        role = task.schema.optional[0].role
        group = heading_key(naming.roles.get(role, ""))
        people = [
            *PARTICIPANT.keys,
            heading_key(naming.roles.get(PARTICIPANT.role, PARTICIPANT.role)),
        ]
        if group in people or IDENTIFYING.fullmatch(group):
            raise InputError(
                f"the column {brief(naming.roles[role])} identifies people, so it cannot be the "
                f"{role}, which results show. Name another."
            )
        return cls(task, naming)

    @cached_property
    def long(self) -> Schema:
        """A row for each answer."""
        schema = self.task.schema
        refused = {COUNT: "holds counts, but each row must be one person's answer here."}
        return replace(
            schema, optional=[*schema.optional, *_SHARED], refused={**schema.refused, **refused}
        )

    @cached_property
    def wide(self) -> Schema:
        """A row for each participant, and a column for each question."""
        return Schema([], self.long.optional)

    def question_in(self, heading: str) -> str:
        return self.naming.questions.get(heading) or self.task.question_in(heading)


class ConditionNames:
    """Each row's condition, as it was first spelled."""

    def __init__(self, default: str | None) -> None:
        if default is not None:
            require("condition", default, str, "a name")
        self._default = default
        self._spellings: dict[str, str] = {}

    def of(self, row: Row, is_needed: bool = False) -> str:
        name = said(row[CONDITION]) or self._default or row[CONDITION]
        if is_needed and not name and row.table.has(CONDITION):
            with row.at(CONDITION):
                raise InputError("the condition is missing. Fill it in, or give --condition.")
        name = escaped(name or "all")
        return self._spellings.setdefault(id_key(column_name(name)), name)


@dataclass(frozen=True)
class Entry:
    """One answer, as its file gives it."""

    row: Row
    place: str  # safe to report, since it has no file name or code
    question_column: str
    answer_column: str
    question: str
    answer: str
    code: str  # who answered, or a digest of what they saved
    own: bool = False  # whether it is in the format that `experiment` saves
    finished: bool = True  # whether the participant reached the end
