"""Rows of cells, from delimited text or a workbook."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, count, islice
from typing import NamedTuple

from gridmcmc.errors import InputError
from gridmcmc.files.text import MAX_FILE_BYTES
from gridmcmc.files.workbook import read_workbook

# A row's number in the file, counted from 1, and its cells as stripped text.
Record = tuple[int, list[str]]

# Headings of columns that only name or number the rows.
LABEL_HEADING = re.compile(
    r"(.*[ _])?(id|index|name|label|no|nr|row|item|trial|participant|subject)\.?|unnamed: 0"
)

_SEPARATORS = "\t;,|"  # a comma comes late, since it also stands in numbers and titles
# Headings as R's write.table separates them by spaces: "a" "b", or V1 V2, or "x" above row "1".
_SPACED_HEADER = re.compile(
    r'("[^\W\d][^"\n]*"( "[^"\n]*")+|([^\W\d]+)\d+( \3\d+)+|"\w+"(?=\n"\d+" )) *\n'
)
_DECLARED_SEPARATOR = re.compile(r'"?sep=([^\n"])"?[,;\t]*$', re.IGNORECASE | re.MULTILINE)


class Sheet(NamedTuple):
    name: str  # empty for a text file
    records: Iterator[Record]


def read_sheets(content: str | bytes) -> Iterator[Sheet]:
    """The sheets of a workbook's bytes, or text split by each separator, the likeliest first."""
    if isinstance(content, bytes):
        yield from (Sheet(name, records) for name, records in read_workbook(content))
        return
    text = content
    if declared := _DECLARED_SEPARATOR.match(text):
        yield Sheet("", _delimited(text[declared.end() :], declared[1]))
        return
    start = re.sub(r'"[^"]*"', "_", text[:20_000])
    lines = [line for line in start.split("\n") if line.strip()]
    widths = {len(line.split()) for line in lines[1:20]}
    if (
        _SPACED_HEADER.match(text[:20_000])
        and len(widths) == 1
        and not re.search("[\t;,|/]", start)
    ):
        text = "\n".join(line.rstrip(" ") for line in text.split("\n"))
        yield Sheet("", _with_row_names_headed(text, " "))
        return

    def rank(separator: str) -> tuple[bool, int]:
        is_usual = 2 * sum(separator in line.strip() for line in lines) > len(lines)
        return (False, 0) if is_usual else (True, -start.count(separator))

    for separator in sorted(_SEPARATORS, key=rank):
        yield Sheet("", _with_row_names_headed(text, separator))


def likeliest_sheets(content: str | bytes) -> Iterator[Sheet]:
    """For a file that need not have a header to show which separator is right."""
    for sheet in read_sheets(content):
        yield sheet
        if not sheet.name:
            return


def column_name(text: str) -> str:
    """How a heading is compared: in lower case, with single spaces."""
    return " ".join(text.lower().split())


def heading_stem(name: str) -> str:
    """What headings that are named alike share, such as x1 and x2, or a and b."""
    return "" if len(name) == 1 else re.sub(r"\d+", "", name)


def counts_up(cells: list[str], first: int, least: int = 3) -> bool:
    """Whether these number the rows or columns, as pandas does."""
    return len(cells) >= least and all(cell == str(n) for n, cell in enumerate(cells, first))


def _with_row_names_headed(text: str, separator: str) -> Iterator[Record]:
    """R gives its row names no heading, so each row has one more cell than the header.

    The names are in quotes, as the headings are then, or else they count up from 1.
    """
    records = _delimited(text, separator)
    is_quoted = re.match(r'"[^\n]*\n"', text)
    first = list(islice(records, 100)) if is_quoted or separator in " \t" else []
    header, *rows = [cells for _, cells in first if any(cells)] or [[]]
    if (
        all(name[:1].isalpha() for name in header)
        and all(len(cells) == len(header) + 1 for cells in rows)
        and any(cells[-1] for cells in rows)
        and (is_quoted or counts_up([cells[0] for cells in rows], 1, least=1))
        and (len(header) > 1 or header == ["x"])
    ):
        header.insert(0, "")
    yield from chain(first, records)


def _delimited(text: str, separator: str) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    file = io.StringIO(text)
    reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
    width = 0
    for number in count(1):
        start = file.tell()
        try:
            cells = next(reader, None)
        except csv.Error as error:
            cells, end = _with_undoubled_quotes(text, start, separator)
            if len(cells) != width or width < 2:
                raise InputError(
                    f"row {number} cannot be read ({error}). Look for a stray double quote there."
                ) from None
            file.seek(end)
        if cells is None:
            return
        width = len(cells) or width
        yield number, [cell.strip() for cell in cells]


def _with_undoubled_quotes(text: str, start: int, separator: str) -> tuple[list[str], int]:
    """The row at `start` and its end, if quotes within cells come in pairs, as from PsychoPy."""
    ends = re.escape(separator) + "\n"
    unquoted, quoted = f'(?:[^"{ends}]++|"[^"{ends}]*+")*+', '"(?:[^"]++|"[^"\n]*+")*?"'
    pattern, cells = re.compile(rf"({unquoted}|{quoted})([{ends}]|\Z)"), []
    while cell := pattern.match(text, start):
        is_quoted = cell[1].startswith('"') and cell[1].endswith('"')
        cells.append(cell[1][1:-1] if is_quoted else cell[1])
        start = cell.end()
        if cell[2] != separator:
            return cells, start
    return [], start
