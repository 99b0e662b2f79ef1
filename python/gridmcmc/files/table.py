"""Tables as people have them: delimited text, a workbook or a DataFrame."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, overload

from gridmcmc.errors import InputError, brief, located, suggest
from gridmcmc.files.cells import said
from gridmcmc.files.columns import AnyColumn, Column, Value
from gridmcmc.files.formats import text_or_workbook
from gridmcmc.files.frames import TableSource, frame_records, is_frame
from gridmcmc.files.ids import Ids
from gridmcmc.files.names import column_name
from gridmcmc.files.sheets import Record, Sheet, read_sheets
from gridmcmc.files.text import read_bytes

_MOST_TITLE_ROWS = 30


@dataclass(frozen=True)
class Row:
    """A heading gives the text of its cell, and a declared column gives its value."""

    table: "Table"
    number: int
    cells: Sequence[str]

    @overload
    def __getitem__(self, column: str) -> str: ...
    @overload
    def __getitem__(self, column: Column[Value]) -> Value: ...
    def __getitem__(self, column: str | AnyColumn) -> Any:
        if isinstance(column, str):
            return self.cells[self.table.position(column)]
        if not (positions := self.table.roles.get(column.role)):
            return column.parse("")
        first, *rest = (self._value(column, position) for position in positions)
        if isinstance(first, str):
            return " ".join(filter(None, [first, *rest]))
        return type(first)(chain(first, *rest)) if rest else first

    def _value(self, column: AnyColumn, position: int) -> Any:
        key, known = (column, self.cells[position]), self.table.values
        if key not in known:  # a raw file repeats each value many times
            with self.at(self.table.header[position]):
                known[key] = column.parse(column.text(self.cells[position]))
        return known[key]

    def get(self, column: str, default: str = "") -> str:
        return self[column] if column in self.table.header else default

    def text(self, column: AnyColumn) -> str:
        """The declared column's cells as text, and "" if they are missing."""
        positions = self.table.roles.get(column.role, ())
        if len(positions) == 1:
            return column.text(self.cells[positions[0]])
        return " ".join(filter(None, [column.text(self.cells[i]) for i in positions]))

    def check_width(self, noun: str = "row") -> None:
        if len(self.cells) > len(self.table.header):
            raise InputError(
                f"{noun} {self.number} has more cells than the header's {len(self.table.header)}. "
                "Put double quotes around a cell that holds the separator."
            )

    def at(self, column: str | AnyColumn) -> AbstractContextManager[None]:
        """Puts this cell's place before any InputError raised inside."""
        name = column if isinstance(column, str) else self.table.heading(column)
        source = f"{self.table.path}: " if self.table.path else ""
        return located(f"{source}row {self.number}, column {brief(name)}")


class Table:
    """Cells are stripped text. Empty rows, and rows that repeat the header, are left out.

    A column without a heading is named by its place, as in "column 1".
    """

    def __init__(self, path: object, header: Record, records: Iterable[Record]) -> None:
        self.path = path
        width = max((place for place, cell in enumerate(header[1], 1) if cell), default=0)
        spellings = [cell or f"column {place}" for place, cell in enumerate(header[1][:width], 1)]
        self.header = [column_name(cell) for cell in spellings]
        self._spellings = dict(zip(self.header, spellings, strict=True))
        self._positions = {name: index for index, name in enumerate(self.header)}
        self._repeated = {n for i, n in enumerate(self.header) if self._positions[n] != i}
        self.roles: dict[str, list[int]] = {}  # the positions of each declared column
        self.others: list[int] = []  # those of other columns with data, unless they are ignored
        self.unused: list[int] = []  # the same, without clutter and row numbers
        self.passed_over: list[str] = []  # for notices of rows that may belong to it
        self.values: dict[tuple[AnyColumn, str], Any] = {}
        self.rows = [
            self._row(number, cells)
            for number, cells in records
            if any(cells) and cells != header[1]
        ]

    @classmethod
    def of_every_row(cls, header: list[str], records: Iterable[Record]) -> "Table":
        """With the empty rows too, for a DataFrame, whose rows must keep their places."""
        table = cls("", (0, header), [])
        table.rows = [table._row(*record) for record in records]
        return table

    def _row(self, number: int, cells: list[str]) -> Row:
        width = len(self.header)
        fitted = cells if any(cells[width:]) else cells[:width] + [""] * (width - len(cells))
        return Row(self, number, fitted)

    def declare(self, column: Column[Value], heading: str) -> Column[Value]:
        """Read a column that the user chose as one of this type."""
        if heading not in self.header:
            raise InputError(
                f"{self.path}: there is no column {brief(heading)}. {suggest(heading, self.header)}"
            )
        self.roles[column.role] = [self.position(heading)]
        return column

    def has(self, column: AnyColumn) -> bool:
        return column.role in self.roles

    def heading(self, column: AnyColumn) -> str:
        return self.header[self.roles[column.role][0]] if self.has(column) else column.role

    def spelled(self, positions: Iterable[int]) -> list[str]:
        return [self._spellings[self.header[position]] for position in positions]

    def filled(self, *positions: int) -> list[str]:
        """The cells of these columns that are not missing."""
        return [text for row in self.rows for i in positions if (text := said(row.cells[i]))]

    def ids(self, column: Column[str]) -> list[str]:
        """For each row, with one spelling for each id."""
        if not self.has(column):
            return [""] * len(self.rows)
        ids = Ids(self.heading(column), f"{self.path}: ", minds_zeros=column.role != "participant")
        return [ids.of(row[column], f"row {row.number}") for row in self.rows]

    def position(self, column: str) -> int:
        if column in self._repeated:
            raise InputError(f"{self.path}: two columns are named {brief(column)}. Rename one.")
        return self._positions[column]

    def changed(self, header: list[str], rows: Iterable[Row], *added: str) -> "Table":
        """With other headings and rows, and any `added` cells at the end of each row."""
        spellings = [self._spellings.get(name, name) for name in header]
        records = ((row.number, [*row.cells, *added]) for row in rows)
        table = Table(self.path, (0, spellings), records)
        table.roles = self.roles
        return table


def sheets_of(source: TableSource) -> Iterator[Sheet]:
    if is_frame(source):
        return iter([Sheet("", frame_records(source))])
    return read_sheets(text_or_workbook(read_bytes(source)))


def find_table(
    name: object,
    sheets: Iterable[Sheet],
    is_header: Callable[[list[str]], bool],
    lenient: bool = False,
) -> tuple[Table | None, list[str]]:
    """The table under the first row that `is_header`, if any, and the first row of the file."""
    first_row: list[str] = []
    table = None
    for attempt, (sheet, records) in enumerate(sheets):
        titles: list[Record] = []
        try:
            for header in islice(records, _MOST_TITLE_ROWS):
                cells = header[1]
                first_row = first_row or [cell for cell in cells if cell]
                if any(cells) and is_header([column_name(cell) for cell in cells]):
                    break
                titles.append(header)
            else:
                continue
        except InputError:
            if attempt == 0 or sheet:
                raise
            continue  # quoted cells cannot be read with the wrong separator
        if table is not None:
            table.passed_over.append(
                "a later sheet has such a table too, and was passed over. To read both, put their "
                "rows in one sheet."
            )
            break
        table = Table(name, header, records)
        for row in () if lenient else table.rows:
            row.check_width()
        table.passed_over += [
            f"row {number} stands above the header, and was passed over. If it is data, move it."
            for number, cells in titles
            if _is_like_data(cells, len(table.header))
        ][:1]
        if not sheet:
            break
    return table, first_row


def _is_like_data(cells: list[str], width: int) -> bool:
    """A title has fewer cells than the header, or words in all of them."""
    filled = [cell for cell in cells if cell]
    has_values = any(re.fullmatch(r"[^a-zA-Z]*[\d/][^a-zA-Z]*", cell) for cell in filled)
    return has_values and 2 * len(filled) > width
