"""Many images at once, as arrays of their bits."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gridmcmc.grid.images.image import SMALL_SIDE, Grid

_TOP_ROW = np.uint64(0xFF)
_LEFT_COLUMN = np.uint64(0x0101010101010101)


def cells_of(boards: NDArray[np.uint64] | Sequence[int], grid: Grid) -> NDArray[np.float32]:
    """Shape (images, rows, columns). Only a small grid's boards fit an array."""
    side = grid.stride
    packed = (
        boards.astype("<u8").tobytes()
        if isinstance(boards, np.ndarray)
        else b"".join(bits.to_bytes(side * side // 8, "little") for bits in boards)
    )
    cells = np.unpackbits(np.frombuffer(packed, np.uint8), bitorder="little")
    return cells.reshape(-1, side, side)[:, : grid.rows, : grid.columns].astype(np.float32)


def bits_of(cells: NDArray[np.bool_]) -> list[int]:
    """The inverse of `cells_of`."""
    count, rows, columns = cells.shape
    boards = np.zeros((count, rows, Grid(rows, columns).stride), bool)
    boards[:, :, :columns] = cells
    return [int.from_bytes(np.packbits(b, bitorder="little").tobytes(), "little") for b in boards]


def to_corner(boards: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Each image moved up and left until its ink touches both edges."""
    for edge, stride in ((_TOP_ROW, SMALL_SIDE), (_LEFT_COLUMN, 1)):
        for _ in range(SMALL_SIDE - 1):
            boards = np.where(boards & edge, boards, boards >> np.uint64(stride))
    return boards
