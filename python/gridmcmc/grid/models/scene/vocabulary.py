"""The scene model's primitives, with their words and weights. The core computes them."""

from collections.abc import Callable, Iterable
from enum import IntEnum
from itertools import combinations
from typing import NamedTuple

from gridmcmc.grid.images.image import SMALL_SIDE
from gridmcmc.grid.models.stamps import stamp_bits


class Use(IntEnum):
    """What a primitive does with its measure, as in the core."""

    ENGINE, AT_LEAST, EQUALS, LIKE, MOST, LEAST, TIED = range(7)
    SAME, GREATER, LESS, EXTREMES, RELATION, VALUES = range(7, 13)


class Word(NamedTuple):
    """In `text`, {} stands for a value or for another object, and (s) for a plural's ending."""

    text: str
    weight: float
    measure: str
    use: Use = Use.AT_LEAST
    number: int = 1
    other: str = ""
    own: Callable[[list[int]], list[int]] | None = None  # a user's function, in place of `measure`


def _words(use: Use, *rows: tuple[str, float, str]) -> list[Word]:
    return [Word(*row, use) for row in rows]


def _bounds(text: str, weight: float, measure: str, numbers: Iterable[int]) -> list[Word]:
    return [Word(text.format(f"at least {n}"), weight, measure, number=n) for n in numbers]


def _like(text: str, weight: float, picture: str, measure: str = "turned skeleton") -> Word:
    return Word(text, weight, measure, Use.LIKE, stamp_bits(picture))


_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"]
_ORDINALS += [f"{n}th" for n in range(9, 17)]
_SIDES = ("top", "bottom", "left", "right")
_WAYS = {"up": "upward", "down": "downward", "left": "to the left", "right": "to the right"}

# What an object can be called.
NOUNS = [
    Word("dot", 3, "size", Use.EQUALS),
    Word("line", 2, "line"),
    Word("horizontal line", 1, "horizontal"),
    Word("vertical line", 1, "vertical"),
    Word("square", 2, "square"),
    Word("rectangle", 2, "rectangle"),
    _like("frame", 2, "###/#.#/###"),
    _like("cross", 1, ".#./###/.#."),
    _like("corner", 1, "##/#."),
]

ROLES = [
    Word("largest", 3, "size", Use.MOST),
    Word("smallest", 3, "size", Use.LEAST),
    Word("highest", 1, "top", Use.LEAST),
    Word("lowest", 1, "bottom", Use.LEAST),
    Word("leftmost", 1, "left", Use.LEAST),
    Word("rightmost", 1, "right", Use.LEAST),
]


def as_tests(nouns: Iterable[Word]) -> list[Word]:
    return [noun._replace(text=f"is a {noun.text}", weight=2 * noun.weight) for noun in nouns]


# Of an object, or of all ink as one figure.
TESTS = [
    *as_tests(NOUNS),
    _like("is a small plus", 2, ".#./###/.#.", "shape"),
    _like("is a triangle", 1, "#../##./###", "turned outline"),
    _like("is a pyramid", 1, "..#../.###./#####", "turned outline"),
    _like("is a diamond", 1, "..#../.#.#./#...#/.#.#./..#..", "turned outline"),
    _like("is an X", 1, "#.#/.#./#.#", "turned outline"),
    _like("is a T", 1, "###/.#."),
    _like("is a U", 1, "###/#.#"),
    *_words(
        Use.AT_LEAST,
        ("is a diagonal line", 2, "diagonal"),
        ("is a path", 3, "path"),
        ("is a closed loop", 3, "loop"),
        ("has a hole", 4, "holes"),
        ("has a branch", 2, "junctions"),
        ("has a loose end", 2, "ends"),
        ("has a thick part", 5, "blocks"),
        ("is thick throughout", 2, "thick"),
        ("is convex", 3, "convex"),
        ("is joined by sides", 5, "joined by sides"),
        ("is joined by corners alone", 2, "only corners"),
        ("has a rising slant", 1, "rising"),
        ("has a falling slant", 1, "falling"),
        ("is all on its rim", 1, "on its rim"),
        ("has ink at its centre", 1, "inked centre"),
        ("has a stroke across it", 1, "full rows"),
        ("has a stroke down it", 1, "full columns"),
        ("is taller than wide", 2, "tall"),
        ("is wider than tall", 2, "wide"),
        ("is as tall as wide", 3, "as tall as wide"),
        ("has an even number of cells", 0.5, "even"),
        ("is symmetric left to right", 5, "left-right"),
        ("is symmetric top to bottom", 4, "up-down"),
        ("is symmetric about its falling diagonal", 1.5, "falling mirror"),
        ("is symmetric about its rising diagonal", 1.5, "rising mirror"),
        ("is symmetric", 2, "mirrors"),
        ("is the same after a half turn", 2, "half turn"),
        ("is the same after a quarter turn", 2, "quarter turn"),
        ("is at an edge", 2, "edges"),
        ("is in a corner", 2, "in a corner"),
        ("is centred", 1, "centred"),
        ("is level with the centre", 0.5, "level with the centre"),
        ("is in line with the centre", 0.5, "in line with the centre"),
        *((f"is in the {side} half", 1, f"{side} half") for side in _SIDES),
        *((f"has a flat {side} side", 1, f"flat {side}") for side in _SIDES),
        *((f"is open {word}", 1, f"open {way}") for way, word in _WAYS.items()),
        *((f"has a tip that points {word}", 0.5, f"tips {way}") for way, word in _WAYS.items()),
        *(
            (f"has a {a} {b} corner", 0.5, f"{a} {b} corner")
            for a in _SIDES[:2]
            for b in _SIDES[2:]
        ),
    ),
    *(Word(f"is at the {side} edge", 2, side, Use.EQUALS, 0) for side in _SIDES),
    *(Word(f"has {n} cells", 0.5, "size", Use.EQUALS, n) for n in range(2, 7)),
]


def _steps(first: int, last: int) -> list[int]:
    """Every number up to 8, and then ever fewer."""
    numbers = (*range(SMALL_SIDE + 1), 10, 12, 14, 16, 20, 24, 28, 32)
    return [n for n in numbers if first <= n <= last]


def bounds(side: int) -> list[Word]:
    sizes = [3, 4, 5, 6, 7, 8, 10, 12, 15, 19, 24, 32, 44, 60, 80, 110, 160, 240, 360]
    return [
        *_bounds("has {} cells", 1, "size", [n for n in sizes if n <= side**2 / 2]),
        *_bounds("is {} cells high", 1, "height", _steps(2, side)),
        *_bounds("is {} cells wide", 1, "width", _steps(2, side)),
        *_bounds("is {} cells long", 1, "length", _steps(3, side - 1)),
        *_bounds("is {} cells each way", 1, "breadth", _steps(2, side - 2)),
        *_bounds("has {} loose ends", 0.5, "ends", _steps(2, side * 2 // 3)),
        *_bounds("has {} holes", 0.5, "holes", _steps(2, side // 2 - 1)),
        *_bounds(
            "has {} corners",
            0.5,
            "corners",
            [n for n in (6, 7, 9, 12, 16, 22, 30, 40) if n <= 1.5 * side],
        ),
    ]


# A measure is seldom the same by chance, so it needs little weight to be learnt.
MEASURES = _words(
    Use.VALUES,
    ("has {} cell(s)", 2, "size"),
    ("is {} cell(s) high", 1, "height"),
    ("is {} cell(s) wide", 1, "width"),
    ("is {} cell(s) long", 0.5, "length"),
    ("is {} cell(s) the short way", 0.5, "breadth"),
    ("has {} hole(s)", 3, "holes"),
    ("has {} cell(s) in holes", 0.2, "hole cells"),
    ("has {} loose end(s)", 3, "ends"),
    ("has {} junction(s)", 2, "junctions"),
    ("has {} corners", 1, "corners"),
    ("has {} stroke(s) across it", 1, "full rows"),
    ("has {} stroke(s) down it", 1, "full columns"),
    ("is at {} edge(s)", 0.2, "edges"),
    *((f"has {{}} tip(s) pointing {word}", 0.5, f"tips {way}") for way, word in _WAYS.items()),
    ("has the shape {}", 1, "shape"),
    ("has the shape {}, in any orientation", 1, "turned shape"),
    ("has the shape {}, stretched", 0.5, "skeleton"),
    ("has the shape {}, stretched and in any orientation", 0.5, "turned skeleton"),
    ("has the outline of {}, at any size", 1.5, "outline"),
    ("has the outline of {}, at any size and in any orientation", 1.5, "turned outline"),
)

# Of the figure alone.
COUNT = Word("{} object(s)", 25, "objects", Use.VALUES)
VARIETY = Word("has objects of {} shape(s)", 3, "different shapes", Use.VALUES)


def arrangements(side: int) -> list[Word]:
    return [
        *_bounds("has {} objects", 4, "objects", _steps(2, 6 if side == SMALL_SIDE else 2 * side)),
        Word("has an even number of objects", 1, "even count"),
        Word("has its objects in a line", 2, "in a line"),
        Word("has its objects evenly spaced", 2, "evenly spaced"),
    ]


# Which pairs a relation is said of: a subject, and after the bar its object.
ORDERS = [
    Word("every object|those to its right", 1, "left of", Use.RELATION),
    Word("every object|those below it", 1, "above", Use.RELATION),
    Word("the leftmost object|the rightmost", 1, "left", Use.EXTREMES),
    Word("the highest object|the lowest", 1, "top", Use.EXTREMES),
    Word("the smallest object|the largest", 2, "size", Use.EXTREMES),
]

RELATIONS = [
    *_words(
        Use.SAME,
        ("has the same shape as {}", 6, "shape"),
        ("is congruent with {}", 3, "turned shape"),
        ("is a stretched copy of {}", 1, "turned skeleton"),
        ("has as many cells as {}", 3, "size"),
        ("is as high as {}", 1.5, "height"),
        ("is as wide as {}", 1.5, "width"),
        ("has as many holes as {}", 0.5, "holes"),
        *((f"has its {side} side in line with {{}}", 1.5, side) for side in _SIDES),
    ),
    *_words(
        Use.GREATER,
        ("is larger than {}", 2, "size"),
        ("is taller than {}", 1, "height"),
        ("is wider than {}", 1, "width"),
    ),
    Word("is the left-right mirror image of {}", 2, "left-right image", Use.SAME, other="shape"),
    Word("is the upside-down image of {}", 1.5, "up-down image", Use.SAME, other="shape"),
    Word("is a half turn of {}", 1, "half turn image", Use.SAME, other="shape"),
    Word("is a quarter turn of {}", 1, "quarter turn images", Use.SAME, other="half turn images"),
    *_words(
        Use.RELATION,
        ("is an enlargement of {}", 2, "enlarged"),
        ("is above {}", 2, "above"),
        ("is below {}", 2, "below"),
        ("is to the left of {}", 2, "left of"),
        ("is to the right of {}", 2, "right of"),
        ("has a row in common with {}", 2, "share rows"),
        ("has a column in common with {}", 2, "share columns"),
        ("is level with {}", 1.5, "level"),
        ("is centred above or below {}", 1.5, "in line"),
        ("is on a diagonal with {}", 1, "diagonal"),
        ("is inside {}", 4, "inside"),
        ("is around {}", 1, "around"),
        ("is within the box of {}", 1.5, "within"),
        ("is next to {}", 2, "near"),
        ("is far from {}", 1, "far"),
        ("is parallel to {}", 3, "parallel"),
        ("is crosswise to {}", 1, "crosswise"),
    ),
]

# Of objects on a grid of over 8x8, which has room for groups. Most count the objects in a relation.
WIDE_NOUNS = [
    Word("straight stroke", 1, "straight"),
    Word("unique shape", 2, "duplicate", Use.EQUALS, 0),
    Word("container", 2, "around"),
    Word("contained object", 2, "inside"),
]
WIDE_MEASURES = _words(
    Use.VALUES,
    ("has {} duplicate(s)", 3, "duplicate"),
    ("has {} object(s) inside it", 3, "around"),
    ("has {} object(s) around it", 1, "inside"),
    ("has {} neighbour(s)", 1, "near"),
    ("has {} object(s) level with it", 0.5, "level"),
    ("has {} object(s) centred above or below it", 0.5, "in line"),
)
WIDE_RELATIONS = _words(
    Use.LESS,
    ("is smaller than {}", 2, "size"),
    ("is shorter than {}", 1, "height"),
    ("is narrower than {}", 1, "width"),
)

LINE_ROLES = _words(
    Use.AT_LEAST, ("first", 2, "first"), ("last", 2, "last"), ("middle", 1, "middle")
)
LINE_MEASURES = _words(Use.VALUES, ("has {} cell(s)", 1, "size"), ("has {} stroke(s)", 1, "runs"))


def line_tests(start: str, end: str) -> list[Word]:
    """Of a row or a column of the figure's box, which runs from one side to the other."""
    return [
        Word("is blank", 2, "size", Use.EQUALS, 0),
        *(Word(f"has {n} cell(s)", 3 / n, "size", Use.EQUALS, n) for n in (1, 2, 3)),
        *_bounds("has {} cells", 1, "size", (2, 3, 4)),
        *_bounds("has {} strokes", 2, "runs", (2, 3)),
        *_words(
            Use.AT_LEAST,
            ("is full", 2, "full"),
            ("is inked from edge to edge", 2, "across"),
            (f"is one stroke from the {start} edge, if any", 2, "from the first edge"),
            (f"is one stroke from the {end} edge, if any", 2, "from the last edge"),
            (f"is inked at the figure's {start} side", 1, "at the first side"),
            (f"is inked at the figure's {end} side", 1, "at the last side"),
            ("has more cells than the one before", 1, "longer"),
            ("has fewer cells than the one before", 1, "shorter"),
            ("has at least as many cells as the one before", 2, "no shorter"),
            ("has at most as many cells as the one before", 2, "no longer"),
            ("has all the cells of the one before", 1, "covers"),
            ("has only cells of the one before", 1, "covered"),
            ("is the same as the one before", 1, "repeats"),
            ("is the same as the second before", 1, "alternates"),
            ("is within a step of the one before", 1, "one step"),
        ),
    ]


def _band(measure: str) -> str:
    lines, number = measure.split()
    return f"its {_ORDINALS[int(number) - 1]} {lines[:-1]}"


def _bands(count: int) -> list[str]:
    return [f"{lines} {n}" for lines in ("rows", "columns") for n in range(1, count + 1)]


# Of a stretched shape. A band is a run of equal rows or columns. Here a weight is the odds itself.
def stretch_measures(side: int) -> list[Word]:
    return _words(
        Use.VALUES,
        *(
            (f"has {_band(band)} {{}} cell(s) thick", 0.7, band)
            for band in _bands(min(side, len(_ORDINALS)))
        ),
        *((f"is {{}} cell(s) from the {edge} edge", 0.05, edge) for edge in _SIDES),
        ("is {} cell(s) high", 0.1, "height"),
        ("is {} cell(s) wide", 0.1, "width"),
    )


STRETCH_TESTS = [
    *(
        Word(f"has {_band(a)} as thick as {_band(b)}", 0.02, a, Use.TIED, other=b)
        for a, b in combinations(_bands(SMALL_SIDE), 2)
    ),
    *(
        test._replace(weight=0.5)
        for test in TESTS
        if test.measure in ("blocks", "left-right", "up-down", "as tall as wide")
    ),
]
SKELETONS = _words(
    Use.VALUES,
    ("this shape, stretched: {}", 1, "skeleton"),
    ("this shape, stretched and in any orientation: {}", 1, "turned skeleton"),
)
