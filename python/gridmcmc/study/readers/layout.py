"""Which column holds what, and what a cell says."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field

from gridmcmc.errors import InputError, brief, suggest
from gridmcmc.files.sheets import column_name
from gridmcmc.files.table import Row
from gridmcmc.options import require

_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "undefined", "[]", "-99")
_TRUTH = {
    **dict.fromkeys(
        ["1", "true", "yes", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"], True
    ),
    **dict.fromkeys(["0", "false", "no", "falsch", "faux", "falso", "onwaar"], False),
}
_PARTICIPANT = ("participant", "participant_id", "participant id", "subject", "subject_id")
_SHARED_ROLES = {"participant": _PARTICIPANT, "rt": ("rt",)}
_IDENTIFYING = re.compile(
    r"prolific_pid|session_id|response ?id|ip ?address|(recipient ?)?e-?mail( address)?"
)


@dataclass(frozen=True)
class Task:
    """How the columns and questions of a task are named.

    Attributes:
        roles: The usual names of the columns for the question, the answer, the group and any more,
            in that order. The first name that a table has is read.
        question_in: The question that a form's heading asks, or "".
        is_question: Whether a user's word names a question.
    """

    name: str
    roles: Mapping[str, Sequence[str]]
    question_in: Callable[[str], str]
    is_question: Callable[[str], bool]
    expected: str


@dataclass(frozen=True)
class Layout:
    task: Task
    renamed: Mapping[str, str] = field(default_factory=dict)  # a role to its column
    questions: Mapping[str, str] = field(default_factory=dict)  # a form's column to its question

    @classmethod
    def of(cls, task: Task, columns: Mapping[str, str] | None) -> "Layout":
        renamed, questions = {}, {}
        roles = [*_SHARED_ROLES, *task.roles]
        columns = {} if columns is None else columns
        require("columns", columns, Mapping, 'a dictionary, such as {"choice": "key"}')
        for role, column in columns.items():
            require("a column's role", role, str, "text")
            require("a column's name", column, str, "text")
            if role.lower() in roles:
                renamed[role.lower()] = column_name(column)
            elif task.is_question(role):
                questions[column_name(column)] = role
            else:
                raise InputError(
                    f"{brief(role)} is no role of a column in the {task.name} task, nor one of its "
                    f"questions. {suggest(role, roles)}"
                )
        layout = cls(task, renamed, questions)
        group = renamed.get(layout.group_role, "")
        if _IDENTIFYING.fullmatch(group) or group in (*_PARTICIPANT, renamed.get("participant")):
            raise InputError(
                f"the column {brief(group)} identifies people, so it cannot be the "
                f"{layout.group_role}, which results show. Name another."
            )
        return layout

    @property
    def group_role(self) -> str:
        return list(self.task.roles)[2]

    def column(self, role: str, header: Sequence[str]) -> str:
        """The table's column for this role, or ""."""
        usual = _SHARED_ROLES.get(role) or self.task.roles.get(role, ())
        names = [self.renamed[role]] if role in self.renamed else usual
        return next((name for name in names if name in header), "")

    def long_columns(self, header: Sequence[str]) -> tuple[str, str] | None:
        """The columns of the question and the answer, in a table with a row for each answer."""
        question, answer = list(self.task.roles)[:2]
        answer = "position" if "position" in self.renamed else answer
        columns = self.column(question, header), self.column(answer, header)
        return columns if all(columns) else None

    def question_in(self, heading: str) -> str:
        return self.questions.get(heading) or self.task.question_in(heading)


@dataclass(frozen=True)
class Entry:
    """One answer, as its file gives it."""

    layout: Layout
    row: Row
    place: str  # safe to report, since it has no file name or code
    question_column: str
    answer_column: str
    question: str
    answer: str
    code: str  # who answered, or a digest of what they saved
    own: bool = False  # whether it is in the format that `experiment` saves
    finished: bool = True  # whether the participant reached the end

    def get(self, role: str) -> str:
        column = self.layout.column(role, self.row.table.header)
        return said(self.row[column]) if column else ""

    def at(self, role: str) -> AbstractContextManager[None]:
        return self.row.at(self.layout.column(role, self.row.table.header) or role)


def said(cell: str) -> str:
    """A cell without the wrapping that programs give a single value, and "" if it is missing."""
    if cell.startswith('{"'):  # a jsPsych survey with one question
        with suppress(ValueError, RecursionError):
            [value] = json.loads(cell).values()
            cell = value.strip() if isinstance(value, str) else json.dumps(value)
    if re.match(r"'\s*[-=+@]", cell):  # as write_csv guards text from a spreadsheet
        cell = cell[1:]
    return "" if cell.lower() in _MISSING else cell


def as_code(cell: str) -> str:
    """The code in a cell, or "" for what stands in for one, which many people would share.

    Examples are {{%PROLIFIC_PID%}} from a link that was opened by hand, and ******* in place of an
    address in an anonymous survey.
    """
    code = said(cell)
    is_code = any(map(str.isalnum, code)) and "{" not in code and code.lower() != "anonymous"
    return code if is_code else ""


def truth(row: Row, column: str, default: bool, advice: str = "") -> bool:
    text = said(row.get(column)).lower().removesuffix(".0")
    if text and text not in _TRUTH:
        with row.at(column):
            raise InputError(
                f"this is not true or false in a language that is known. Write 1 or 0{advice}."
            )
    return _TRUTH.get(text, default)
