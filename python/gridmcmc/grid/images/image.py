"""A binary image of up to 32x32 cells."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gridmcmc.errors import InputError, brief
from gridmcmc.files.frames import make_frame
from gridmcmc.files.storage import PathLike
from gridmcmc.grid.images.plot import as_svg, plot_images
from gridmcmc.options import whole_number

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame

MAX_SIDE = 32
SMALL_SIDE = 8  # up to this side an image is one word of 64 bits, and every model takes it
MAX_IMAGES = 1000
SIZES = f"images go from 2x2 to {MAX_SIDE}x{MAX_SIDE}"
Cell: TypeAlias = int | None  # 1 for ink, 0 for blank and None for hidden
SHADES = {0: "#ffffff", 1: "#222222", None: "#9db8d9"}
_MARKS = {0: ".", 1: "#", None: "?"}


class Grid(NamedTuple):
    rows: int
    columns: int

    def __str__(self) -> str:
        return f"{self.rows}x{self.columns}"

    @property
    def stride(self) -> int:
        """The bits from one row to the next: the first of 8, 16 and 32 that no side exceeds."""
        return max(SMALL_SIDE, 1 << (max(self) - 1).bit_length())

    @property
    def all_cells(self) -> int:
        """The bits of an image that is all ink."""
        return sum(((1 << self.columns) - 1) << row.start for row in self.places())

    def places(self) -> list[range]:
        """For each row, the numbers of its cells' bits."""
        starts = range(0, self.stride * self.rows, self.stride)
        return [range(start, start + self.columns) for start in starts]


def is_small(grid: Grid) -> bool:
    return max(grid) <= SMALL_SIDE


def checked_grid(size: object) -> Grid:
    """A grid from (rows, columns), or from the side of a square."""
    sides = tuple(size) if isinstance(size, tuple | list) else (size, size)
    if len(sides) != 2:
        raise InputError(f"the grid is {brief(size)}, but must be (rows, columns).")
    return Grid(
        whole_number("the number of rows", sides[0], 2, MAX_SIDE),
        whole_number("the number of columns", sides[1], 2, MAX_SIDE),
    )


def check_rectangle(rows: Sequence[Sequence[object]]) -> None:
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise InputError(
                f"row {number} has {len(row)} cells, but row 1 has {len(rows[0])}. "
                "Make all rows equally long."
            )


def is_image_size(rows: int, columns: int) -> bool:
    return 2 <= rows <= MAX_SIDE and 2 <= columns <= MAX_SIDE


def check_size(rows: int, columns: int) -> None:
    if not is_image_size(rows, columns):
        fix = "Add blank cells." if min(rows, columns) < 2 else "Crop it, or scale it down."
        raise InputError(f"the image is {rows}x{columns} (rows x columns), but {SIZES}. {fix}")


def check_image_count(count: int) -> None:
    if count > MAX_IMAGES:
        raise InputError(f"there are more than {MAX_IMAGES:,} images, the limit. Give fewer.")


@dataclass(frozen=True, repr=False)
class Image:
    """A grid of cells. Make images with `read_images`.

    `str(image)` is its text form, and `numpy.asarray(image)` its cells as 0 and 1. A cell that was
    not seen is `?` in the first and NaN in the second.

    Attributes:
        grid: Its size, as `rows` and `columns`.
        bits: Its ink as one integer, in which bit `grid.stride` * row + column is the cell. The
            stride is 8 up to 8x8, 16 up to 16x16, and 32 beyond.
        hidden: The cells that were not seen, in the same form. `bits` has no ink there.

    Example:
        >>> [image] = gridmcmc.read_images("110/0?1")
        >>> str(image), image.grid.rows
        ('##./.?#', 2)
    """

    grid: Grid
    bits: int
    hidden: int = 0

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[int | None]]) -> "Image":
        """Make an image from its cells.

        Args:
            rows: Equally long rows of 0 and 1, with None for a hidden cell.

        Returns:
            The image.
        """
        check_rectangle(rows)
        check_size(len(rows), len(rows[0]) if rows else 0)
        grid = Grid(len(rows), len(rows[0]))
        cells = [*zip(chain(*grid.places()), chain(*rows), strict=True)]
        bits = sum(1 << place for place, cell in cells if cell)
        return cls(grid, bits, sum(1 << place for place, cell in cells if cell is None))

    def cells(self) -> list[list[Any]]:
        """Its rows, with 1 for ink, 0 for blank and None for a hidden cell."""
        return [
            [None if self.hidden >> at & 1 else self.bits >> at & 1 for at in row]
            for row in self.grid.places()
        ]

    def plot(self, path: PathLike | None = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw the image, with ink black and hidden cells blue.

        Args:
            path: An .svg, .pdf or .png file in which to save the figure.
            ax: The matplotlib axes to draw on. By default, those of a new figure.

        Returns:
            The figure.
        """
        return Images([self]).plot(path, ax=ax)

    def __str__(self) -> str:
        return "/".join("".join(_MARKS[cell] for cell in row) for row in self.cells())

    def __repr__(self) -> str:
        return f"<Image {self}>"

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if self.hidden and dtype is not None and np.dtype(dtype).kind != "f":
            raise InputError(f"{self} has hidden cells, which {dtype} cannot hold. Ask for floats.")
        ink = self._mask(self.bits)
        return np.array(
            np.where(self._mask(self.hidden), np.nan, ink) if self.hidden else ink, dtype
        )

    def _mask(self, bits: int) -> NDArray[np.uint8]:
        (rows, columns), side = self.grid, self.grid.stride
        packed = np.frombuffer(int(bits).to_bytes(side * side // 8, "little"), np.uint8)
        return np.unpackbits(packed, bitorder="little").reshape(side, side)[:rows, :columns]

    def _repr_svg_(self) -> str:
        return as_svg(self._colours(), str(self))

    def _colours(self) -> list[list[str]]:
        return [[SHADES[cell] for cell in row] for row in self.cells()]


def checked_image(image: Image) -> Image:
    """Check a user's Image before the core gets it. The constructor does not, for speed."""
    grid = checked_grid(image.grid)
    most = 2 ** (grid.stride**2) - 1
    bits = whole_number("an image's bits", image.bits, 0, most)
    hidden = whole_number("an image's hidden cells", image.hidden, 0, most)
    if (bits | hidden) & ~grid.all_cells:
        raise InputError(f"an image has ink outside its {grid} grid. Make it with read_images.")
    return Image(grid, bits & ~hidden, hidden)


class Images(tuple[Image, ...]):
    """A tuple of images, as `read_images` returns. It shows as a row of pictures in Jupyter.

    Example:
        >>> images = gridmcmc.read_images("10/01 11/0?")
        >>> images.texts(), np.asarray(images).shape
        (['#./.#', '##/.?'], (2, 2, 2))
        >>> figure = images.plot("images.svg")
    """

    @classmethod
    def from_bits(cls, grid: Grid, boards: Iterable[int | np.uint64]) -> "Images":
        """Images of one size, each from an integer as in `Image.bits`."""
        return cls(Image(grid, int(bits)) for bits in boards)

    @property
    def bits(self) -> list[int]:
        """Each image's `bits`."""
        return [image.bits for image in self]

    @property
    def hidden(self) -> list[int]:
        """Each image's `hidden`."""
        return [image.hidden for image in self]

    def texts(self) -> list[str]:
        """Each image in # and ., with / between its rows."""
        return [str(image) for image in self]

    def plot(self, path: PathLike | None = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw the images in rows of ten, with ink black and hidden cells blue.

        Args:
            path: An .svg, .pdf or .png file in which to save the figure.
            ax: The matplotlib axes to draw on. By default, those of a new figure.

        Returns:
            The figure.
        """
        return plot_images([image._colours() for image in self], path, ax)

    def to_frame(self) -> "DataFrame":
        """A pandas DataFrame with each image's text in the column `image`."""
        return make_frame(["image"], zip(self.texts()))

    def _repr_html_(self) -> str:
        return " ".join(image._repr_svg_() for image in self)


def abridged(image: Image) -> str:
    """Its text, or for a message only the start of a large one's."""
    text = str(image)
    return text if len(text) <= 80 else f"{text[:60]} and so on"


def refuse_hidden(images: Iterable[Image], user: str) -> None:
    """For code that would take a hidden cell for a blank. `user` names it in the message."""
    for image in images:
        if image.hidden:
            raise InputError(
                f"the image {abridged(image)} has hidden cells, which {user} cannot take. "
                "Give each cell as ink or blank."
            )
