"""Images from whatever a user has: text, files, arrays and lists of those."""

import numbers
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gridmcmc.errors import InputError, brief, located, notify
from gridmcmc.files.formats import holds_arrays, text_or_workbook
from gridmcmc.files.frames import is_frame, make_frame
from gridmcmc.files.naming import ColumnNames, Naming
from gridmcmc.files.storage import PathLike
from gridmcmc.files.text import parse_json, read_bytes
from gridmcmc.grid.images.image import (
    MAX_IMAGES,
    MAX_SIDE,
    Image,
    Images,
    check_image_count,
    check_rectangle,
    checked_grid,
    checked_image,
)
from gridmcmc.grid.images.reading.block import Blocks, Lean
from gridmcmc.grid.images.reading.size import Unsized, on_one_grid
from gridmcmc.grid.images.reading.text import (
    cell_value,
    is_cell,
    is_row,
    is_word,
    looks_like_image,
    parse_images,
    parse_rows,
)
from gridmcmc.options import one_of

ImageSource: TypeAlias = Image | PathLike | NDArray[Any] | Iterable[Any]

INKS = ("dark", "light")
_MAX_FILE_BYTES = 32 * 2**20  # numpy.savetxt takes 25 MB for the most images of the largest size
_MAX_ITEMS = MAX_IMAGES * MAX_SIDE  # the rows of stacked images
_KEYS = {
    "example": ("examples", "train"),
    "query": ("queries", "test"),
    "non-member": ("non_members", "not"),
}
_MAX_NESTING = 6

_Found: TypeAlias = list[Image | Unsized]


def read_images(
    source: ImageSource,
    *,
    grid: int | tuple[int, int] | None = None,
    ink: str | None = None,
    noun: str = "image",
    columns: ColumnNames = None,
) -> Images:
    """Read images of one size from text, a file, an array, a DataFrame, or a list of those.

    A cell that is `?`, None, NaN or masked is hidden: it was not seen.

    Args:
        source: The images. Text that names an existing file is read as that file: text, JSON,
            CSV, .xlsx, .npy, .npz, .mat or a picture.
        grid: The (rows, columns) that they must have, or the side of a square. It is needed where
            the source does not show the size, as when images are stacked with no gap.
        ink: In a picture or an array of 0 and 255, "dark" or "light". None means dark, with a
            Notice if most cells are then ink.
        noun: What messages call an image. From a file that holds both examples and queries,
            "query" takes the queries. "example" leaves out rows that are labelled as non-members,
            and "non-member" takes only those.
        columns: Other names of a table's columns, such as {"image": "drawn"}, and under "ignore"
            those to pass over.

    Returns:
        The images, in the order given.

    Example:
        >>> gridmcmc.read_images(["10/01", np.array([[1, 1], [np.nan, 0]])]).texts()
        ['#./.#', '##/?.']
    """
    return _Reader(noun, grid, ink, columns).read_all(source)


class Prompts(NamedTuple):
    """Images to complete, and each one's examples if their table has those."""

    images: Images
    examples: tuple[Images, ...] = ()


def read_prompts(source: ImageSource, **options: Any) -> Prompts:
    """The options are `grid`, `ink` and `columns`, as for `read_images`."""
    if isinstance(source, Prompts):
        return source
    reader = _Reader("image", **options)
    reader.examples = []
    images = reader.read_all(source)
    if len(reader.examples) not in (0, len(images)):
        raise InputError(
            "a table with its own examples was given with other images. Give it alone."
        )
    return Prompts(images, tuple(reader.examples))


def stored_images(texts: Iterable[str]) -> Images:
    """Images from a stored document, whose text never names a file."""
    return Images(image for text in texts for image in parse_images(text))


class _Reader:
    """The readers of rarer forms are imported on use, since `sample` must start fast."""

    def __init__(
        self, noun: str, grid: Any = None, ink: str | None = None, columns: ColumnNames = None
    ) -> None:
        self.noun, self.grid = noun, None if grid is None else checked_grid(grid)
        self.ink = "dark" if ink is None else one_of("ink", ink, INKS)
        self.is_ink_assumed = ink is None
        self.naming = Naming.of(columns, ("image", "examples", "queries", "label", "role"))
        self.examples: list[Images] | None = None  # of each image, if they are asked for
        self.saw_picture = False
        self.file = ""  # the file being read; text inside a file is never taken for a file's name
        self.keys = (*_KEYS.get(noun, _KEYS["example"]), "images", "image")
        self.blocks = Blocks(self.grid)

    def read_all(self, source: ImageSource) -> Images:
        found = self.read(source, 0)
        if not found:
            raise InputError(f"there is no {self.noun}. Give at least one, such as 010/111/010.")
        images = on_one_grid(found, self.grid, self.noun)
        self.blocks.tell(len(images))
        if self.is_ink_assumed and self.saw_picture and np.nanmean(np.array(images)) > 0.5:
            notify(
                f"Dark is read as ink, and so most cells of the {self.noun} pictures are ink. If "
                "the ink is light, give --ink light; to confirm that it is dark, give --ink dark."
            )
        return images

    def read(self, source: Any, depth: int, lean: Lean | None = None) -> _Found:
        """`lean` is given where the source's place shows that it is likely one image."""
        if depth > _MAX_NESTING:
            raise InputError("lists are nested too deeply. Give a list of images.")
        if isinstance(source, Image):
            return [checked_image(source)]
        if self._names_file(source):
            return self._read_file(source)
        if isinstance(source, str):
            return [*parse_images(source, self.blocks)]
        if isinstance(source, Mapping):
            return self._read_mapping(source, depth)
        if is_frame(source):
            with located("the DataFrame"):
                return self._read_table(source, "the DataFrame", depth)
        if hasattr(source, "__array__"):
            source = np.asanyarray(source)
            if source.dtype.kind not in "OU" or not source.ndim:
                return self._read_array(source, lean)
        if isinstance(source, Iterable) and not isinstance(source, bytes):
            return self._read_items(list(islice(source, _MAX_ITEMS + 1)), depth, lean)
        raise InputError(
            f"{brief(source)} is not an image. Give text such as 010/111/010, a file or an array."
        )

    def _names_file(self, source: object) -> bool:
        if self.file or not isinstance(source, str) or "\n" in source:
            return isinstance(source, os.PathLike)
        # os.path, unlike pathlib, says False of a name that is too long.
        return os.path.isfile(source) or not looks_like_image(source)  # noqa: PTH113

    def _read_file(self, path: PathLike) -> _Found:
        self.file = self.blocks.place = name = os.fsdecode(path)
        with located(name):
            found = self._read_content(read_bytes(name, _MAX_FILE_BYTES))
            if not found:
                raise InputError("the file holds no image. Write one a line, such as 010/111/010.")
            if all(isinstance(item, Image) for item in found):
                on_one_grid(found, self.grid, self.noun)  # so that a wrong size names the file
        self.file = self.blocks.place = ""
        return [replace(item, place=name) if isinstance(item, Unsized) else item for item in found]

    def _read_content(self, content: bytes) -> _Found:
        if holds_arrays(content):
            from gridmcmc.grid.images.reading.array import array_in_file

            return self._read_stack(array_in_file(content, self.keys, self.grid))
        # Plain PBM begins with P. Other text is spared the import of Pillow.
        if b"\0" in content or content.startswith(b"P"):
            from gridmcmc.files.arrays import read_pixels
            from gridmcmc.grid.images.reading.picture import read_picture

            pixels = read_pixels(content)
            if pixels and pixels[0].size > 1:  # or else a title P1 above a row such as 1 1 0
                self.saw_picture = True
                return [read_picture(*pixels, self.ink, self.grid)]
        text = text_or_workbook(content)
        if isinstance(text, str):
            if text.lstrip().startswith(("[", "{")) or self.file.lower().endswith(".json"):
                return self.read(parse_json(text), 0)
            first_words = re.findall(r"[^\W_]{2,}", text.lstrip().partition("\n")[0])
            if not (any(map(is_word, first_words)) or self.file.lower().endswith((".csv", ".tsv"))):
                return [*parse_images(text, self.blocks)]
        return self._read_table(text, self.file, 0)

    def _read_table(self, content: Any, name: str, depth: int) -> _Found:
        from gridmcmc.grid.images.reading.frame import frame_contents
        from gridmcmc.grid.images.reading.selection import Selector
        from gridmcmc.grid.images.reading.table import read_image_table

        selector = Selector(self.noun, self.naming, name)
        if self.examples is not None and (prompts := selector.prompts(content)):
            self.examples += [examples for _, examples in prompts]
            return [image for image, _ in prompts]
        if is_frame(content):
            parts, lean = frame_contents(content, selector)
            found = [item for part in parts for item in self.read(part, depth + 1, lean)]
            check_image_count(len(found))
            return found
        return read_image_table(content, selector, self.blocks)

    def _read_array(self, array: NDArray[Any], lean: Lean | None) -> _Found:
        from gridmcmc.grid.images.reading.array import images_first

        return self._read_stack(images_first(array, self.grid), lean)

    def _read_stack(self, array: NDArray[Any], lean: Lean | None = None) -> _Found:
        from gridmcmc.grid.images.reading.array import images_in_array

        images, is_picture = images_in_array(array, self.blocks, self.ink, lean or Lean.BY_SHAPE)
        self.saw_picture |= is_picture
        return [*images]

    def _read_mapping(self, source: Mapping[Any, Any], depth: int) -> _Found:
        from gridmcmc.files.columns import NON_MEMBERS, heading_key
        from gridmcmc.grid.images.reading.task import by_lower_key, images_in_pairs, is_pair

        fields = by_lower_key(source)
        if outside := [key for key in fields if heading_key(key) in NON_MEMBERS.keys]:
            notify(f"{self.file or self.noun}: passed over the non-members under {outside[0]!r}.")
        for key in self.keys:
            if key in fields:
                items = fields[key]
                if not (isinstance(items, list) and items and all(map(is_pair, items))):
                    return self.read(items, depth + 1)
                with located(key):
                    return [*images_in_pairs(items, f"{self.file} {key}".strip(), self.noun)]
        has_roles = outside or is_pair(source) or fields.keys() & chain(*_KEYS.values())
        if not has_roles and (named := self._read_named(source, depth)):
            return named
        raise InputError(
            f'the object has no "{self.keys[0]}" or "{self.keys[1]}" key. Put the images under '
            "one, or give each image a key of its own."
        )

    def _read_named(self, source: Mapping[Any, Any], depth: int) -> _Found:
        """An image under each key, or else nothing."""
        check_image_count(len(source))
        found: _Found = []
        for key, value in source.items():
            is_text = isinstance(value, str) and looks_like_image(value)
            if not (is_text or isinstance(value, list | np.ndarray | Image)):
                return []
            with located(brief(key)):
                if len(images := self.read(value, depth + 1, Lean.WHOLE)) != 1:
                    return []
            found += images
        return found

    def _read_items(self, items: list[Any], depth: int, lean: Lean | None) -> _Found:
        if len(items) > _MAX_ITEMS:
            check_image_count(len(items))
        if items and all(isinstance(item, Mapping) and len(item) > 1 for item in items):
            check_image_count(len(items))
            keys = list(dict.fromkeys(key for item in items for key in item))
            if "image" in keys:  # a table, with an object for each row
                frame = make_frame(keys, ([item.get(key) for key in keys] for item in items))
                return self._read_table(frame, self.file or "the rows", depth)
        if len(items) > 1 and (row := _numbers(items)):
            return self._read_array(np.array(row), lean)
        if items and all(rows := [_numbers(item) for item in items]):
            check_rectangle(rows)
            return self._read_array(np.array(rows), lean)
        if len(items) > 1 and all(self._is_row_text(item) for item in items):
            return [*parse_rows(items, self.blocks, lean or Lean.FLAT)]
        check_image_count(len(items))
        # Several lists of as many rows as cells are no coincidence.
        lengths = {len(item) if isinstance(item, list | tuple) else 0 for item in items}
        inner = Lean.BY_SHAPE if len(items) > 1 and len(lengths) == 1 else None
        found: _Found = []
        for item in items:
            if self._names_file(item):
                found += self._read_file(item)
            else:
                with located(f"{self.noun} {len(found) + 1}"):
                    if not (images := self.read(item, depth + 1, inner)):
                        raise InputError("it is empty. Give its cells, or leave it out.")
                    found += images
            check_image_count(len(found))
        return found

    def _is_row_text(self, item: object) -> bool:
        return isinstance(item, str) and is_row(item) and not self._names_file(item)


def _numbers(item: Any) -> list[Any]:
    """The values of a row of single cells, with NaN for hidden ones. Anything else gives []."""
    if not (isinstance(item, list | tuple) or (isinstance(item, np.ndarray) and item.ndim == 1)):
        return []
    cells = item.tolist() if isinstance(item, np.ndarray) else item  # masked becomes None
    if {*map(type, cells)} <= {int, float, bool}:
        return list(cells)
    row = []
    for cell in cells:
        value = cell_value(cell) if isinstance(cell, str) and is_cell(cell) else cell
        if value is None or (isinstance(value, np.ndarray) and value is np.ma.masked):
            value = np.nan
        if not isinstance(value, float | int | numbers.Number | np.bool_):
            return []
        row.append(value)
    return row
