"""Images from a rectangle of cells, whether it came from text, a sheet or an array."""

import math
from collections.abc import Sequence
from typing import TypeVar

from gridmcmc.errors import InputError
from gridmcmc.grid.images.image import (
    SMALL_SIDE,
    Cell,
    Grid,
    Image,
    check_image_count,
    check_rectangle,
)
from gridmcmc.grid.images.reading.size import give_grid

MINUS_AND_ZERO = (
    "both -1 and 0 are used, so it is not clear what -1 means. Use one of them for blank, and "
    "? or NaN for a hidden cell."
)
Item = TypeVar("Item")
_GIVE_GRID = "give the size of one, as in --grid 5x5"


def images_in_block(rows: Sequence[Sequence[Cell]], grid: Grid | None) -> list[Image]:
    """One image, or an image in each row, or images of size `grid` stacked or side by side.

    Blank cells may be -1 in place of 0.
    """
    check_rectangle(rows)
    if any(-1 in row for row in rows):
        if any(0 in row for row in rows):
            raise InputError(MINUS_AND_ZERO)
        rows = [[0 if cell == -1 else cell for cell in row] for row in rows]
    height, width = len(rows), len(rows[0])
    if grid and width == grid.columns and height % grid.rows == 0:
        parts = _cut(rows, grid.rows)
    elif grid and width == math.prod(grid) > SMALL_SIDE:
        parts = [_cut(row, grid.columns) for row in rows]
    elif grid and height == grid.rows and width % grid.columns == 0:
        parts = list(zip(*(_cut(row, grid.columns) for row in rows), strict=True))
    elif width > SMALL_SIDE:
        side = _side_of_square(height, width, grid)
        parts = [_cut(row, side) for row in rows]
    elif height > SMALL_SIDE:
        raise InputError(
            f"the image is {height}x{width} (rows x columns), but images go up to 8x8. If these "
            f"are several, put an empty line between images, or {_GIVE_GRID}."
        )
    else:
        parts = [rows]
    check_image_count(len(parts))
    return [Image.from_rows(part) for part in parts]


def _cut(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _side_of_square(count: int, cells: int, grid: Grid | None) -> int:
    side = math.isqrt(cells)
    if side * side != cells or side > SMALL_SIDE:
        raise InputError(
            f"{cells} cells in a row are neither a row (8 at most) nor a square image (25 for "
            "5x5). If a spreadsheet dropped leading zeros, put them back. If the images are not "
            f"square, or stand side by side, {_GIVE_GRID}."
        )
    if count == cells and grid is None:
        square = Grid(side, side)
        raise InputError(
            f"this is either one image of {count}x{count}, beyond the limit of 8x8, or {count} "
            f"images of {square}. If the latter, {give_grid(square)}."
        )
    return side
