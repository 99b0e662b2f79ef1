"""Drawing images' cells on matplotlib's axes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gridmcmc.errors import InputError, brief
from gridmcmc.files.figures import new_figure, save_figure
from gridmcmc.files.storage import PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Colours = Sequence[Sequence[str]]  # of one image's cells, row by row

_MOST_IN_A_ROW = 10
_PITCH = 1.2  # in units of an image's longer side


def draw_cells(axes: "Axes", colours: Colours, left: float, top: float, side: float) -> None:
    """The axes' y runs downward, and `side` is that of a cell."""
    from matplotlib.collections import PolyCollection

    corners = ((0, 0), (1, 0), (1, 1), (0, 1))
    squares = [
        [(left + (c + x) * side, top + (r + y) * side) for x, y in corners]
        for r, row in enumerate(colours)
        for c in range(len(row))
    ]
    faces = [colour for row in colours for colour in row]
    axes.add_collection(
        PolyCollection(squares, facecolors=faces, edgecolors="#bbb", linewidths=0.4), autolim=False
    )


def plot_images(images: Sequence[Colours], path: PathLike | None, ax: "Axes | None") -> "Figure":
    from matplotlib.axes import Axes

    if not images:
        raise InputError("there is no image to plot.")
    across, down = min(len(images), _MOST_IN_A_ROW), -(-len(images) // _MOST_IN_A_ROW)
    if ax is None:
        ax = new_figure(across, down).add_axes((0, 0, 1, 1))
    elif not isinstance(ax, Axes):
        raise InputError(f"ax is {brief(ax)}, but must be one of matplotlib's Axes.")
    for index, colours in enumerate(images):
        row, column = divmod(index, across)
        side = 1 / max(len(colours), len(colours[0]))
        draw_cells(ax, colours, column * _PITCH, row * _PITCH, side)
    ax.set(xlim=(-0.1, across * _PITCH - 0.1), ylim=(down * _PITCH - 0.1, -0.1), aspect="equal")
    ax.set_axis_off()
    figure: Figure = ax.figure.figure
    if path is not None:
        save_figure(figure, path)
    return figure
