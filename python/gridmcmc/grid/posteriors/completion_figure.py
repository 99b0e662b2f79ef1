"""The chances of hidden cells as heat maps."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from gridmcmc.files.figures import save_figure
from gridmcmc.files.storage import PathLike
from gridmcmc.grid.images.image import Images
from gridmcmc.grid.images.plot import draw_cells
from gridmcmc.grid.images.sheet import Sheet

_CELL, _GAP = 0.36, 0.25
_MOST_INCHES, _LEAST_CELL_WITH_A_NUMBER = 3.6, 0.29
_ACROSS, _MOST_IMAGES = 4, 24


def completion_figure(
    images: Images,
    probabilities: Sequence[Sequence[Sequence[float]] | None],
    path: PathLike | None,
    ax: Axes | None,
) -> Figure:
    shown = images[:_MOST_IMAGES]
    side = min(_CELL, _MOST_INCHES / max(images[0].grid))
    has_numbers = side >= _LEAST_CELL_WITH_A_NUMBER
    height, width = side * np.array(images[0].grid) + _GAP
    across, down = min(len(shown), _ACROSS), -(-len(shown) // _ACROSS)
    bottom = down * height + _GAP
    sheet = Sheet(max(across * width + _GAP, 2.6), bottom + _GAP * (1 if has_numbers else 2), ax)
    for index, (image, chances) in enumerate(zip(shown, probabilities, strict=False)):
        left, top = _GAP + index % _ACROSS * width, _GAP + index // _ACROSS * height
        colours = image._colours()
        for r, c in np.argwhere(np.isnan(np.asarray(image, float))).tolist():
            if chances:
                colours[r][c] = _shade(chances[r][c])
            if chances and has_numbers:
                middle = left + (c + 0.5) * side, top + (r + 0.5) * side
                ink = "white" if chances[r][c] > 0.55 else "black"
                sheet.text(f"{chances[r][c]:.2f}", *middle, ha="center", color=ink)
        draw_cells(sheet.axes, colours, left, top, side)
    some = f" ({len(shown)} of {len(images)} images)" if len(shown) < len(images) else ""
    sheet.text(f"Blue: a hidden cell's chance of ink{some}", _GAP, bottom)
    if not has_numbers:
        _draw_key(sheet, bottom + _GAP)
    figure: Figure = sheet.figure
    if path is not None:
        save_figure(figure, path)
    return figure


def _shade(chance: float) -> str:
    return to_hex(colormaps["Blues"](0.1 + 0.9 * chance))


def _draw_key(sheet: Sheet, middle: float) -> None:
    side, left = 0.15, _GAP + 0.12
    draw_cells(
        sheet.axes, [[_shade(tenths / 10) for tenths in range(11)]], left, middle - side / 2, side
    )
    sheet.text("0", _GAP, middle)
    sheet.text("1", left + 11 * side + 0.05, middle)
