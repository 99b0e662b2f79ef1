"""Images as text for a terminal."""

import math
import shutil
from collections.abc import Sequence

from gridmcmc.grid.images.image import Image

_GAP = "    "


def _picture_lines(image: Image, marked: Image | None, between: str) -> list[str]:
    """Cells that are inked in `marked` show as + if they have ink, and as o if they lack it."""
    marks = (marked or Image(image.grid, 0)).cells()
    return [
        between.join(
            "?" if ink is None else ("o+" if mark else ".#")[ink]
            for ink, mark in zip(row, flags, strict=True)
        )
        for row, flags in zip(image.cells(), marks, strict=True)
    ]


def side_by_side(images: Sequence[Image], marked: Sequence[Image] = (), indent: int = 2) -> str:
    """Wrapped to the terminal's width. Cells are set closer if one picture would not fit."""
    if not images:
        return ""
    room = shutil.get_terminal_size().columns - indent
    between = " " * (2 * images[0].grid.columns - 1 <= room)
    pictures = [
        _picture_lines(image, marked[i] if marked else None, between)
        for i, image in enumerate(images)
    ]
    fitting = max(1, (room + len(_GAP)) // (len(pictures[0][0]) + len(_GAP)))
    return "\n\n".join(
        "\n".join(
            " " * indent + _GAP.join(row) for row in zip(*pictures[i : i + fitting], strict=True)
        )
        for i in range(0, len(pictures), fitting)
    )


def cell_table(rows: Sequence[Sequence[str]]) -> str:
    """Equally wide texts, one for each cell. Columns that do not fit go below, under a heading."""
    columns = len(rows[0])
    fitting = max(1, (shutil.get_terminal_size().columns - 1) // (len(rows[0][0]) + 1))
    size = math.ceil(columns / math.ceil(columns / fitting))
    lines = []
    for first in range(0, columns, size):
        lines += [f"  columns {first + 1} to {min(first + size, columns)}"] * (size < columns)
        lines += ["  " + " ".join(row[first : first + size]) for row in rows]
    return "\n".join(lines)
