"""Images as text for a terminal."""

import shutil
from collections.abc import Sequence

from gridmcmc.grid.images.image import Image

_GAP = "    "


def _picture_lines(image: Image, marked: Image | None = None) -> list[str]:
    """Cells that are inked in `marked` show as + if they have ink, and as o if they lack it."""
    marks = (marked or Image(image.grid, 0)).cells()
    return [
        " ".join(
            "?" if ink is None else ("o+" if mark else ".#")[ink]
            for ink, mark in zip(row, flags, strict=True)
        )
        for row, flags in zip(image.cells(), marks, strict=True)
    ]


def side_by_side(images: Sequence[Image], marked: Sequence[Image] = ()) -> str:
    """Indented, and wrapped to the terminal's width."""
    pictures = [
        _picture_lines(image, marked[i] if marked else None) for i, image in enumerate(images)
    ]
    if not pictures:
        return ""
    fitting = max(1, shutil.get_terminal_size().columns // (len(pictures[0][0]) + len(_GAP)))
    return "\n\n".join(
        "\n".join("  " + _GAP.join(row) for row in zip(*pictures[i : i + fitting], strict=True))
        for i in range(0, len(pictures), fitting)
    )
