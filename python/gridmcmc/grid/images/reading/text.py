"""Images from text, as people type it."""

import itertools
import re
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from gridmcmc.errors import InputError, located, with_caret
from gridmcmc.files.damage import is_damaged, name_damage
from gridmcmc.files.text import parse_json
from gridmcmc.grid.images.image import (
    MAX_IMAGES,
    MAX_SIDE,
    SMALL_SIDE,
    Cell,
    Grid,
    Image,
    check_image_count,
    is_small,
)
from gridmcmc.grid.images.reading.block import Blocks, Lean, whole_image

RETYPE = "as . and # with / between the rows"
CELL_HELP = "Use 1, # or X for ink, 0 or . for blank, and ? for a hidden cell."
_CELLS = {**dict.fromkeys("0.·□○", 0), **dict.fromkeys("1#xX*■█●", 1), "?": None}
_WORDS = {"false": 0, "true": 1, "falsch": 0, "wahr": 1, "nan": None, "na": None}
# What numpy.savetxt and spreadsheets make of 0, 1 and -1.
_NUMBER = re.compile(r"(0|-?1)(?:[.,]0+)?(?:[eE]\+?0+)?")
_PADDING = " \t,;|\"'“”‘’"
_WORD = re.compile(f"[^{_PADDING}]+")
_EMPTY_CELL = re.compile(r"[^,;\t ] *[,;\t] *([,;\t])[,;\t ]*+.")
_WHOLE_IMAGE = re.compile(r"[^/]{2,}(/[^/]*)+[^/]{2}/?|[^/]{9,}")
_LOST_ZEROS = " A spreadsheet may have dropped leading zeros."
MOST_ROWS = 4 * MAX_IMAGES * MAX_SIDE  # a row takes far more memory than a cell
MOST_CELLS = 2 * MAX_IMAGES * MAX_SIDE**2
_TOO_LONG = f"the text is too long for {MAX_IMAGES:,} images, the limit. Give fewer."


def is_cell(text: str) -> bool:
    """Whether the text is one cell, in any way that a table spells it."""
    return text in _CELLS or text.lower() in _WORDS or bool(_NUMBER.fullmatch(text))


def cell_value(text: str) -> Cell:
    if number := _NUMBER.fullmatch(text):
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


def parse_images(text: str, blocks: Blocks | None = None) -> list[Image]:
    """Each line holds whole images or one row of cells. An empty line ends a block of rows."""
    lines = (_from_list(text) if text.startswith("[") else text).splitlines()
    if len(lines) + text.count("/") > MOST_ROWS or (
        len(text) > 2 * MOST_CELLS and any(itertools.islice(_WORD.finditer(text), MOST_CELLS, None))
    ):
        raise InputError(_TOO_LONG)
    blocks = blocks or Blocks()

    def at(number: int) -> AbstractContextManager[None]:
        return located(f"line {number}") if len(lines) > 1 else nullcontext()

    images: list[Image] = []
    for kind, group in itertools.groupby(enumerate(lines, 1), key=lambda item: _kind(item[1])):
        block, rows = list(group), []
        runs = _even_runs([line for _, line in block]) if kind == "images" else None
        if kind == "images" and not (runs and blocks.are_rows(runs, len(block))):
            for number, line in block:
                with at(number):
                    images += _images_in_line(line, blocks)
                check_image_count(len(images))
        elif kind != "empty":
            for number, line in block:
                with at(number):
                    rows.append(row_cells(line))
            _check_lines(block, rows)
            with at(block[0][0]):
                images += blocks.images(rows, advice=_about_zeros([line for _, line in block]))
            check_image_count(len(images))
    return images


def _even_runs(lines: list[str]) -> Grid | None:
    """The number and the length of the runs of cells in a line, if all lines and runs agree."""
    if any("/" in line for line in lines):
        return None
    first, *others = ([*map(len, _WORD.findall(line))] for line in lines)
    is_even = len({*first}) == 1 and all(other == first for other in others)
    return Grid(len(first), first[0]) if is_even else None


def parse_rows(texts: Sequence[str], blocks: Blocks, lean: Lean) -> list[Image]:
    """Each text is a row of an image, or all the cells of one."""
    line = "/".join(texts)
    return _listed(_rows(line, _between_slashes(line, 0, len(line))), blocks, lean)


def _listed(rows: list[list[Cell]], blocks: Blocks, lean: Lean, advice: str = "") -> list[Image]:
    """Rows that are listed side by side, and make a small image, are never cut to suit a grid."""
    is_one = len(rows) > 1 and is_small(Grid(len(rows), len(rows[0])))
    return [whole_image(rows)] if is_one else blocks.images(rows, lean, advice)


def _about_zeros(runs: Sequence[str]) -> str:
    """Only a run of digits that is not a row among others can have lost zeros unseen."""
    return _LOST_ZEROS * (len(runs) == 1 and bool(re.fullmatch("1[01]{8,}", runs[0].strip())))


def _from_list(text: str) -> str:
    """Nested lists, as JSON, Python and NumPy put them in a cell, with an image on each line."""
    if "," not in text:
        text = re.sub(r"(?<=[\w\]])\s+(?=[-\w\[])", ",", re.sub(r"(?<=\d)\.(?=[\s\]])", "", text))
    text = re.sub("None|nan", "null", text).replace("'", '"')
    return _unnested(parse_json(text.replace("True", "1").replace("False", "0")), 0)


def _unnested(value: object, depth: int) -> str:
    if not isinstance(value, list) or depth > 2:
        return "?" if value is None else str(value)
    parts = [_unnested(item, depth + 1) for item in value]
    if all(map(is_cell, parts)):
        return " ".join(parts)
    if all("\n" not in part and _kind(part) == "row" for part in parts):
        return "/".join(parts)
    return ("\n\n" if any("\n" in part for part in parts) else "\n").join(parts)


def _kind(line: str) -> str:
    words = _WORD.findall(line)
    if not words:
        return "empty"
    are_cells = len(words) > 1 and all(map(is_cell, set(words)))
    if (len(words) if are_cells else sum(map(len, words))) <= SMALL_SIDE and "/" not in line:
        return "row"
    return "long row" if are_cells or (len(words) == 1 and "/" not in line) else "images"


def row_cells(text: str) -> list[Cell]:
    return _cells(text, 0, len(text))


def is_row(text: str) -> bool:
    """Whether the text can be one row of an image, or all its cells in a row."""
    return "\n" not in text and _kind(text) in ("row", "long row")


def _cells(line: str, start: int, end: int) -> list[Cell]:
    if gap := _EMPTY_CELL.search(line, start, end):
        raise InputError(
            with_caret(
                "this cell is empty. Write 0 for blank, or ? for hidden.", line, gap.start(1)
            )
        )
    words = _WORD.findall(line, start, end)
    if len(words) > 1 and "." not in words and all(map(is_cell, kinds := set(words))):
        values = {word: cell_value(word) for word in kinds}
        return [values[word] for word in words]
    characters = "".join(words)
    if odd := set(characters) - _CELLS.keys():
        raise _bad_character(line, min(line.index(character, start) for character in odd))
    if len(characters) > MOST_CELLS:
        raise InputError(_TOO_LONG)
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
    return [_CELLS[character] for character in characters]


def _bad_character(line: str, place: int) -> InputError:
    name_damage(line, RETYPE)
    message = f"{line[place]!r} is not a cell. {CELL_HELP}"
    return InputError(with_caret(message, line, place))


def _check_lines(lines: list[tuple[int, str]], rows: list[list[Cell]]) -> None:
    if (odd := _odd_row(rows)) is not None:
        number, line = lines[odd]
        raise InputError(
            with_caret(f"line {number}: {_ragged(rows, odd, line)}", line, 0, len(line))
        )
    has_blanks = any(0 in row or -1 in row for row in rows)
    if not has_blanks and len({_WORD.sub("#", line).rstrip() for _, line in lines}) > 1:
        raise InputError(
            f"line {lines[0][0]}: the rows of this image are spaced unevenly, as if blank cells "
            "were left empty. Write each blank as 0 or ."
        )


def _images_in_line(line: str, blocks: Blocks) -> list[Image]:
    words = list(_WORD.finditer(line))
    spans = [(0, len(line))]
    if "/" in line and all(_WHOLE_IMAGE.fullmatch(w[0]) and not is_cell(w[0]) for w in words):
        check_image_count(len(words))
        spans = [word.span() for word in words]
    return [image for span in spans for image in _images_in_span(line, *span, blocks)]


def _images_in_span(line: str, start: int, end: int, blocks: Blocks) -> list[Image]:
    end = start + len(line[start:end].rstrip(_PADDING).removesuffix("/"))
    spans = _between_slashes(line, start, end)
    if len(spans) > 1:
        return [whole_image(_rows(line, spans))]
    words = list(_WORD.finditer(line, start, end))
    if not all(len(word[0]) == 1 or is_cell(word[0]) for word in words):
        spans = [word.span() for word in words]
    return _listed(_rows(line, spans), blocks, Lean.FLAT, _about_zeros([w[0] for w in words]))


def _between_slashes(line: str, start: int, end: int) -> list[tuple[int, int]]:
    cuts = [
        start - 1,
        *(slash.start() for slash in re.compile("/").finditer(line, start, end)),
        end,
    ]
    return [(before + 1, after) for before, after in itertools.pairwise(cuts)]


def _rows(line: str, spans: list[tuple[int, int]]) -> list[list[Cell]]:
    rows = [_cells(line, *span) for span in spans]
    if (odd := _odd_row(rows)) is not None:
        first, last = spans[odd]
        message = _ragged(rows, odd, line[first:last])
        raise InputError(with_caret(message, line, first, last - first))
    return rows


def _odd_row(rows: list[list[Cell]]) -> int | None:
    usual = _usual_width(rows)
    return next((i for i, row in enumerate(rows) if len(row) != usual), None)


def _usual_width(rows: list[list[Cell]]) -> int:
    widths = [len(row) for row in rows[:100]]
    return max(widths, key=widths.count)


def _ragged(rows: list[list[Cell]], odd: int, text: str) -> str:
    return (
        f"row {odd + 1} has {len(rows[odd])} cells, but other rows have {_usual_width(rows)}. "
        f"Make all rows equally long.{_LOST_ZEROS * text.strip().isdecimal()}"
    )
