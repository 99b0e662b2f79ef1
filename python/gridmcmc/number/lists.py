"""Lists of numbers, as people type them."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from gridmcmc.errors import InputError, brief, located, notify, with_caret
from gridmcmc.files.damage import is_damaged, name_damage
from gridmcmc.files.formats import text_or_workbook
from gridmcmc.files.frames import TableSource, frame_records, is_frame, source_name
from gridmcmc.files.sheets import (
    LABEL_HEADING,
    Record,
    column_name,
    counts_up,
    heading_stem,
    likeliest_sheets,
)
from gridmcmc.files.text import parse_json_values, read_bytes

MAX_EXAMPLES = 10_000
MAX_SETS = 100_000

Numbers = str | Iterable[Any]

_WORD = re.compile(r"""[^\s,;_|()\[\]{}"']+""")
_THOUSANDS = re.compile(r"(?<![\d,])(\d{1,2}),(\d{3})(?!\d|,\d)")
# How numpy.savetxt writes a whole number. Three zeros after a point may group thousands.
_DECIMAL = re.compile(r"\d{1,9}(\.00?|\.0{4,})?|\d\.\d{6,}e\+0\d")
_AFTER_BRACKET = re.compile(r"[)\]}][^\d)\]}]*+\d")
_NUMBERING = re.compile(r"\s*(?:[(\[]?(\d{1,6})[)\]]\.?|(\d{1,6})[.:](?=\s))(?=.*\d)")
_PADDING = re.compile(r"\b(NA|NaN|nan)\b")  # with which R and NumPy fill up the shorter sets
_JSON = re.compile(r'\s*(\{\s*"|\[\s*["{]|\[ *\n|\[ *\[[^\n]*,[^\n]*\s*\Z)')
_RETYPE = "with spaces between the numbers"
_SET_HEADINGS = ("set", "sets", "example", "examples", "numbers")
_NON_MEMBER_HEADING = re.compile(r"not|non[ _-]?members?")


def parse_numbers(source: Numbers, n: int) -> tuple[int, ...]:
    """Whole numbers from 1 to n, separated by commas, semicolons or spaces. Repeats are kept."""
    text = source if isinstance(source, str) else " ".join(map(_as_text, _items(source)))
    for grouped in _THOUSANDS.finditer(text):
        if grouped[2].startswith("0") or int(grouped[1] + grouped[2]) <= n:
            message = "this comma may group thousands. Leave it out, or put a space after it."
            raise InputError(with_caret(message, text, grouped.end(1)))
    if bracket := _AFTER_BRACKET.search(text):
        message = "numbers follow this bracket. Give one list here, without any numbering."
        raise InputError(with_caret(message, text, bracket.start()))
    numbers = []
    for word in _WORD.finditer(text):
        if word[0].lower() == "and":
            continue
        value = float(word[0]) if _DECIMAL.fullmatch(word[0]) else 0.0
        if not (value.is_integer() and 1 <= value <= n):
            name_damage(text, _RETYPE)
            message = f"{brief(word[0])} is not a whole number from 1 to {n}. Correct or remove it."
            raise InputError(with_caret(message, text, word.start(), len(word[0])))
        numbers.append(int(value))
        if len(numbers) > MAX_EXAMPLES:
            raise InputError(f"there are more than {MAX_EXAMPLES:,} numbers, the limit.")
    return tuple(numbers)


def _items(source: Any) -> list[Any]:
    """Stops just past the limit, so that an endless iterator is refused too."""
    if is_frame(source):  # iterating over it would give its headings
        raise InputError("a DataFrame is not one list of numbers. Give one of its columns.")
    try:
        return [source] if isinstance(source, bytes) else list(islice(source, MAX_EXAMPLES + 1))
    except TypeError:
        return [source]


def _as_text(item: object) -> str:
    if isinstance(item, Iterable) and not isinstance(item, str):
        raise InputError(f"{brief(item)} is not a number. Give one flat list of numbers.")
    if isinstance(item, int) and abs(item) > 10**100:  # Python will not print the longest
        raise InputError("a number has over a hundred digits. Correct or remove it.")
    return str(item)


def parse_examples(source: Numbers, n: int) -> tuple[int, ...]:
    examples = parse_numbers(source, n)
    if not examples:
        raise InputError("there is no example. Give at least one number, such as 16.")
    return examples


def parse_non_members(source: Numbers, examples: Iterable[int], n: int) -> tuple[int, ...]:
    """Each number once, in rising order."""
    with located("the non-members"):
        numbers = set(parse_numbers(source, n))
        if both := numbers.intersection(examples):
            raise InputError(f"{min(both)} is also an example. Remove it from one of the two.")
    return tuple(sorted(numbers))


def read_sets(source: TableSource, n: int) -> list[tuple[tuple[int, ...], tuple[int, ...]]]:
    """The examples and non-members in each row of text or a table, or in each list in JSON."""
    sets = []
    with located(source_name(source)):
        for place, numbers, excluded in _listed_sets(source):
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


def _listed_sets(source: TableSource) -> Iterator[tuple[str, Numbers, Numbers]]:
    """Each set with its place before it, and its non-members after it."""
    if is_frame(source):
        records = frame_records(source)
        header = next(records)[1]
        if all(map(str.isdecimal, header)) and not any(
            counts_up(header, first, least=1) for first in (0, 1)
        ):
            raise InputError(
                f"its column labels, {brief(', '.join(header))}, look like a set. Read the file "
                "with header=None, or name the columns."
            )
        yield from _sets_in_rows(records, "row", header, [])
        return
    content = text_or_workbook(read_bytes(source))
    if isinstance(content, str) and _JSON.match(content):
        found = (numbers for value in parse_json_values(content) for numbers in _in_json(value))
        yield from ((f"set {number}", numbers, "") for number, numbers in enumerate(found, 1))
        return
    for name, records in likeliest_sheets(content):
        lines = content.split("\n") if isinstance(content, str) else []
        yield from _sets_in_rows(
            records, f"sheet {brief(name)}: row" if name else "line", [], lines
        )


def _in_json(value: Any, depth: int = 0) -> list[Any]:
    if isinstance(value, dict):
        named = [inner for key, inner in value.items() if column_name(key) in _SET_HEADINGS]
        if any(_NON_MEMBER_HEADING.fullmatch(column_name(key)) for key in value):
            raise InputError("non-members are not read from JSON. Give a table with a column not.")
        if len(named) != 1:
            raise InputError('a JSON object needs one key "sets" or "set". Put its numbers there.')
        value = named[0]
    if depth > 1 or not isinstance(value, list) or all(_is_number(item) for item in value):
        return [value]
    return [numbers for item in value for numbers in _in_json(item, depth + 1)]


def _is_number(item: object) -> bool:
    return isinstance(item, int | float) or (isinstance(item, str) and item.isdecimal())


def _sets_in_rows(
    records: Iterator[Record], row_name: str, header: list[str], lines: list[str]
) -> Iterator[tuple[str, str, str]]:
    """Titles and comments are passed over. `lines` are the rows as typed, if they are text."""
    rows: list[Record] = []
    is_headed = bool(header)  # as a DataFrame is, whose every row is a set
    for number, cells in records:
        text = " ".join(cells).strip()
        if is_headed:
            rows.append((number, cells))
        elif cells == header or not _WORD.search(text) or _is_comment(text):
            continue
        elif not rows and _is_heading(cells):
            header = cells
        else:
            rows.append((number, cells))
        if any("\n" in cell for cell in cells):
            lines = []  # rows and lines no longer go together
        if len(rows) > MAX_SETS:
            break
    columns = _set_columns(header) if rows else None
    texts = []
    for number, cells in rows:
        if columns is None:  # as typed, since a comma may also group thousands
            texts.append(lines[number - 1] if lines else " ".join(cells))
        elif any(cells[len(header) :]):
            raise InputError(
                f"{row_name} {number} has more cells than the header's {len(header)}. Put "
                "double quotes around a cell that holds the separator."
            )
        else:
            texts.append(" ".join(cells[index] for index in columns if index < len(cells)))
    column = f", column {brief(header[columns[0]])}" if columns and len(columns) == 1 else ""
    outside = [
        i for i, name in enumerate(header) if _NON_MEMBER_HEADING.fullmatch(column_name(name))
    ]
    for (number, cells), text in zip(rows, _without_numbering(texts), strict=True):
        excluded = " ".join(cells[index] for index in outside if index < len(cells))
        yield f"{row_name} {number}{column}", _PADDING.sub("", text), _PADDING.sub("", excluded)


def _without_numbering(texts: list[str]) -> list[str]:
    """Numbering such as 1) or 1. is removed. A bare 1, 2, 3 may be examples, and is kept."""
    marks = [mark for text in texts if (mark := _NUMBERING.match(text))]
    labels = [mark[1] or mark[2] for mark in marks]
    if len(marks) == len(texts) and any(counts_up(labels, first, least=1) for first in (0, 1)):
        return [mark.string[mark.end() :] for mark in marks]
    words = [_WORD.findall(text[:30]) for text in texts]
    if counts_up([found[0] if len(found) > 1 else "" for found in words], 1, least=2):
        notify(
            "The sets begin with 1, 2 and so on, which are read as examples. If they number the "
            "sets, write them as 1), 2), or put them in a column named id."
        )
    return texts


def _is_comment(text: str) -> bool:
    return text.startswith("#") and not is_damaged(text.split()[0])


def _is_heading(cells: list[str]) -> bool:
    texts = [cell for cell in cells if cell]
    if counts_up(texts, 0, least=1) and len(cells) > 1:  # as pandas numbers its columns
        return True
    words = _WORD.findall(" ".join(texts))
    is_mostly_words = 2 * sum(word[0].isalpha() for word in words) >= len(words)
    holds_set = any(cell[0].isdigit() for cell in texts)
    return is_mostly_words and not holds_set and not any(map(is_damaged, texts))


def _set_columns(header: list[str]) -> list[int] | None:
    """The columns that hold the numbers, or None where the whole row does."""
    names = {index: column_name(text) for index, text in enumerate(header) if text}
    if not names or (list(names) == [0] and names[0] not in ("id", "index")):
        return None  # a title, or the heading of the only column
    names = {i: name for i, name in names.items() if not _NON_MEMBER_HEADING.fullmatch(name)}
    named = [index for index, name in names.items() if name in _SET_HEADINGS]
    others = [index for index, name in names.items() if not LABEL_HEADING.fullmatch(name)]
    if len(named) == 1 and not any(names[index][-1].isdigit() for index in others):
        return named
    others = [index for index in others if index not in named]
    stems = {heading_stem(names[index]) for index in others}
    if len(stems) != 1:
        raise InputError(
            f"it is not clear which columns of {brief(', '.join(names.values()))} hold the sets. "
            "Name one column set, or number several alike, as in x1, x2, x3."
        )
    return others
