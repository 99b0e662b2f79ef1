"""Images from whatever a user has: text, files, arrays and lists of those."""

import io
import numbers
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gridmcmc.errors import InputError, brief, located
from gridmcmc.grid.image import MAX_SIDE, Grid, Image, Images
from gridmcmc.grid.image_text import looks_like_image, parse_images, square_image
from gridmcmc.storage import PathLike
from gridmcmc.tables.text import decode, parse_json, read_bytes

ImageSource: TypeAlias = Image | PathLike | NDArray[Any] | Iterable[Any]

MAX_IMAGES = 1000
_MAX_FILE_BYTES = 2 * 2**20
_MAX_NESTING = 6


def read_images(source: ImageSource, *, grid: Grid | None = None, noun: str = "image") -> Images:
    """Read images of one size from text, a text, JSON or .npy file, an array, or a list of those.

    Args:
        source: Text that names an existing file is read as that file.
        grid: The (rows, columns) that they must have. By default, those of the first.
        noun: What error messages call an image.
    """
    images = _Reader(noun, files_allowed=True).read(source, 0)
    if not images:
        raise InputError(f"there is no {noun}. Give at least one, such as 010/111/010.")
    expected = Grid(*grid) if grid else images[0].grid
    for number, image in enumerate(images, 1):
        if image.grid != expected:
            raise InputError(
                f"{noun} {number} ({image}) is {image.grid}, but "
                f"{'the grid' if grid else f'{noun} 1'} is {expected}. Give all the same size."
            )
    return Images(images)


def stored_images(texts: Iterable[str]) -> Images:
    """Images from a stored document, whose text never names a file."""
    return Images(image for text in texts for image in parse_images(text))


class _Reader:
    def __init__(self, noun: str, files_allowed: bool) -> None:
        self.noun = noun
        self.files_allowed = files_allowed

    def read(self, source: Any, depth: int) -> list[Image]:
        if depth > _MAX_NESTING:
            raise InputError("lists are nested too deeply. Give a list of images.")
        images = self._dispatch(source, depth)
        _check_count(len(images))
        return images

    def _dispatch(self, source: Any, depth: int) -> list[Image]:
        if isinstance(source, Image):
            return [source]
        if isinstance(source, os.PathLike) or self._names_file(source):
            with located(os.fspath(source)):
                return self._read_file(source)
        if isinstance(source, str):
            return parse_images(source)
        if isinstance(source, Mapping):
            return self._read_mapping(source, depth)
        if hasattr(source, "__array__") and np.asarray(source).dtype.kind not in "OU":
            return _from_array(np.asarray(source))
        if isinstance(source, Iterable) and not isinstance(source, bytes):
            return self._read_items(source, depth)
        raise InputError(
            f"{brief(source)} is not an image. Give text such as 010/111/010, a file or an array."
        )

    def _names_file(self, source: object) -> bool:
        if not self.files_allowed or not isinstance(source, str) or "\n" in source:
            return False
        # os.path, unlike pathlib, says False of a name that is too long.
        return os.path.isfile(source) or not looks_like_image(source)  # noqa: PTH113

    def _read_file(self, path: PathLike) -> list[Image]:
        content = read_bytes(path, _MAX_FILE_BYTES)
        if content.startswith(b"\x93NUMPY"):
            return _from_array(_load_npy(content))
        text = decode(content)
        source = parse_json(text) if text.lstrip().startswith(("[", "{")) else text
        images = _Reader(self.noun, files_allowed=False).read(source, 0)
        if not images:
            raise InputError("the file holds no image. Write one a line, such as 010/111/010.")
        return images

    def _read_mapping(self, source: Mapping[Any, Any], depth: int) -> list[Image]:
        keys = {str(key).strip().lower(): key for key in source}
        wanted = "queries" if self.noun == "query" else "examples"
        for name in (wanted, "images"):
            if name in keys:
                return self.read(source[keys[name]], depth + 1)
        raise InputError(f'the object has no "{wanted}" key. Put a list of images under it.')

    def _read_items(self, source: Iterable[Any], depth: int) -> list[Image]:
        items = []
        for item in source:
            items.append(item)
            _check_count(len(items))
        if items and all(_is_number(item) for item in items):
            return _from_array(np.array(items))
        if items and all(_is_row_of_numbers(item) for item in items):
            return _from_number_rows(items)
        if len(items) > 1 and all(_is_row_text(item) for item in items):
            return parse_images("/".join(items))
        images: list[Image] = []
        for item in items:
            if isinstance(item, os.PathLike) or self._names_file(item):
                images += self.read(item, depth + 1)
            else:
                with located(f"{self.noun} {len(images) + 1}"):
                    found = self.read(item, depth + 1)
                    if not found:
                        raise InputError("it is empty. Give its cells, or leave it out.")
                    images += found
            _check_count(len(images))
        return images


def _check_count(count: int) -> None:
    if count > MAX_IMAGES:
        raise InputError(f"there are more than {MAX_IMAGES:,} images, the limit. Give fewer.")


def _is_number(item: object) -> bool:
    return isinstance(item, numbers.Real | np.bool_)


def _is_row_of_numbers(item: Any) -> bool:
    is_list = isinstance(item, list | tuple) or (isinstance(item, np.ndarray) and item.ndim == 1)
    return is_list and len(item) > 0 and all(map(_is_number, item))


def _is_row_text(item: object) -> bool:
    return (
        isinstance(item, str)
        and 0 < len(item) <= MAX_SIDE
        and "/" not in item
        and "\n" not in item
        and looks_like_image(item)
    )


def _from_number_rows(rows: list[Any]) -> list[Image]:
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise InputError(
                f"row {number} has {len(row)} cells, but row 1 has {len(rows[0])}. "
                "Make all rows equally long."
            )
    return _from_array(np.array(rows))


def _load_npy(content: bytes) -> NDArray[Any]:
    try:
        return np.asarray(np.load(io.BytesIO(content), allow_pickle=False))
    except Exception:  # numpy raises many types for a bad header
        raise InputError(
            "the .npy file is damaged, or holds Python objects. Save an array of 0 and 1."
        ) from None


def _from_array(array: NDArray[Any]) -> list[Image]:
    if array.dtype.kind not in "biuf" or not 1 <= array.ndim <= 3:
        raise InputError(
            f"the array has shape {array.shape} and type {array.dtype}. Give 0 and 1 in shape "
            "(rows, columns) or (images, rows, columns)."
        )
    flat = array.ndim == 1 or (array.ndim == 2 and array.shape[1] > MAX_SIDE)
    stack = array if array.ndim == (2 if flat else 3) else array[np.newaxis]
    _check_count(len(stack))
    if len(strays := np.argwhere((array != 0) & (array != 1))):
        place = strays[0].tolist()
        raise InputError(
            f"the value at index {place} is {array[tuple(place)]}. Use 1 for ink and 0 for blank."
        )
    build = square_image if flat else Image.from_rows
    return [build(cells) for cells in stack.astype(np.uint8).tolist()]
