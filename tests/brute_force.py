"""The program model written out from its definition, on sets of cells. It shares no code with
the package, and is only fast enough for small grammars."""

import itertools
import math
from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache

STEPS = {
    "u": (-1, 0),
    "d": (1, 0),
    "l": (0, -1),
    "r": (0, 1),
    "ul": (-1, -1),
    "ur": (-1, 1),
    "dl": (1, -1),
    "dr": (1, 1),
}
SUCCESSORS = {
    "BEGIN": {"GROW": 1, "ADD": 1},
    "START": {"GROW": 1, "ADD": 1},
    "GROW": {"GROW": 1, "JUMP": 1, "COPY": 1, "START": 1},
    "JUMP": {"GROW": 1, "JUMP": 1, "ADD": 1, "START": 1},
    "ADD": {"JUMP": 1, "START": 1},
    "COPY": {"START": 1},
}


def cells_of(image):
    rows = str(image).split("/")
    return frozenset((r, c) for r, row in enumerate(rows) for c, x in enumerate(row) if x in "#1")


def hidden_cells_of(image):
    return cells_of(str(image).translate(str.maketrans("#1?", "..#")))


def spell(program):
    def one(name, *values):
        values = [f"{v}x{v}" if name == "ADD" and v != "any" else str(v) for v in values]
        return f"{name}({','.join(values)})" if values else name

    return " -> ".join(one(*action) for action in program)


def read(text):
    def one(action):
        name, _, values = action.removesuffix(")").partition("(")
        values = [v.partition("x")[0] if name == "ADD" else v for v in values.split(",") if v]
        return (name, *(int(v) if v.isdigit() else v for v in values))

    return tuple(map(one, text.split(" -> ")))


class BruteForce:
    """Takes the grid's size and the keywords of Grammar."""

    def __init__(
        self,
        rows,
        columns,
        *,
        sizes=(),
        directions=tuple(STEPS),
        max_length=5,
        length_decay=0.9,
        successors=SUCCESSORS,
        last=("GROW", "ADD", "COPY"),
        stamps=(),
        direction_weights=(),
        size_weights=(),
        stamp_weights=(),
    ):
        side = max(rows, columns)
        sizes = {
            "GROW": range(2, side + 1),
            "JUMP": range(1, side),
            "ADD": range(1, min(3, rows, columns) + 1),
            "COPY": (1, 2),
            **dict(sizes),
        }
        self.rows, self.columns, self.successors, self.last = rows, columns, successors, last
        self.lengths = {n: length_decay**n for n in range(1, max_length + 1)}
        self.values = {name: [list(values)] for name, values in sizes.items()} | {"START": []}
        for name in ("GROW", "JUMP"):
            self.values[name].insert(0, list(directions))
        self.stamps = {name: cells_of(picture) for name, picture in dict(stamps).items()}
        self.values["STAMP"] = [
            [
                name
                for name, ink in self.stamps.items()
                if all(r < rows and c < columns for r, c in ink)
            ]
        ]
        self.direction_weights = dict(direction_weights)
        self.size_weights = {**dict(size_weights), "STAMP": dict(stamp_weights)}
        self.images_of_shapes = cache(self.images_of_shapes)
        self.concept = cache(self.concept)

    def templates(self, remaining, previous="BEGIN"):
        if remaining == 0:
            return {(): 1.0} if previous in self.last else {}
        weights = self.successors.get(previous, {})
        rests = {name: rest for name in weights if (rest := self.templates(remaining - 1, name))}
        total = sum(weights[name] for name in rests)
        return {
            (name, *tail): weights[name] / total * chance
            for name, rest in rests.items()
            for tail, chance in rest.items()
        }

    def actions(self, name):
        """The prior of each action of a kind."""
        weights = {}
        for values in itertools.product(*([*v, "any"] for v in self.values[name])):
            weight = self.size_weights.get(name, {}).get(str(values[-1]), 1) if values else 1
            if len(values) == 2:
                weight *= self.direction_weights.get(values[0], 1)
            weights[name, *values] = weight
        return {action: weight / sum(weights.values()) for action, weight in weights.items()}

    def prior(self):
        prior = {}
        lengths = {n: weight for n, weight in self.lengths.items() if self.templates(n)}
        for length, weight in lengths.items():
            for template, chance in self.templates(length).items():
                options = [self.actions(name) for name in template]
                for program in itertools.product(*options):
                    shares = (
                        option[action] for option, action in zip(options, program, strict=True)
                    )
                    prior[program] = weight / sum(lengths.values()) * chance * math.prod(shares)
        return prior

    def shapes(self, concrete):
        """The sorted shapes that one execution places, or None if it overflows."""
        placed, ink, (row, column), copies = [], set(), (0, 0), 1
        for name, *values in (*concrete, ("START",)):
            if name in ("GROW", "JUMP"):
                (down, right), size = STEPS[values[0]], values[1]
                if name == "GROW":
                    ink |= {(row + i * down, column + i * right) for i in range(size)}
                distance = size - (name == "GROW")
                row, column = row + distance * down, column + distance * right
            elif name == "ADD":
                ink |= {(row + r, column + c) for r in range(values[0]) for c in range(values[0])}
            elif name == "STAMP":
                ink |= {(row + r, column + c) for r, c in self.stamps[values[0]]}
            elif name == "COPY":
                copies += values[0]
            else:
                if ink:
                    top, left = min(r for r, _ in ink), min(c for _, c in ink)
                    shape = tuple(sorted((r - top, c - left) for r, c in ink))
                    if any(r >= self.rows or c >= self.columns for r, c in shape):
                        return None
                    placed += [shape] * copies
                ink, copies = set(), 1
        return tuple(sorted(placed))

    def concept(self, program):
        """The distribution of the shapes placed, in exact fractions."""
        options = [
            list(
                itertools.product(
                    [name],
                    *(
                        values if value == "any" else [value]
                        for value, values in zip(given, self.values[name], strict=True)
                    ),
                )
            )
            for name, *given in program
        ]
        counts = Counter(map(self.shapes, itertools.product(*options)))
        return frozenset(
            (shapes, Fraction(count, counts.total()))
            for shapes, count in counts.items()
            if shapes is not None
        )

    def images_of_shapes(self, shapes):
        if not shapes:
            return {frozenset(): 1.0}
        *rest, shape = shapes
        placements = [
            frozenset((r + top, c + left) for r, c in shape)
            for top in range(self.rows - max(r for r, _ in shape))
            for left in range(self.columns - max(c for _, c in shape))
        ]
        images = defaultdict(float)
        for image, chance in self.images_of_shapes(tuple(rest)).items():
            for placement in placements:
                images[image | placement] += chance / len(placements)
        return images

    def images(self, program):
        images = defaultdict(float)
        for shapes, share in self.concept(program):
            for image, chance in self.images_of_shapes(shapes).items():
                images[image] += float(share) * chance
        return images

    def chance_of_example(self, shapes, seen, hidden, noise):
        images = self.images_of_shapes(shapes)
        if noise == 0 and not hidden:
            return images.get(seen, 0)
        cells = self.rows * self.columns - len(hidden)
        flips = ((len((image ^ seen) - hidden), chance) for image, chance in images.items())
        return sum(
            chance * noise**count * (1 - noise) ** (cells - count) for count, chance in flips
        )

    def likelihoods(self, programs, examples, noise=0):
        chance_of_example = cache(self.chance_of_example)
        likelihoods = dict.fromkeys(programs, 1.0)
        for example in examples:
            seen, hidden = cells_of(example), hidden_cells_of(example)
            for program in programs:
                likelihoods[program] *= sum(
                    float(share) * chance_of_example(shapes, seen, hidden, noise)
                    for shapes, share in self.concept(program)
                )
        return likelihoods

    def posterior(self, examples, noise=0):
        """The evidence, and the posterior of each program that has one."""
        prior = self.prior()
        likelihoods = self.likelihoods(prior, examples, noise)
        evidence = sum(prior[program] * likelihoods[program] for program in prior)
        return evidence, {p: prior[p] * like / evidence for p, like in likelihoods.items() if like}


def masses_by(key, posterior):
    masses = defaultdict(float)
    for program, mass in posterior.items():
        masses[key(program)] += mass
    return dict(masses)


def template_of(program):
    return " ".join(action[0] for action in program)
