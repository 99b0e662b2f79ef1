"""The classes of free shapes, such as loops and trees, and the concepts that they give."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from gridmcmc.grid.images.image import Grid
from gridmcmc.grid.models.figure.ensemble import Ensemble

_MOST_CELLS = 40  # as in the core
_RANGES = [(2, 4), (3, 6), (4, 8), (6, 11), (8, 14), (10, 18), (13, 23), (17, 30), (22, 40)]
# What each corner of a shape's outline multiplies its chance by.
OUTLINES = {"any": 1.0, "straight": 0.45}
_NO_FOLD, _LEFT_RIGHT, _TOP_BOTTOM = range(3)


class Rule(NamedTuple):
    """See ShapeRule in cpp/figure/diagram.hpp."""

    connected: bool = True
    by_corners: bool = False
    no_cycles: bool = False
    thin: bool = False
    closed: bool = False
    one_hole: bool = False
    forbidden_windows: int = 0


def _windows(*pictures: str) -> int:
    return sum(1 << int(picture.replace("/", "")[::-1], 2) for picture in pictures)


@dataclass(frozen=True)
class ShapeClass:
    noun: str
    rules: tuple[Rule, ...]
    least: int
    weight: float
    may_be_straight: bool = True
    folds: tuple[tuple[int, str], ...] = ((_NO_FOLD, ""),)


_PATH = Rule(no_cycles=True, thin=True)
_STEPS = tuple(
    _PATH._replace(forbidden_windows=_windows(*bends))
    for bends in (("11/10", "01/11"), ("11/01", "10/11"))
)
_MIRRORS = (
    (_LEFT_RIGHT, ", whose left mirrors its right"),
    (_TOP_BOTTOM, ", whose top mirrors its bottom"),
)

FREE_SHAPES = {
    "connected": ShapeClass("connected shape", (Rule(),), 3, 4),
    "joined at corners": ShapeClass(
        "shape joined at sides or corners", (Rule(by_corners=True),), 2, 1, False
    ),
    "symmetric": ShapeClass("connected shape", (Rule(),), 3, 1, False, _MIRRORS),
    "tree": ShapeClass("branching tree", (Rule(no_cycles=True),), 4, 1),
    "path": ShapeClass("path", (_PATH,), 3, 2),
    "stepped path": ShapeClass("stepped path", _STEPS, 3, 1),
    "loop": ShapeClass(
        "closed loop", (Rule(thin=True, closed=True, forbidden_windows=_windows("11/11")),), 8, 2
    ),
    "slanting loop": ShapeClass(
        "closed loop with slanting sides",
        (Rule(by_corners=True, thin=True, closed=True),),
        4,
        0.5,
        False,
    ),
    "ring": ShapeClass("connected shape with one hole", (Rule(one_hole=True),), 8, 1),
    "scattered": ShapeClass("arrangement", (Rule(connected=False),), 1, 2),
}


class FreeShapeTable:
    """The core's classes, and the concepts that they give on one grid."""

    def __init__(self, grid: Grid) -> None:
        self._most = min(_MOST_CELLS, grid.rows * grid.columns * 3 // 4)
        self.classes: list[tuple[list[Rule], int, float]] = []
        self.ensembles: list[Ensemble] = []
        for name, kind in FREE_SHAPES.items():
            for outline in OUTLINES if kind.may_be_straight else ["any"]:
                self.ensembles += self._ensembles(name, kind, outline)

    def _ensembles(self, name: str, kind: ShapeClass, outline: str) -> Iterator[Ensemble]:
        variants = {}
        for fold, words in kind.folds:
            variants[words] = [len(self.classes)]
            self.classes.append((list(kind.rules), fold, OUTLINES[outline]))
        if len(variants) > 1:
            variants[" with a mirror, upright or level"] = [index for [index] in variants.values()]
        sizes = range(kind.least, self._most + 1)
        harmonic = sum(1 / size for size in sizes)
        bands = [
            range(low, min(high, self._most) + 1) for low, high in _RANGES if low in sizes[:-1]
        ]
        options = [("any", "", 1.0, sizes)]
        options += [("exact", f" of {n} cells", 1 / n / harmonic, range(n, n + 1)) for n in sizes]
        options += [("range", f" of {b[0]} to {b[-1]} cells", 1 / len(bands), b) for b in bands]
        straight = ", with few corners" * (outline == "straight")
        for words, classes in variants.items():
            for binding, amount, prior, band in options:
                yield Ensemble(
                    f"any {kind.noun}{amount.replace('of 1 cells', 'of 1 cell')}{words}{straight}",
                    "free shape",
                    (("free_shapes", name), ("outlines", outline), ("areas", binding)),
                    True,
                    prior / len(variants),
                    [(_MOST_CELLS + 1) * index + size for index in classes for size in band],
                    [1 / size for size in band] * len(classes),
                )
