"""Matching a table's headings to the columns that are declared for its kind."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress

from gridmcmc.errors import InputError, brief
from gridmcmc.files.cells import is_numbering, said
from gridmcmc.files.clutter import clutter_in
from gridmcmc.files.columns import PARTICIPANT, AnyColumn, heading_key
from gridmcmc.files.naming import IGNORE, Naming, flag
from gridmcmc.files.table import Table

_NUMBERED = re.compile(r"(\D*)(\d{1,9})")
_ROW_NUMBERS = re.compile(r"(row|item|trial)?[ _]?(id|index|no|nr|number)?\.?|x")
_QUESTION_ROLES = ("set", "examples", "trial_id", "item")


@dataclass(frozen=True, eq=False)
class Schema:
    """A kind of table.

    Attributes:
        needed: The columns by which it is recognized.
        optional: The others that are used.
        refused: Columns that would change its meaning and cannot be used, each with the reason.
        unneeded: The headings of other columns that it is known to have, separated by spaces.
        has_flag: Whether its command takes --column.
        is_question: For a form, which has a column for each question: whether a heading is one.
        takes_others: Whether the caller reads the `others`, and tells of those that it leaves.
    """

    needed: Sequence[AnyColumn]
    optional: Sequence[AnyColumn] = ()
    refused: Mapping[AnyColumn, str] = field(default_factory=dict)
    unneeded: str = ""
    has_flag: bool = True
    is_question: Callable[[str], bool] | None = None
    takes_others: bool = False

    @property
    def columns(self) -> list[AnyColumn]:
        return [*self.needed, *self.optional]

    @property
    def roles(self) -> list[str]:
        return [column.role for column in self.columns]

    def fits(self, header: Sequence[str], naming: Naming) -> bool:
        has_questions = self.is_question is None or any(map(self.is_question, header))
        return has_questions and all(self.candidates(c, header, naming) for c in self.needed)

    def candidates(
        self, column: AnyColumn, header: Sequence[str], naming: Naming
    ) -> list[list[int]]:
        """The positions under each of its names. Without any, those of numbered columns."""
        if given := naming.roles.get(column.role):
            keys = stems = [heading_key(given)]
            exact = {i: keys[0] for i, name in enumerate(header) if name == given}
            free = exact or {i: heading_key(name) for i, name in enumerate(header)}
        else:
            keys, stems = column.keys, column.stem_keys
            free = self._free(header, naming)
        found = [positions for key in keys if (positions := [i for i in free if free[i] == key])]
        return found or (_numbered(free, stems) if column.stems else [])

    def bind(self, table: Table, naming: Naming, used: Collection[int] = ()) -> None:
        """Give the table its `roles`, and the `unused` columns to tell the user of.

        `used` are those that the caller reads by itself.
        """
        self.find_roles(table, naming, used)
        self.find_unused(table, naming, used)

    def find_roles(self, table: Table, naming: Naming, used: Collection[int] = ()) -> None:
        for column in self.columns:
            if positions := self._chosen(column, table, naming):
                table.roles[column.role] = positions
        for role, name in naming.roles.items():
            if role not in table.roles:
                known = f"there is no column {brief(name)}"
                cause = known if role in self.roles else f"such a table has no {role}"
                raise InputError(f"{cause}. Check --column.")
        taken = {*used, *chain(*table.roles.values())}
        for column, reason in self.refused.items():
            for position in chain(*self._all_candidates(column, table, naming)):
                if position not in taken and column.holds(table.filled(position)):
                    raise self._refusal(table.header[position], reason)

    def find_unused(self, table: Table, naming: Naming, used: Collection[int]) -> None:
        taken = {*used, *chain(*table.roles.values())}
        others = {i: key for i, key in self._free(table.header, naming).items() if i not in taken}
        unneeded, clutter = map(heading_key, self.unneeded.split()), clutter_in(table.header)
        known = {*unneeded, *(others.get(position) for position in clutter)}
        table.others = [position for position in others if table.filled(position)]
        table.unused = [
            i for i in table.others if others[i] not in known and not _numbers_rows(table, i)
        ]
        for position in table.others:
            self._refuse_doubtful(table, position)
            self._refuse_second(table, naming, position)

    def _free(self, header: Sequence[str], naming: Naming) -> dict[int, str]:
        """The keys of the headings that the user has neither ignored nor given a new role."""
        keys = dict(enumerate(map(heading_key, header)))
        if not (naming.ignored or naming.roles):
            return keys
        own = {column.role: column.keys for column in self.columns}
        gone = {heading_key(name) for name in naming.ignored}
        gone |= {k for r, n in naming.roles.items() if (k := heading_key(n)) not in own.get(r, ())}
        return {i: key for i, key in keys.items() if gone.isdisjoint([key, _stem(key)])}

    def _all_candidates(self, column: AnyColumn, table: Table, naming: Naming) -> list[list[int]]:
        """With those under weak names, which the cells must confirm."""
        free = {} if column.role in naming.roles else self._free(table.header, naming)
        weak = [i for n in column.weak_names.split() for i in free if free[i] == heading_key(n)]
        if column.role == PARTICIPANT.role:
            confirmed = [[i] for i in weak if _may_be_people(table, i)]
        else:
            confirmed = [[i] for i in weak if column.holds(table.filled(i))]
        return self.candidates(column, table.header, naming) + confirmed

    def _chosen(self, column: AnyColumn, table: Table, naming: Naming) -> list[int]:
        found = self._all_candidates(column, table, naming)
        if len(found) > 1:
            clutter = clutter_in(table.header)
            held = [row for row in found if column.holds(table.filled(*row))]
            for row in held[1:]:
                if row[0] not in clutter and table.filled(*row) != table.filled(*held[0]):
                    raise self._rivals(
                        column, table, table.header[held[0][0]], table.header[row[0]]
                    )
            cells = ([column.text(r.cells[row[0]]) for r in table.rows] for row in found)
            found = held or [*compress(found, map(any, cells))] or found
        if found and column.stems and column.role not in naming.roles:
            # Beside x1 and x2, a column `set` of single numbers or words only names the rows.
            for numbered in _numbered(self._free(table.header, naming), column.stem_keys)[:1]:
                joined = [" ".join(said(row.cells[i]) for i in numbered) for row in table.rows[:20]]
                if column.holds(joined) and not column.holds(table.filled(*found[0])):
                    return numbered
        if found and len(found[0]) > 1 and not column.stems:
            name = table.header[found[0][0]]
            raise InputError(f"two columns are named {brief(name)}. Rename one.")
        return found[0] if found else []

    def _refuse_doubtful(self, table: Table, position: int) -> None:
        name = table.header[position]
        for column in (*self.columns, *self.refused):
            is_open = name in column.doubtful_names.split() and not table.has(column)
            if is_open and len(set(texts := table.filled(position))) > 1 and column.holds(texts):
                use = f"If it does, give {flag(column.role, name)}."
                reason = "That cannot be used here." if column in self.refused else use
                raise self._refusal(name, f"may hold a {column.role}. {reason}")

    def _refuse_second(self, table: Table, naming: Naming, position: int) -> None:
        """Refuse one more column of images, unless the user has said which to read."""
        read = [column for column in self.columns if column.is_exclusive and table.has(column)]
        if not read or not read[0].holds(texts := table.filled(position)):
            return
        name = table.header[position]
        # pandas calls the second of two columns named example "example.1".
        stem = None if re.search(r"\.\d+$", name) else _stem(heading_key(name))
        if not any(
            column.role in naming.roles
            or stem in column.stem_keys
            or texts == table.filled(*table.roles[column.role])
            for column in read
        ):
            raise self._rivals(read[0], table, table.heading(read[0]), name)

    def _refusal(self, name: str, reason: str) -> InputError:
        fix = f"give {flag(IGNORE, name)}" if self.has_flag else "remove it"
        return InputError(f"the column {brief(name)} {reason} To go on without it, {fix}.")

    def _rivals(self, column: AnyColumn, table: Table, first: str, second: str) -> InputError:
        absent = [c.role for c in self.columns if c.is_exclusive and not table.has(c)]
        flags = [flag(column.role, second), flag(IGNORE, second)]
        if column.is_exclusive and "examples" in absent:
            flags.append(flag("examples", _stem(heading_key(second)) or second))
        fix = f"Say which, as in {' or '.join(flags)}" if self.has_flag else "Remove one"
        return InputError(
            f"it is unclear whether to read {brief(first)} or {brief(second)}: which column holds "
            f"the {column.content or column.role}? {fix}."
        )


def _numbered(keys: Mapping[int, str], stems: Sequence[str]) -> list[list[int]]:
    """For each stem that has any, its columns in the order of their numbers."""
    parts = {i: found for i, key in keys.items() if (found := _NUMBERED.fullmatch(key))}
    order = sorted(parts, key=lambda i: int(parts[i][2]))
    return [row for stem in stems if (row := [i for i in order if parts[i][1] == stem])]


def _stem(key: str) -> str | None:
    return parts[1] if (parts := _NUMBERED.fullmatch(key)) else None


def _numbers_rows(table: Table, position: int) -> bool:
    is_label = _ROW_NUMBERS.fullmatch(table.header[position])
    return bool(is_label) and is_numbering(table.filled(position), least=1)


def _may_be_people(table: Table, position: int) -> bool:
    """A column named id may instead number the rows, or what was asked."""
    ids = [row.cells[position] for row in table.rows]
    if len(set(ids)) == len(ids):
        return False
    asked = [table.roles[role][0] for role in _QUESTION_ROLES if role in table.roles]
    others = ([row.cells[i] for row in table.rows] for i in asked)
    return not any(
        len(set(ids)) == len(set(other)) == len(set(zip(ids, other, strict=True))) > 1
        for other in others
    )
