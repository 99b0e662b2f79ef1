"""What the user says of a table's columns, by `--column ROLE=NAME` or `columns=`."""

import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from gridmcmc.errors import InputError, brief, suggest
from gridmcmc.files.names import column_name
from gridmcmc.options import one_or_more, require

IGNORE = "ignore"
ColumnNames: TypeAlias = Mapping[str, str | Sequence[str]] | None


@dataclass(frozen=True)
class Naming:
    roles: Mapping[str, str] = field(default_factory=dict)  # a role to its heading
    ignored: frozenset[str] = frozenset()
    questions: Mapping[str, str] = field(default_factory=dict)  # a form's heading to its question

    @classmethod
    def of(
        cls,
        columns: ColumnNames,
        roles: Iterable[str],
        is_question: Callable[[str], bool] = lambda _: False,
    ) -> "Naming":
        columns, known = {} if columns is None else columns, [*dict.fromkeys(roles), IGNORE]
        require("columns", columns, Mapping, 'a dictionary, such as {"participant": "code"}')
        named, questions, ignored = {}, {}, set()
        for role, given in columns.items():
            require("a column's role", role, str, "text")
            names: list[Any] = one_or_more(given) if role.lower() == IGNORE else [given]
            for name in names:
                require("a column's name", name, str, "text")
                if role.lower() == IGNORE:
                    ignored.add(column_name(name))
                elif role.lower() in known:
                    named[role.lower()] = column_name(name)
                elif is_question(role):
                    questions[column_name(name)] = role
                else:
                    raise InputError(
                        f"{brief(role)} is no role of a column here. {suggest(role, known)}"
                    )
        return cls(named, frozenset(ignored), questions)


def flag(role: str, heading: str) -> str:
    """As it can be pasted into a shell."""
    return f"--column {shlex.quote(f'{role}={heading}')}"
