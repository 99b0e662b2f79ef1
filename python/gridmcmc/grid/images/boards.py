"""Many images at once, as arrays of their bits."""

import numpy as np
from numpy.typing import NDArray

from gridmcmc.grid.images.image import MAX_SIDE, Grid

_TOP_ROW = np.uint64(0xFF)
_LEFT_COLUMN = np.uint64(0x0101010101010101)


def cells_of(boards: NDArray[np.uint64], grid: Grid) -> NDArray[np.float32]:
    """Shape (images, rows, columns)."""
    rows = np.ascontiguousarray(boards, dtype="<u8").view(np.uint8)
    cells = np.unpackbits(rows, bitorder="little").reshape(-1, MAX_SIDE, MAX_SIDE)
    return cells[:, : grid.rows, : grid.columns].astype(np.float32)


def to_corner(boards: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Each image moved up and left until its ink touches both edges."""
    for edge, stride in ((_TOP_ROW, MAX_SIDE), (_LEFT_COLUMN, 1)):
        for _ in range(MAX_SIDE - 1):
            boards = np.where(boards & edge, boards, boards >> np.uint64(stride))
    return boards
