"""Images from a sheet: a cell a cell, a row an image, or an image a cell."""

import math
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import groupby

from gridmcmc.errors import InputError, brief, located, notify
from gridmcmc.files.damage import DigitRuns, name_damage
from gridmcmc.files.names import column_name
from gridmcmc.files.sheets import likeliest_sheets
from gridmcmc.grid.images.image import SMALL_SIDE, Cell, Grid, Image, check_image_count, check_size
from gridmcmc.grid.images.reading.block import images_in_block
from gridmcmc.grid.images.reading.layout import Body, Line, find_body
from gridmcmc.grid.images.reading.selection import Selector
from gridmcmc.grid.images.reading.size import Unsized
from gridmcmc.grid.images.reading.text import (
    CELL_HELP,
    RETYPE,
    cell_value,
    is_cell,
    is_row,
    parse_images,
    row_cells,
)

_SIDES = range(2, SMALL_SIDE + 1)
_LEFT_EMPTY = "blank cells are left empty"


def read_image_table(
    content: str | bytes, selector: Selector, grid: Grid | None
) -> list[Image | Unsized]:
    """A sheet named examples or queries serves only as those."""
    found: list[Image | Unsized] = []
    for name, records in likeliest_sheets(content):
        if column_name(name) != selector.unwanted:
            with located(f"sheet {brief(name)}") if name else nullcontext():
                found += _images(find_body(records, selector), grid)
            check_image_count(len(found))
    return found


def _images(body: Body, grid: Grid | None) -> list[Image] | list[Unsized]:
    texts = [text for line in body.lines for text in line.cells.values()]
    if not texts:
        return []
    # The majority decides the layout, so that a message can point at the odd cell.
    is_long = [len(text) > 1 and not is_cell(text) for text in texts]
    is_column = all(len(line.cells) <= 1 for line in body.lines)
    if 2 * sum(is_long) > len(texts) or (is_column and any(is_long)):
        return list(_from_texts(body, DigitRuns(texts, RETYPE), grid))
    if not all(map(is_cell, texts)):
        _explain_odd_cell(body)
    if {0, -1}.isdisjoint(map(cell_value, texts)):
        if "na" in map(str.lower, texts):
            raise InputError(
                "NA may mean blank or hidden here. Write 0 for blank, or ? for hidden."
            )
        return _from_ink_alone(body, grid)
    images = []
    for block in body.blocks():
        for columns in _side_by_side(block, body.unfilled):
            if (
                len(block) ** 2 == len(columns) > SMALL_SIDE
                and not body.width
                and not block[0].label
            ):
                notify(
                    f"Each of the {len(block)} rows from row {block[0].number} is read as one "
                    "image. To confirm that, give the columns headings. If the images stand side "
                    "by side, put an empty column between them."
                )
            images += _in_block(block, [_values(line, columns) for line in block], grid)
    return images


def _explain_odd_cell(body: Body) -> None:
    line, column, text = next(
        (line, column, text)
        for line in body.lines
        for column, text in line.cells.items()
        if not is_cell(text)
    )
    with line.at(column):
        name_damage(text, RETYPE)
        raise InputError(f"{brief(text)} is not a cell. {CELL_HELP}")


def _side_by_side(block: list[Line], unfilled: set[int]) -> Iterator[list[int]]:
    """The columns of each image. An empty column separates two, as an empty row does."""
    used = sorted({column for line in block for column in line.cells} | unfilled)
    for _, run in groupby(enumerate(used), lambda item: item[1] - item[0]):
        yield [column for _, column in run]


def _values(line: Line, columns: list[int]) -> list[Cell]:
    for column in columns:
        if column not in line.cells:
            with line.at(column):
                raise InputError(
                    "this cell is empty, but others hold 0. Write 0 for blank, or ? for hidden."
                )
    return [cell_value(line.cells[column]) for column in columns]


def _in_block(block: list[Line], rows: list[list[Cell]], grid: Grid | None) -> list[Image]:
    with located(f"the cells from row {block[0].number}"):
        return images_in_block(rows, grid)


def _from_texts(body: Body, runs: DigitRuns, grid: Grid | None) -> Iterator[Image]:
    """Each cell holds whole images, or one row of an image."""

    def row(line: Line, column: int, height: int) -> list[Cell]:
        with line.at(column):
            runs.check(line.cells[column], least=min(height, SMALL_SIDE))
            return row_cells(line.cells[column])

    texts = [text for line in body.lines for text in line.cells.values()]
    if empty := next((line for line in body.lines if not line.cells), None):
        raise InputError(f"row {empty.number} has no image. Give one, or remove the row.")
    if not all(map(is_row, texts)):
        for line in body.lines:
            for column, text in line.cells.items():
                with line.at(column):
                    runs.check(text)
                    yield from parse_images(text, grid)
    elif all(len(line.cells) == 1 for line in body.lines):
        for block in body.blocks():
            height = grid.rows if grid else len(block)
            yield from _in_block(
                block, [row(line, min(line.cells), height) for line in block], grid
            )
    else:
        for line in body.lines:
            yield from _in_block([line], [row(line, c, len(line.cells)) for c in line.cells], None)


def _from_ink_alone(body: Body, grid: Grid | None) -> list[Unsized]:
    """Empty cells do not show where an image ends, so its size comes from headings or the grid."""
    inked = [
        {c - body.left: cell_value(text) for c, text in line.cells.items()} for line in body.lines
    ]
    width = max(body.width, *(column + 1 for columns in inked for column in columns))
    if width > SMALL_SIDE or body.saved_width in (16, 25, 36, 49, 64):
        sizes = {Grid(side, side) for side in _SIDES} | ({grid} if grid else set())
        flat = [s for s in sizes if math.prod(s) >= width and body.width in (0, math.prod(s))]
        if not flat:
            images_in_block([[0] * width], None)  # raises, and says what is wrong with this width
        return [
            _unsized([(s, {divmod(c, s.columns): x for c, x in columns.items()}) for s in flat])
            for columns in inked
        ]
    cells = {
        (line.number - body.top, column): value
        for line, columns in zip(body.lines, inked, strict=True)
        for column, value in columns.items()
    }
    height = body.lines[-1].number - body.top + 1
    if height > SMALL_SIDE:
        raise InputError(
            f"{_LEFT_EMPTY}, so it is not clear where an image ends. Write each blank as 0, or "
            "give each image a sheet of its own and begin it at the top left."
        )
    grids = [
        Grid(rows, columns)
        for rows in ([height] if body.has_row_labels else _SIDES)
        for columns in ([width] if body.width else _SIDES)
        if rows >= max(height, 2) and columns >= max(width, 2)
    ]
    if not grids:
        check_size(height, width)
    return [_unsized([(grid, cells) for grid in grids])]


def _unsized(options: list[tuple[Grid, dict[tuple[int, int], Cell]]]) -> Unsized:
    images = (
        Image.from_rows([[cells.get((r, c), 0) for c in range(columns)] for r in range(rows)])
        for (rows, columns), cells in options
    )
    return Unsized(frozenset(images), _LEFT_EMPTY)
