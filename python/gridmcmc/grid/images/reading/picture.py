"""Images from pictures: find where the grid lies, and each number of cells that fits it."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from gridmcmc.errors import InputError, notify
from gridmcmc.grid.images.image import SMALL_SIDE, Grid, Image
from gridmcmc.grid.images.reading.lattice import FAINT, Axis, Fit, Pixels, fit
from gridmcmc.grid.images.reading.size import Unsized, give_grid

_SIZES = list(product(range(2, SMALL_SIDE + 1), repeat=2))
_NARROW = 0.8  # a margin of about a cell or more would pass for blank cells
_MOST_BLOCKS = 32  # a picture of no more squares than this along each side is coarse


def read_picture(grey: Pixels, opacity: Pixels, ink: str, grid: Grid | None, name: str) -> Unsized:
    """`ink` is dark or light. What is transparent is blank."""
    # From here on ink is dark.
    darkness = 255 - grey if ink == "dark" else grey
    picture = 255 - (darkness * opacity.astype(np.uint16) // 255).astype(np.uint8)
    if 0 < np.ptp(picture) <= FAINT:
        raise InputError(
            "the picture's colours can hardly be told apart. If they are the levels 0 and 1, save "
            "them as 0 and 255."
        )
    fits, blocks = _fits(picture), _blocks(picture)
    # In a coarse picture, what passes for lines or margins may be the cells of a larger image.
    is_coarse = np.ptp(picture) > 0 and SMALL_SIDE < max(blocks) <= _MOST_BLOCKS
    if is_coarse and len(np.unique(picture)) == 2:
        shape = _shape_of_ink(picture == picture.min())
        fits = [
            found
            for found in fits
            if found.is_lined
            or _shape_of_ink(found.is_dark) == shape
            # A frame is thin beside the cells, unless the user has given their number.
            or (picture[0, 0] < 128 and (grid or 3 * found.grid.rows <= blocks.rows))
        ]
    readings = frozenset(Image.from_rows(found.is_dark.tolist()) for found in fits)
    is_hidden = (opacity == 0).any() and ((opacity == 255) & (darkness <= FAINT)).any()
    if is_hidden and not any(image.bits for image in readings):
        other = "light" if ink == "dark" else "dark"
        raise InputError(
            f"no {ink} ink was found on this transparent picture. If its ink is {other}, give "
            f"--ink {other}."
        )
    if not readings:
        raise InputError(_why_unread(picture))
    if is_coarse and grid is None:
        first = min(image.grid for image in readings)
        is_wide = any(found.margin >= _NARROW for found in fits)
        if (is_wide and picture[0, 0] < 128) or not any(image.bits for image in readings):
            raise InputError(_too_large(blocks))
        if is_wide:
            notify(
                f"{name} may be an image of {blocks} whose rim was cut off. If it is {first} with "
                f"a margin, {give_grid(first)}."
            )
    is_bare = max(picture.shape) > SMALL_SIDE and not any(f.is_lined or f.margin for f in fits)
    return Unsized(readings, "the picture has no grid lines", may_have_margin=is_bare)


def _why_unread(picture: Pixels) -> str:
    marked = abs(picture.astype(np.int16) - int(np.median(picture))) > FAINT
    inside = marked[_span(marked.sum(axis=1) > 0), _span(marked.sum(axis=0) > 0)]
    lines = [inside.mean(axis=axis) > 0.97 for axis in (1, 0)]
    ruled = Grid(*(int((np.diff(is_line, prepend=True) & ~is_line).sum()) for is_line in lines))
    is_ruled = min(ruled) > 1 and max(is_line.mean() for is_line in lines) < 0.3
    size = ruled if is_ruled else _blocks(picture)
    if size[0] > 1 and SMALL_SIDE < max(size) <= 2 * _MOST_BLOCKS:
        return _too_large(size)
    if is_ruled:
        return (
            f"the picture has the lines of a {ruled} grid, but not each cell is filled with one of "
            "two colours. Dots, crosses and other marks are not read, so fill their cells."
        )
    return (
        f"no grid of 2x2 to 8x8 equal cells in two colours was found in these "
        f"{picture.shape[1]:,} by {picture.shape[0]:,} pixels. Crop the picture to one "
        "image, or draw a frame around its grid."
    )


def _too_large(size: Grid) -> str:
    return (
        f"the picture seems to have {size} cells, but images go up to 8x8. If it has fewer, with "
        "thick lines or a frame, give their number, as in --grid 5x5."
    )


def _blocks(picture: Pixels) -> Grid:
    """How many of the largest squares of one colour tile the picture."""
    edges = [np.flatnonzero((p[1:] != p[:-1]).any(axis=1)) + 1 for p in (picture, picture.T)]
    side = int(np.gcd.reduce(np.concatenate([*edges, picture.shape])))
    return Grid(picture.shape[0] // side, picture.shape[1] // side)


def _shape_of_ink(is_dark: NDArray[np.bool_]) -> list[list[bool]]:
    """What enlarging and margins leave unchanged: the pattern without repeated rows and columns."""
    pattern = np.pad(is_dark, 1)
    for _ in range(2):
        pattern = pattern[np.r_[True, (pattern[1:] != pattern[:-1]).any(axis=1)]].T
    return [row.tolist() for row in pattern]


def _fits(picture: Pixels) -> list[Fit]:
    if min(picture.shape) < 2:
        return []
    if max(picture.shape) <= SMALL_SIDE:  # too few pixels for lines, margins or smoothing
        factors = [k for k in (1, 2, 3, 4) if all(n % k == 0 and n > k for n in picture.shape)]
        fits = (fit(picture, *(Axis(n, n // k, k) for n in picture.shape)) for k in factors)
        return [found for found in fits if found]
    whole = _all_fits(picture)
    if any(found.is_lined or (found.is_square and not found.margin) for found in whole):
        return _best(whole)
    return _framed_fits(picture) or [found for found in whole if found.is_square] or whole


def _best(fits: list[Fit]) -> list[Fit]:
    """Prefer fits with grid lines, and then those with square cells."""
    narrow = [found for found in fits if found.margin < _NARROW]
    return (
        [found for found in fits if found.is_lined]
        or [found for found in narrow if found.is_square]
        or narrow
    )


def _all_fits(picture: Pixels) -> list[Fit]:
    lattices = (axes for axes in _lattices(picture) if min(axes[0].pitch, axes[1].pitch) >= 1.5)
    return [found for axes in lattices if (found := fit(picture, *axes))]


def _lattices(picture: Pixels) -> Iterator[tuple[Axis, Axis]]:
    """Those that fill the picture, and square ones within a margin that is even all round."""
    height, width = picture.shape
    for rows, columns in _SIZES:
        yield Axis(height, rows, height / rows), Axis(width, columns, width / columns)
    contrast = _contrast(picture)
    for threshold in (FAINT, contrast.max() // 2):
        marked = contrast > threshold
        if not marked.any():
            continue
        # The mark nearest to the rim begins at the edge of a cell, and so gives the pitch.
        gaps = [_gap(marked), _gap(marked.T)]
        side = int(gaps[1] < gaps[0])
        span = picture.shape[side] - 2 * gaps[side]
        for size in _SIZES if gaps[side] else ():
            for cells in range(size[side], 0, -2):
                down, across = (Axis(picture.shape[i], size[i], span / cells) for i in (0, 1))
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


def _framed_fits(picture: Pixels) -> list[Fit]:
    """Those within a rectangle that stands out anywhere on the page, as a plot's axes do."""
    marked = _contrast(picture) > FAINT
    if not marked.any():
        return []
    per_row, per_column = marked.sum(axis=1), marked.sum(axis=0)
    box = _span(per_row > 0.8 * per_row.max()), _span(per_column > 0.8 * per_column.max())
    inside, outside = marked[box], marked.copy()
    outside[box] = False
    depth = min(inside.shape) // 10
    is_closed = min(inside[[0, -1]].mean(), inside[:, [0, -1]].mean()) > 0.97
    # Ticks and labels are short. Anything longer may be part of the image.
    if not depth or not is_closed or max(map(_longest_run, (outside, outside.T))) > depth:
        box = _span(per_row > 0), _span(per_column > 0)
        return [found for found in _all_fits(picture[box]) if found.is_lined]
    core = inside[depth:-depth, depth:-depth]
    is_thin = (~inside).sum() - (~core).sum() > depth
    fits = _best(_all_fits(picture[box]))
    if is_thin or outside.any():
        return fits
    # A solid rim may be a square of ink, unless the page has a colour that no cell has.
    page = int(picture[0, 0])
    return [
        found
        for found in fits
        if found.is_lined
        or (np.ptp(found.levels) > FAINT and abs(found.levels - page).min() > FAINT)
    ]


def _span(chosen: NDArray[np.bool_]) -> slice:
    return slice(int(chosen.argmax()), len(chosen) - int(chosen[::-1].argmax()))


def _longest_run(marked: NDArray[np.bool_]) -> int:
    changes = np.flatnonzero(np.diff(marked, prepend=False, append=False))
    return int((changes[1::2] - changes[::2]).max(initial=0))
