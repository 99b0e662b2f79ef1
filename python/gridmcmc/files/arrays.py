"""Arrays from .npy files, and grey levels from PNG files."""

import io
import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridmcmc.errors import InputError

MAX_PIXELS = 20_000_000


def read_npy(content: bytes) -> NDArray[Any]:
    """A view of the content, so that a huge declared shape allocates nothing."""
    file, npy = io.BytesIO(content), np.lib.format
    try:
        is_first = npy.read_magic(file) == (1, 0)
        with warnings.catch_warnings(action="ignore"):  # about files from Python 2
            read_header = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
            shape, by_column, dtype = read_header(file)
        if math.prod(shape) * dtype.itemsize == len(content) - file.tell():
            values = np.frombuffer(content, dtype, offset=file.tell())
            return values.reshape(shape, order="F" if by_column else "C")
    except Exception:  # numpy raises many types for a bad header
        pass
    raise InputError(
        "the .npy file is damaged, or holds Python objects or several arrays. Save one array of "
        "0 and 1."
    )


def read_png(content: bytes) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Each pixel's lightness and opacity, from 0 to 255."""
    # The plugin alone: Image.open would also load those of other formats.
    from PIL.PngImagePlugin import PngImageFile

    try:
        with warnings.catch_warnings(action="ignore"), PngImageFile(io.BytesIO(content)) as png:
            if png.width * png.height > MAX_PIXELS:
                raise InputError(
                    f"the picture has {png.width:,} by {png.height:,} pixels, more than the limit "
                    f"of {MAX_PIXELS:,} in all. Save it smaller."
                )
            if png.is_animated:
                raise InputError("the picture is animated. Save each frame as a file of its own.")
            if png.mode.startswith("I"):  # 16 bits of grey, which `convert` would clip
                levels = np.asarray(png)
                opacity = (levels != png.info.get("transparency", -1)) * np.uint8(255)
                return (levels >> 8 if levels.max() > 255 else levels).astype(np.uint8), opacity
            colours = png if png.mode == "RGBA" else png.convert("RGBA")
            return np.asarray(colours.convert("L")), np.asarray(colours.getchannel("A"))
    except (InputError, MemoryError):
        raise
    except Exception:  # Pillow raises many types for a bad file
        raise InputError("the PNG file is damaged. Save it again.") from None
