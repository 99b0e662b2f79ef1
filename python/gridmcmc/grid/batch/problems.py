"""A batch's problems, from a table with a row for each image, a dictionary or an array."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gridmcmc.errors import InputError, brief, located, notify
from gridmcmc.files.cells import verbatim
from gridmcmc.files.columns import EXAMPLE, LABEL, NO_STANDINGS, ROLE, UNKNOWN_ROLE, Column
from gridmcmc.files.damage import DigitRuns
from gridmcmc.files.declared import notice_of_unused, read_declared
from gridmcmc.files.formats import holds_arrays
from gridmcmc.files.frames import TableSource, is_frame
from gridmcmc.files.names import column_name, escaped
from gridmcmc.files.naming import ColumnNames
from gridmcmc.files.schema import Schema
from gridmcmc.files.storage import checked_path
from gridmcmc.files.table import Row, Table
from gridmcmc.files.text import read_bytes
from gridmcmc.grid.images.image import MAX_IMAGES, Grid, Image, Images, is_image_size
from gridmcmc.grid.images.reading.array import array_in_file, images_first
from gridmcmc.grid.images.reading.block import FLAT_GRIDS, may_be_flat_or_whole
from gridmcmc.grid.images.reading.columns import (
    EXAMPLES,
    IMAGE,
    NO_COUNTS,
    NO_NON_MEMBERS,
    SHOWN,
    notice_of_other_rows,
    standing,
)
from gridmcmc.grid.images.reading.sources import ImageSource, read_images
from gridmcmc.grid.images.reading.text import RETYPE

ProblemSource: TypeAlias = "TableSource | Mapping[str, ImageSource] | NDArray[Any]"

_PROBLEM = Column("problem", "problem", escaped, verbatim)
_IMAGE = replace(SHOWN, role="image", names=f"{IMAGE.names} {EXAMPLES.names}", content="images")
_REFUSED = NO_NON_MEMBERS | NO_COUNTS


class Problem(NamedTuple):
    """A problem with a bad row has a fault and no images, since the rest would mislead."""

    name: tuple[str, ...]
    images: Images
    fault: str = ""


def read_problems(
    source: ProblemSource,
    by: str | Sequence[str] | None,
    image_column: str,
    columns: ColumnNames = None,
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
        return [_PROBLEM.role], [
            _named(escaped(str(name)), images) for name, images in source.items()
        ]
    if image_column != _IMAGE.role:
        columns = {**(columns or {}), _IMAGE.role: image_column}
    headings = list(dict.fromkeys(map(column_name, [by] if isinstance(by, str) else by or [])))
    table, _ = read_declared(
        source, _schemas(headings, by is None), columns, used=headings, lenient=True
    )
    naming = [table.declare(replace(_PROBLEM, role=f"by {name}"), name) for name in headings]
    naming += [_PROBLEM] * table.has(_PROBLEM)
    return [table.heading(column) for column in naming] or ["row"], _problems(table, naming)


def _schemas(headings: Sequence[str], is_default: bool) -> list[Schema]:
    """Labels and roles tell a problem's examples from its other rows, if it can have several."""
    marks = [mark for mark in (LABEL, ROLE) if not {*mark.weak_names.split()} & {*headings}]
    refused = _REFUSED | {UNKNOWN_ROLE: NO_STANDINGS[UNKNOWN_ROLE]}
    if headings:
        return [Schema([_IMAGE], marks, refused)]
    grouped = [Schema([_IMAGE, _PROBLEM], marks, refused)] * is_default
    return [*grouped, Schema([_IMAGE], [], _REFUSED)]


def _problems(table: Table, naming: Sequence[Column[str]]) -> list[Problem]:
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row, *ids in zip(table.rows, *map(table.ids, naming), strict=True):
        groups.setdefault((*ids,) or (str(row.number),), []).append(row)
    for mark in filter(table.has, (LABEL, ROLE)):
        if all(len({row.text(mark) for row in rows}) == 1 for rows in groups.values()):
            # It describes whole problems, as a split into training and test does.
            notice_of_unused(table.path, table.spelled(table.roles.pop(mark.role)))
    damage = DigitRuns(table.filled(*table.roles[_IMAGE.role]), RETYPE)
    problems, others = [], []
    for name, rows in groups.items():
        try:
            if "" in name:
                with rows[0].at(naming[name.index("")]):
                    raise InputError("this cell is empty. Name the problem in each of its rows.")
            others += [row for row in rows if standing(row) != EXAMPLE]
            problems.append(Problem(name, _images(rows, damage)))
        except InputError as error:
            problems.append(Problem(name, Images(), _first_line(error)))
    notice_of_other_rows(table.path, others)
    return problems


def _is_file(path: object) -> bool:
    """A pipe is not, and can be read only once."""
    return os.path.isfile(checked_path(path))  # noqa: PTH113 (Path.is_file raises for a long name)


def _numbered(array: NDArray[Any]) -> dict[str, ImageSource]:
    """A problem for each image, or for each set of images, named by its index from 0."""
    shape = Grid(*np.atleast_2d(array).shape[-2:])
    if array.ndim < 2 or (array.ndim == 2 and shape.columns not in FLAT_GRIDS):
        array = array[np.newaxis]
    elif array.ndim == 2 and may_be_flat_or_whole(shape):
        notify(
            f"The array of shape {array.shape} is read as {shape.rows} problems, each an image of "
            f"{FLAT_GRIDS[shape.columns]}. If it is one image, give it the shape {(1, *shape)}."
        )
    elif array.ndim == 3 and may_be_flat_or_whole(shape) and shape.rows != shape.columns:
        flat = FLAT_GRIDS[shape.columns]
        notify(
            f"Each problem in the array of shape {array.shape} is read as one image of {shape}. "
            f"If it is {shape.rows} of {flat}, give the shape {(len(array), shape.rows, *flat)}."
        )
    is_whole = shape.columns not in FLAT_GRIDS or may_be_flat_or_whole(shape)
    if array.ndim == 3 and is_whole and is_image_size(*shape):
        array = array[:, np.newaxis]  # so that no part is cut into images
    return {str(index): part for index, part in enumerate(array)}


def _named(name: str, source: ImageSource) -> Problem:
    try:
        with located(f"problem {brief(name)}"):
            return Problem((name,), read_images(source, noun="example"))
    except InputError as error:
        return Problem((name,), Images(), _first_line(error))


def _first_line(error: InputError) -> str:
    return str(error).partition("\n")[0]  # a caret under the place is of no use in a cell


def _images(rows: list[Row], damage: DigitRuns) -> Images:
    images: list[Image] = []
    for row in rows:
        with located(row.table.path):
            row.check_width()
    examples = [row for row in rows if standing(row) == EXAMPLE]
    if not examples:
        raise InputError(
            f"{rows[0].table.path}: row {rows[0].number}: this problem has no example."
        )
    for row in examples:
        with row.at(_IMAGE):
            for position in row.table.roles[_IMAGE.role]:
                damage.check(row.cells[position])
        found = row[_IMAGE]
        with row.at(_IMAGE):
            if not found:
                raise InputError("this cell is empty. Give an image, or remove the row.")
            images += found
            if odd := [image.grid for image in found if image.grid != images[0].grid]:
                raise InputError(
                    f"this image is {odd[0]}, but that of row {examples[0].number} is "
                    f"{images[0].grid}. Give a problem's images the same size."
                )
            if len(images) > MAX_IMAGES:
                raise InputError(f"a problem has at most {MAX_IMAGES:,} images. Give fewer.")
    return Images(images)
