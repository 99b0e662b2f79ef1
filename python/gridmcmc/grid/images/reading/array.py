"""Images from arrays of numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridmcmc.errors import InputError, notify
from gridmcmc.files.arrays import MATLAB_MARK, read_array
from gridmcmc.grid.images.image import (
    MAX_IMAGES,
    MAX_SIDE,
    Grid,
    Image,
    check_image_count,
    check_size,
    is_image_size,
)
from gridmcmc.grid.images.reading.block import MINUS_AND_ZERO, Blocks, Lean
from gridmcmc.grid.images.reading.size import give_grid


def array_in_file(content: bytes, wanted: Sequence[str], grid: Grid | None) -> NDArray[Any]:
    """MATLAB's habit is to stack images along the last axis, and NumPy's along the first."""
    return images_first(read_array(content, wanted), grid, content.startswith(MATLAB_MARK))


def images_first(array: NDArray[Any], grid: Grid | None, is_last: bool = False) -> NDArray[Any]:
    """The array with its images along the first axis, and without a channel axis of length 1.

    They are on the last axis if `grid` says so, or if it says nothing and `is_last`.
    """
    if array.ndim == 4 and 1 in (array.shape[1], array.shape[3]):
        return array.squeeze(1 if array.shape[1] == 1 else 3)
    if array.ndim != 3:
        return array
    moved = np.moveaxis(array, -1, 0)
    usual, other = (moved, array) if is_last or len(moved) == 1 else (array, moved)
    (count, rows, columns), size = usual.shape, Grid(*other.shape[1:])
    has_colours = len(moved) in (3, 4) and (moved[0] == moved[1:3]).all()
    is_likely = is_image_size(*size) and (size.rows == size.columns or has_colours)
    if grid is None and rows != columns and is_likely and count > 1:
        notify(
            f"The array of shape {array.shape} is read as {count} images of {rows}x{columns}. If "
            f"it holds {len(other)} of {size}, reorder its axes, or {give_grid(size)}."
        )
    chosen = other if grid == size != (rows, columns) else usual
    if chosen is moved and has_colours:
        raise InputError("the array's last axis may hold a picture's colours. Give one of them.")
    return chosen


def images_in_array(
    array: NDArray[Any], blocks: Blocks, ink: str, lean: Lean
) -> tuple[list[Image], bool]:
    """The images, and whether the array was a picture: 0 for black and 255 for white.

    A cell that is masked or NaN is hidden.
    """
    if array.dtype.kind not in "biufc" or not 1 <= array.ndim <= 3 or not array.size:
        raise InputError(
            f"the array has shape {array.shape} and type {array.dtype}. Give 0 and 1 in shape "
            "(rows, columns) or (images, rows, columns)."
        )
    if array.ndim == 3:
        check_image_count(len(array))
        check_size(*array.shape[1:])
    elif array.size > MAX_IMAGES * MAX_SIDE**2:
        raise InputError(
            f"the array has shape {array.shape}, but the limit is {MAX_IMAGES:,} images of "
            f"{MAX_SIDE}x{MAX_SIDE}. Give fewer, or smaller ones."
        )
    values = np.asarray(array)
    hidden = np.ma.getmaskarray(array) | np.isnan(values)
    seen = values[~hidden]
    is_picture = bool((seen == 255).any() and not (seen == 1).any())
    strays = ~hidden & ~np.isin(values, (0, 255) if is_picture else (-1, 0, 1))
    if strays.any():
        raise InputError(
            f"the value at index {np.argwhere(strays)[0].tolist()} is {values[strays][0]}. "
            "Use 1 for ink, 0 for blank and NaN for a hidden cell."
        )
    if (seen == -1).any() and (seen == 0).any():
        raise InputError(MINUS_AND_ZERO)
    cells = (values == ((0 if ink == "dark" else 255) if is_picture else 1)).astype(object)
    cells[hidden] = None
    if array.ndim < 3:
        return blocks.images(np.atleast_2d(cells).tolist(), lean), is_picture
    return [Image.from_rows(rows) for rows in cells.tolist()], is_picture
