"""The chances of hidden cells as heat maps."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from gridmcmc.files.figures import save_figure
from gridmcmc.files.storage import PathLike
from gridmcmc.grid.images.image import SHADES, Images
from gridmcmc.grid.images.sheet import Sheet

_CELL, _GAP = 0.36, 0.25
_ACROSS, _MOST_IMAGES = 4, 24


def completion_figure(
    images: Images,
    probabilities: Sequence[Sequence[Sequence[float]] | None],
    path: PathLike | None,
    ax: Axes | None,
) -> Figure:
    shown = images[:_MOST_IMAGES]
    height, width = _CELL * np.array(images[0].grid) + _GAP
    across, down = min(len(shown), _ACROSS), -(-len(shown) // _ACROSS)
    sheet = Sheet(max(across * width + _GAP, 2.6), down * height + 2 * _GAP, ax)
    for index, (image, chances) in enumerate(zip(shown, probabilities, strict=False)):
        for r, row in enumerate(image.cells()):
            for c, cell in enumerate(row):
                left = _GAP + index % _ACROSS * width + c * _CELL
                top = _GAP + index // _ACROSS * height + r * _CELL
                chance = chances[r][c] if chances and cell is None else None
                shade = SHADES[cell] if chance is None else colormaps["Blues"](0.1 + 0.9 * chance)
                sheet.axes.add_patch(
                    Rectangle((left, top), _CELL, _CELL, fc=shade, ec="#bbb", lw=0.5)
                )
                if chance is not None:
                    ink = "white" if chance > 0.55 else "black"
                    sheet.text(
                        f"{chance:.2f}", left + _CELL / 2, top + _CELL / 2, ha="center", color=ink
                    )
    some = f" ({len(shown)} of {len(images)} images)" if len(shown) < len(images) else ""
    sheet.text(f"Blue: a hidden cell's chance of ink{some}", _GAP, down * height + _GAP)
    figure: Figure = sheet.figure
    if path is not None:
        save_figure(figure, path)
    return figure
