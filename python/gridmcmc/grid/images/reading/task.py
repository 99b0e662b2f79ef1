"""Images from ARC-style tasks: pairs of an input and an output, under `train` and `test`."""

from collections.abc import Mapping
from typing import Any

from gridmcmc.errors import InputError, brief, located, notify
from gridmcmc.grid.images.image import Cell, Image, check_image_count

_SIDES = ("output", "input")


def is_pair(item: object) -> bool:
    return isinstance(item, Mapping) and any(side in by_lower_key(item) for side in _SIDES)


def by_lower_key(source: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key).strip().lower(): value for key, value in source.items()}


def images_in_pairs(items: list[Any], name: str, noun: str) -> list[Image]:
    """The outputs, or the inputs where there are no outputs. Every colour but 0 is ink."""
    check_image_count(len(items))
    pairs = [by_lower_key(item) for item in items]
    side = "output" if any("output" in pair for pair in pairs) else "input"
    images, colours = [], set()
    for number, pair in enumerate(pairs, 1):
        with located(f"pair {number}, {side}"):
            rows = _checked_rows(pair.get(side))
            images.append(Image.from_rows([[cell and 1 for cell in row] for row in rows]))
        colours |= {cell for row in rows for cell in row if cell}
    if any(pair.get("input", pair[side]) != pair[side] for pair in pairs):
        notify(
            f"{name}: each pair's output is taken as one {noun}, and its input is left out. To "
            "use the inputs, give a list of those."
        )
    if all(image.bits == image.grid.all_cells for image in images):
        notify(
            f"{name}: no cell is blank, since only colour 0 is. If another colour is the "
            "background, replace it with 0."
        )
    elif len(colours) > 1:
        notify(f"{name}: the colours {', '.join(map(str, sorted(colours)))} all count as ink.")
    return images


def _checked_rows(rows: object) -> list[list[Cell]]:
    if not isinstance(rows, list) or not all(isinstance(row, list) for row in rows):
        raise InputError(f"{brief(rows)} is not a grid. Give a list of rows of colours, 0 to 9.")
    for number, row in enumerate(rows, 1):
        for column, cell in enumerate(row, 1):
            if cell not in (None, *range(10)):
                raise InputError(
                    f"row {number}, column {column}: {brief(cell)} is not a colour. Use 0 to 9."
                )
    return rows
