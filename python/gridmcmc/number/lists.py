"""Lists of numbers, as people type them."""

import re
from collections.abc import Iterable
from typing import Any

from gridmcmc.errors import InputError, brief, located, with_caret
from gridmcmc.storage import PathLike
from gridmcmc.tables.text import read_text

MAX_EXAMPLES = 10_000
MAX_SETS = 100_000

Numbers = str | Iterable[Any]

_WORD = re.compile(r"""[^\s,;_|()\[\]{}"']+""")
_THOUSANDS = re.compile(r"(?<![\d,])(\d{1,2}),(\d{3})(?!\d|,\d)")
_DATE = re.compile(
    r"\d+[/.]\d+[/.]\d+|\d+-\d+-\d+|\d+/\d+"
    r"|\b(jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\b",
    re.IGNORECASE,
)


def parse_numbers(source: Numbers, n: int) -> tuple[int, ...]:
    """Whole numbers from 1 to n, parted by commas, semicolons or spaces. Repeats are kept."""
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        source = [source]
    text = source if isinstance(source, str) else " ".join(map(_as_text, source))
    if date := _DATE.search(text):
        message = (
            "this looks like a date, which a spreadsheet makes of a list such as 1,5. Enter the "
            "numbers again with spaces between them, in a column formatted as text."
        )
        raise InputError(with_caret(message, text, date.start(), len(date[0])))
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
            message = f"{brief(word[0])} is not a whole number from 1 to {n}. Correct or remove it."
            raise InputError(with_caret(message, text, word.start(), len(word[0])))
        numbers.append(int(digits))
        if len(numbers) > MAX_EXAMPLES:
            raise InputError(f"there are more than {MAX_EXAMPLES:,} numbers, the limit.")
    return tuple(numbers)


def _as_text(item: object) -> str:
    if isinstance(item, Iterable) and not isinstance(item, str):
        raise InputError(f"{brief(item)} is not a number. Give one flat list of numbers.")
    return str(item)


def parse_examples(source: Numbers, n: int) -> tuple[int, ...]:
    examples = parse_numbers(source, n)
    if not examples:
        raise InputError("there is no example. Give at least one number, such as 16.")
    return examples


def read_sets(path: PathLike, n: int) -> list[tuple[int, ...]]:
    """One set of examples a line. Empty lines, and lines that begin with #, are passed over."""
    sets = []
    with located(path):
        for number, line in enumerate(read_text(path).split("\n"), 1):
            if _WORD.search(line) and not line.lstrip().startswith("#"):
                with located(f"line {number}"):
                    sets.append(parse_examples(line, n))
            if len(sets) > MAX_SETS:
                raise InputError(f"there are more than {MAX_SETS:,} sets, the limit. Split it.")
        if not sets:
            raise InputError("the file holds no set. Write one a line, such as 16 8 2 64.")
    return sets
