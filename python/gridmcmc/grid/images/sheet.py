"""A page on which images and text are laid out by position, in inches from the top left."""

from collections.abc import Iterable
from typing import Any

from gridmcmc.files.figures import new_figure
from gridmcmc.grid.images.image import SHADES, Image
from gridmcmc.grid.images.plot import draw_cells

IMAGE_SIZE = 0.5
IMAGE_PITCH = 0.58
_DOTS_A_CELL = 5  # the fewest in a PNG file
_MARKED_SHADES = SHADES | {0: "#f6c5c0", 1: "#b3261e"}


class Sheet:
    def __init__(self, width: float, height: float, ax: Any = None) -> None:
        """On a figure of its own, or scaled to fit the axes `ax`."""
        self.axes = ax or new_figure(width, height).add_axes((0, 0, 1, 1))
        self.figure, self._is_own = self.axes.figure.figure, ax is None
        self.axes.set(xlim=(0, width), ylim=(height, 0), aspect="equal")
        room = self.figure.get_size_inches() * self.axes.get_position(original=True).size
        self._scale = min(room[0] / width, room[1] / height)
        self.axes.set_axis_off()

    def image(self, image: Image, left: float, top: float, marked: Image | None = None) -> None:
        """Cells that are inked in `marked` are drawn in red."""
        marks = (marked or Image(image.grid, 0)).cells()
        colours = [
            [(_MARKED_SHADES if mark else SHADES)[ink] for ink, mark in zip(*rows, strict=True)]
            for rows in zip(image.cells(), marks, strict=True)
        ]
        draw_cells(self.axes, colours, left, top, IMAGE_SIZE / max(image.grid))
        if self._is_own:
            self.figure.set_dpi(max(self.figure.dpi, _DOTS_A_CELL * max(image.grid) / IMAGE_SIZE))

    def images(self, images: Iterable[Image], left: float, top: float) -> None:
        for index, image in enumerate(images):
            self.image(image, left + index * IMAGE_PITCH, top)

    def text(self, text: str, left: float, middle: float, **style: Any) -> None:
        style = {"fontsize": 8, "va": "center", **style}
        style["fontsize"] *= self._scale
        self.axes.text(left, middle, text, parse_math=False, **style)

    def rule(self, top: float) -> None:
        self.axes.axhline(top, xmin=0.01, xmax=0.99, color="#888", linewidth=0.6)
