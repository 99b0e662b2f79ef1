"""Settling on one grid, where a source does not show how many cells it has."""

from collections.abc import Sequence
from dataclasses import dataclass

from gridmcmc.errors import InputError, notify
from gridmcmc.grid.images.image import Grid, Image, Images


@dataclass(frozen=True)
class Unsized:
    """One image, as it would be on each grid that its source allows."""

    readings: frozenset[Image]
    doubt: str  # why its size is not known
    place: str = ""
    may_have_margin: bool = False  # a margin that could be mistaken for blank cells


def give_grid(grid: Grid) -> str:
    return f"give --grid {grid} (in Python, read_images with grid={tuple(grid)})"


def on_one_grid(found: Sequence[Image | Unsized], grid: Grid | None, noun: str) -> Images:
    """The images on the given grid, or else on the only one that suits them all."""
    grids, witness = ({grid}, "the grid") if grid else (_grids(found[0]), f"{noun} 1")
    for number, item in enumerate(found, 1):
        shared = grids & _grids(item)
        if not shared:
            name = item if isinstance(item, Image) else item.place
            raise InputError(
                f"{noun} {number} ({name}) is {_listed(_grids(item))}, but {witness} is "
                f"{_listed(grids)}. Give all the same size."
            )
        if shared != grids:
            grids, witness = shared, f"{noun} {number}"
    images = Images(item if isinstance(item, Image) else _chosen(item, grids) for item in found)
    is_unconfirmed = all(isinstance(item, Unsized) and item.may_have_margin for item in found)
    if grid is None and is_unconfirmed and all(map(_has_blank_rim, images)):
        notify(
            f"The {noun} pictures are read as {images[0].grid}, with blank cells all round. If "
            f"those are a margin, crop it off; if not, {give_grid(images[0].grid)}."
        )
    return images


def _has_blank_rim(image: Image) -> bool:
    top, *middle, bottom = image.cells()
    return not any([*top, *bottom, *(row[0] or row[-1] for row in middle)])


def _grids(item: Image | Unsized) -> set[Grid]:
    return {item.grid} if isinstance(item, Image) else {image.grid for image in item.readings}


def _chosen(item: Unsized, grids: set[Grid]) -> Image:
    if len(grids) > 1:
        example = Grid(5, 5) if Grid(5, 5) in grids else _ordered(grids)[0]
        raise InputError(
            f"{item.place}: {item.doubt}, so the grid may be {_listed(grids)}. Say which: for "
            f"{example}, {give_grid(example)}."
        )
    first, *others = sorted((image for image in item.readings if image.grid in grids), key=str)
    if others:
        raise InputError(
            f"{item.place}: the margin cannot be told from the cells, so this may be {first} or "
            f"{others[0]}. Crop the picture to the grid, or draw the grid's lines."
        )
    return first


def _ordered(grids: set[Grid]) -> list[Grid]:
    return sorted(grids, key=lambda grid: (grid.rows != grid.columns, grid))


def _listed(grids: set[Grid]) -> str:
    names = [str(grid) for grid in _ordered(grids)]
    return " or ".join(names if len(names) <= 7 else [*names[:4], "another size"])
