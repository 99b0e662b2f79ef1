"""The patterns: ways to tie cells together, and the concepts that they give on a grid."""

import itertools
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass

from gridmcmc.grid.images.image import MAX_SIDE, SMALL_SIDE, Grid
from gridmcmc.grid.models.figure.ensemble import Ensemble
from gridmcmc.grid.models.figure.families import at, block, with_stride

INDEPENDENT = "independent cells"

Tying = list[list[int]]  # groups of tied cells, each of which is MAX_SIDE * row + column
Tyings = Callable[[int, int], "list[Tying] | Crossings"]  # for a height and a width
Boards = tuple[list[int], int]  # for the core: a tying's groups, and cells that are always inked

LEVELS = (0.1, 0.3, 0.5, 0.7, 0.9)  # a group's chances of ink, as in the core
# Weights over those levels.
DENSITIES = {
    "any": (1, 2, 3, 2, 1),
    "sparse": (1, 2, 0, 0, 0),
    "half": (0, 0, 1, 0, 0),
    "dense": (0, 0, 0, 2, 1),
}
_DENSITY_WORDS = {"any": "", "sparse": "sparse ", "half": "", "dense": "dense "}
_BITS = {MAX_SIDE * r + c: 1 << bit for bit in range(64) for r, c in [divmod(bit, SMALL_SIDE)]}


@dataclass(frozen=True)
class Pattern:
    """`variants` has each direction or period, by its description."""

    variants: dict[str, Tyings]
    weight: float
    either: str | None = None  # the description if the variant is drawn anew for each image
    in_windows: bool = True
    fills_grid: bool = True  # if so, exchanging ink and blank gives nothing new


def _tied(label: Callable[[int, int, int, int], Hashable], square: bool = False) -> Tyings:
    """Cells with one label are tied. It is a function of (top, left, bottom, right) margins."""

    def tyings(height: int, width: int) -> list[Tying]:
        if square and height != width:
            return []
        groups: dict[Hashable, list[int]] = {}
        for row, column in itertools.product(range(height), range(width)):
            key = label(row, column, height - 1 - row, width - 1 - column)
            groups.setdefault(key, []).append(MAX_SIDE * row + column)
        return [list(groups.values())] if len(groups) < height * width else []

    return tyings


def _repeating(rows: int, columns: int) -> Tyings:
    return _tied(lambda t, l, *_: (t % rows, l % columns))  # noqa: E741


@dataclass(frozen=True)
class Crossings:
    """A few lines of one direction are picked, and those of the other are inked at random.

    A large grid has too many of these tyings to list their cells.
    """

    height: int
    width: int

    @staticmethod
    def picks(lines: Sequence[int]) -> list[tuple[int, ...]]:
        counts = range(1, min(len(lines) // 2, 3) + 1)
        return [picked for count in counts for picked in itertools.combinations(lines, count)]

    def boards(self) -> list[Boards]:
        rows = [
            with_stride(block(1, self.width) * at(row, 0), SMALL_SIDE) for row in range(self.height)
        ]
        columns = [
            with_stride(block(self.height, 1), SMALL_SIDE) << column for column in range(self.width)
        ]
        return [
            ([line & ~ink for line in others], ink)
            for lines, others in ((rows, columns), (columns, rows))
            for ink in map(sum, self.picks(lines))
        ]


def _tile_twice(side: int) -> Tyings:
    def tyings(height: int, width: int) -> list[Tying]:
        height, width = _largest_window(height, width)
        cells = [MAX_SIDE * row + column for row in range(side) for column in range(side)]
        return [
            [[cell + max(-right, 0), cell + MAX_SIDE * down + max(right, 0)] for cell in cells]
            for down in range(height - side + 1)
            for right in range(side - width, width - side + 1)
            if down >= side or right >= side or (down and right <= -side)
        ]

    return tyings


def _largest_window(height: int, width: int) -> tuple[int, int]:
    """Without a limit, the work would grow faster than the grid."""
    return min(height, SMALL_SIDE), min(width, SMALL_SIDE)


PATTERNS = {
    "mirror": Pattern(
        {
            "whose left mirrors its right": _tied(lambda t, le, b, r: (t, min(le, r))),
            "whose top mirrors its bottom": _tied(lambda t, le, b, r: (min(t, b), le)),
        },
        4,
        "with a mirror, upright or level",
    ),
    "diagonal mirror": Pattern(
        {
            "mirrored in its falling diagonal": _tied(
                lambda t, le, *_: min((t, le), (le, t)), True
            ),
            "mirrored in its rising diagonal": _tied(
                lambda t, le, b, r: min((t, le), (r, b)), True
            ),
        },
        1,
        "mirrored in either diagonal",
    ),
    "both mirrors": Pattern(
        {"with both mirrors": _tied(lambda t, le, b, r: (min(t, b), min(le, r)))}, 2
    ),
    "all mirrors": Pattern(
        {
            "with all four mirrors": _tied(
                lambda t, le, b, r: frozenset((min(t, b), min(le, r))), True
            )
        },
        1,
    ),
    "half turn": Pattern(
        {"that is the same after a half turn": _tied(lambda t, le, b, r: min((t, le), (b, r)))}, 1
    ),
    "quarter turn": Pattern(
        {
            "that is the same after a quarter turn": _tied(
                lambda t, le, b, r: min((t, le), (le, b), (b, r), (r, t)), True
            )
        },
        1,
    ),
    "stripes": Pattern(
        {
            "of vertical stripes": _repeating(1, MAX_SIDE),
            "of horizontal stripes": _repeating(MAX_SIDE, 1),
        },
        4,
        "of stripes, vertical or horizontal",
    ),
    "diagonal stripes": Pattern(
        {
            "of falling diagonal stripes": _tied(lambda t, le, *_: t - le),
            "of rising diagonal stripes": _tied(lambda t, le, *_: t + le),
        },
        1,
        "of diagonal stripes, either way",
        in_windows=False,
    ),
    "rings": Pattern({"of nested frames": _tied(lambda *gaps: min(gaps))}, 0.5),
    "repeating rows": Pattern(
        {f"whose rows repeat after {n}": _repeating(n, MAX_SIDE) for n in (2, 3, 4)},
        1,
        in_windows=False,
    ),
    "repeating columns": Pattern(
        {f"whose columns repeat after {n}": _repeating(MAX_SIDE, n) for n in (2, 3, 4)},
        1,
        in_windows=False,
    ),
    "repeating tile": Pattern(
        {
            f"of one {h}x{w} tile, repeated": _repeating(h, w)
            for h, w in [(2, 2), (2, 3), (3, 2), (3, 3), (4, 4)]
        },
        3,
        in_windows=False,
    ),
    "tile twice": Pattern(
        {f"of one {n}x{n} tile, placed twice": _tile_twice(n) for n in (2, 3, 4)},
        1,
        None,
        False,
        False,
    ),
    "rows and columns": Pattern({"of whole rows and columns": Crossings}, 1, None, False, False),
}


class PatternTable:
    """The patterns on one grid, and the concepts that mix them."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self.patterns: list[tuple[list[Tying] | Crossings, bool]] = []
        self.ensembles = [*self._independent()]
        for name, pattern in PATTERNS.items():
            self.ensembles += self._ensembles(name, pattern)

    def for_core(self) -> list[tuple[list[Boards], bool]]:
        return [(_boards(tyings), may_be_plain) for tyings, may_be_plain in self.patterns]

    def _add(self, tyings: list[Tying] | Crossings, may_be_plain: bool = False) -> list[int]:
        if not tyings:
            return []
        self.patterns.append((tyings, may_be_plain))
        return [len(self.patterns) - 1]

    def _independent(self) -> Iterator[Ensemble]:
        rows, columns = self._grid
        cells = [[MAX_SIDE * row + column] for row in range(rows) for column in range(columns)]
        only = self._add([cells], may_be_plain=True)
        for density in DENSITIES:
            name = {"any": "", "half": ", half of them inked"}.get(density, f", {density}")
            factors = (("densities", density),)
            yield _ensemble(INDEPENDENT + name, INDEPENDENT, factors, 1, only, density, False)

    def _ensembles(self, name: str, pattern: Pattern) -> Iterator[Ensemble]:
        rows, columns = self._grid
        sizes = itertools.product(*(range(2, side + 1) for side in _largest_window(rows, columns)))
        boxes = [box for box in sizes if pattern.in_windows and box not in ((2, 2), self._grid)]
        # For each description, the patterns over the whole grid and over each window.
        found = {
            words: (self._add(tie(rows, columns)), {box: self._add(tie(*box)) for box in boxes})
            for words, tie in pattern.variants.items()
        }
        if pattern.either:
            wholes, windows = zip(*found.values(), strict=True)
            found[pattern.either] = (
                _joined(wholes),
                {b: _joined([w[b] for w in windows]) for b in boxes},
            )
        for words, (whole, by_box) in found.items():
            sized = {box: indices for box, indices in by_box.items() if indices}
            extents = [
                ("", "whole grid", 1.0, whole),
                (", in a window of any size", "window", 0.5, _joined([*sized.values()])),
            ]
            extents += [
                (f", in a {h}x{w} window", "window", 0.5 / len(sized), sized[h, w])
                for h, w in sized
            ]
            for (place, extent, share, indices), density in itertools.product(extents, DENSITIES):
                if indices and (density == "any" or share >= 0.5):
                    factors = (("patterns", name), ("extents", extent), ("densities", density))
                    half = ", half inked" * (density == "half")
                    yield _ensemble(
                        f"any {_DENSITY_WORDS[density]}pattern {words}{place}{half}",
                        "pattern",
                        factors,
                        share / len(found),
                        indices,
                        density,
                        extent == "window" or not pattern.fills_grid,
                    )


def _boards(tyings: list[Tying] | Crossings) -> list[Boards]:
    if isinstance(tyings, Crossings):
        return tyings.boards()
    bit = _BITS.__getitem__
    return [([sum(map(bit, group)) for group in tying], 0) for tying in tyings]


def _joined(lists: Sequence[list[int]]) -> list[int]:
    return [index for indices in lists for index in indices]


def _ensemble(
    name: str,
    kind: str,
    factors: tuple[tuple[str, str], ...],
    prior: float,
    patterns: list[int],
    density: str,
    has_inverse: bool,
) -> Ensemble:
    levels = [(level, weight) for level, weight in enumerate(DENSITIES[density]) if weight]
    indices = [
        len(DENSITIES[density]) * pattern + level for pattern in patterns for level, _ in levels
    ]
    weights = [float(weight) for _, weight in levels] * len(patterns)
    return Ensemble(name, kind, factors, has_inverse, prior, indices, weights)
