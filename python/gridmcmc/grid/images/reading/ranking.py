"""Which of the lattices that fit a picture are likely meant, and which others deserve a mention."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridmcmc.grid.images.image import MAX_SIDE, Grid, is_small
from gridmcmc.grid.images.reading.lattice import NARROW, Fit, Pixels, is_smoothed

_LONGEST_ODDS = 1000
_ODDS_OF_STRETCH = 50  # against all the edges lying on a coarser lattice by chance


def ranked(fits: list[Fit], picture: Pixels) -> tuple[list[Fit], list[Fit]]:
    """The likely fits and their rivals."""
    likely, rivals = _ranked(fits, picture)
    shape = _shape_of_ink(likely[0].is_dark)
    # Two edges can always be met. Each further one meets a coarser lattice only by chance.
    further = len(shape) + len(shape[0]) - 4

    def is_plausible(rival: Fit) -> bool:
        parts = likely[0].pitch / rival.pitch
        return parts < 2.5 or parts**further < _LONGEST_ODDS

    return likely, [*filter(is_plausible, rivals)]


def _ranked(fits: list[Fit], picture: Pixels) -> tuple[list[Fit], list[Fit]]:
    """Every image is also a finer one of larger blocks, so a finer fit needs a reason."""
    bare = _coarsest([found for found in fits if found.fills and not found.is_lined])
    exact = exact_fits(bare, picture)
    if any(found.is_dark.any() for found in exact):
        fits = [found for found in fits if found.is_dark.any()]
    if lined := [found for found in fits if found.is_lined]:
        finest = min(lined, key=lambda found: found.pitch)
        lined = [found for found in lined if _is_alike(found, finest)]
        likely = [found for found in lined if is_small(found.grid)] or lined
        return likely, lined + exact
    tiled = [found for found in exact if _tiles(found, picture)]
    small = [
        found
        for found in fits
        if is_small(found.grid)
        and not _has_thick_frame(found, exact)
        and not (tiled and _is_odd(found, picture))
    ]
    if filling := [found for found in small if found.fills]:
        # A large size that fits the pixels better is worth a mention, and one as good is not.
        better = tiled if tiled or exact_fits(filling, picture) else exact
        return small, [found for found in better if not is_small(found.grid)]
    # A margin of whole cells is taken for cells.
    has_rim = any(f.margin >= NARROW and _is_alike(f, other) for f in fits for other in bare)
    if has_rim or (exact and not small):
        likely = tiled or exact or bare
        coarser = [f for f in _coarsest(fits) if f.pitch > 1.5 * likely[0].pitch and not f.fills]
        return likely, exact + [found for found in coarser if found.margin < NARROW]
    likely = small or _coarsest(fits)
    rivals = [f for f in fits if any(_takes_margin(f, other) for other in likely)]
    return likely, rivals + (bare if is_smoothed(picture) else exact)


def _takes_margin(found: Fit, other: Fit) -> bool:
    """Whether it makes cells of the other's margin: like its own, or half as large."""
    return any(_is_alike(found, other, n) and found.grid.rows > n * other.grid.rows for n in (1, 2))


def coarser_reading(found: Fit) -> Fit | None:
    """A large image without lines, as the fewer oblong cells that it may be stretched from."""
    edges = _edges(found.is_dark)
    down, across = (int(np.gcd.reduce([*at, n])) for at, n in zip(edges, found.grid, strict=True))
    odds = down ** len(edges[0]) * across ** len(edges[1])
    if found.is_lined or is_small(found.grid) or down == across or odds < _ODDS_OF_STRETCH:
        return None
    is_dark = found.is_dark[::down, ::across]
    return found._replace(is_dark=is_dark, is_square=False) if min(is_dark.shape) > 1 else None


def with_all_ink(fits: list[Fit], picture: Pixels) -> list[Fit]:
    """Without those that take a large image's cells for blemishes. A dark rim may be a frame."""
    is_framed = max(picture[[0, -1]].max(), picture[:, [0, -1]].max()) < 128
    exact = exact_fits([found for found in fits if found.fills], picture)
    is_coarse = exact or max(blocks(picture)) <= 2 * MAX_SIDE
    if is_framed or not is_coarse or len(np.unique(picture)) != 2:
        return fits
    shape = _shape_of_ink(picture == picture.min())
    return [
        found
        for found in fits
        if found.is_lined
        or (is_small(found.grid) and not exact)
        or _shape_of_ink(found.is_dark) == shape
    ]


def with_margin(found: Fit) -> Grid:
    """Its size if the margin is blank cells."""
    rim = 0 if found.is_lined else int(found.margin + 1 - NARROW)
    return Grid(found.grid.rows + 2 * rim, found.grid.columns + 2 * rim)


def blocks(picture: Pixels) -> Grid:
    """How many of the largest squares of one colour tile the picture."""
    side = int(np.gcd.reduce(np.concatenate([*_edges(picture), picture.shape])))
    return Grid(picture.shape[0] // side, picture.shape[1] // side)


def _edges(picture: NDArray[Any]) -> list[NDArray[np.intp]]:
    """The places, down and across, at which any colour changes."""
    return [np.flatnonzero((p[1:] != p[:-1]).any(axis=1)) + 1 for p in (picture, picture.T)]


def exact_fits(fits: list[Fit], picture: Pixels) -> list[Fit]:
    """Those whose cells, enlarged without smoothing, are the very picture."""

    def agrees(places: NDArray[np.intp], pixels: int, cells: int) -> bool:
        pitch = pixels / cells
        return bool((abs(places - pitch * np.round(places / pitch)) <= 0.51).all())

    changes = _edges(picture) if fits else []
    return [found for found in fits if all(map(agrees, changes, picture.shape, found.grid))]


def _tiles(found: Fit, picture: Pixels) -> bool:
    return not np.mod(picture.shape, found.grid).any()


def _is_odd(found: Fit, picture: Pixels) -> bool:
    """Whether it is an unusual way to enlarge an image, and by no whole factor."""
    if found.margin:
        return not found.pitch.is_integer()
    return not (_tiles(found, picture) or (found.is_square and found.pitch >= 2))


def _has_thick_frame(found: Fit, exact: list[Fit]) -> bool:
    return any(
        3 * found.grid.rows > other.grid.rows
        and _shape_of_ink(found.is_dark) != _shape_of_ink(other.is_dark)
        for other in exact
    )


def _is_alike(found: Fit, other: Fit, parts: int = 1) -> bool:
    return found.is_square == other.is_square and abs(parts * found.pitch / other.pitch - 1) < 0.05


def _coarsest(fits: list[Fit]) -> list[Fit]:
    """Without those whose cells are parts of another's."""

    def divides(found: Fit, other: Fit) -> bool:
        if not (found.is_square and other.is_square):
            return found.grid != other.grid and not np.any(np.mod(found.grid, other.grid))
        parts = other.pitch / found.pitch
        return parts > 1.5 and abs(parts / round(parts) - 1) < 0.03

    return [found for found in fits if not any(divides(found, other) for other in fits)]


def _shape_of_ink(is_dark: NDArray[np.bool_]) -> list[list[bool]]:
    """What enlarging and margins leave unchanged: the pattern without repeated rows and columns."""
    pattern = np.pad(is_dark, 1)
    for _ in range(2):
        pattern = pattern[np.r_[True, (pattern[1:] != pattern[:-1]).any(axis=1)]].T
    return [row.tolist() for row in pattern]
