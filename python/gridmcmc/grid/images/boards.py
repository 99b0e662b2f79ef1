"""Many images at once, as arrays of their bits."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from gridmcmc.grid.images.image import SMALL_SIDE, Grid

_TOP_ROW = np.uint64(0xFF)
_LEFT_COLUMN = np.uint64(0x0101010101010101)


def to_bytes(boards: Iterable[int], grid: Grid) -> bytes:
    """Each board in turn, as the square of the stride in bits, lowest first."""
    size = grid.stride**2 // 8
    return b"".join([int(bits).to_bytes(size, "little") for bits in boards])


def from_bytes(packed: bytes, grid: Grid) -> list[int]:
    size = grid.stride**2 // 8
    return [int.from_bytes(packed[at : at + size], "little") for at in range(0, len(packed), size)]


def cells_of(boards: NDArray[np.uint64] | Sequence[int], grid: Grid) -> NDArray[np.float32]:
    """Shape (images, rows, columns). Only a small grid's boards fit an array."""
    side = grid.stride
    packed = (
        boards.astype("<u8").tobytes() if isinstance(boards, np.ndarray) else to_bytes(boards, grid)
    )
    cells = np.unpackbits(np.frombuffer(packed, np.uint8), bitorder="little")
    return cells.reshape(-1, side, side)[:, : grid.rows, : grid.columns].astype(np.float32)


def bits_of(cells: NDArray[np.bool_]) -> list[int]:
    """The inverse of `cells_of`."""
    count, rows, columns = cells.shape
    grid = Grid(rows, columns)
    boards = np.zeros((count, grid.stride, grid.stride), bool)
    boards[:, :rows, :columns] = cells
    return from_bytes(np.packbits(boards, bitorder="little").tobytes(), grid)


def to_corner(boards: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Each image moved up and left until its ink touches both edges."""
    for edge, stride in ((_TOP_ROW, SMALL_SIDE), (_LEFT_COLUMN, 1)):
        for _ in range(SMALL_SIDE - 1):
            boards = np.where(boards & edge, boards, boards >> np.uint64(stride))
    return boards
