"""Which columns and rows of a headed table hold the images that were asked for."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any

from gridmcmc.errors import InputError, brief
from gridmcmc.files.columns import (
    CONCEPT,
    COUNT,
    EXAMPLE,
    LABEL,
    NON_MEMBER,
    QUERY,
    ROLE,
    AnyColumn,
)
from gridmcmc.files.declared import tell_passed_over
from gridmcmc.files.frames import is_frame
from gridmcmc.files.naming import IGNORE, Naming, flag
from gridmcmc.files.schema import Schema
from gridmcmc.files.sheets import LABEL_HEADING, read_sheets
from gridmcmc.files.table import Table, find_table, sheets_of
from gridmcmc.grid.images.image import SMALL_SIDE, Image, Images, check_image_count
from gridmcmc.grid.images.reading.columns import (
    EXAMPLES,
    IMAGE,
    NO_COUNTS,
    NO_NON_MEMBERS,
    PROMPTS,
    QUERIES,
    REFUSED,
    SHOWN,
    notice_of_other_rows,
    shown_in,
    standing,
)

IMAGE_HEADINGS = (*SHOWN.names.split(), *QUERIES.names.split())

_GROUP_HEADINGS = ("problem", "concept", "role")
_CATEGORY_HEADINGS = ("label", "class", "category")
_ASKED = replace(QUERIES, names=f"{QUERIES.names} {IMAGE.names}")
_MARKS_QUERIES = replace(
    ROLE, holds=lambda texts: ROLE.holds(texts) and QUERY in map(ROLE.parse, texts)
)
_REFUSED = replace(
    SHOWN,
    role=REFUSED.role,
    names=f"{REFUSED.names} {IMAGE.names}",
    stems=f"{REFUSED.stems} {IMAGE.names}",
)
_NO_NON_MEMBERS = dict.fromkeys(NO_NON_MEMBERS, "holds non-members. Give those with --not.")
_AS_NON_MEMBERS = "To use the non-members, give the file to --not as well. "
# By the noun. The first column is the one to read.
_SCHEMAS = {
    "example": Schema([], [SHOWN, QUERIES, LABEL, ROLE], _NO_NON_MEMBERS | NO_COUNTS),
    NON_MEMBER: Schema([], [_REFUSED, QUERIES, LABEL, ROLE], NO_COUNTS),
    "query": Schema([], [_ASKED, EXAMPLES, _MARKS_QUERIES]),
    "image": Schema([], [replace(SHOWN, role=IMAGE.role, content="images"), QUERIES]),
}


@dataclass(frozen=True)
class Selector:
    noun: str  # as for `read_images`
    naming: Naming
    source: str  # for notices

    @property
    def unwanted(self) -> str:
        return EXAMPLES.role if self.noun == "query" else QUERIES.role

    def select(self, table: Table, cells: Collection[int], labels: Collection[int]) -> list[int]:
        """The columns to read: that of the images, or else those of `cells` without a role.

        `labels` cannot be that of the images. Rows that are not wanted leave the table.
        """
        schema = _SCHEMAS.get(self.noun, _SCHEMAS["image"])
        wanted = schema.optional[0]
        naming = self._naming(table, schema, wanted, labels)
        schema.find_roles(table, naming)
        taken = {*chain(*table.roles.values())}
        taken |= {i for i, name in enumerate(table.header) if name in self.naming.ignored}
        kept = sorted(table.roles.get(wanted.role) or {*cells} - taken)
        schema.find_unused(table, naming, kept)
        if table.has(ROLE) or table.has(LABEL):
            kind = self.noun if self.noun in (QUERY, NON_MEMBER) else EXAMPLE
            if kind == EXAMPLE:
                notice_of_other_rows(
                    self.source, [r for r in table.rows if standing(r) != kind], _AS_NON_MEMBERS
                )
            table.rows = [row for row in table.rows if standing(row) == kind]
        self._check_one_group(table, table.has(wanted) or len(kept) > SMALL_SIDE)
        _check_order([name for i, name in enumerate(table.header) if i in kept])
        tell_passed_over(self.source, table)
        return kept

    def prompts(self, content: Any) -> list[tuple[Image, Images]]:
        """Each row's image and examples, if the table has a column of each."""
        schema = replace(PROMPTS, needed=[IMAGE, EXAMPLES], optional=[CONCEPT])
        sheets = sheets_of(content) if is_frame(content) else read_sheets(content)
        table, _ = find_table("", sheets, lambda header: schema.fits(header, self.naming))
        if table is None:
            return []
        check_image_count(len(table.rows))
        schema.bind(table, self.naming)
        tell_passed_over(self.source, table)
        return [shown_in(row) for row in table.rows]

    def _naming(
        self, table: Table, schema: Schema, wanted: AnyColumn, labels: Collection[int]
    ) -> Naming:
        """One --column serves all the files of a command, so this table need not have it."""
        given = dict(self.naming.roles)
        if IMAGE.role in given:
            given.setdefault(wanted.role, given[IMAGE.role])
        present = {
            column.role: given[column.role]
            for column in schema.columns
            if column.role in given and schema.candidates(column, table.header, Naming(given))
        }
        if wanted.role in given and not schema.candidates(wanted, table.header, Naming()):
            present[wanted.role] = given[wanted.role]
        numbering = {
            name for i, name in enumerate(table.header) if i in labels and name in IMAGE_HEADINGS
        }
        return Naming(present, self.naming.ignored | numbering)

    def _check_one_group(self, table: Table, has_image_a_row: bool) -> None:
        for position in table.unused:
            name, texts = table.header[position], table.filled(position)
            is_category = name in _CATEGORY_HEADINGS and self.noun == "example" and has_image_a_row
            has_groups = name in _GROUP_HEADINGS or (is_category and len(set(texts)) < len(texts))
            if has_groups and len(set(texts)) > 1:
                raise InputError(
                    f"the column {brief(name)} puts these images in several groups. Give one group "
                    "at a time, or for many problems use `gridmcmc batch`. If they are one group, "
                    f"give {flag(IGNORE, name)}."
                )


def is_label_heading(name: str) -> bool:
    """Whether a column of this name is about the images, and is no part of them."""
    about = f"{LABEL.weak_names} {ROLE.weak_names} {COUNT.names}".split()
    return bool(LABEL_HEADING.fullmatch(name)) or name in (*_GROUP_HEADINGS, *about)


def _check_order(names: list[str]) -> None:
    """Sorting by name puts c10 before c2, which would scramble the cells."""
    parts = [re.fullmatch(r"(\D*)(\d{1,9})", name) for name in names]
    for before, after in pairwise(parts):
        if before and after and before[1] == after[1] and int(before[2]) > int(after[2]):
            raise InputError(
                f"the column {brief(before[0])} stands before {brief(after[0])}. Put the cells' "
                "columns in order, from the top left, row after row."
            )
