"""What spreadsheets do to text that looks like a number, a date or a formula."""

import re
from collections.abc import Iterable

from gridmcmc.errors import InputError, brief, with_caret

_DIGITS_KEPT = 15
_MONTH = r"(?:jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\b"
# Compiled on first use, because clean input never needs it.
_SIGNS = (
    r"(?i)(?<![\d/])(?:(?P<number>\d\d?(?:[.,]\d{1,30})?e\+(?P<exponent>\d{1,3}))"
    r"|(?P<date>\d{4}[-/.]\d\d?[-/.]\d\d?(?:[ T]\d\d:[\d:.]+)?|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}"
    rf"|\d\d?/\d\d?|\d\d?[-./ ]{{1,2}}{_MONTH}(?:-\d{{2,4}})?|\b{_MONTH}[-./ ]{{1,2}}\d\d?)"
    r"|(?P<formula>#(?:NAME\?|VALUE!|REF!|DIV/0!|NUM!|N/A|ERROR!)))(?![\d/])"
)
_CAUSES = {
    "number": "has turned this into a number",
    "date": "has turned this into a date",
    "formula": "has taken this for a formula",
}


def is_damaged(cell: str) -> bool:
    return bool(re.fullmatch(_SIGNS, cell))


def name_damage(text: str, retype: str) -> None:
    """Raise if a spreadsheet made this text unreadable. `retype` says how to enter it again."""
    if sign := re.search(_SIGNS, text):
        message = _message(_CAUSES[str(sign.lastgroup)], sign[0], retype)
        raise InputError(with_caret(message, text, sign.start(), len(sign[0])))


class DigitRuns:
    """Detects lost zeros and rounding in runs of digits, by comparing the lengths of the cells."""

    def __init__(self, cells: Iterable[str], retype: str) -> None:
        self._retype = retype
        self._longest = 0
        self._lengths_with_leading_zero = set()
        self._keeps_late_digits = False
        for cell in cells:
            if _is_run(cell):
                self._longest = max(self._longest, len(cell))
                self._keeps_late_digits |= "1" in cell[_DIGITS_KEPT:]
                if cell.startswith("0") and cell != "0":
                    self._lengths_with_leading_zero.add(len(cell))
            elif (sign := re.fullmatch(_SIGNS, cell)) and sign["number"]:
                self._longest = max(self._longest, int(sign["exponent"]) + 1)

    def check(self, cell: str, least: int = 0) -> None:
        """Raise if the cell looks damaged. It is known to need at least `least` digits."""
        if not _is_run(cell) or len(cell) in self._lengths_with_leading_zero:
            return
        if len(cell) < max(self._longest, least):
            raise InputError(_message("may have dropped leading zeros here", cell, self._retype))
        if len(cell) > _DIGITS_KEPT and not self._keeps_late_digits:
            cause = f"may have rounded this to {_DIGITS_KEPT} digits"
            raise InputError(_message(cause, cell, self._retype))


def _is_run(cell: str) -> bool:
    return bool(cell) and not cell.strip("01")


def _message(cause: str, value: str, retype: str) -> str:
    return (
        f"a spreadsheet {cause}: {brief(value)}. Enter it again {retype}, in a column formatted "
        "as text."
    )
