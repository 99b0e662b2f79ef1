"""Tables as people have them: delimited text, a workbook or a DataFrame."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import islice

from gridmcmc.errors import InputError, brief, located
from gridmcmc.files.formats import text_or_workbook
from gridmcmc.files.frames import TableSource, frame_records, is_frame, source_name
from gridmcmc.files.sheets import Record, Sheet, column_name, read_sheets
from gridmcmc.files.text import read_bytes

_MOST_TITLE_ROWS = 30


@dataclass(frozen=True)
class Row:
    table: "Table"
    number: int
    cells: Sequence[str]

    def __getitem__(self, column: str) -> str:
        return self.cells[self.table.position(column)]

    def get(self, column: str, default: str = "") -> str:
        return self[column] if column in self.table.header else default

    def check_width(self) -> None:
        if len(self.cells) > len(self.table.header):
            raise InputError(
                f"row {self.number} has more cells than the header's {len(self.table.header)}. Put "
                "double quotes around a cell that holds the separator."
            )

    def at(self, column: str) -> AbstractContextManager[None]:
        """Puts this cell's place before any InputError raised inside."""
        return located(f"{self.table.path}: row {self.number}, column {brief(column)}")


class Table:
    """Cells are stripped text. Empty rows, and rows that repeat the header, are left out."""

    def __init__(self, path: object, header: Record, records: Iterator[Record]) -> None:
        self.path = path
        self.header = [column_name(cell) for cell in header[1]]
        while not self.header[-1]:
            self.header.pop()
        self._positions = {name: index for index, name in enumerate(self.header)}
        self._repeated = {n for i, n in enumerate(self.header) if self._positions[n] != i}
        self.rows = [
            Row(self, number, self._fitted(cells))
            for number, cells in records
            if any(cells) and cells != header[1]
        ]

    def position(self, column: str) -> int:
        if column in self._repeated:
            raise InputError(f"{self.path}: two columns are named {brief(column)}. Rename one.")
        return self._positions[column]

    def changed(self, header: list[str], rows: Iterable[Row], *added: str) -> "Table":
        """With other headings and rows, and any `added` cells at the end of each row."""
        return Table(self.path, (0, header), ((row.number, [*row.cells, *added]) for row in rows))

    def _fitted(self, cells: list[str]) -> list[str]:
        width = len(self.header)
        return cells if any(cells[width:]) else cells[:width] + [""] * (width - len(cells))


def read_table(
    source: TableSource,
    required: Sequence[str] = (),
    *,
    is_header: Callable[[list[str]], bool] | None = None,
    expected: str = "",
    lenient: bool = False,
) -> Table:
    """The header is the first row with the `required` names, or the first that `is_header`.

    `expected` says in words what `is_header` looks for. If `lenient`, the caller checks the
    width of each row.
    """
    accepts = is_header or (lambda names: set(required) <= set(names))
    name = source_name(source)
    with located(name):
        table, first_row = find_table(name, sheets_of(source), accepts, lenient)
        if table is None and not first_row:
            raise InputError("the file is empty. Check that the export finished.")
        if table is None:
            raise InputError(
                f"no header was found with {expected or 'the columns ' + ', '.join(required)}. "
                f"It begins {brief(', '.join(first_row))}. "
                "Name the columns in a row above them."
            )
        if not table.rows:
            raise InputError("the table has a header and no rows. Check that the export finished.")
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
    for attempt, (sheet, records) in enumerate(sheets):
        try:
            for header in islice(records, _MOST_TITLE_ROWS):
                cells = header[1]
                first_row = first_row or [cell for cell in cells if cell]
                if any(cells) and is_header([column_name(cell) for cell in cells]):
                    break
            else:
                continue
        except InputError:
            if attempt == 0 or sheet:
                raise
            continue  # quoted cells cannot be read with the wrong separator
        table = Table(name, header, records)
        for row in () if lenient else table.rows:
            row.check_width()
        return table, first_row
    return None, first_row
