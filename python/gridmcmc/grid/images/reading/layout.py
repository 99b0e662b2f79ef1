"""Telling the images in a sheet from its titles, headings and labels."""

import re
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from itertools import groupby, pairwise
from typing import NamedTuple

from gridmcmc.errors import InputError, located
from gridmcmc.files.cells import is_numbering, said
from gridmcmc.files.names import column_name
from gridmcmc.files.sheets import Record, heading_stem
from gridmcmc.files.table import Table
from gridmcmc.grid.images.image import MAX_IMAGES
from gridmcmc.grid.images.reading.block import FEWEST_ROWS, Lean
from gridmcmc.grid.images.reading.columns import IMAGE
from gridmcmc.grid.images.reading.selection import IMAGE_HEADINGS, Selector, is_label_heading
from gridmcmc.grid.images.reading.text import MOST_CELLS, MOST_ROWS, is_word, looks_like_image

_ROW_HEADINGS = ("", "row", "index", "unnamed: 0", "column 1", "row names")
_OF_ROWS = re.compile(r"row|line|y$")

Labels = Mapping[int, tuple[str, list[str]]]  # by column, its heading and its texts


class Line(NamedTuple):
    number: int
    cells: dict[int, str]  # by column, from 0; empty cells and labels are left out
    label: str

    def at(self, column: int) -> AbstractContextManager[None]:
        return located(f"row {self.number}, column {column + 1}")


class Body(NamedTuple):
    lines: list[Line]
    top: int  # the first row under the headings
    left: int  # the first column after the labels
    width: int  # the number of headings over cells, or 0
    saved_width: int  # that of the widest row, with its empty cells
    has_row_labels: bool
    unfilled: set[int]  # empty columns that are headed like the columns of cells
    lean: Lean

    def blocks(self) -> list[list[Line]]:
        """The rows of each image. An empty row ends one, and so may the labels."""
        pairs = list(pairwise(self.lines))
        # Python's csv module, opened the wrong way on Windows, puts an empty row after each.
        step = min((line.number - before.number for before, line in pairs), default=1)
        names_images = all(line.label for line in self.lines) and any(
            before.label == line.label for before, line in pairs
        )
        blocks = [self.lines[:1]]
        for before, line in pairs:
            restarts = line.label and line.label == self.lines[0].label
            is_new = line.label != before.label if names_images else restarts
            if is_new or line.number - before.number > step:
                blocks.append([])
            blocks[-1].append(line)
        return blocks


def find_body(records: Iterable[Record], selector: Selector) -> Body:
    rows, header, top = _split(records)
    saved_width = max((len(cells) for _, cells in rows), default=0)
    columns: dict[int, list[str]] = {}
    for _, cells in rows:
        for index, text in enumerate(cells):
            if text:
                columns.setdefault(index, []).append(text)
    names = {index: column_name(text) for index, text in enumerate(header) if text}
    has_row_names = names.keys() == {1} and IMAGE.holds(columns.get(1, []))
    if len(names) == 1 and len(columns) > 1 and not has_row_names:
        names = {}  # a title
    labels = sorted(i for i, texts in columns.items() if _is_label(i, texts, names, len(rows)))
    kept = set(columns) - set(labels)
    # A word among the cells is a mistake, and not a label.
    kept |= {index for index in labels if kept and min(kept) < index < max(kept)}
    if names:
        table = Table("", (0, header), rows)
        kept = {*selector.select(table, kept, labels)} & columns.keys()
        labels = sorted({*labels, *columns} - kept)
        has_images = IMAGE.holds(table.filled(*(i for i in kept if i < len(table.header))))
        rows = [(row.number, [*map(said if has_images else str, row.cells)]) for row in table.rows]
    leading = [index for index in labels if index < min(kept, default=0)]
    stems = {heading_stem(names[index]) for index in kept if index in names}
    unfilled = {i for i, name in names.items() if i not in columns and heading_stem(name) in stems}
    described = {index: (names.get(index, ""), columns[index]) for index in labels}
    grouping = grouping_column(described)
    naming = leading[0] if leading and grouping is None else grouping
    lines = [
        Line(
            number,
            {index: text for index, text in enumerate(cells) if text and index in kept},
            "" if naming is None else "".join(cells[naming : naming + 1]),
        )
        for number, cells in rows
    ]
    left = leading[-1] + 1 if leading else 0
    headed = [index for index in names if index >= left and index not in labels]
    if len(headed) > 1:
        left = min(headed)
        if stray := next((line for line in lines if min(line.cells, default=left) < left), None):
            with stray.at(min(stray.cells)):
                raise InputError("this cell has no heading. Give it one, or remove it.")
    width = len(headed) if len(headed) > 1 else 0
    has_own_labels = len({line.label for line in lines}) == len(lines)
    if stems & {*IMAGE_HEADINGS}:
        lean = Lean.LISTED
    elif grouping is None and leading and not has_own_labels:
        lean = Lean.BY_SHAPE
    else:
        lean = lean_by_labels(described)
    return Body(lines, top, left, width, saved_width - left, bool(leading), unfilled, lean)


def grouping_column(labels: Labels) -> int | None:
    """The one that changes only where an image ends, if an image may take several rows."""
    found = None
    for index, (name, texts) in labels.items():
        heights = [len([*run]) for _, run in groupby(texts)]
        if len(heights) > 1 and max(heights) > 1 and name in IMAGE_HEADINGS:
            return index
        if len(heights) > 1 and min(heights) == max(heights) >= FEWEST_ROWS:
            found = index
    return found


def lean_by_labels(labels: Labels) -> Lean:
    """Labels may name each row as an image, or only count off the rows of one."""
    grouping, lean = grouping_column(labels), Lean.BY_SHAPE
    if grouping is not None:
        return Lean.BY_SHAPE if labels[grouping][0] in IMAGE_HEADINGS else Lean.FLAT
    for name, texts in labels.values():
        stems = {heading_stem(text) for text in texts}  # one for 1, 2, 3, for r1, r2 and for A, B
        counts = name not in _ROW_HEADINGS and len(set(texts)) > 1
        is_id = name in IMAGE_HEADINGS or (is_label_heading(name) and not _OF_ROWS.match(name))
        if len(stems) > 1 or (counts and is_id):
            return Lean.LISTED
        lean = Lean.FLAT if counts else lean
    return lean


def _split(records: Iterable[Record]) -> tuple[list[Record], list[str], int]:
    """The rows with images, the last heading row above them, and the number of the next row."""
    rows: list[Record] = []
    header: list[str] = []
    top, size, headings = 1, 0, set()
    for number, cells in records:
        size += 1 + len(cells)
        if size > MOST_CELLS or len(rows) > MOST_ROWS:
            limit = f"{MOST_CELLS:,} cells" if size > MOST_CELLS else f"{MOST_ROWS:,} rows"
            raise InputError(
                f"the sheet has more than the limit of {limit}. Copy up to {MAX_IMAGES:,} images "
                "to a new one."
            )
        if not (texts := [text for text in cells if text]):
            continue
        # Right under an image, words are a mistake, unless they repeat an earlier heading.
        pattern = re.sub(r"\d", "", " ".join(texts))
        may_head = not rows or rows[-1][0] < number - 1 or pattern in headings
        if may_head and _is_heading(texts):
            headings.add(pattern)
            if not rows:
                header, top = cells, number + 1
        else:
            rows.append((number, cells))
    return rows, header, top


def _is_heading(texts: list[str]) -> bool:
    words = [is_word(text) for text in texts]
    others = [text for text, word in zip(texts, words, strict=True) if not word]
    if is_numbering(others):
        return True
    stems = {text.rstrip("0123456789") for text, word in zip(texts, words, strict=True) if word}
    others = [text for text in others if text.rstrip("0123456789") not in stems]  # such as x1000
    holds_image = any(len(text) > 4 and looks_like_image(text) for text in others)
    return 2 * sum(words) > len(texts) and not holds_image


def _is_label(index: int, texts: list[str], names: dict[int, str], height: int) -> bool:
    name = names.get(index, "")
    is_full = len(texts) == height
    if name in IMAGE_HEADINGS:  # it may number the images whose cells stand beside it
        is_short = all(re.fullmatch(r"\d{1,3}(\.0)?", text) for text in texts)
        return len(names) > 2 and (is_short or all(map(is_word, texts)))
    if is_label_heading(name):
        return True
    if index == 0 and is_full and ((names and not name) or is_numbering(texts)):
        return True
    has_letters = all(any(map(str.isalpha, text)) and "/" not in text for text in texts)
    return has_letters and any(is_word(text) and (is_full or len(text) > 2) for text in texts)
