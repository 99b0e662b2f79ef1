"""The built-in families of shapes. Bit 32 * row + column of a shape is the cell."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from gridmcmc.grid.images.image import MAX_SIDE, SMALL_SIDE
from gridmcmc.grid.models.stamps import stamp_bits

SIZE, CHOICE, DETAIL = range(3)  # the core's kinds of parameter
FORM = "form"  # a choice that is named by its picture

# The values of the parameters, and their shape.
Rows = Iterable[tuple[tuple[int, ...], int]]


@dataclass(frozen=True)
class Family:
    """`rows(side)` lists at least the shapes that fit a square of that side."""

    parameters: Mapping[str, int]
    rows: Callable[[int], Rows]
    simple: bool = False  # whether its large shapes may be the second of two parts
    weight: float = 1.0
    facing: tuple[str, str] | None = None  # words for its only two orientations
    labels: Mapping[str, Sequence[object]] = field(default_factory=dict)  # of a choice's values
    poses: Mapping[str, str] = field(default_factory=dict)  # better words for some orientations


def at(row: int, column: int) -> int:
    return 1 << MAX_SIDE * row + column


def with_stride(shape: int, stride: int) -> int:
    """As the bits of an image, on a grid that has this stride and holds the shape."""
    rows = np.frombuffer(shape.to_bytes(MAX_SIDE**2 // 8, "little"), f"u{stride // 8}")
    return int.from_bytes(rows[:: MAX_SIDE // stride].tobytes(), "little")


@cache
def block(height: int, width: int) -> int:
    return ((1 << width) - 1) * (at(height, 0) // (at(1, 0) - 1))


def frame(height: int, width: int) -> int:
    return block(height, width) - block(height - 2, width - 2) * at(1, 1)


def bars(height: int, width: int, row: int, column: int) -> int:
    return block(1, width) * at(row, 0) | block(height, 1) << column


@cache
def falling(length: int) -> int:
    return sum(at(i, i) for i in range(length))


@cache
def rising(length: int) -> int:
    return sum(at(length - 1 - i, i) for i in range(length))


def where(height: int, width: int, is_ink: Callable[[int, int], bool]) -> int:
    return sum(at(r, c) for r in range(height) for c in range(width) if is_ink(r, c))


def stairs(step: int, strokes: int) -> int:
    """Strokes go right and down in turn, and each adds `step` cells."""
    across = sum(block(1, step + 1) * at(i * step, i * step) for i in range((strokes + 1) // 2))
    return across | sum(
        block(step + 1, 1) * at(i * step, (i + 1) * step) for i in range(strokes // 2)
    )


def _by_size(least: int, shape: Callable[[int], int], step: int = 1) -> Callable[[int], Rows]:
    return lambda side: (((n,), shape(n)) for n in range(least, side + 1, step))


def _by_box(
    height: int, width: int, shape: Callable[[int, int], int], step: int = 1
) -> Callable[[int], Rows]:
    def rows(side: int) -> Rows:
        boxes = itertools.product(range(height, side + 1), range(width, side + 1, step))
        return ((box, shape(*box)) for box in boxes)

    return rows


def _crosses(side: int) -> Rows:
    for height, width in itertools.product(range(3, side + 1), repeat=2):
        for row, column in itertools.product(range(1, height - 1), range(1, width - 1)):
            yield (height, width, SMALL_SIDE * row + column), bars(height, width, row, column)


def _oblique_crosses(side: int) -> Rows:
    """Two diagonal strokes that cross, in a cell or between four."""
    for first, second in itertools.product(range(3, side + 1), repeat=2):
        # The strokes' distances from their tops to the crossing, in half cells.
        for down in range(1, 2 * first - 2):
            for other in range(2 - down % 2, 2 * second - 2, 2):
                top, left = (down - other) // 2, (down + other) // 2 - second + 1
                height = max(first, top + second) - min(0, top)
                if max(height, max(first, left + second) - min(0, left)) <= side:
                    shape = falling(first) * at(max(-top, 0), max(-left, 0))
                    shape |= rising(second) * at(max(top, 0), max(left, 0))
                    yield (first, second, 16 * down + other), shape


def _all_stairs(side: int) -> Rows:
    for step in range(2, 4):
        for strokes in range(3, 2 * ((side - 1) // step) + 1):
            yield (step, strokes), stairs(step, strokes)


def _parallels(side: int) -> Rows:
    for length, gap in itertools.product(range(2, side + 1), range(1, side - 1)):
        yield (length, gap), block(1, length) * (1 + at(gap + 1, 0))


# One of each polyomino of three to five cells; the core turns them.
_POLYOMINOES = """
    ### ##/#.
    #### ##/## ###/.#. ###/#.. .##/##.
    ##### ####/#... ####/.#.. ###./..## ###/##. ###/#.# ###/.#./.#. ###/#../#.. .##/##./.#.
    #../##./.## .#./###/.#. ##./.#./.##
"""


def picture_of(shape: int, stride: int = SMALL_SIDE) -> str:
    cells = {divmod(bit, stride) for bit in range(shape.bit_length()) if shape >> bit & 1}
    rows, columns = (range(min(ends), max(ends) + 1) for ends in zip(*cells, strict=True))
    return "/".join("".join(".#"[(r, c) in cells] for c in columns) for r in rows)


def _polyominoes(side: int) -> Iterator[tuple[tuple[int, int], int]]:
    for form, picture in enumerate(_POLYOMINOES.split()):
        yield (picture.count("#"), form), stamp_bits(picture, MAX_SIDE)


def _diamond(size: int, is_filled: bool) -> int:
    def is_ink(row: int, column: int) -> bool:
        beyond = (abs(2 * row - size + 1) + abs(2 * column - size + 1)) // 2 - size // 2
        return beyond == 0 or (is_filled and beyond < 0)

    return where(size, size, is_ink)


def _pyramid(width: int) -> int:
    height = (width + 1) // 2
    return sum(block(1, width - 2 * up) * at(height - 1 - up, up) for up in range(height))


_CHECKS = where(MAX_SIDE, MAX_SIDE, lambda r, c: (r + c) % 2 == 0)
_SIZE, _LENGTH, _WIDTH = {"size": SIZE}, {"length": SIZE}, {"width": SIZE}
_BOX = {"height": SIZE, "width": SIZE}
_LEVEL = ("horizontal", "vertical")
# An H is its own mirror image, but that at an even height its bar lies just under the middle.
_H_POSES = {
    "upside down": "with the bar high if it has no middle row",
    "turned left": "on its side",
    "turned right": "on its side, with the bar to the left if it has no middle column",
}

FAMILIES: dict[str, Family] = {
    "dot": Family({}, lambda _: [((), 1)], True, 2),
    "line": Family(_LENGTH, _by_size(2, lambda n: block(1, n)), True, 4, _LEVEL),
    "diagonal line": Family(_LENGTH, _by_size(2, falling), True, 3, ("falling", "rising")),
    "square": Family(_SIZE, _by_size(2, lambda n: block(n, n)), True, 3),
    "rectangle": Family(_BOX, _by_box(2, 2, block), True, 3),
    "square frame": Family(_SIZE, _by_size(3, lambda n: frame(n, n)), True, 2),
    "frame": Family(_BOX, _by_box(3, 3, frame), weight=2),
    "corner": Family(_SIZE, _by_size(2, lambda n: bars(n, n, n - 1, 0)), True),
    "L": Family(_BOX, _by_box(2, 2, lambda h, w: bars(h, w, h - 1, 0)), weight=2),
    "T": Family(_BOX, _by_box(2, 3, lambda h, w: bars(h, w, 0, w // 2), 2), weight=2),
    "U": Family(_BOX, _by_box(2, 3, lambda h, w: bars(h, w, h - 1, 0) | block(h, 1) << w - 1)),
    "H": Family(
        _BOX,
        _by_box(3, 3, lambda h, w: bars(h, w, h // 2, 0) | block(h, 1) << w - 1),
        weight=0.5,
        poses=_H_POSES,
    ),
    "Z": Family(
        _SIZE, _by_size(3, lambda n: rising(n) | block(1, n) * (1 + at(n - 1, 0))), weight=0.5
    ),
    "plus": Family(_SIZE, _by_size(3, lambda n: bars(n, n, n // 2, n // 2), 2), True, 2),
    "cross": Family(_BOX | {"crossing": DETAIL}, _crosses),
    "X": Family(_SIZE, _by_size(3, lambda n: falling(n) | rising(n)), True, 2),
    "oblique cross": Family(_LENGTH | {"other length": SIZE, "crossing": DETAIL}, _oblique_crosses),
    "V": Family(
        _WIDTH, _by_size(3, lambda n: falling((n + 1) // 2) | rising((n + 1) // 2) << n // 2)
    ),
    "triangle": Family(_SIZE, _by_size(2, lambda n: where(n, n, lambda r, c: c <= r))),
    "triangle outline": Family(
        _SIZE, _by_size(4, lambda n: bars(n, n, n - 1, 0) | falling(n)), weight=0.5
    ),
    "pyramid": Family(_WIDTH, _by_size(3, _pyramid)),
    "diamond": Family(_SIZE, _by_size(3, lambda n: _diamond(n, False))),
    "filled diamond": Family(_SIZE, _by_size(3, lambda n: _diamond(n, True)), weight=0.5),
    "staircase": Family(
        _LENGTH, lambda side: (((n + 1,), stairs(1, n)) for n in range(3, 2 * side - 1)), weight=2
    ),
    "wide staircase": Family({"step": SIZE, "number of strokes": SIZE}, _all_stairs, weight=0.5),
    "zigzag": Family(_LENGTH, _by_size(3, lambda n: where(2, n, lambda r, c: (r + c) % 2 == 1))),
    "dotted line": Family(
        _LENGTH, _by_size(3, lambda n: block(1, n) & _CHECKS, 2), False, 0.5, _LEVEL
    ),
    "pair of parallel lines": Family(_LENGTH | {"gap": SIZE}, _parallels, facing=_LEVEL),
    "set of four corners": Family(
        _BOX, _by_box(3, 3, lambda h, w: (1 + at(0, w - 1)) * (1 + at(h - 1, 0))), weight=0.5
    ),
    "checkerboard": Family(_BOX, _by_box(3, 3, lambda h, w: block(h, w) & _CHECKS), weight=0.5),
    "small shape": Family({"area": SIZE, FORM: CHOICE}, _polyominoes, weight=4),
}
