"""Drawing images' cells on matplotlib's axes, or as SVG."""

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from gridmcmc.errors import InputError
from gridmcmc.files.figures import axes_to_draw_on, finish_plot
from gridmcmc.files.storage import PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Colours = Sequence[Sequence[str]]  # of one image's cells, row by row

_LINES = "#bbb"
_MOST_IN_A_ROW = 10
_PITCH = 1.2  # in units of an image's longer side


def runs_of(colours: Colours) -> dict[str, list[tuple[int, int, int]]]:
    """For each colour, the column, row and length of its level runs of cells.

    A shape for each cell would make a page of large images take many megabytes.
    """
    runs: dict[str, list[tuple[int, int, int]]] = {}
    for r, row in enumerate(colours):
        column = 0
        for colour, cells in itertools.groupby(row):
            length = len([*cells])
            runs.setdefault(colour, []).append((column, r, length))
            column += length
    return runs


def draw_cells(axes: "Axes", colours: Colours, left: float, top: float, side: float) -> None:
    """The axes' y runs downward, and `side` is that of a cell."""
    from matplotlib.collections import PathCollection
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    rows, columns, runs = len(colours), len(colours[0]), runs_of(colours)
    boxes = [
        [[(c, r), (c + length, r), (c + length, r + 1), (c, r + 1)] for c, r, length in some]
        for some in runs.values()
    ]
    paths = [Path.make_compound_path_from_polys(np.array(b) * side + (left, top)) for b in boxes]
    ends = [(x, r) for r in range(rows + 1) for x in (0, columns)]
    ends += [(c, y) for c in range(columns + 1) for y in (0, rows)]
    lines = Path(np.array(ends) * side + (left, top), [Path.MOVETO, Path.LINETO] * (len(ends) // 2))
    axes.add_collection(PathCollection(paths, facecolors=[*runs], linewidths=0), autolim=False)
    width = min(0.4, 4 / max(rows, columns))  # else the lines would hide a large image
    axes.add_artist(PathPatch(lines, fill=False, edgecolor=_LINES, linewidth=width))


def as_svg(colours: Colours, label: str) -> str:
    """For a page or a notebook. Cells are smaller where there are many."""
    rows, columns = len(colours), len(colours[0])
    side = min(10, max(5, 120 // max(rows, columns)))
    fills = ""
    for colour, runs in runs_of(colours).items():
        outline = "".join(f"M{c} {r}h{length}v1h-{length}z" for c, r, length in runs)
        fills += f'<path fill="{colour}" d="{outline}"/>'
    lines = [f"M0 {r}h{columns}" for r in range(rows + 1)]
    lines += [f"M{c} 0v{rows}" for c in range(columns + 1)]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{side * columns + 2}" '
        f'height="{side * rows + 2}" role="img" aria-label="{label}">'
        f'<g transform="translate(1 1) scale({side})">{fills}'
        f'<path stroke="{_LINES}" stroke-width="0.1" d="{"".join(lines)}"/></g></svg>'
    )


def plot_images(images: Sequence[Colours], path: PathLike | None, ax: "Axes | None") -> "Figure":
    if not images:
        raise InputError("there is no image to plot.")
    across, down = min(len(images), _MOST_IN_A_ROW), -(-len(images) // _MOST_IN_A_ROW)
    inches = max(1, len(images[0]) / 20, len(images[0][0]) / 20)
    ax = axes_to_draw_on(ax, across * inches, down * inches)
    for index, colours in enumerate(images):
        row, column = divmod(index, across)
        side = 1 / max(len(colours), len(colours[0]))
        draw_cells(ax, colours, column * _PITCH, row * _PITCH, side)
    ax.set(xlim=(-0.1, across * _PITCH - 0.1), ylim=(down * _PITCH - 0.1, -0.1), aspect="equal")
    ax.set_axis_off()
    return finish_plot(ax, path)
