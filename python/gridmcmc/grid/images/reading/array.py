"""Images from arrays of numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridmcmc.errors import InputError
from gridmcmc.grid.images.image import MAX_IMAGES, MAX_SIDE, Grid, Image, check_image_count
from gridmcmc.grid.images.reading.text import check_not_one_large_image, square_image


def images_in_array(array: NDArray[Any], grid: Grid | None, ink: str) -> tuple[list[Image], bool]:
    """The images, and whether the array was a picture: 0 for black and 255 for white.

    A cell that is masked or NaN is hidden.
    """
    shape = array.shape
    if array.ndim == 4 and 1 in (shape[1], shape[3]):  # a channel, as networks have them
        array = array.squeeze(1 if shape[1] == 1 else 3)
    is_flat = array.ndim == 1 or (array.ndim == 2 and shape[1] > MAX_SIDE)
    stack = array if array.ndim == (2 if is_flat else 3) else array[np.newaxis]
    check_image_count(len(stack))
    is_sized = 1 <= array.ndim <= 3 and 0 < array.size <= MAX_IMAGES * MAX_SIDE**2
    if array.dtype.kind not in "biufc" or not is_sized:
        raise InputError(
            f"the array has shape {shape} and type {array.dtype}. Give 0 and 1 in shape "
            "(rows, columns) or (images, rows, columns), with up to 8 rows and columns."
        )
    hidden = np.ma.getmaskarray(stack) | np.isnan(np.ma.getdata(stack))
    values = np.where(hidden, 0, np.ma.getdata(stack))
    is_picture = bool((values == 255).any() and not (values == 1).any())
    strays = (values != 0) & (values != (255 if is_picture else 1))
    if strays.any():
        raise InputError(
            f"the value at index {np.argwhere(strays.reshape(shape))[0].tolist()} is "
            f"{values[strays][0]}. Use 1 for ink, 0 for blank and NaN for a hidden cell."
        )
    cells = (values == 0 if is_picture and ink == "dark" else values != 0).astype(object)
    cells[hidden] = None
    images = list(map(square_image if is_flat else Image.from_rows, cells.tolist()))
    if is_flat and grid is None:
        check_not_one_large_image(images)
    return images, is_picture
