"""Sets of examples from a file or a DataFrame: lines of text, a table or JSON."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from gridmcmc.errors import InputError, brief, located, notify
from gridmcmc.files.cells import MISSING, counts_up, is_numbering
from gridmcmc.files.columns import LABEL, NO_STANDINGS, NON_MEMBERS, heading_key
from gridmcmc.files.damage import is_damaged
from gridmcmc.files.declared import tell_passed_over
from gridmcmc.files.formats import text_or_workbook
from gridmcmc.files.frames import TableSource, frame_records, is_frame, source_name
from gridmcmc.files.names import column_name
from gridmcmc.files.naming import ColumnNames, Naming
from gridmcmc.files.schema import Schema
from gridmcmc.files.sheets import LABEL_HEADING, Record, heading_stem, likeliest_sheets
from gridmcmc.files.table import Table
from gridmcmc.files.text import parse_json_values, read_bytes
from gridmcmc.number.columns import SET
from gridmcmc.number.lists import WORD, Numbers, parse_examples, parse_non_members

MAX_SETS = 100_000

_NUMBERING = re.compile(r"\s*(?:[(\[]?(\d{1,6})[)\]]\.?|(\d{1,6})[.:](?=\s))(?=.*\d)")
_DATA = re.compile(r"(?<![\w.:/-])\d+[ ,;]+\d+(?![\w:/-])")  # two numbers in a row
# With which R and NumPy fill up the shorter sets.
_PADDING = re.compile(
    rf"(?i)(?<![\w.])({'|'.join(map(re.escape, sorted(MISSING - {''})))})(?![\w.])"
)
_JSON = re.compile(r'\s*(\{\s*"|\[\s*["{]|\[ *\n|\[ *\[[^\n]*,[^\n]*\s*\Z)')
_SCHEMA = Schema([], [SET, NON_MEMBERS], NO_STANDINGS, unneeded="id")


def read_sets(
    source: TableSource, n: int, columns: ColumnNames = None
) -> list[tuple[tuple[int, ...], tuple[int, ...]]]:
    """The examples and non-members in each row of text or a table, or in each list in JSON."""
    sets, naming = [], Naming.of(columns, _SCHEMA.roles)
    with located(source_name(source)):
        for place, numbers, excluded in _listed_sets(source, naming):
            with located(place):
                examples = parse_examples(numbers, n)
                sets.append(
                    (examples, parse_non_members(excluded, examples, n) if excluded else ())
                )
            if len(sets) > MAX_SETS:
                raise InputError(f"there are more than {MAX_SETS:,} sets, the limit. Split it.")
        if not sets:
            raise InputError("the file holds no set. Write one a line, such as 16 8 2 64.")
    return sets


def _listed_sets(source: TableSource, naming: Naming) -> Iterator[tuple[str, Numbers, Numbers]]:
    """Each set with its place before it, and its non-members after it."""
    if is_frame(source):
        records = frame_records(source)
        header = next(records)[1]
        if all(map(str.isdecimal, header)) and not is_numbering(header, least=1):
            raise InputError(
                f"its column labels, {brief(', '.join(header))}, look like a set. Read the file "
                "with header=None, or name the columns."
            )
        yield from _sets_in_rows(source_name(source), "row", header, [*records], [], naming)
        return
    content = text_or_workbook(read_bytes(source))
    if isinstance(content, str) and _JSON.match(content):
        found = (numbers for value in parse_json_values(content) for numbers in _in_json(value))
        yield from ((f"set {number}", numbers, "") for number, numbers in enumerate(found, 1))
        return
    for name, records in likeliest_sheets(content):
        place = f"sheet {brief(name)}: row" if name else "line"
        header, rows, has_breaks = _split(f"{source}: {place}", records)
        # With a line break in a cell, rows and lines no longer go together.
        lines = content.split("\n") if isinstance(content, str) and not has_breaks else []
        yield from _sets_in_rows(source, place, header, rows, lines, naming)


def _in_json(value: Any, depth: int = 0) -> list[Any]:
    if isinstance(value, dict):
        named = [inner for key, inner in value.items() if heading_key(key) in SET.keys]
        fields = {heading_key(key).rstrip("0123456789"): str(inner) for key, inner in value.items()}
        if fields.keys() & NON_MEMBERS.keys or LABEL.holds([fields.get("label", "1")]):
            raise InputError(
                "JSON is read without labels or non-members. Give a table with a column not."
            )
        if len(named) != 1:
            raise InputError('a JSON object needs one key "sets" or "set". Put its numbers there.')
        value = named[0]
    if depth > 1 or not isinstance(value, list) or all(_is_number(item) for item in value):
        return [value]
    return [numbers for item in value for numbers in _in_json(item, depth + 1)]


def _is_number(item: object) -> bool:
    return isinstance(item, int | float) or (isinstance(item, str) and item.isdecimal())


def _split(place: str, records: Iterator[Record]) -> tuple[list[str], list[Record], bool]:
    """The last heading, the rows of sets, and whether any cell has a line break."""
    header: list[str] = []
    rows: list[Record] = []
    passed_over, has_breaks = [], False
    for number, cells in records:
        text = " ".join(cells).strip()
        has_breaks |= "\n" in text
        if cells == header or not WORD.search(text):
            continue
        if _is_comment(text) or (not rows and _is_heading(cells)):
            is_from_pandas = counts_up(filter(None, cells), 0, least=1)
            if not is_from_pandas and (_DATA.search(text) or any(map(str.isdecimal, cells[1:]))):
                passed_over.append(number)
            header = header if _is_comment(text) else cells
        else:
            rows.append((number, cells))
        if len(rows) > MAX_SETS:
            break
    if passed_over:
        notify(
            f"{place} {passed_over[0]} holds numbers, but was passed over as a title or a comment "
            f"({len(passed_over):,} in all). If it is a set, remove the # or the words."
        )
    return header, rows, has_breaks


def _sets_in_rows(
    source: object,
    place: str,
    header: list[str],
    rows: list[Record],
    lines: list[str],
    naming: Naming,
) -> Iterator[tuple[str, str, str]]:
    """`lines` are the rows as typed, if they are text."""
    names = [column_name(text) for text in header]
    # A title, or the heading of the only column.
    is_plain = not any(names[1:]) and {"id", "index", *NON_MEMBERS.names.split()}.isdisjoint(names)
    if not rows:
        return
    if is_plain:
        if absent := {*naming.roles.values()} - {*names}:
            raise InputError(f"there is no column {brief(min(absent))}. Check --column.")
        # As typed, since a comma may also group thousands.
        texts = [lines[number - 1] if lines else " ".join(cells) for number, cells in rows]
        excluded, column = [""] * len(rows), ""
    else:
        table = _table(source, place, header, rows, naming)
        texts, excluded = ([row.text(c) for row in table.rows] for c in (SET, NON_MEMBERS))
        column = f", column {brief(table.heading(SET))}" * (len(table.roles[SET.role]) == 1)
    texts = _without_numbering(texts, header[0] if is_plain and header else "")
    for (number, _), text, others in zip(rows, texts, excluded, strict=True):
        yield f"{place} {number}{column}", _PADDING.sub("", text), _PADDING.sub("", others)


def _table(
    source: object, place: str, header: list[str], rows: list[Record], naming: Naming
) -> Table:
    table = Table.of_every_row(header, rows)
    for row in table.rows:
        row.check_width(place)
    _SCHEMA.find_roles(table, naming)
    if SET.role not in naming.roles and (alike := _columns_named_alike(table, naming)):
        table.roles[SET.role] = alike
    _SCHEMA.find_unused(table, naming, ())
    tell_passed_over(source, table)
    return table


def _columns_named_alike(table: Table, naming: Naming) -> list[int]:
    """Those that hold the sets, if no column does, or if the column `set` only names them."""
    taken = {*chain(*table.roles.values())}
    others = [
        position
        for position, name in enumerate(table.header)
        if not (position in taken or name in naming.ignored or LABEL_HEADING.fullmatch(name))
    ]
    stems = {heading_stem(table.header[position]) for position in others}
    if table.has(SET):
        names = table.filled(*table.roles[SET.role])
        is_name = is_numbering(names, least=1) or all(name[0].isalpha() for name in names)
        return others if is_name and len(stems) == 1 < len(others) else []
    if len(stems) != 1:
        raise InputError(
            f"it is not clear which columns of {brief(', '.join(table.header))} hold the sets. "
            "Give --column set=NAME, or number several alike, as in x1, x2, x3."
        )
    return others


def _without_numbering(texts: list[str], title: str) -> list[str]:
    """Numbering such as 1) or 1. is removed. A bare 1, 2, 3 may be examples, and is kept."""
    marks = [mark for text in texts if (mark := _NUMBERING.match(text))]
    labels = [mark[1] or mark[2] for mark in marks]
    if len(marks) == len(texts) and is_numbering(labels, least=1):
        return [mark.string[mark.end() :] for mark in marks]
    words = [WORD.findall(text[:30]) for text in texts]
    if counts_up([found[0] if len(found) > 1 else "" for found in words], 1, least=2):
        notify(
            "The sets begin with 1, 2 and so on, which are read as examples. If they number the "
            "sets, write them as 1), 2), or put them in a column named id."
        )
    elif _may_begin_with_names(texts, title):
        notify(
            "Each set's first number is read as an example, though it looks like the name of its "
            "row. If it is, remove it, or head its column id."
        )
    return texts


def _may_begin_with_names(texts: list[str], title: str) -> bool:
    """They rise, and stand apart or have no heading in a title that could be a header."""
    rows = [WORD.findall(text) for text in texts[:100]]
    firsts = [row[0].zfill(9) for row in rows if row]
    is_apart = all(re.match(r"\d+ {2,}\d+ \d", text) for text in texts[:100])
    is_short = title.islower() and all(len(row) == len(title.split()) + 1 > 2 for row in rows)
    return len(rows) > 1 and firsts == sorted(set(firsts)) and (is_apart or is_short)


def _is_comment(text: str) -> bool:
    return text.startswith("#") and not is_damaged(text.split()[0])


def _is_heading(cells: list[str]) -> bool:
    texts = [cell for cell in cells if cell]
    if counts_up(texts, 0, least=1) and len(cells) > 1:  # as pandas numbers its columns
        return True
    words = WORD.findall(" ".join(texts))
    is_mostly_words = 2 * sum(word[0].isalpha() for word in words) >= len(words)
    holds_set = any(cell[0].isdigit() for cell in texts)
    return is_mostly_words and not holds_set and not any(map(is_damaged, texts))
