"""Images from a rectangle of cells, whether it came from text, a sheet or an array."""

import math
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple, TypeVar

from gridmcmc.errors import InputError, notify
from gridmcmc.grid.images.image import (
    MAX_SIDE,
    SIZES,
    SMALL_SIDE,
    Cell,
    Grid,
    Image,
    check_image_count,
    check_rectangle,
    is_image_size,
    is_small,
)
from gridmcmc.grid.images.reading.size import give_grid

MINUS_AND_ZERO = (
    "both -1 and 0 are used, so it is not clear what -1 means. Use one of them for blank, and "
    "? or NaN for a hidden cell."
)
# By the number of cells in a row that holds a whole image.
FLAT_GRIDS = {side * side: Grid(side, side) for side in range(3, MAX_SIDE + 1)}
Item = TypeVar("Item")
Rows = Sequence[Sequence[Cell]]
FEWEST_ROWS = 7  # fewer rows of 9, 16 or 25 cells are hardly ever one image


class Lean(Enum):
    """How to take rows that could be one image, or each an image."""

    BY_SHAPE = auto()  # one image if they make a square
    WHOLE = auto()
    FLAT = auto()
    LISTED = auto()  # flat beyond doubt, since the source names each row


class _Doubt(NamedTuple):
    place: str
    shape: Grid
    size: Grid  # as it was read
    other: Grid
    is_likely: bool  # even if no other rectangle is like it

    def images(self, size: Grid) -> int:
        return math.prod(self.shape) // math.prod(size)

    def as_images(self, size: Grid) -> str:
        return (
            f"{self.images(size)} images of {size}"
            if size != self.shape
            else f"one image of {size}"
        )


class Blocks:
    """Cuts the rectangles of one source into images, and keeps what else they could be."""

    def __init__(self, grid: Grid | None = None) -> None:
        self.grid = grid
        self.place = ""
        self._doubts: list[_Doubt] = []

    def images(self, rows: Rows, lean: Lean = Lean.BY_SHAPE, advice: str = "") -> list[Image]:
        """One image, or an image in each row, or images of the grid stacked or side by side.

        `advice` is added to the message about a wrong size.
        """
        rows = _checked(rows)
        shape = Grid(len(rows), len(rows[0]))
        parts = _parts(rows, self.grid) if self.grid else []
        if not parts:
            if not (size := self.size_in(shape, lean)):
                raise InputError(why_unread(shape) + advice)
            parts = _parts(rows, size)
        check_image_count(len(parts))
        return [Image.from_rows(part) for part in parts]

    def size_in(self, shape: Grid, lean: Lean) -> Grid | None:
        """That of the images in a rectangle, if no grid says it."""
        flat, is_square = FLAT_GRIDS.get(shape.columns), shape.rows == shape.columns
        is_whole = (lean == Lean.WHOLE and (not flat or may_be_flat_or_whole(shape))) or (
            lean == Lean.BY_SHAPE and is_square
        )
        if not is_image_size(*shape) and (not flat or (is_whole and is_square)):
            return None
        if is_listed(shape, lean) or (flat and shape.rows < 3):
            return flat
        if flat and not (is_whole and is_image_size(*shape)):
            square = _square_in_stack(shape)
            is_likely = bool(square) or is_square or may_be_flat_or_whole(shape)
            self._keep(shape, flat, square or shape, is_likely)
            return flat
        if other := flat or _piece(shape):
            self._keep(shape, shape, other)
        return shape

    def are_rows(self, runs: Grid, count: int) -> bool:
        """Whether lines that each have these runs of cells are rows with spaces in them.

        Only a grid can say so. Without one, a line holds whole images.
        """
        shape = Grid(count, math.prod(runs))
        if grid := self.grid:
            fits_a_line = runs.columns == math.prod(grid) or (
                runs.columns == grid.columns and runs.rows % grid.rows == 0
            )
            is_wide_enough = grid.columns in (runs.columns, shape.columns)
            return is_wide_enough and count % grid.rows == 0 and not fits_a_line
        is_side_by_side = runs.columns == count or runs.columns > SMALL_SIDE
        other = Grid(count, runs.columns) if is_side_by_side else shape
        size = FLAT_GRIDS.get(runs.columns, runs)
        is_odd = size.rows != size.columns or count in (runs.columns, shape.columns)
        if is_odd and count > max(runs.rows, 4) and is_image_size(*other):
            self._keep(shape, size, other)
        return False

    def _keep(self, shape: Grid, size: Grid, other: Grid, is_likely: bool = True) -> None:
        if not self.grid:
            self._doubts.append(_Doubt(self.place, shape, size, other, is_likely))

    def doubt(self, count: int) -> _Doubt | None:
        """Another reading of all the source's `count` images, if one is worth a notice."""
        if not self._doubts:
            return None
        first, places = self._doubts[0], {doubt.place for doubt in self._doubts}
        if first.size != first.shape:
            alike = [doubt for doubt in self._doubts if doubt.shape.columns == first.shape.columns]
            is_repeated = len(alike) > 1 and all(doubt.shape == first.shape for doubt in alike)
            is_likely = any(doubt.is_likely for doubt in alike) or (
                is_repeated and (is_image_size(*first.shape) or first.shape.rows >= FEWEST_ROWS)
            )
            is_all = sum(doubt.images(doubt.size) for doubt in alike) == count
            return first if is_likely and is_all else None
        # Whoever sets several rectangles apart does not also run images together.
        is_oblong = first.shape.rows != first.shape.columns
        return first if count == 1 or (is_oblong and count == len(places)) else None

    def tell(self, count: int) -> None:
        if not (doubt := self.doubt(count)):
            return
        place, shape, size, other, _ = doubt
        read = doubt.as_images(size) if size != shape else "one image"
        remedy = give_grid(other) if is_image_size(*other) else f"that is too large, as {SIZES}"
        notify(
            f"{place}{': ' * bool(place)}{shape.rows} rows of {shape.columns} cells are read as "
            f"{read}. If they are {doubt.as_images(other)}, {remedy}; to confirm, give --grid "
            f"{size}."
        )


def may_be_flat_or_whole(shape: Grid) -> bool:
    return shape.columns in FLAT_GRIDS and is_image_size(*shape) and shape.rows >= FEWEST_ROWS


def is_listed(shape: Grid, lean: Lean) -> bool:
    return lean == Lean.LISTED and shape.columns > SMALL_SIDE


def whole_image(rows: Rows) -> Image:
    return Image.from_rows(_checked(rows))


def _checked(rows: Rows) -> Rows:
    """Blank cells may be -1 in place of 0."""
    check_rectangle(rows)
    if not any(-1 in row for row in rows):
        return rows
    if any(0 in row for row in rows):
        raise InputError(MINUS_AND_ZERO)
    return [[0 if cell == -1 else cell for cell in row] for row in rows]


def _parts(rows: Rows, size: Grid) -> Sequence[Rows]:
    height, width = len(rows), len(rows[0])
    if width == size.columns and height % size.rows == 0:
        return _cut(rows, size.rows)
    if width == math.prod(size) > SMALL_SIDE:
        check_image_count(height)
        return [_cut(row, size.columns) for row in rows]
    if height == size.rows and width % size.columns == 0:
        return list(zip(*(_cut(row, size.columns) for row in rows), strict=True))
    return []


def _cut(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _square_in_stack(shape: Grid) -> Grid | None:
    is_stack = shape.rows % shape.columns == 0 and shape.columns <= MAX_SIDE
    return Grid(shape.columns, shape.columns) if is_stack else None


def _piece(shape: Grid) -> Grid | None:
    """The likeliest size of images that would make this rectangle, with no gap or one a row."""
    short, long = sorted(shape)
    if is_small(shape) or short == long:
        return None
    small = range(3, SMALL_SIDE + 1)
    sides = [short, *sorted(small, key=lambda side: abs(side - short)) * (short <= SMALL_SIDE)]
    if side := next((side for side in sides if long % side == 0), None):
        return Grid(side, short) if shape.rows == long else Grid(short, side)
    oblongs = (Grid(a, b) for a in small for b in small if a >= b and a * b == shape.columns)
    return next(oblongs, None)


def why_unread(shape: Grid) -> str:
    if is_image_size(*shape):
        return (
            f"each row seems to hold an image, but {shape.columns} cells make no square. Give its "
            f"size, as in --grid 7x5, or if the rows are one image, {give_grid(shape)}."
        )
    cause = f"the image is {shape} (rows x columns), but {SIZES}."
    if flat := FLAT_GRIDS.get(shape.columns):
        return f"{cause} If each row is an image of {flat}, {give_grid(flat)}."
    if shape.rows == 1:
        return (
            f"{cause} Join an image's rows with /, as in 010/111/010, or put a row on each line. "
            "If this row holds an image that is not square, give its size, as in --grid 7x5."
        )
    return (
        f"{cause} If these are several, put an empty line between images, or give the size of "
        "one, as in --grid 5x5."
    )
