"""A gridmcmc language as model.cpp takes it, so that both programs have one prior.

Kinds that only pass a value on, or only give constants, are folded into the productions that use
them. That keeps the prior of each meaning, and gives Fleet smaller trees.
"""

import itertools
import math
import operator
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from gridmcmc import rules
from gridmcmc.rules.unrolling import Step, unroll

BITS = 512
CONNECTIVES = {rules.AND: "and", rules.OR: "or", rules.NOT: "not", operator.eq: "iff"}
QUANTIFIERS = {rules.SOME: "some", rules.EVERY: "every", rules.EXACTLY_ONE: "exactly_one"}


def as_bits(truths: Iterable[Any]) -> str:
    return "".join("01"[bool(truth)] for truth in truths)[::-1] or "0"


class Translation:
    """Values are lists over cells: all rows with their first object, then their second, and on."""

    def __init__(self, language: rules.Language, items: list[Any], scenes: list[list[Any]]) -> None:
        self.unrolled = unroll(language)
        self.slots = max(map(len, scenes))
        if len(items) * self.slots > BITS:
            raise SystemExit(f"A problem has more than {BITS} pairs of row and object.")
        cells = [(i, *row) for i in range(self.slots) for row in zip(items, scenes, strict=True)]
        self.present = np.array([i < len(scene) for i, _, scene in cells])
        self.others = self.present & [i != scene.index(item) for i, item, scene in cells]
        self.variables = {
            rules.ITEM.value: [item for _, item, _ in cells],
            rules.OBJECT.value: [scene[i % len(scene)] for i, _, scene in cells],
            rules.SCENE.value: [scene for _, _, scene in cells],
        }

    def lines(self) -> list[str]:
        """For each production: its function, share, bits, kind, and the kinds of two arguments."""
        places, lines = [0], []
        for kind, place in enumerate(places):
            for function, share, truths, children in self.productions(place):
                places += [child for child in dict.fromkeys(children) if child not in places]
                a, b, *_ = [*map(places.index, children), 0, 0]
                lines.append(f"{function} {share!r} {as_bits(truths)} {kind} {a} {b}")
        return lines

    def productions(self, place: int) -> Iterator[tuple[str, float, Iterable[Any], list[int]]]:
        for step, share in self.steps(place):
            function, arguments = step.production.function, step.arguments
            if function is rules.SAME:
                for word, part, *rest in self.productions(*arguments):
                    yield word, share * part, *rest
            elif function in CONNECTIVES:
                yield CONNECTIVES[function], share, [], arguments
            elif function in QUANTIFIERS:
                among = self.others if step.production.others else self.present
                yield QUANTIFIERS[function], share, among, arguments
            elif function is rules.LARGEST:
                for part, values in self.choices(arguments[0]):
                    measures = np.where(self.present, values, -np.inf).reshape(self.slots, -1)
                    yield "some", share * part, (measures == measures.max(0)).flat, arguments[1:]
            else:
                for part, values in self.applications(step):
                    yield "test", share * part, values, []

    def steps(self, place: int) -> list[tuple[Step, float]]:
        pairs = zip(self.unrolled.steps, self.unrolled.shares, strict=True)
        return [(step, share) for step, share in pairs if step.place == place]

    def choices(self, argument: int) -> list[tuple[float, list[Any]]]:
        """The share and the values of each derivation of a kind that has only a few."""
        if argument in self.variables:
            return [(1, self.variables[argument])]
        return [
            (share * part, values)
            for step, share in self.steps(argument)
            for part, values in self.applications(step)
        ]

    def applications(self, step: Step) -> Iterator[tuple[float, list[Any]]]:
        function, cells = step.production.function, range(len(self.present))
        for chosen in itertools.product(*map(self.choices, step.arguments)):
            values = [function(*(column[cell] for _, column in chosen)) for cell in cells]
            yield math.prod(share for share, _ in chosen), values
