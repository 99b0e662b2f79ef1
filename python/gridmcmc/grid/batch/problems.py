"""A batch's problems, from a table with a row for each image."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from gridmcmc.errors import InputError, brief, located, notify
from gridmcmc.grid.image import Image, Images
from gridmcmc.grid.image_sources import MAX_IMAGES, ImageSource, read_images
from gridmcmc.grid.image_text import SCIENTIFIC_NUMBER, parse_images
from gridmcmc.storage import PathLike
from gridmcmc.tables.table import Row, column_name, read_table

_DEFAULT_GROUP = "problem"
_DIGITS_IN_A_SPREADSHEET = 15
_NUMBER = re.compile(r"[01]+")
_DATE = re.compile(
    r"(?=.*[2-9])(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](19|20)\d\d)([ T].*)?"
    r"|\d\d?-[A-Za-z]{3}(-\d+)?|[A-Za-z]{3}-\d\d?"
)
_FORMULA_ERROR = re.compile(r"#(NAME\?|VALUE!|REF!|DIV/0!|NUM!|N/A|ERROR!)")
_RETYPE = "Enter it again as . and # with / between the rows, in a column formatted as text."


class Problem(NamedTuple):
    """One with a bad row has a fault and no images: the other rows would be another problem."""

    name: tuple[str, ...]
    images: Images
    fault: str = ""


def read_problems(
    source: PathLike | Mapping[str, ImageSource], by: str | Sequence[str] | None, image_column: str
) -> tuple[list[str], list[Problem]]:
    """The headings of the problems' names, and the problems in order of first appearance."""
    if isinstance(source, Mapping):
        if not source:
            raise InputError("there is no problem. Give at least one.")
        return [_DEFAULT_GROUP], [_named(str(name), images) for name, images in source.items()]
    headings = list(dict.fromkeys(map(column_name, [by] if isinstance(by, str) else by or [])))
    column = column_name(image_column)
    table = read_table(source, [column, *headings], lenient=True)
    if by is None and _DEFAULT_GROUP in table.header:
        headings = [_DEFAULT_GROUP]
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row in table.rows:
        name = tuple(unicodedata.normalize("NFC", row[heading]) for heading in headings)
        groups.setdefault(name or (str(row.number),), []).append(row)
    _note_similar_names(groups)
    damage = _SpreadsheetDamage(row[column] for row in table.rows)
    problems = []
    for name, rows in groups.items():
        try:
            if "" in name:
                with rows[0].at(headings[name.index("")]):
                    raise InputError("this cell is empty. Name the problem in each of its rows.")
            problems.append(Problem(name, _images(rows, column, damage)))
        except InputError as error:
            problems.append(Problem(name, Images(), _first_line(error)))
    return headings or ["row"], problems


def _note_similar_names(groups: dict[tuple[str, ...], list[Row]]) -> None:
    first_rows: dict[str, Row] = {}
    for name, (row, *_) in groups.items():
        parts = (unicodedata.normalize("NFKC", part).casefold().rstrip(".") for part in name)
        first = first_rows.setdefault("\n".join(" ".join(part.split()) for part in parts), row)
        if first is not row:
            notify(
                f"{row.table.path}: rows {first.number} and {row.number} name their problems "
                f"almost alike ({brief(', '.join(name))}), and are kept apart. If they are one "
                "problem, spell them the same."
            )
            return


def _named(name: str, source: ImageSource) -> Problem:
    try:
        with located(f"problem {brief(name)}"):
            return Problem((name,), read_images(source, noun="example"))
    except InputError as error:
        return Problem((name,), Images(), _first_line(error))


def _first_line(error: InputError) -> str:
    return str(error).partition("\n")[0]  # a caret under the place is of no use in a cell


def _images(rows: list[Row], column: str, damage: "_SpreadsheetDamage") -> Images:
    images: list[Image] = []
    for row in rows:
        with located(row.table.path):
            row.check_width()
        with row.at(column):
            damage.check(row[column])
            found = parse_images(row[column])
            if not found:
                raise InputError("this cell is empty. Give an image, or remove the row.")
            images += found
            if odd := [image.grid for image in found if image.grid != images[0].grid]:
                raise InputError(
                    f"this image is {odd[0]}, but that of row {rows[0].number} is "
                    f"{images[0].grid}. Give a problem's images the same size."
                )
            if len(images) > MAX_IMAGES:
                raise InputError(f"a problem has at most {MAX_IMAGES:,} images. Give fewer.")
    return Images(images)


class _SpreadsheetDamage:
    """An image saved as a number can still look whole, so the rest of its column is evidence."""

    def __init__(self, cells: Iterable[str]) -> None:
        self._longest = 0
        self._lengths_with_leading_zero = set()
        self._keeps_late_digits = False
        for cell in cells:
            if SCIENTIFIC_NUMBER.fullmatch(cell):
                self._longest = max(self._longest, int(cell.rpartition("+")[2][:3]) + 1)
            elif _NUMBER.fullmatch(cell):
                self._longest = max(self._longest, len(cell))
                self._keeps_late_digits |= "1" in cell[_DIGITS_IN_A_SPREADSHEET:]
                if cell.startswith("0") and cell != "0":
                    self._lengths_with_leading_zero.add(len(cell))

    def check(self, cell: str) -> None:
        if cause := self._cause(cell):
            raise InputError(f"a spreadsheet {cause}: {brief(cell)}. {_RETYPE}")

    def _cause(self, cell: str) -> str | None:
        if SCIENTIFIC_NUMBER.fullmatch(cell):
            return "has turned this image into a number"
        if _DATE.fullmatch(cell):
            return "has turned this image into a date"
        if _FORMULA_ERROR.fullmatch(cell):
            return "has taken this image for a formula"
        if not _NUMBER.fullmatch(cell) or len(cell) in self._lengths_with_leading_zero:
            return None
        if len(cell) < self._longest:
            return "may have dropped this image's leading zeros, since others are longer"
        if len(cell) > _DIGITS_IN_A_SPREADSHEET and not self._keeps_late_digits:
            return f"may have rounded this image to {_DIGITS_IN_A_SPREADSHEET} digits"
        return None
