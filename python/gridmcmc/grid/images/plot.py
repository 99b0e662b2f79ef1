"""Drawing images' cells on matplotlib's axes."""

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

_MOST_IN_A_ROW = 10
_PITCH = 1.2  # in units of an image's longer side


def draw_cells(axes: "Axes", colours: Colours, left: float, top: float, side: float) -> None:
    """The axes' y runs downward, and `side` is that of a cell."""
    from matplotlib.collections import PathCollection
    from matplotlib.path import Path

    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    squares = (
        np.array([(c, r) for r, c in np.ndindex(np.shape(colours))])[:, None] + corners
    ) * side
    # One path for each colour draws several times faster than one for each cell.
    cells = np.ravel(colours)
    faces = sorted(set(cells.tolist()))
    paths = [Path.make_compound_path_from_polys(squares[cells == f] + (left, top)) for f in faces]
    axes.add_collection(
        PathCollection(paths, facecolors=faces, edgecolors="#bbb", linewidths=0.4), autolim=False
    )


def plot_images(images: Sequence[Colours], path: PathLike | None, ax: "Axes | None") -> "Figure":
    if not images:
        raise InputError("there is no image to plot.")
    across, down = min(len(images), _MOST_IN_A_ROW), -(-len(images) // _MOST_IN_A_ROW)
    ax = axes_to_draw_on(ax, across, down)
    for index, colours in enumerate(images):
        row, column = divmod(index, across)
        side = 1 / max(len(colours), len(colours[0]))
        draw_cells(ax, colours, column * _PITCH, row * _PITCH, side)
    ax.set(xlim=(-0.1, across * _PITCH - 0.1), ylim=(down * _PITCH - 0.1, -0.1), aspect="equal")
    ax.set_axis_off()
    return finish_plot(ax, path)
