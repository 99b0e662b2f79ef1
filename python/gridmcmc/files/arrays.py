"""Arrays from .npy, .npz and .mat files, and grey levels from pictures."""

import io
import math
import sys
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridmcmc.errors import InputError, brief

MAX_PIXELS = 20_000_000
MATLAB_MARK = b"MATLAB"
# Not all that Pillow has, since it opens some formats by running another program.
_PICTURE_FORMATS = ("PNG", "PPM", "BMP", "GIF", "JPEG", "TIFF", "WEBP")
_MAX_UNPACKED_BYTES = 64 * 2**20
_MATLAB_TO_NPY = """
import io, sys, numpy, scipy.io
found = scipy.io.loadmat(io.BytesIO(sys.stdin.buffer.read()), variable_names=sys.argv[1:])
numpy.save(npy := io.BytesIO(), found[sys.argv[1]], allow_pickle=False)
sys.stdout.buffer.write(npy.getvalue())
"""


def read_array(content: bytes, wanted: Sequence[str] = ()) -> NDArray[Any]:
    """The file's only array, or else the first that has a `wanted` name. Nothing is unpickled."""
    file = io.BytesIO(content)
    try:
        with warnings.catch_warnings(action="ignore"):  # about files from Python 2
            if content.startswith(MATLAB_MARK):
                return _from_matlab(file, wanted)
            loaded = np.load(file, allow_pickle=False)
            if not isinstance(loaded, np.ndarray):
                _check_size(sum(member.file_size for member in loaded.zip.infolist()))
                return np.asarray(loaded[_chosen(loaded.files, wanted)])
            if file.tell() == len(content):
                return loaded
    except InputError:
        raise
    except Exception:  # the loaders raise many types for a bad file
        pass
    raise InputError(
        "the file is damaged, or holds Python objects or several arrays. Save one array of 0 and 1."
    )


def _from_matlab(file: Any, wanted: Sequence[str]) -> NDArray[Any]:
    import subprocess

    from scipy.io import whosmat

    if file.getvalue().startswith(b"MATLAB 7.3"):
        raise InputError("MATLAB's format 7.3 is not read. Save the array with the option -v7.")
    variables = {name: (shape, kind) for name, shape, kind in whosmat(file)}
    shape, kind = variables[name := _chosen(list(variables), wanted)]
    if kind not in ("double", "single", "logical") and "int" not in kind:
        raise InputError(f"{brief(name)} is a {kind} array. Save a full array of 0 and 1.")
    _check_size(8 * math.prod(shape))
    # In another process, because a damaged file can crash SciPy's loader.
    command = [sys.executable, "-P", "-c", _MATLAB_TO_NPY, name]
    done = subprocess.run(command, input=file.getvalue(), capture_output=True, check=True)
    return read_array(done.stdout)


def _chosen(names: Sequence[str], wanted: Sequence[str]) -> str:
    found = names if len(names) == 1 else [name for name in wanted if name in names]
    if not found:
        raise InputError(
            f"the file holds {len(names)} arrays: {', '.join(map(brief, names[:20]))}. Save one "
            f"alone, or name it {' or '.join(wanted)}."
        )
    return found[0]


def _check_size(size: int) -> None:
    if size > _MAX_UNPACKED_BYTES:
        raise InputError("the arrays unpack to more than the limit of 64 MB. Split the file.")


def read_pixels(content: bytes) -> tuple[NDArray[np.uint8], NDArray[np.uint8]] | None:
    """Each pixel's lightness and opacity, from 0 to 255. None if this is no intact picture."""
    from PIL import Image, ImageOps

    too_large = f"the picture has more than the limit of {MAX_PIXELS:,} pixels. Save it smaller."
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(content), formats=_PICTURE_FORMATS) as picture,
        ):
            if picture.width * picture.height > MAX_PIXELS:
                raise InputError(too_large)
            if getattr(picture, "is_animated", False):
                raise InputError("the picture is animated. Save each frame as a file of its own.")
            ImageOps.exif_transpose(picture, in_place=True)
            if picture.mode.startswith("I"):  # 16 bits of grey, which `convert` would clip
                levels = np.asarray(picture)
                opacity = (levels != picture.info.get("transparency", -1)) * np.uint8(255)
                return (levels >> 8 if levels.max() > 255 else levels).astype(np.uint8), opacity
            colours = picture if picture.mode == "RGBA" else picture.convert("RGBA")
            return np.asarray(colours.convert("L")), np.asarray(colours.getchannel("A"))
    except (InputError, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise InputError(too_large) from None
    except Exception:  # Pillow raises many types for a bad file
        return None
