"""Lists of numbers, as people type them."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from gridmcmc.errors import InputError, brief, located, with_caret
from gridmcmc.files.damage import is_damaged, name_damage
from gridmcmc.files.sheets import LABEL_HEADING, column_name, counts_up, likeliest_sheets
from gridmcmc.files.storage import PathLike
from gridmcmc.files.text import decode, read_bytes

MAX_EXAMPLES = 10_000
MAX_SETS = 100_000

Numbers = str | Iterable[Any]

_WORD = re.compile(r"""[^\s,;_|()\[\]{}"']+""")
_THOUSANDS = re.compile(r"(?<![\d,])(\d{1,2}),(\d{3})(?!\d|,\d)")
_RETYPE = "with spaces between the numbers"
_SET_HEADINGS = ("set", "sets", "example", "examples", "numbers")


def parse_numbers(source: Numbers, n: int) -> tuple[int, ...]:
    """Whole numbers from 1 to n, parted by commas, semicolons or spaces. Repeats are kept."""
    text = source if isinstance(source, str) else " ".join(map(_as_text, _items(source)))
    for grouped in _THOUSANDS.finditer(text):
        if grouped[2].startswith("0") or int(grouped[1] + grouped[2]) <= n:
            message = "this comma may group thousands. Leave it out, or put a space after it."
            raise InputError(with_caret(message, text, grouped.end(1)))
    numbers = []
    for word in _WORD.finditer(text):
        if word[0].lower() == "and":
            continue
        digits = word[0].removesuffix(".0")
        if not (digits.isdecimal() and len(digits) < 10 and 1 <= int(digits) <= n):
            name_damage(text, _RETYPE)
            message = f"{brief(word[0])} is not a whole number from 1 to {n}. Correct or remove it."
            raise InputError(with_caret(message, text, word.start(), len(word[0])))
        numbers.append(int(digits))
        if len(numbers) > MAX_EXAMPLES:
            raise InputError(f"there are more than {MAX_EXAMPLES:,} numbers, the limit.")
    return tuple(numbers)


def _items(source: Any) -> list[Any]:
    """No more than it takes to see that there are too many."""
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


def read_sets(path: PathLike, n: int) -> list[tuple[int, ...]]:
    """One set a row, of text, CSV or .xlsx. Titles and rows that begin with # are passed over."""
    sets = []
    with located(path):
        for place, text in _set_texts(read_bytes(path)):
            with located(place):
                sets.append(parse_examples(text, n))
            if len(sets) > MAX_SETS:
                raise InputError(f"there are more than {MAX_SETS:,} sets, the limit. Split it.")
        if not sets:
            raise InputError("the file holds no set. Write one a line, such as 16 8 2 64.")
    return sets


def _set_texts(content: bytes) -> Iterator[tuple[str, str]]:
    for name, records in likeliest_sheets(content):
        lines = [] if name else decode(content).split("\n")
        row_name = f"sheet {brief(name)}: row" if name else "line"
        header: list[str] = []
        columns: list[int] | None = None
        has_begun = False
        for number, cells in records:
            text = " ".join(cells).strip()
            if cells == header or not _WORD.search(text) or _is_comment(text):
                continue
            if not has_begun and _is_heading(cells):
                header = cells
                continue
            place = f"{row_name} {number}"
            if not has_begun:
                has_begun, columns = True, _set_columns(header)
            if any("\n" in cell for cell in cells):
                lines = []  # rows and lines no longer go together
            if columns is None:  # as typed, since a comma may also group thousands
                yield place, lines[number - 1] if lines else text
                continue
            if len(columns) == 1:
                place += f", column {brief(header[columns[0]])}"
            if any(cells[len(header) :]):
                raise InputError(
                    f"{row_name} {number} has more cells than the header's {len(header)}. Put "
                    "double quotes around a cell that holds the separator."
                )
            yield place, " ".join(cells[index] for index in columns if index < len(cells))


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
    named = [index for index, name in names.items() if name in _SET_HEADINGS]
    others = [index for index, name in names.items() if not LABEL_HEADING.fullmatch(name)]
    if len(named) == 1 and not any(names[index][-1].isdigit() for index in others):
        return named
    others = [index for index in others if index not in named]
    stems = {"" if len(names[i]) == 1 else names[i].rstrip("0123456789") for i in others}
    if len(stems) != 1:
        raise InputError(
            f"it is not clear which columns of {brief(', '.join(names.values()))} hold the sets. "
            "Name one column set, or number several alike, as in x1, x2, x3."
        )
    return others
