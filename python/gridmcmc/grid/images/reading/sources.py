"""Images from whatever a user has: text, files, arrays and lists of those."""

import numbers
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gridmcmc.errors import InputError, brief, located, notify
from gridmcmc.files.frames import is_frame
from gridmcmc.files.storage import PathLike
from gridmcmc.files.text import decode, parse_json, read_bytes
from gridmcmc.files.workbook import is_workbook
from gridmcmc.grid.images.image import (
    MAX_IMAGES,
    Grid,
    Image,
    Images,
    check_image_count,
    checked_grid,
    checked_image,
)
from gridmcmc.grid.images.reading.size import Unsized, on_one_grid
from gridmcmc.grid.images.reading.text import (
    check_not_one_large_image,
    is_row,
    is_word,
    looks_like_image,
    parse_images,
)
from gridmcmc.options import one_of

ImageSource: TypeAlias = Image | PathLike | NDArray[Any] | Iterable[Any]

INKS = ("dark", "light")
_MAX_FILE_BYTES = 16 * 2**20
_MAX_TEXT_BYTES = 2 * 2**20
_MAX_NESTING = 6
_OTHER_PICTURES = (b"\xff\xd8\xff", b"GIF8", b"BM", b"II*\0", b"MM\0*", b"RIFF", b"%PDF", b"<svg")

_Found: TypeAlias = list[Image | Unsized]


def read_images(
    source: ImageSource,
    *,
    grid: int | tuple[int, int] | None = None,
    ink: str | None = None,
    noun: str = "image",
) -> Images:
    """Read images of one size from text, a file, an array, or a list of those.

    Args:
        source: Text that names an existing file is read as that file: text, JSON, CSV, .xlsx,
            .npy or PNG.
        grid: The (rows, columns) that they must have. It is needed only where no source shows
            the size, as with an enlarged picture without grid lines.
        ink: In a picture or an array of 0 and 255, "dark" or "light". None means dark, with a
            Notice if most cells are then ink.
        noun: What messages call an image. From a file that holds both examples and queries,
            "query" takes the queries.
    """
    size = None if grid is None else checked_grid(grid)
    reader = _Reader(noun, size, "dark" if ink is None else one_of("ink", ink, INKS))
    found = reader.read(source, 0)
    if not found:
        raise InputError(f"there is no {noun}. Give at least one, such as 010/111/010.")
    images = on_one_grid(found, size, noun)
    if ink is None and reader.saw_picture and np.nanmean(np.array(images)) > 0.5:
        notify(
            f"Dark is read as ink, and so most cells of the {noun} pictures are ink. If the ink is "
            "light, give --ink light; to confirm that it is dark, give --ink dark."
        )
    return images


def stored_images(texts: Iterable[str]) -> Images:
    """Images from a stored document, whose text never names a file."""
    return Images(image for text in texts for image in parse_images(text))


class _Reader:
    """The readers of rarer forms are imported on use, since `sample` must start fast."""

    def __init__(self, noun: str, grid: Grid | None, ink: str) -> None:
        self.noun, self.grid, self.ink = noun, grid, ink
        self.saw_picture = False
        self.file = ""  # the one being read, whose text never names another

    def read(self, source: Any, depth: int) -> _Found:
        if depth > _MAX_NESTING:
            raise InputError("lists are nested too deeply. Give a list of images.")
        if isinstance(source, Image):
            return [checked_image(source)]
        if self._names_file(source):
            return self._read_file(source)
        if isinstance(source, str):
            return self._read_text(source)
        if isinstance(source, Mapping):
            return self._read_mapping(source, depth)
        if is_frame(source):
            _check_missing_values(source)
        if hasattr(source, "__array__"):
            source = np.asanyarray(source)
            if source.dtype.kind not in "OU" or not source.ndim:
                return self._read_array(source)
        if isinstance(source, Iterable) and not isinstance(source, bytes):
            return self._read_items(list(islice(source, MAX_IMAGES + 1)), depth)
        raise InputError(
            f"{brief(source)} is not an image. Give text such as 010/111/010, a file or an array."
        )

    def _names_file(self, source: object) -> bool:
        if self.file or not isinstance(source, str) or "\n" in source:
            return isinstance(source, os.PathLike)
        # os.path, unlike pathlib, says False of a name that is too long.
        return os.path.isfile(source) or not looks_like_image(source)  # noqa: PTH113

    def _read_file(self, path: PathLike) -> _Found:
        self.file = name = os.fsdecode(path)
        with located(name):
            found = self._read_content(read_bytes(name, _MAX_FILE_BYTES))
            if not found:
                raise InputError("the file holds no image. Write one a line, such as 010/111/010.")
        self.file = ""
        return [replace(item, place=name) if isinstance(item, Unsized) else item for item in found]

    def _read_content(self, content: bytes) -> _Found:
        if content.startswith(b"\x93NUMPY"):
            from gridmcmc.files.arrays import read_npy

            return self._read_array(read_npy(content))
        if content.startswith(b"\x89PNG"):
            from gridmcmc.grid.images.reading.picture import read_picture

            self.saw_picture = True
            return [read_picture(content, self.ink)]
        if content.startswith(_OTHER_PICTURES):
            raise InputError("of pictures, only PNG files are read. Save it as one.")
        if not is_workbook(content):
            if len(content) > _MAX_TEXT_BYTES:
                raise InputError("the file is larger than the limit of 2 MB for text. Split it.")
            text = decode(content)
            if text.lstrip().startswith(("[", "{")) or self.file.lower().endswith(".json"):
                return self.read(parse_json(text), 0)
            has_words = any(
                map(is_word, re.findall(r"[^\W_]{3,}", text.lstrip().partition("\n")[0]))
            )
            if not (has_words or self.file.lower().endswith((".csv", ".tsv"))):
                return self._read_text(text)
        from gridmcmc.grid.images.reading.table import read_image_table

        unwanted = "examples" if self.noun == "query" else "queries"
        return read_image_table(content, unwanted, self.grid)

    def _read_text(self, text: str) -> _Found:
        images = parse_images(text)
        if self.grid is None and "/" not in text and len(text.strip().split("\n")) == len(images):
            check_not_one_large_image(images)
        return [*images]

    def _read_array(self, array: NDArray[Any]) -> _Found:
        from gridmcmc.grid.images.reading.array import images_in_array

        images, is_picture = images_in_array(array, self.grid, self.ink)
        self.saw_picture |= is_picture
        return [*images]

    def _read_mapping(self, source: Mapping[Any, Any], depth: int) -> _Found:
        from gridmcmc.grid.images.reading.task import by_lower_key, images_in_pairs, is_pair

        fields = by_lower_key(source)
        wanted = ("queries", "test") if self.noun == "query" else ("examples", "train")
        for key in (*wanted, "images", "image"):
            if key in fields:
                items = fields[key]
                if not (isinstance(items, list) and items and all(map(is_pair, items))):
                    return self.read(items, depth + 1)
                with located(key):
                    return [*images_in_pairs(items, f"{self.file} {key}".strip(), self.noun)]
        raise InputError(
            f'the object has no "{wanted[0]}" or "{wanted[1]}" key. Put a list of images under one.'
        )

    def _read_items(self, items: list[Any], depth: int) -> _Found:
        check_image_count(len(items))
        if len(items) > 1 and _is_row_of_numbers(items):
            return self._read_array(np.array(_filled(items)))
        if items and all(map(_is_row_of_numbers, items)):
            if len(set(map(len, items))) > 1:
                Image.from_rows([[0] * len(row) for row in items])  # names the odd row
            return self._read_array(np.array([_filled(row) for row in items]))
        if len(items) > 1 and all(self._is_row_text(item) for item in items):
            return self._read_text("/".join(items))
        found: _Found = []
        for item in items:
            if self._names_file(item):
                found += self._read_file(item)
            else:
                with located(f"{self.noun} {len(found) + 1}"):
                    if not (images := self.read(item, depth + 1)):
                        raise InputError("it is empty. Give its cells, or leave it out.")
                    found += images
            check_image_count(len(found))
        return found

    def _is_row_text(self, item: object) -> bool:
        return isinstance(item, str) and is_row(item) and not self._names_file(item)


def _is_row_of_numbers(item: Any) -> bool:
    is_list = isinstance(item, list | tuple) or (isinstance(item, np.ndarray) and item.ndim == 1)
    return (
        is_list
        and len(item) > 0
        and all(isinstance(x, numbers.Number | np.bool_) for x in _filled(item))
    )


def _filled(row: Iterable[Any]) -> list[Any]:
    """With NaN for each cell that is None or masked."""
    return [
        np.nan if x is None or (isinstance(x, np.ndarray) and x is np.ma.masked) else x for x in row
    ]


def _check_missing_values(frame: Any) -> None:
    """pandas also makes NaN of blanks that were left empty, and of the gaps between images."""
    missing = frame.isna()
    is_gap = missing.all(axis=0).any() or missing.all(axis=1).any()
    if missing.any(axis=None) and (is_gap or not frame.isin([0]).any(axis=None)):
        raise InputError(
            "the DataFrame has missing values, which may be blank or hidden cells. Give "
            "frame.fillna(0) if they are blank, or frame.to_numpy(float) if they are hidden."
        )
