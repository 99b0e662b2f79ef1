"""Lists of numbers, as people type them."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

from gridmcmc.errors import InputError, brief, located, with_caret
from gridmcmc.files.damage import name_damage
from gridmcmc.files.frames import is_frame

MAX_EXAMPLES = 10_000

Numbers = str | Iterable[Any]

WORD = re.compile(r"""[^\s,;_|()\[\]{}"']+""")
_THOUSANDS = re.compile(r"(?<![\d,])(\d{1,2}),(\d{3})(?!\d|,\d)")
# How numpy.savetxt writes a whole number. Three zeros after a point may group thousands.
_DECIMAL = re.compile(r"\d{1,9}(\.00?|\.0{4,})?|\d\.\d{6,}e\+0\d")
_AFTER_BRACKET = re.compile(r"[)\]}][^\d)\]}]*+\d")
_RETYPE = "with spaces between the numbers"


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
    for word in WORD.finditer(text):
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
