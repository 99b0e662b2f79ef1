"""Saving figures. Nothing here touches pyplot, so no display or global state is needed."""

import io
from typing import TYPE_CHECKING

from gridmcmc.errors import InputError, brief
from gridmcmc.files.storage import PathLike, check_writable, checked_path, write_atomically

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Without a date in it, the same figure is the same file.
_METADATA: dict[str, dict[str, None]] = {
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
    "png": {},
}


def check_figure_path(path: PathLike) -> str:
    """The format that the name asks for."""
    kind = checked_path(path).suffix.lower().removeprefix(".")
    if kind not in _METADATA:
        raise InputError(f"{path}: a figure's name must end in .svg, .pdf or .png.")
    check_writable(path)
    return kind


def save_figure(figure: "Figure", path: PathLike) -> None:
    import matplotlib

    kind = check_figure_path(path)
    buffer = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "gridmcmc"}):
        figure.savefig(buffer, format=kind, dpi=max(150, figure.dpi), metadata=_METADATA[kind])
    write_atomically(path, buffer.getvalue())


def new_figure(width: float, height: float, constrained: bool = False) -> "Figure":
    """A figure of this size in inches, which also shows in Jupyter without pyplot."""
    from matplotlib.figure import Figure

    class NotebookFigure(Figure):
        def _repr_png_(self) -> bytes:
            buffer = io.BytesIO()
            self.savefig(buffer, format="png")
            return buffer.getvalue()

    return NotebookFigure(figsize=(width, height), layout="constrained" if constrained else None)


def axes_to_draw_on(ax: "Axes | None", width: float, height: float) -> "Axes":
    """The user's axes, or else those of a new figure of this size in inches."""
    from matplotlib.axes import Axes

    if ax is not None and not isinstance(ax, Axes):
        raise InputError(f"ax is {brief(ax)}, but must be one of matplotlib's Axes.")
    return ax or new_figure(width, height, constrained=True).add_subplot()


def finish_plot(axes: "Axes", path: PathLike | None) -> "Figure":
    """The figure that holds these axes, saved if there is a path."""
    figure: Figure = axes.figure.figure
    if path is not None:
        save_figure(figure, path)
    return figure
