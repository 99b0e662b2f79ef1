"""Whether a picture shows two-coloured cells on a given lattice."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridmcmc.grid.images.image import Grid, is_small

Pixels = NDArray[np.uint8]

FAINT = 10  # grey levels that differ by no more than this count as one colour
NARROW = 0.8  # a margin of about a cell or more would pass for blank cells
_MOST_SAMPLES = 200


class Axis(NamedTuple):
    """Equal cells, centred along one side of a picture. Pixel i spans i to i + 1."""

    pixels: int
    cells: int
    pitch: float

    @property
    def margin(self) -> float:
        return (self.pixels - self.cells * self.pitch) / 2

    def at(self, places: NDArray[np.float64]) -> NDArray[np.intp]:
        """The pixels at these places, which are counted in cells."""
        return (self.margin + places * self.pitch).astype(np.intp).clip(0, self.pixels - 1)

    @lru_cache(256)  # noqa: B019 (an axis is three numbers, and many lattices share it)
    def centres(self, shift: float = 0) -> NDArray[np.intp]:
        return self.at(np.arange(self.cells) + 0.5 + shift)

    def middles_around(self, pixels: NDArray[np.intp]) -> list[NDArray[np.intp]]:
        """For each pixel, the middle of the nearest cell before it, and of the nearest after."""
        before = np.floor((pixels + 0.5 - self.margin) / self.pitch - 0.5).astype(np.intp)
        return [self.centres()[(before + step).clip(0, self.cells - 1)] for step in (0, 1)]

    @property
    def line_reach(self) -> float:
        """How far a line may reach into a cell. It stays thinner than any picture's cell."""
        return min(0.12 * self.pitch + 1, self.pixels / 20, self.pitch / 3)

    @lru_cache(256)  # noqa: B019
    def inner(self, is_loose: bool) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The pixels that are clear of the cells' edges, and the cell of each."""
        places = np.arange(self.pixels) + 0.5 - self.margin
        cells, within = np.divmod(places, self.pitch)
        rounding = min(1 + 0.01 * self.pitch, 0.15 * self.pitch)
        frame = max(rounding, self.line_reach)
        clear = np.minimum(within, self.pitch - within) > (frame if is_loose else rounding)
        clear &= (places > frame) & (places < self.cells * self.pitch - frame)
        return np.flatnonzero(clear), cells[clear].astype(np.intp)


class Fit(NamedTuple):
    is_dark: NDArray[np.bool_]
    levels: NDArray[np.int16]
    is_lined: bool
    is_square: bool
    margin: float  # in cells
    pitch: float

    @property
    def grid(self) -> Grid:
        return Grid(*self.is_dark.shape)

    @property
    def fills(self) -> bool:
        """Whether its cells are square, and leave no margin."""
        return self.is_square and not self.margin


def are_square(down: Axis, across: Axis) -> bool:
    return abs(down.pitch - across.pitch) <= 1 / down.cells + 0.02 * down.pitch


def is_smoothed(picture: Pixels) -> bool:
    return len(np.bincount(picture[:: 1 + len(picture) // 50].ravel()).nonzero()[0]) > 16


def fit(picture: Pixels, down: Axis, across: Axis) -> Fit | None:
    """The cells' colours, if the whole picture agrees with them."""
    levels = picture[np.ix_(down.centres(), across.centres())].astype(np.int16)
    low, high = int(levels.min()), int(levels.max())
    if high - low > FAINT:
        middle, reach = (low + high) / 2, (high - low) / 2
        is_dark = levels < middle
        if (abs(levels - middle) < 0.4 * reach).any():
            return None
    else:  # all cells are alike, and any other colour is wrong
        is_dark = np.full(levels.shape, low < 128)
        middle, reach = (high + FAINT if low < 128 else low - FAINT), 0
    views = [(picture, down, across, is_dark), (picture.T, across, down, is_dark.T)]
    # Most lattices fail here, before the costlier tests.
    if not all(_has_even_cells(*view, middle, is_loose=True) for view in views):
        return None
    is_lined, is_crisp = False, _has_flat_cells(picture, down, across)
    # Smoothing tints the cells and ripples between them, which must not pass for colours or lines.
    if is_crisp:
        dark, is_line = np.concatenate([_lines(*view) for view in views], axis=1)
        for colour in (False, True):
            # Lines must separate all neighbouring cells of one colour, or none of them.
            parted, shades = is_line[dark == colour], levels[is_dark == colour]
            if (parted.any() and not parted.all()) or (len(shades) and np.ptp(shades) > FAINT):
                return None
        is_lined = bool(is_line.any())
        if is_lined and min(down.pitch, across.pitch) < 3:
            return None
    for view in views:
        is_loose = is_lined or (not is_crisp and view[2].pitch >= 3)
        if not is_loose and not _has_even_cells(*view, middle, is_loose):
            return None
    # Among many smoothed cells, some corner is sure to be rounded off.
    is_loose = is_lined or (not is_small(Grid(*is_dark.shape)) and is_smoothed(picture))
    (ys, rows_of), (xs, columns_of) = (_thinned(*axis.inner(is_loose)) for axis in (down, across))
    darkness = middle - picture[np.ix_(ys, xs)].astype(np.int16)
    if (np.where(is_dark[np.ix_(rows_of, columns_of)], -darkness, darkness) > 0.8 * reach).any():
        return None
    if not all(_has_plain_margins(*view[:3]) for view in views):
        return None
    if is_lined and any(_has_lines_beyond(*view[:3]) for view in views):
        return None
    if _has_stray_ink(picture, down, across):
        return None
    margin = across.margin / across.pitch
    return Fit(is_dark, levels, is_lined, are_square(down, across), margin, across.pitch)


def _has_even_cells(
    picture: Pixels,
    rows: Axis,
    columns: Axis,
    is_dark: NDArray[np.bool_],
    middle: float,
    is_loose: bool,
) -> bool:
    """Smoothing rounds corners, but leaves the edges near their places along the cells' middles."""
    inner, cells = columns.inner(is_loose)
    return bool(((picture[rows.centres()][:, inner] < middle) == is_dark[:, cells]).all())


def _has_lines_beyond(picture: Pixels, rows: Axis, columns: Axis) -> bool:
    """Whether the lines run on through the margin, which is then a rim of more cells."""
    if columns.margin < NARROW * columns.pitch:
        return False
    beyond = columns.at(np.array([-0.7, columns.cells + 0.7]))
    return bool(
        np.ptp(picture[rows.centres()[0] : rows.centres()[-1], beyond], axis=0).min() > FAINT
    )


def _has_stray_ink(picture: Pixels, down: Axis, across: Axis) -> bool:
    """Whether some dark pixel belongs to no cell, line or frame.

    Those of a cell, line or frame are as dark on the middle line of a cell beside them.
    """
    rim = int(min(2, across.pitch / 12))  # where a plot's ticks meet its frame
    ys, xs = (np.arange(rim, size - rim, 1 + size // 500) for size in picture.shape)
    beside = [picture[np.ix_(middles, xs)] for middles in down.middles_around(ys)]
    beside += [picture[np.ix_(ys, middles)] for middles in across.middles_around(xs)]
    return bool((np.min(beside, axis=0).astype(np.int16) - picture[np.ix_(ys, xs)] > 96).any())


def _thinned(*arrays: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    return [array[:: 1 + len(array) // _MOST_SAMPLES] for array in arrays]


def _lines(
    picture: Pixels, rows: Axis, columns: Axis, is_dark: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """For each pair of neighbours of one colour: are they dark, and is a line between them?"""
    scans = picture[rows.centres()].astype(np.int16)
    edges = np.arange(1.0, columns.cells)
    reach = columns.line_reach / columns.pitch
    offsets = np.linspace(-reach, reach, min(int(4 * columns.line_reach) + 3, _MOST_SAMPLES))
    near = scans[:, columns.at(edges[:, np.newaxis] + offsets)]
    aside = max(0.25, min(0.5, reach + 1 / columns.pitch))
    left, right = scans[:, columns.at(edges - aside)], scans[:, columns.at(edges + aside)]
    is_line = near.min(axis=2) < np.minimum(left, right) - FAINT
    is_line |= near.max(axis=2) > np.maximum(left, right) + FAINT
    alike = is_dark[:, 1:] == is_dark[:, :-1]
    return np.array([is_dark[:, 1:][alike], is_line[alike]])


def _has_flat_cells(picture: Pixels, down: Axis, across: Axis) -> bool:
    shifts = (-0.25, 0, 0.24)
    around = [picture[np.ix_(down.centres(y), across.centres(x))] for y in shifts for x in shifts]
    return bool(np.ptp(around, axis=0).max() <= FAINT)


def _has_plain_margins(picture: Pixels, rows: Axis, columns: Axis) -> bool:
    """Whether each column of pixels beside the cells has one colour."""
    width = int(columns.margin - columns.line_reach)
    beside = picture[np.concatenate([rows.centres(shift) for shift in (-0.25, 0, 0.24)])]
    return (
        width < 1 or np.ptp(np.hstack([beside[:, :width], beside[:, -width:]]), axis=0).max() < 64
    )
