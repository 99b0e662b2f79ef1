"""Settling on one grid, where a source does not show how many cells it has."""

from collections.abc import Sequence
from dataclasses import dataclass

from gridmcmc.errors import InputError, notify
from gridmcmc.grid.images.image import Grid, Image, Images, abridged, is_small


@dataclass(frozen=True)
class Unsized:
    """One image, as it would be on each grid that its source allows."""

    readings: frozenset[Image]
    doubt: str  # why its size is not known
    likely: frozenset[Grid]  # the other readings need the grid, or another image, to call for them
    rivals: frozenset[Grid]  # those of the others that are worth a mention
    place: str = ""
    may_have_margin: bool = False  # a margin that could be mistaken for blank cells


def give_grid(grid: Grid) -> str:
    return f"give --grid {grid} (in Python, read_images with grid={tuple(grid)})"


def on_one_grid(found: Sequence[Image | Unsized], grid: Grid | None, noun: str) -> Images:
    """The images on the given grid, or else on the only one that suits them all."""
    wanted = {grid} if grid else {size for item in found for size in _grids(item, set())}
    grids, witness = ({grid}, "the grid") if grid else (_grids(found[0], wanted), f"{noun} 1")
    for number, item in enumerate(found, 1):
        shared = grids & _grids(item, wanted)
        if not shared:
            name = abridged(item) if isinstance(item, Image) else item.place
            raise InputError(
                f"{noun} {number} ({name}) is {_listed(_grids(item, wanted))}, but {witness} is "
                f"{_listed(grids)}. Give all the same size."
            )
        if shared != grids:
            grids, witness = shared, f"{noun} {number}"
    unsized = [item for item in found if isinstance(item, Unsized)]
    rivals = set() if grid else {size for item in unsized for size in item.rivals}
    for item in found:
        rivals &= _grids(item, rivals)
    if len(small := {*filter(is_small, grids)}) == 1:
        grids, rivals = small, rivals | grids
    rivals -= grids
    images = Images(i if isinstance(i, Image) else _chosen(i, grids, rivals) for i in found)
    if rivals:
        first, other = unsized[0], _ordered(rivals)[0]
        notify(
            f"{first.place or f'{noun} 1'} is read as {images[0].grid}, but {first.doubt}, so it "
            f"may be {_listed(rivals)}. For {other}, {give_grid(other)}; to confirm, give --grid "
            f"{images[0].grid}."
        )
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


def _grids(item: Image | Unsized, wanted: set[Grid]) -> set[Grid]:
    if isinstance(item, Image):
        return {item.grid}
    return {image.grid for image in item.readings if image.grid in wanted} | item.likely


def _chosen(item: Unsized, grids: set[Grid], rivals: set[Grid]) -> Image:
    if len(grids) > 1:
        example = Grid(5, 5) if Grid(5, 5) in grids else _ordered(grids)[0]
        larger = f", or a larger one such as {_ordered(rivals)[0]}" if rivals else ""
        raise InputError(
            f"{item.place}: {item.doubt}, so the grid may be {_listed(grids)}{larger}. Say which: "
            f"for {example}, {give_grid(example)}."
        )
    first, *others = sorted((image for image in item.readings if image.grid in grids), key=str)
    if others:
        raise InputError(
            f"{item.place}: the margin cannot be told from the cells, so this may be "
            f"{abridged(first)} or {abridged(others[0])}. Crop the picture to the grid, or draw "
            "the grid's lines."
        )
    return first


def _ordered(grids: set[Grid]) -> list[Grid]:
    return sorted(grids, key=lambda grid: (grid.rows != grid.columns, grid))


def _listed(grids: set[Grid]) -> str:
    names = [str(grid) for grid in _ordered(grids)]
    return " or ".join(names if len(names) <= 7 else [*names[:4], "another size"])
