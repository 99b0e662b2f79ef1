"""Images from text, as people type it."""

import itertools
import math
import re

from gridmcmc.errors import InputError, located, with_caret
from gridmcmc.grid.image import MAX_SIDE, Image

_CELLS = {"0": 0, ".": 0, "·": 0, "1": 1, "#": 1, "x": 1, "X": 1, "■": 1}
_PADDING = " \t,;|\"'“”‘’"
_WORD = re.compile(f"[^{_PADDING}]+")
# What numpy.savetxt and spreadsheets make of 0 and 1. Read as cells, 1.0 would be three of them.
_DECIMAL_CELL = re.compile(r"([01])\.0+(?:[eE]\+0+)?")
_EMPTY_CELL = re.compile(r"[^,;\t ] *[,;\t] *([,;\t])[,;\t ]*+.")
SCIENTIFIC_NUMBER = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d+")


def looks_like_image(text: str) -> bool:
    """Whether text that names no file was more probably meant as an image than as a file name."""
    if SCIENTIFIC_NUMBER.fullmatch(text):
        return True
    known = sum(character in _CELLS or character in _PADDING + "/\r\n" for character in text)
    return known >= 0.7 * len(text) and not re.search(r"\.(?![xX]+$)[A-Za-z]{3,4}$", text)


def parse_images(text: str) -> list[Image]:
    """Each line holds whole images or one row; empty lines part the images given as rows."""
    lines = text.splitlines()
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
    return images


def _kind(line: str) -> str:
    words = _WORD.findall(line)
    if not words:
        return "empty"
    if all(_DECIMAL_CELL.fullmatch(word) for word in words) and len(words) > 1:
        return "images" if len(words) > MAX_SIDE else "rows"
    return "images" if "/" in line or sum(map(len, words)) > MAX_SIDE else "rows"


def _cells(line: str, start: int, end: int) -> list[int]:
    if gap := _EMPTY_CELL.search(line, start, end):
        raise InputError(with_caret("this cell is empty. Write a blank as 0.", line, gap.start(1)))
    words = list(_WORD.finditer(line, start, end))
    decimals = [_DECIMAL_CELL.fullmatch(word[0]) for word in words]
    if len(words) > 1 and all(decimals):
        return [int(decimal[1]) for decimal in decimals if decimal]
    cells = []
    for word in words:
        for place, character in enumerate(word[0], word.start()):
            if character not in _CELLS:
                raise _bad_character(line, place)
            cells.append(_CELLS[character])
    if "0" in line[start:end] and "." in line[start:end]:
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
    if damaged := SCIENTIFIC_NUMBER.search(line):
        message = (
            "a spreadsheet has turned this image into a number, and cells are lost. "
            "Enter it again with / between the rows, or in a column formatted as text."
        )
        return InputError(with_caret(message, line, damaged.start(), len(damaged[0])))
    message = f"{line[place]!r} is not a cell. Use 1, # or X for ink, and 0 or . for blank."
    return InputError(with_caret(message, line, place))


def _image_from_lines(lines: list[tuple[int, str]], numbered: bool) -> Image:
    if not numbered:
        return Image.from_rows([_cells(lines[0][1], 0, len(lines[0][1]))])
    rows = []
    for number, line in lines:
        with located(f"line {number}"):
            rows.append(_cells(line, 0, len(line)))
    if (odd := _odd_row(rows)) is not None:
        number, line = lines[odd]
        raise InputError(with_caret(f"line {number}: {_ragged(rows, odd)}", line, 0, len(line)))
    if all(map(all, rows)) and len({_WORD.sub("#", line).rstrip() for _, line in lines}) > 1:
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


def square_image(cells: list[int]) -> Image:
    """From the cells of a square image, row after row."""
    side = math.isqrt(len(cells))
    if side * side != len(cells) or not 3 <= side <= MAX_SIDE:
        raise InputError(
            f"{len(cells)} cells in a row are neither a row (8 at most) nor a square image (25 for "
            "5x5). If a spreadsheet dropped leading zeros, put them back. Else join rows with /."
        )
    return Image.from_rows([cells[i : i + side] for i in range(0, len(cells), side)])


def _odd_row(rows: list[list[int]]) -> int | None:
    usual = _usual_width(rows)
    return next((i for i, row in enumerate(rows) if len(row) != usual), None)


def _usual_width(rows: list[list[int]]) -> int:
    widths = [len(row) for row in rows[:100]]
    return max(widths, key=widths.count)


def _ragged(rows: list[list[int]], odd: int) -> str:
    return (
        f"row {odd + 1} has {len(rows[odd])} cells, but other rows have {_usual_width(rows)}. "
        "Make all rows equally long."
    )
