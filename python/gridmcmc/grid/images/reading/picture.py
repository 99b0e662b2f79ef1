"""Images from pictures: find where the grid lies, and each number of cells that fits it."""

import math
from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from gridmcmc.errors import InputError
from gridmcmc.grid.images.image import (
    MAX_SIDE,
    SIZES,
    SMALL_SIDE,
    Grid,
    Image,
    is_image_size,
    is_small,
)
from gridmcmc.grid.images.reading.lattice import FAINT, NARROW, Axis, Fit, Pixels, are_square, fit
from gridmcmc.grid.images.reading.ranking import (
    blocks,
    coarser_reading,
    exact_fits,
    ranked,
    with_all_ink,
    with_margin,
)
from gridmcmc.grid.images.reading.size import Unsized

_SIDES = range(2, MAX_SIDE + 1)
_RIPPLE = 48  # grey levels that JPEG may leave beside an edge
_MOST_NAMED = 4 * MAX_SIDE  # cells a side; beyond that, it is hardly a grid
_Suits = Callable[[Axis, Axis], bool]  # which lattices to try


def read_picture(grey: Pixels, opacity: Pixels, ink: str, grid: Grid | None) -> Unsized:
    """`ink` is dark or light. What is transparent is blank."""
    # From here on ink is dark.
    darkness = 255 - grey if ink == "dark" else grey
    picture = 255 - (darkness * opacity.astype(np.uint16) // 255).astype(np.uint8)
    if 0 < np.ptp(picture) <= FAINT:
        raise InputError(
            "the picture's colours can hardly be told apart. If they are the levels 0 and 1, save "
            "them as 0 and 255."
        )
    fits = with_all_ink(_fits_of_any_size(picture, grid), picture)
    readings = frozenset(map(_image, fits))
    is_hidden = (opacity == 0).any() and ((opacity == 255) & (darkness <= FAINT)).any()
    if is_hidden and not any(image.bits for image in readings):
        other = "light" if ink == "dark" else "dark"
        raise InputError(
            f"no {ink} ink was found on this transparent picture. If its ink is {other}, give "
            f"--ink {other}."
        )
    if not readings:
        raise InputError(_why_unread(picture))
    likely, rivals = ranked(fits, picture)
    if grid is None and not any(is_image_size(*with_margin(found)) for found in likely):
        is_tiled = _has_too_many_squares(picture)
        raise InputError(_too_large(blocks(picture) if is_tiled else with_margin(likely[0])))
    if stretched := coarser_reading(likely[0]):
        readings, rivals = readings | {_image(stretched)}, [stretched, *rivals]
    is_bare = not any(found.is_lined or found.margin for found in likely)
    return Unsized(
        readings,
        "its lines leave the size open" if likely[0].is_lined else "the picture has no grid lines",
        frozenset(found.grid for found in likely),
        frozenset(found.grid for found in rivals),
        may_have_margin=is_bare and max(picture.shape) > SMALL_SIDE and likely[0].pitch > 1,
    )


def _image(found: Fit) -> Image:
    return Image.from_rows(found.is_dark.tolist())


def _why_unread(picture: Pixels) -> str:
    marked = abs(picture.astype(np.int16) - int(np.median(picture))) > FAINT
    inside = marked[_span(marked.sum(axis=1) > 0), _span(marked.sum(axis=0) > 0)]
    lines = [inside.mean(axis=axis) > 0.97 for axis in (1, 0)]
    ruled = Grid(*(int((np.diff(is_line, prepend=True) & ~is_line).sum()) for is_line in lines))
    is_ruled = min(ruled) > 1 and max(is_line.mean() for is_line in lines) < 0.3
    for size in (ruled if is_ruled else blocks(picture), _size_by_edges(picture)):
        if size[0] > 1 and MAX_SIDE < max(size) <= _MOST_NAMED:
            return _too_large(size)
    if is_ruled:
        return (
            f"the picture has the lines of a {ruled} grid, but not each cell is filled with one of "
            "two colours. Dots, crosses and other marks are not read, so fill their cells."
        )
    return (
        f"no grid of 2x2 to {MAX_SIDE}x{MAX_SIDE} equal cells in two colours was found in these "
        f"{picture.shape[1]:,} by {picture.shape[0]:,} pixels. Crop the picture to one "
        "image, draw a frame around its grid, or give the grid's size with --grid."
    )


def _size_by_edges(picture: Pixels) -> Grid:
    """The coarsest cells, in the picture or its frame, at which many edges all lie. Or 0x0."""

    def cells_along(is_dark: NDArray[np.bool_]) -> int:
        edges = np.flatnonzero((is_dark[1:] != is_dark[:-1])[:, 3:-3].any(axis=1)) + 1
        for cells in range(2, min(len(is_dark) // 5, _MOST_NAMED) + 1):
            pitch = len(is_dark) / cells
            nearest = np.round(edges / pitch)
            if (abs(edges - pitch * nearest) <= 1.5).all():
                # Few edges would suit one of so many sizes by chance.
                return cells * ((3 / pitch) ** len({*nearest} - {0, cells}) < 0.01 / cells)
        return 0

    is_dark = picture < (int(picture.min()) + int(picture.max())) / 2
    parts = is_dark, is_dark[_frame_box(_contrast(picture) > FAINT)]
    sizes = (Grid(cells_along(part), cells_along(part.T)) for part in parts)
    return next(filter(all, sizes), Grid(0, 0))


def _too_large(size: Grid) -> str:
    return (
        f"the picture seems to have {size} cells, but {SIZES}. If it has fewer, with "
        "thick lines, a frame or a margin, give their number, as in --grid 5x5."
    )


def _fits_of_any_size(picture: Pixels, grid: Grid | None) -> list[Fit]:
    """Small and large sizes are sought apart, since `ranked` has to see the best of each."""
    if min(picture.shape) < 2:
        return []
    if max(picture.shape) <= SMALL_SIDE:  # too few pixels for lines, margins or smoothing
        factors = [k for k in (1, 2, 3, 4) if all(n % k == 0 and n > k for n in picture.shape)]
        tilings = (fit(picture, *(Axis(n, n // k, k) for n in picture.shape)) for k in factors)
        return [found for found in tilings if found]
    fits = _fits(picture, _is_small)
    fits += _fits(picture, lambda *axes: _is_large(*axes) and are_square(*axes))
    if grid is None and _has_too_many_squares(picture):
        fits = [f for f in fits if is_small(f.grid) or f.is_lined or not f.fills]
    if grid and not is_small(grid) and all(found.grid != grid for found in fits):
        fits += _fits(
            picture,
            lambda down, across: (
                (down.cells, across.cells) == grid and _least_pitch(down, across) >= 1.5
            ),
        )
    if not fits:  # stretched cells come in so many sizes that only a sure one counts
        stretched = _fits(picture, _is_large)
        fits = [found for found in stretched if found.is_lined] or exact_fits(stretched, picture)
    return fits


def _has_too_many_squares(picture: Pixels) -> bool:
    """Squares of several pixels are no accident, as a large size that nearly fits them is."""
    size = blocks(picture)
    return max(size) > MAX_SIDE and 3 * size.rows <= len(picture)


def _least_pitch(down: Axis, across: Axis) -> float:
    return min(down.pitch, across.pitch)


def _is_small(down: Axis, across: Axis) -> bool:
    return max(down.cells, across.cells) <= SMALL_SIDE and _least_pitch(down, across) >= 1.5


def _is_large(down: Axis, across: Axis) -> bool:
    """Cells of one pixel fill the picture. Below two, some of so many sizes would fit by chance."""
    is_pixels = (down.cells, across.cells) == (down.pixels, across.pixels)
    return max(down.cells, across.cells) > SMALL_SIDE and (
        is_pixels or _least_pitch(down, across) >= 2
    )


def _fits(picture: Pixels, suits: _Suits) -> list[Fit]:
    whole = _all_fits(picture, suits)
    if any(found.is_lined or found.fills for found in whole):
        return _best(whole)
    return _framed_fits(picture, suits) or [found for found in whole if found.is_square] or whole


def _best(fits: list[Fit]) -> list[Fit]:
    """Prefer fits with grid lines, and then those with square cells."""
    narrow = [found for found in fits if found.margin < NARROW]
    return (
        [found for found in fits if found.is_lined]
        or [found for found in narrow if found.is_square]
        or narrow
    )


def _all_fits(picture: Pixels, suits: _Suits) -> list[Fit]:
    lattices = dict.fromkeys(axes for axes in _lattices(picture) if suits(*axes))
    return [found for axes in lattices if (found := fit(picture, *axes))]


def _lattices(picture: Pixels) -> Iterator[tuple[Axis, Axis]]:
    """Those that fill the picture, and square ones within a margin that is even all round."""
    height, width = picture.shape
    yield from product(*([Axis(n, cells, n / cells) for cells in _SIDES] for n in picture.shape))
    contrast = _contrast(picture)
    for threshold in (FAINT, contrast.max() // 2):
        marked = contrast > threshold
        if not marked.any():
            continue
        # The mark nearest to the rim begins at the edge of a cell, and so gives the pitch.
        gaps = [_gap(marked), _gap(marked.T)]
        side = int(gaps[1] < gaps[0])
        span = picture.shape[side] - 2 * gaps[side]
        for count in _SIDES if gaps[side] else ():
            for pitch in (span / cells for cells in range(count, 0, -2)):
                other = count + (picture.shape[1 - side] - picture.shape[side]) / pitch
                for rounded in {math.floor(other), math.ceil(other)}.intersection(_SIDES):
                    rows, columns = (rounded, count) if side else (count, rounded)
                    down, across = Axis(height, rows, pitch), Axis(width, columns, pitch)
                    if across.margin >= 0.5 and abs(down.margin - across.margin) <= 1.5:
                        yield down, across


def _contrast(picture: Pixels) -> Pixels:
    """How far each pixel is from the colour of the corner."""
    corner = int(picture[0, 0])
    return np.where(picture > corner, picture - corner, corner - picture)


def _gap(marked: NDArray[np.bool_]) -> int:
    """The unmarked rows at the top or at the bottom, whichever are fewer."""
    rows = _span(marked.sum(axis=1) > 0)
    return int(min(rows.start, len(marked) - rows.stop))


def _framed_fits(picture: Pixels, suits: _Suits) -> list[Fit]:
    """Those within a rectangle that stands out anywhere on the page, as a plot's axes do."""
    marked = _contrast(picture) > FAINT
    if not marked.any():
        return []
    box = _frame_box(marked)
    inside, outside = marked[box], marked.copy()
    outside[box] = False
    depth = min(inside.shape) // 10
    is_closed = min(inside[[0, -1]].mean(), inside[:, [0, -1]].mean()) > 0.97
    # Ticks and labels are short. Anything longer may be part of the image.
    short = max(depth, max(inside.shape) // 25)
    if not depth or not is_closed or max(map(_longest_run, (outside, outside.T))) > short:
        box = _span(marked.sum(axis=1) > 0), _span(marked.sum(axis=0) > 0)
        # Lines of the page's colour show only between inked cells, and not where a grid ends.
        is_ruled = marked[box].any(axis=1).all()
        fits = _all_fits(picture[box], suits)
        return [found for found in fits if found.is_lined and (is_ruled or is_small(found.grid))]
    core = inside[depth:-depth, depth:-depth]
    is_thin = (~inside).sum() - (~core).sum() > depth
    # A plot's frame is centred on the grid's edge, which matters where the cells are many.
    width = min(int((side.mean(axis=1) > 0.97).argmin()) for side in (inside, inside.T))
    is_thin &= width <= 2 or 40 * width < max(inside.shape)  # or it may be a ring of cells
    inset = min(max(width // 2, 1), depth)
    within = picture[box][inset:-inset, inset:-inset]
    fits = _all_fits(within, lambda *axes: suits(*axes) and _is_large(*axes))
    fits = _best(fits + _all_fits(picture[box], suits))
    if is_thin or (_contrast(picture)[outside] > _RIPPLE).any():
        return fits
    # A solid rim may be a square of ink, unless the page has a colour that no cell has.
    page = int(picture[0, 0])
    return [
        found
        for found in fits
        if found.is_lined
        or (np.ptp(found.levels) > FAINT and abs(found.levels - page).min() > FAINT)
    ]


def _frame_box(marked: NDArray[np.bool_]) -> tuple[slice, slice]:
    """From the first to the last of the fullest rows, and columns."""
    per_row, per_column = marked.sum(axis=1), marked.sum(axis=0)
    return _span(per_row > 0.8 * per_row.max()), _span(per_column > 0.8 * per_column.max())


def _span(chosen: NDArray[np.bool_]) -> slice:
    return slice(int(chosen.argmax()), len(chosen) - int(chosen[::-1].argmax()))


def _longest_run(marked: NDArray[np.bool_]) -> int:
    changes = np.flatnonzero(np.diff(marked, prepend=False, append=False))
    return int((changes[1::2] - changes[::2]).max(initial=0))
