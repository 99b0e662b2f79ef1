"""Rows of cells, from delimited text or a workbook."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from gridmcmc.errors import InputError
from gridmcmc.files.text import decode
from gridmcmc.files.workbook import is_workbook, read_workbook

# A row's number in the file, counted from 1, and its cells as stripped text.
Record = tuple[int, list[str]]

# Headings of columns that only name or number the rows.
LABEL_HEADING = re.compile(
    r"(.*[ _])?(id|index|name|label|no|nr|row|item|trial|participant|subject)\.?|unnamed: 0"
)

_SEPARATORS = "\t;,|"  # a comma comes late, since it also stands in numbers and titles
_DECLARED_SEPARATOR = re.compile(r'"?sep=([^\n"])"?[,;\t]*$', re.IGNORECASE | re.MULTILINE)


class Sheet(NamedTuple):
    name: str  # empty for a text file
    records: Iterator[Record]


def read_sheets(content: bytes) -> Iterator[Sheet]:
    """The sheets of a workbook, or else the text by each separator, the likeliest first."""
    if is_workbook(content):
        yield from (Sheet(name, records) for name, records in read_workbook(content))
        return
    text = decode(content)
    if declared := _DECLARED_SEPARATOR.match(text):
        yield Sheet("", _delimited(text[declared.end() :], declared[1]))
        return
    start = re.sub(r'"[^"]*"', "_", text[:20_000])
    lines = [line for line in start.split("\n") if line.strip()]

    def rank(separator: str) -> tuple[bool, int]:
        is_usual = 2 * sum(separator in line.strip() for line in lines) > len(lines)
        return (False, 0) if is_usual else (True, -start.count(separator))

    for separator in sorted(_SEPARATORS, key=rank):
        yield Sheet("", _delimited(text, separator))


def likeliest_sheets(content: bytes) -> Iterator[Sheet]:
    """For a file that need not have a header to show which separator is right."""
    for sheet in read_sheets(content):
        yield sheet
        if not sheet.name:
            return


def column_name(text: str) -> str:
    """How a heading is compared: in lower case, with single spaces."""
    return " ".join(text.lower().split())


def counts_up(cells: list[str], first: int, least: int = 3) -> bool:
    """Whether these number the rows or columns, as pandas does."""
    return len(cells) >= least and all(cell == str(n) for n, cell in enumerate(cells, first))


def _delimited(text: str, separator: str) -> Iterator[Record]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield number, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InputError(
            f"row {number + 1} cannot be read ({error}). Look for a stray double quote there."
        ) from None
