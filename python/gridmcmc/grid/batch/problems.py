"""A batch's problems, from a table with a row for each image, a dictionary or an array."""

import os
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gridmcmc.errors import InputError, brief, located, notify
from gridmcmc.files.damage import DigitRuns
from gridmcmc.files.formats import holds_arrays
from gridmcmc.files.frames import TableSource, is_frame
from gridmcmc.files.names import escaped
from gridmcmc.files.sheets import column_name
from gridmcmc.files.storage import checked_path
from gridmcmc.files.table import Row, read_table
from gridmcmc.files.text import read_bytes
from gridmcmc.grid.images.image import MAX_IMAGES, MAX_SIDE, Image, Images
from gridmcmc.grid.images.reading.array import array_in_file, images_first
from gridmcmc.grid.images.reading.sources import ImageSource, read_images
from gridmcmc.grid.images.reading.text import RETYPE, parse_images

ProblemSource: TypeAlias = "TableSource | Mapping[str, ImageSource] | NDArray[Any]"

_DEFAULT_GROUP = "problem"


class Problem(NamedTuple):
    """A problem with a bad row has a fault and no images, since the rest would mislead."""

    name: tuple[str, ...]
    images: Images
    fault: str = ""


def read_problems(
    source: ProblemSource, by: str | Sequence[str] | None, image_column: str
) -> tuple[list[str], list[Problem]]:
    """The headings of the problems' names, and the problems in order of first appearance."""
    if isinstance(source, np.ndarray):
        source = _numbered(images_first(source, None))
    elif not isinstance(source, Mapping) and not is_frame(source) and _is_file(source):
        with located(source):
            if holds_arrays(content := read_bytes(source)):
                source = _numbered(array_in_file(content, ["images"], None))
    if isinstance(source, Mapping):
        if not source:
            raise InputError("there is no problem. Give at least one.")
        return [_DEFAULT_GROUP], [
            _named(escaped(str(name)), images) for name, images in source.items()
        ]
    headings = list(dict.fromkeys(map(column_name, [by] if isinstance(by, str) else by or [])))
    column = column_name(image_column)
    table = read_table(source, [column, *headings], lenient=True)
    if by is None and _DEFAULT_GROUP in table.header:
        headings = [_DEFAULT_GROUP]
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row in table.rows:
        name = tuple(escaped(unicodedata.normalize("NFC", row[heading])) for heading in headings)
        groups.setdefault(name or (str(row.number),), []).append(row)
    _note_similar_names(groups)
    damage = DigitRuns((row[column] for row in table.rows), RETYPE)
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


def _is_file(path: object) -> bool:
    """A pipe is not, and can be read only once."""
    return os.path.isfile(checked_path(path))  # noqa: PTH113 (Path.is_file raises for a long name)


def _numbered(array: NDArray[Any]) -> dict[str, ImageSource]:
    """A problem for each image, or for each set of images, named by its index from 0."""
    is_one_image = array.ndim < 2 or (array.ndim == 2 and array.shape[1] <= MAX_SIDE)
    return {str(index): part for index, part in enumerate([array] if is_one_image else array)}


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


def _images(rows: list[Row], column: str, damage: DigitRuns) -> Images:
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
