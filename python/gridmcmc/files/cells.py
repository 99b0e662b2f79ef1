"""What a cell says. A missing value, a yes and a count mean the same in every table."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from gridmcmc.errors import InputError, brief

# How R, pandas and spreadsheets write a missing value.
_NOT_AVAILABLE = frozenset(["", "na", "n/a", "#n/a", "<na>", "nan"])
MISSING = _NOT_AVAILABLE | {"null", "none", "undefined", "[]", "-99"}
_YES = "1 true t yes y ja oui wahr vrai verdadero verdadeiro vero waar"
_NO = "0 false f no n nein non falsch faux falso onwaar"
TRUTH = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)


def verbatim(cell: str) -> str:
    """Without the apostrophe by which `write_csv` guards text from a spreadsheet."""
    return cell[1:] if cell[:1] == "'" and re.match(r"'\s*[-=+@]", cell) else cell


def said(cell: str) -> str:
    """A cell without the wrapping that programs give a single value, and "" if it is missing."""
    if cell.startswith('{"'):  # a jsPsych survey with one question
        with suppress(ValueError, RecursionError):
            [value] = json.loads(cell).values()
            cell = value.strip() if isinstance(value, str) else json.dumps(value)
    return "" if cell.lower() in MISSING else verbatim(cell)


def named(cell: str) -> str:
    """As `said`, but none and null are names, as of a condition without feedback."""
    return "" if cell.lower() in _NOT_AVAILABLE else said(cell) or cell


def person_code(cell: str) -> str:
    """The code in a cell, or "" for what stands in for one, which many people would share.

    Examples are {{%PROLIFIC_PID%}} from a link that was opened by hand, and ******* in place of an
    address in an anonymous survey.
    """
    code = said(cell)
    is_code = any(map(str.isalnum, code)) and "{" not in code and code.lower() != "anonymous"
    return code if is_code else ""


def word(text: str) -> str:
    """For looking up in a list of words, where 1.0 is 1."""
    return text.lower().removesuffix(".0")


def truth(text: str) -> bool | None:
    if text and word(text) not in TRUTH:
        raise InputError("this is not true or false in a language that is known. Write 1 or 0.")
    return TRUTH.get(word(text))


def is_count(text: str) -> bool:
    """R writes 100000 as 1e+05."""
    return bool(re.fullmatch(r"\d{1,9}|\de\+0\d", word(text)))


def count(text: str) -> int:
    if not is_count(text):
        raise InputError(f"{brief(text or 'NA')} is not a count. Write a whole number, or 0.")
    return int(float(text))


def is_numbering(cells: Sequence[str], least: int = 3) -> bool:
    """Whether these count up from 0 or from 1."""
    return counts_up(cells, 0, least) or counts_up(cells, 1, least)


def counts_up(cells: Iterable[str], first: int, least: int = 3) -> bool:
    """Whether these number the rows or columns, as pandas does."""
    cells = list(cells)
    return len(cells) >= least and all(cell == str(n) for n, cell in enumerate(cells, first))
