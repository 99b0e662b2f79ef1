"""Named pictures of shapes: the stamps of a grammar, and the figure model's own families."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from gridmcmc.errors import InputError, brief
from gridmcmc.grid.images.image import SMALL_SIDE, Image

_MOST_STAMPS = 99
_NAME = re.compile(r"[^\W\d][\w-]{0,39}")
_ROW_BREAK = re.compile(r"\s*[/\n]\s*")
_MARKS = str.maketrans("10", "#.", " \t,")


def checked_stamps(stamps: Any) -> dict[str, str]:
    """Names in lower case and in order, each with its picture in # and . without blank margins."""
    if not isinstance(stamps, Mapping) or len(stamps) > _MOST_STAMPS:
        raise InputError(
            f"stamps is {brief(stamps)}, but must be a table of up to {_MOST_STAMPS} named "
            'pictures, such as {"tee": "###/.#."}.'
        )
    pictures: dict[str, str] = {}
    for given, picture in stamps.items():
        name = given.lower() if isinstance(given, str) else ""
        if not _NAME.fullmatch(name) or name == "any":
            raise InputError(
                f"a stamp is named {brief(given)}. Use one word of up to 40 letters and digits "
                'that begins with a letter, other than "any".'
            )
        if name in pictures:
            raise InputError(f"stamps: {name} is given twice. Give it once.")
        pictures[name] = checked_picture(f"stamps.{name}", picture)
    return dict(sorted(pictures.items()))


def stamp_bits(picture: str, stride: int = SMALL_SIDE) -> int:
    """A checked picture as the core's bitboard."""
    rows = enumerate(picture.split("/"))
    return sum(1 << stride * r + c for r, row in rows for c, x in enumerate(row) if x == "#")


def checked_picture(name: str, picture: Any) -> str:
    rows = [row.translate(_MARKS) for row in _rows(picture)]
    if not rows or any(row.strip("#.") or len(row) != len(rows[0]) for row in rows):
        raise InputError(
            f"{name} is {brief(picture)}, but must be equally long rows of # and . (or 1 and 0), "
            'such as "###/.#.".'
        )
    ink = [(r, c) for r, row in enumerate(rows) for c, x in enumerate(row) if x == "#"]
    if not ink:
        raise InputError(f"{name} has no ink. Mark its cells with # or 1.")
    (top, left), (bottom, right) = np.min(ink, axis=0), np.max(ink, axis=0)
    if max(bottom - top, right - left) >= SMALL_SIDE:
        raise InputError(f"{name} spans more than {SMALL_SIDE} cells, the limit. Make it smaller.")
    return "/".join(row[left : right + 1] for row in rows[top : bottom + 1])


def _rows(picture: Any) -> list[str]:
    """From text, an image, an array, or a list of rows. Anything else has no rows."""
    if isinstance(picture, str | Image):
        return _ROW_BREAK.split(str(picture).strip())
    if isinstance(picture, np.ndarray):
        picture = picture.tolist()
    if not isinstance(picture, list | tuple):
        return []
    if all(isinstance(row, list | tuple) for row in picture):
        return ["".join("#" if x == 1 else "." if x == 0 else "?" for x in row) for row in picture]
    return list(picture) if all(isinstance(row, str) for row in picture) else []
