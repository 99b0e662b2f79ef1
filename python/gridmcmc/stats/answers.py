"""People's answers as every task hands them over: choices from menus, with their labels."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gridmcmc.stats.arrays import Floats, Integers, Mask, ranks

PARTICIPANT, CONDITION = "participant", "condition"


@dataclass(frozen=True)
class Menus:
    """What could have been answered. A menu's options follow each other."""

    sizes: Integers  # by menu
    slots: Integers  # by option: its place among a model's predictions
    guesses: Floats  # by option: its log probability for someone who guesses

    @classmethod
    def of(cls, sizes: Integers, slots: Integers) -> "Menus":
        return cls(sizes, slots, -np.log(sizes).repeat(sizes))

    @cached_property
    def starts(self) -> Integers:
        return np.asarray(self.sizes.cumsum() - self.sizes)

    @cached_property
    def menu(self) -> Integers:
        """Of each option."""
        return np.arange(len(self.sizes)).repeat(self.sizes)

    @cached_property
    def place(self) -> Integers:
        """Of each option, within its menu."""
        return np.arange(len(self.slots)) - self.starts[self.menu]

    def over(self, operation: np.ufunc, by_option: Floats) -> Floats:
        """For each option, the sum, say, over its menu."""
        return np.asarray(operation.reduceat(by_option, self.starts)[self.menu])

    def copied(self, options: Integers, cells: Integers) -> tuple["Menus", Integers]:
        """A copy of a menu for each cell that answered it, and the answers' options in those."""
        copy = ranks(cells, self.menu[options])
        source = np.empty(copy.max() + 1, int)
        source[copy] = self.menu[options]
        sizes = self.sizes[source]
        starts = sizes.cumsum() - sizes
        kept = np.arange(sizes.sum()) + (self.starts[source] - starts).repeat(sizes)
        return Menus(sizes, self.slots[kept], self.guesses[kept]), starts[copy] + self.place[
            options
        ]


class Label(NamedTuple):
    """Each answer's place among some names."""

    codes: Integers
    names: tuple[Any, ...]

    @classmethod
    def of(cls, values: Sequence[Hashable], names: Iterable[Hashable] | None = None) -> "Label":
        """By default the names are in the order in which they come."""
        places = {name: i for i, name in enumerate(dict.fromkeys(names or values))}
        return cls(np.array([places[value] for value in values], int), tuple(places))


def in_order(names: Iterable[str]) -> list[str]:
    """The distinct names, with any numbers in them in the order of their values."""

    def key(name: str) -> list[str]:
        return [
            piece.zfill(30) if piece.isdecimal() else piece for piece in re.split(r"(\d+)", name)
        ]

    return sorted(set(names), key=lambda name: (key(name), name))


@dataclass(frozen=True, kw_only=True)
class Answers:
    """The arrays go by answer."""

    menus: Menus
    option: Integers
    count: Floats  # how often it was given; a rating is part of a yes and part of a no
    item: Integers  # what was shown, such as a trial or a set of examples
    group: Integers  # what the task holds out together
    group_name: str
    labels: Mapping[str, Label]  # the participant, the condition and any more, where known
    simulated: bool = False

    @property
    def guesses(self) -> Floats:
        return self.menus.guesses[self.option]

    @property
    def units(self) -> dict[str, Integers]:
        """What the answers are a sample of. Intervals span each of these."""
        sampled = {kind: label.codes for kind, label in self.labels.items() if kind != CONDITION}
        return {self.group_name: self.group} | sampled

    @property
    def sampled(self) -> tuple[str, ...]:
        """The kinds of unit of which there are several."""
        return tuple(kind for kind, unit in self.units.items() if np.ptp(unit))

    def where(self, kept: Mask) -> "Answers":
        arrays = {name: getattr(self, name)[kept] for name in ("option", "count", "item", "group")}
        labels = {kind: Label(codes[kept], names) for kind, (codes, names) in self.labels.items()}
        return replace(self, **arrays, labels=labels)
