"""Images from a sheet: a cell a cell, a row an image, or an image a cell."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import groupby

from gridmcmc.errors import InputError, brief, located, notify
from gridmcmc.files.damage import DigitRuns, name_damage
from gridmcmc.files.names import column_name
from gridmcmc.files.sheets import likeliest_sheets
from gridmcmc.grid.images.image import (
    MAX_SIDE,
    SIZES,
    SMALL_SIDE,
    Cell,
    Grid,
    Image,
    check_image_count,
    check_size,
    is_image_size,
    is_small,
)
from gridmcmc.grid.images.reading.block import FLAT_GRIDS, Blocks, Lean, is_listed, why_unread
from gridmcmc.grid.images.reading.layout import Body, Line, find_body
from gridmcmc.grid.images.reading.selection import Selector
from gridmcmc.grid.images.reading.size import Unsized
from gridmcmc.grid.images.reading.text import (
    CELL_HELP,
    RETYPE,
    cell_value,
    is_cell,
    is_row,
    looks_like_image,
    parse_images,
    row_cells,
)

_SIDES = range(2, MAX_SIDE + 1)
_LEFT_EMPTY = "blank cells are left empty"


def read_image_table(
    content: str | bytes, selector: Selector, blocks: Blocks
) -> list[Image | Unsized]:
    """A sheet named examples or queries serves only as those."""
    found: list[Image | Unsized] = []
    for name, records in likeliest_sheets(content):
        if column_name(name) != selector.unwanted:
            with located(f"sheet {brief(name)}") if name else nullcontext():
                found += _images(find_body(records, selector), blocks)
            check_image_count(len(found))
    return found


def _images(body: Body, blocks: Blocks) -> list[Image] | list[Unsized]:
    texts = [text for line in body.lines for text in line.cells.values()]
    if not texts:
        return []
    # The majority decides the layout, so that a message can point at the odd cell.
    counts = Counter(texts)
    long = sum(count for text, count in counts.items() if len(text) > 1 and not is_cell(text))
    is_column = all(len(line.cells) <= 1 for line in body.lines)
    if 2 * long > len(texts) or (is_column and long):
        return list(_from_texts(body, DigitRuns(texts, RETYPE), blocks))
    if not all(map(is_cell, counts)):
        _explain_odd_cell(body)
    values = {text: cell_value(text) for text in counts}
    if {0, -1}.isdisjoint(values.values()):
        if "na" in map(str.lower, values):
            raise InputError(
                "NA may mean blank or hidden here. Write 0 for blank, or ? for hidden."
            )
        return _from_ink_alone(body, blocks)
    images = []
    for block in body.blocks():
        for columns in _side_by_side(block, body.unfilled):
            # A grid of that size leaves both readings, and any other settles the matter.
            is_square = blocks.grid in (None, (len(block), len(block)))
            is_bare = not body.width and not block[0].label
            if is_square and is_bare and len(block) ** 2 == len(columns) > SMALL_SIDE:
                notify(
                    f"Each of the {len(block)} rows from row {block[0].number} is read as one "
                    "image. To confirm that, give the columns headings. If the images stand side "
                    "by side, put an empty column between them."
                )
            rows = [[values[text] for text in _filled(line, columns)] for line in block]
            images += _in_block(block, rows, blocks, body.lean)
    return images


def _explain_odd_cell(body: Body) -> None:
    line, column, text = next(
        (line, column, text)
        for line in body.lines
        for column, text in line.cells.items()
        if not is_cell(text)
    )
    with line.at(column):
        name_damage(text, RETYPE)
        if "/" in text and looks_like_image(text):
            parse_images(text)  # which names a wrong size
        raise InputError(f"{brief(text)} is not a cell. {CELL_HELP}")


def _side_by_side(block: list[Line], unfilled: set[int]) -> Iterator[list[int]]:
    """The columns of each image. An empty column separates two, as an empty row does."""
    used = sorted({column for line in block for column in line.cells} | unfilled)
    for _, run in groupby(enumerate(used), lambda item: item[1] - item[0]):
        yield [column for _, column in run]


def _filled(line: Line, columns: list[int]) -> list[str]:
    for column in columns:
        if column not in line.cells:
            with line.at(column):
                raise InputError(
                    "this cell is empty, but others hold 0. Write 0 for blank, or ? for hidden."
                )
    return [line.cells[column] for column in columns]


def _in_block(block: list[Line], rows: list[list[Cell]], blocks: Blocks, lean: Lean) -> list[Image]:
    with located(f"the cells from row {block[0].number}"):
        return blocks.images(rows, lean)


def _from_texts(body: Body, runs: DigitRuns, blocks: Blocks) -> Iterator[Image]:
    """Each cell holds whole images, or one row of an image."""

    def row(line: Line, column: int, height: int) -> list[Cell]:
        with line.at(column):
            runs.check(line.cells[column], least=min(height, SMALL_SIDE))
            return row_cells(line.cells[column])

    texts = [text for line in body.lines for text in line.cells.values()]
    if empty := next((line for line in body.lines if not line.cells), None):
        raise InputError(f"row {empty.number} has no image. Give one, or remove the row.")
    if not all(map(is_row, texts)):
        for line in body.lines:
            for column, text in line.cells.items():
                with line.at(column):
                    runs.check(text)
                    yield from parse_images(text, blocks)
        return
    is_column = all(len(line.cells) == 1 for line in body.lines)
    groups = body.blocks() if is_column else [[line] for line in body.lines]
    heights = [sum(len(line.cells) for line in group) for group in groups]
    # Several groups of as many rows as cells are no coincidence.
    is_even = len(groups) > 1 and len(set(heights)) == 1
    lean = body.lean if is_even or body.lean == Lean.LISTED else Lean.FLAT
    for group, height in zip(groups, heights, strict=True):
        least = blocks.grid.rows if blocks.grid and is_column else height
        rows = [row(line, column, least) for line in group for column in line.cells]
        is_across = not is_column and is_small(Grid(height, len(rows[0])))  # never cut
        yield from _in_block(group, rows, Blocks() if is_across else blocks, lean)


def _from_ink_alone(body: Body, blocks: Blocks) -> list[Unsized]:
    """Empty cells do not show where an image ends, so its size comes from headings or the grid."""
    inked = [
        {c - body.left: cell_value(text) for c, text in line.cells.items()} for line in body.lines
    ]
    width = max(body.width, *(column + 1 for columns in inked for column in columns))
    height = body.lines[-1].number - body.top + 1
    if flat := _flat_sizes(body, Grid(height, width), blocks):
        check_image_count(len(inked))
        may_be_one = not body.width and is_image_size(height, width)
        doubt = _LEFT_EMPTY + " (if the sheet is one image, give its size)" * may_be_one
        return [
            _unsized(
                [(s, {divmod(c, s.columns): x for c, x in columns.items()}) for s in flat], doubt
            )
            for columns in inked
        ]
    if width > MAX_SIDE:
        raise InputError(why_unread(Grid(height, width)))
    # Beyond a small image's height, an empty row may be the gap between two.
    has_gap = height > max(len(body.lines), SMALL_SIDE) and not body.has_row_labels
    if height > (blocks.grid.rows if blocks.grid and height > SMALL_SIDE else MAX_SIDE) or (
        has_gap and not blocks.grid
    ):
        raise InputError(
            f"{_LEFT_EMPTY}, so it is not clear where an image ends. Write each blank as 0, or "
            "give each image a sheet of its own and begin it at the top left. If this is one "
            f"image, give its size with --grid; {SIZES}."
        )
    cells = {
        (line.number - body.top, column): value
        for line, columns in zip(body.lines, inked, strict=True)
        for column, value in columns.items()
    }
    grids = [
        Grid(rows, columns)
        for rows in ([height] if body.has_row_labels else _SIDES)
        for columns in ([width] if body.width else _SIDES)
        if rows >= max(height, 2) and columns >= max(width, 2)
    ]
    if not grids:
        check_size(height, width)
    return [_unsized([(grid, cells) for grid in grids], _LEFT_EMPTY)]


def _flat_sizes(body: Body, inked: Grid, blocks: Blocks) -> list[Grid]:
    """Those that the images may have if each row holds one. If there are none, the sheet is one."""
    grid, saved = blocks.grid, FLAT_GRIDS.get(body.saved_width)
    if inked.columns <= SMALL_SIDE and (not saved or saved.rows == 3):
        return []
    if grid and not is_small(grid) and inked.columns <= grid.columns and saved != grid:
        return []
    if body.width:
        shape = Grid(len(body.lines), body.width)
        lean = body.lean if body.lean == Lean.LISTED else Lean.FLAT
        size = grid if grid and math.prod(grid) == body.width else blocks.size_in(shape, lean)
        if size is None and is_listed(shape, lean):
            raise InputError(why_unread(shape))
        return [size] if size and size != shape else []
    if saved and not is_small(saved) and not grid:
        return [saved]
    sizes = [size for size in FLAT_GRIDS.values() if math.prod(size) >= inked.columns]
    given = [grid] if grid and math.prod(grid) >= inked.columns else []
    return given or [*filter(is_small, sizes)] or sizes


def _unsized(options: list[tuple[Grid, dict[tuple[int, int], Cell]]], doubt: str) -> Unsized:
    images = frozenset(_image(grid, cells) for grid, cells in options)
    grids = frozenset(image.grid for image in images)
    large = grids - {*filter(is_small, grids)}
    return Unsized(images, doubt, grids - large or grids, large)


def _image(grid: Grid, cells: dict[tuple[int, int], Cell]) -> Image:
    stride = grid.stride
    places = {1 << stride * row + column: cell for (row, column), cell in cells.items()}
    bits = sum(place for place, cell in places.items() if cell)
    return Image(grid, bits, sum(places) - bits)
