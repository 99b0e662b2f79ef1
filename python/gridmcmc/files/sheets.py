"""Rows of cells, from delimited text or a workbook."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, count, islice, pairwise
from typing import NamedTuple

from gridmcmc.errors import InputError
from gridmcmc.files.cells import counts_up
from gridmcmc.files.text import MAX_FILE_BYTES
from gridmcmc.files.workbook import read_workbook

# A row's number in the file, counted from 1, and its cells as stripped text.
Record = tuple[int, list[str]]

# Headings of columns that only name or number the rows.
LABEL_HEADING = re.compile(
    r"(.*[ _])?(id|index|name|label|no|nr|row|item|trial|participant|subject)\.?"
    r"|unnamed: 0|column 1|row names"
)

# The heading of row names that could also be a column whose heading was lost.
ROW_NAMES = "row names"

_SEPARATORS = "\t;,|"  # a comma comes late, since it also stands in numbers and titles
# Headings as R's write.table separates them by spaces: "a" "b", or x1 x2, or "x" above row "1".
_SPACED_HEADER = re.compile(
    r'("[^\W\d][^"\n]*"( "[^"\n]*")+|"\w+"(?=\n"[^"\n]*" )'
    r"|([\w.]+ +)*?([^\W\d]+)\d+( +\4\d+)+( +[\w.]+)*) *\n"
)
_CELLS_OF_IMAGE = re.compile(r"(?:[^\w/]|[01x])*|true|false", re.IGNORECASE)
_ROWS_TO_JUDGE = 100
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
        yield Sheet("", _with_row_names_headed(text[declared.end() :], declared[1]))
        return
    start = re.sub(r'"[^"]*"', "_", text[:20_000])
    lines = [line for line in start.split("\n") if line.strip()]
    if printed := _printed_frame(text):
        yield Sheet("", iter(printed))
        return
    if lines and not re.search("[\t;,|]", start) and _is_spaced(text[:20_000], lines):
        text = "\n".join(line.strip(" ") for line in text.split("\n"))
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


def heading_stem(name: str) -> str:
    """What headings that are named alike share, such as x1 and x2, or a and b."""
    return "" if len(name) == 1 else re.sub(r"\d+", "", name)


def _is_spaced(start: str, lines: list[str]) -> bool:
    """Whether spaces separate the cells. The first line could also be a title."""
    first, *others = lines[0].lower().split()
    has_labels = bool(LABEL_HEADING.fullmatch(first))
    if has_labels and lines[0].islower() and {"set", "image"} & {*others}:
        return True
    is_even = len({len(line.split()) for line in lines[1:20]}) == 1
    return (is_even or has_labels) and bool(_SPACED_HEADER.match(start))


def _printed_frame(text: str) -> list[Record]:
    """A table as pandas and R print it: row names, then columns that are aligned on the right."""
    if not re.match(r" +[^\W\d]\w+( +[^\W\d]\w*)*\n", text):
        return []
    header, *lines = text.rstrip().split("\n")
    names = [line.partition(" ")[0] for line in lines]
    is_apart = all(line.startswith(f"{name}  ") for name, line in zip(names, lines, strict=True))
    ends = [word.end() for word in re.finditer(r"\S+", header)]
    is_one_short = len(ends) > 1 and all(len(line.split()) == len(ends) + 1 for line in lines)
    has_names = is_apart or (all(names) and is_one_short) or counts_up(names, 1, least=2)
    if not has_names or any(len(line) != len(header) for line in lines):
        return []
    rows = [
        [name, *(line[start:end].strip() for start, end in pairwise([len(name), *ends]))]
        for name, line in zip(names, lines, strict=True)
    ]
    return list(enumerate([["", *header.split()], *rows], 1))


def _with_row_names_headed(text: str, separator: str) -> Iterator[Record]:
    """R gives its row names no heading, so the header is one cell short of each row."""
    records = _delimited(text, separator)
    first = list(islice(records, _ROWS_TO_JUDGE))
    filled = [cells for _, cells in first if any(cells)]
    header, heading = None, None
    for place, header in enumerate(filled[:30], 1):
        rows = [cells for cells in filled[place:] if cells != header]
        if all(len(cells) == len(header) + 1 for cells in rows) and any(row[-1] for row in rows):
            heading = _heading_of_row_names(header, rows, separator, f'\n"{rows[0][0]}"' in text)
            break
    for number, cells in chain(first, records):
        yield number, [heading, *cells] if heading is not None and cells == header else cells


def _heading_of_row_names(
    header: list[str], rows: list[list[str]], separator: str, is_quoted: bool
) -> str | None:
    """Empty where they plainly are row names, and None where the header is more likely a title."""
    names, values = [cells[0] for cells in rows], [cell for cells in rows for cell in cells]
    is_one_image = len(rows) > 1 and all(map(_CELLS_OF_IMAGE.fullmatch, values))
    if is_one_image or not all(any(map(str.isalpha, name)) for name in header):
        return None
    if len(header) == 1 and any(re.search(r"/|\d\W+\d", name) for name in names):
        return None  # two images or two lists in each row
    if len(header) == 1 and all(map(str.isdecimal, values)) and not counts_up(names, 1, least=2):
        is_from_r = " " not in header[0] and (is_quoted or separator == "\t")
        return ROW_NAMES if is_from_r else None  # or else sets of two
    lists = [i for i, name in enumerate(header) if name.lower() in ("set", "examples", "answer")]
    is_split = any(all(map(str.isdecimal, chain(*(row[i : i + 2] for row in rows)))) for i in lists)
    if is_split and len(header) > 1 and separator in ",;" and not is_quoted:
        return None  # a list that lacks its quotes
    is_as_r_writes = separator == "\t" or (header[-1][-1].isdigit() and names[0] == "1")
    return "" if is_quoted or (is_as_r_writes and all(map(str.isdecimal, names))) else ROW_NAMES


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
