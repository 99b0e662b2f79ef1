"""Images from text, as people type it."""

import itertools
import math
import re
from collections.abc import Sequence

from gridmcmc.errors import InputError, located, with_caret
from gridmcmc.files.damage import is_damaged, name_damage
from gridmcmc.grid.images.image import MAX_IMAGES, MAX_SIDE, Cell, Image, check_image_count
from gridmcmc.grid.images.reading.size import give_grid

RETYPE = "as . and # with / between the rows"
CELL_HELP = "Use 1, # or X for ink, 0 or . for blank, and ? for a hidden cell."
_CELLS = {**dict.fromkeys("0.·□", 0), **dict.fromkeys("1#xX■█", 1), "?": None}
_WORDS = {"false": 0, "true": 1, "falsch": 0, "wahr": 1, "nan": None}
_PADDING = " \t,;|\"'“”‘’"
_WORD = re.compile(f"[^{_PADDING}]+")
# What numpy.savetxt and spreadsheets make of 0 and 1. Read as cells, 1.0 would be three of them.
_DECIMAL_CELL = re.compile(r"[01]\.0+(?:[eE]\+0+)?|nan|NaN")
_NUMBER_CELL = re.compile(r"([01])(?:[.,]0+)?(?:[eE]\+?0+)?")
_EMPTY_CELL = re.compile(r"[^,;\t ] *[,;\t] *([,;\t])[,;\t ]*+.")


def is_cell(text: str) -> bool:
    """Whether the text is one cell, in any way that a table spells it."""
    return text in _CELLS or text.lower() in _WORDS or bool(_NUMBER_CELL.fullmatch(text))


def cell_value(text: str) -> Cell:
    if number := _NUMBER_CELL.fullmatch(text):
        return int(number[1])
    return _CELLS[text] if text in _CELLS else _WORDS[text.lower()]


def looks_like_image(text: str) -> bool:
    """Whether text that names no file was more probably meant as an image than as a file name."""
    known = sum(character in _CELLS or character in _PADDING + "/\r\n" for character in text)
    if known < 0.7 * len(text):
        return is_damaged(text)
    return not re.search(r"\.(?![xX]+$)[A-Za-z]{3,4}$", text)


def is_word(text: str) -> bool:
    """Whether the text is a name or a title, rather than cells, even mistyped ones."""
    return (
        any(map(str.isalpha, text))
        and bool(text.strip("01oOlIxX.#?/ "))
        and not is_cell(text)
        and not looks_like_image(text)
    )


def parse_images(text: str) -> list[Image]:
    """Each line holds whole images or one row; empty lines part the images given as rows."""
    lines = text.splitlines()
    if len(lines) + len(_WORD.findall(text)) > 2 * MAX_IMAGES * MAX_SIDE**2:
        raise InputError(f"the text is too long for {MAX_IMAGES:,} images, the limit. Give fewer.")
    images: list[Image] = []
    for kind, group in itertools.groupby(enumerate(lines, 1), key=lambda item: _kind(item[1])):
        if kind == "rows":
            images.append(_image_from_lines(list(group), numbered=len(lines) > 1))
        elif kind == "images":
            for number, line in group:
                if len(lines) == 1:
                    images += _images_in_line(line)
                    continue
                with located(f"line {number}"):
                    images += _images_in_line(line)
                check_image_count(len(images))
        check_image_count(len(images))
    return images


def _kind(line: str) -> str:
    words = _WORD.findall(line)
    if not words:
        return "empty"
    if len(words) > 1 and all(map(is_cell, words)):
        return "images" if len(words) > MAX_SIDE else "rows"
    return "images" if "/" in line or sum(map(len, words)) > MAX_SIDE else "rows"


def row_cells(text: str) -> list[Cell]:
    return _cells(text, 0, len(text))


def is_row(text: str) -> bool:
    """Whether the text is too little for an image, and so one row of it."""
    return "\n" not in text and _kind(text) == "rows"


def _cells(line: str, start: int, end: int) -> list[Cell]:
    if gap := _EMPTY_CELL.search(line, start, end):
        raise InputError(
            with_caret(
                "this cell is empty. Write 0 for blank, or ? for hidden.", line, gap.start(1)
            )
        )
    words = list(_WORD.finditer(line, start, end))
    if len(words) > 1 and all(is_cell(word[0]) and word[0] != "." for word in words):
        return [cell_value(word[0]) for word in words]
    cells = []
    for word in words:
        for place, character in enumerate(word[0], word.start()):
            if character not in _CELLS:
                raise _bad_character(line, place)
            cells.append(_CELLS[character])
    if "0" in line[start:end] and "." in line[start:end]:
        name_damage(line, RETYPE)
        raise InputError(
            with_caret(
                "both 0 and . stand for blank here, so this may be a decimal number. "
                "Write cells as 0 and 1, or as . and #.",
                line,
                line.index(".", start),
            )
        )
    return cells


def _bad_character(line: str, place: int) -> InputError:
    name_damage(line, RETYPE)
    message = f"{line[place]!r} is not a cell. {CELL_HELP}"
    return InputError(with_caret(message, line, place))


def _image_from_lines(lines: list[tuple[int, str]], numbered: bool) -> Image:
    if not numbered:
        return Image.from_rows([row_cells(lines[0][1])])
    rows = []
    for number, line in lines:
        with located(f"line {number}"):
            rows.append(row_cells(line))
    if (odd := _odd_row(rows)) is not None:
        number, line = lines[odd]
        raise InputError(with_caret(f"line {number}: {_ragged(rows, odd)}", line, 0, len(line)))
    if (
        not any(0 in row for row in rows)
        and len({_WORD.sub("#", line).rstrip() for _, line in lines}) > 1
    ):
        raise InputError(
            f"line {lines[0][0]}: the rows of this image are spaced unevenly, as if blank cells "
            "were left empty. Write each blank as 0 or ."
        )
    with located(f"line {lines[0][0]}"):
        return Image.from_rows(rows)


def _images_in_line(line: str) -> list[Image]:
    words = list(_WORD.finditer(line))
    if all(re.fullmatch(r"[^/]{2,}(/[^/]*)+[^/]{2}/?|[^/]{9,}", word[0]) for word in words) and (
        not any(_DECIMAL_CELL.fullmatch(word[0]) for word in words)
    ):
        check_image_count(len(words))
        return [_image_in_span(line, *word.span()) for word in words]
    return [_image_in_span(line, 0, len(line))]


def _image_in_span(line: str, start: int, end: int) -> Image:
    end = start + len(line[start:end].rstrip(_PADDING).removesuffix("/"))
    cuts = [start - 1, *(i for i in range(start, end) if line[i] == "/"), end]
    spans = [(before + 1, after) for before, after in itertools.pairwise(cuts)]
    if len(spans) == 1:
        words = list(_WORD.finditer(line, start, end))
        if not all(len(word[0]) == 1 or _DECIMAL_CELL.fullmatch(word[0]) for word in words):
            spans = [word.span() for word in words]
    rows = [_cells(line, *span) for span in spans]
    if len(rows) == 1:
        return square_image(rows[0])
    if (odd := _odd_row(rows)) is not None:
        first, last = spans[odd]
        raise InputError(with_caret(_ragged(rows, odd), line, first, last - first))
    return Image.from_rows(rows)


def square_image(cells: list[Cell]) -> Image:
    """From the cells of a square image, row after row."""
    side = math.isqrt(len(cells))
    if side * side != len(cells) or not 3 <= side <= MAX_SIDE:
        raise InputError(
            f"{len(cells)} cells in a row are neither a row (8 at most) nor a square image (25 for "
            "5x5). If a spreadsheet dropped leading zeros, put them back. Else join rows with /."
        )
    return Image.from_rows([cells[i : i + side] for i in range(0, len(cells), side)])


def check_not_one_large_image(images: Sequence[Image]) -> None:
    """For images that were each one row of cells, with no grid to say so."""
    if images and len(images) == math.prod(images[0].grid):
        raise InputError(
            f"this is either one image of {len(images)}x{len(images)}, beyond the limit of 8x8, or "
            f"{len(images)} images of {images[0].grid}. If the latter, {give_grid(images[0].grid)}."
        )


def _odd_row(rows: list[list[Cell]]) -> int | None:
    usual = _usual_width(rows)
    return next((i for i, row in enumerate(rows) if len(row) != usual), None)


def _usual_width(rows: list[list[Cell]]) -> int:
    widths = [len(row) for row in rows[:100]]
    return max(widths, key=widths.count)


def _ragged(rows: list[list[Cell]], odd: int) -> str:
    return (
        f"row {odd + 1} has {len(rows[odd])} cells, but other rows have {_usual_width(rows)}. "
        "Make all rows equally long."
    )
