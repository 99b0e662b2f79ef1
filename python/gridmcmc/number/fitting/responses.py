"""People's answers in the number game, summed by set of examples and target number."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gridmcmc.number.bitsets import Reals

Examples = tuple[int, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Responses:
    """Arrays have a row for each set, and a column for each of 1..n.

    Attributes:
        kind: "judgments" (yes/no or ratings, scaled to 0..1) or "lists" (free lists).
        n: The largest number.
        sets: In the order of the file.
        positions: Each set's place in the file. Sets that differ only in order are one set, with
            the place of the first, but each spelling takes up a place.
        counts: How many answers there are about each number. For lists, 0 at the examples.
        sums: Their sum: the count of yes, or of lists that name the number.
        squares: The sum of their squares.
        groups: For each set, its room or other group, or "".
        labels: For each set, "sensible" or "nonsense" where the paper says so, or "".
        lists: For each set, the new numbers in each list.
    """

    kind: str
    n: int
    sets: tuple[Examples, ...]
    positions: tuple[int, ...]
    counts: Reals
    sums: Reals
    squares: Reals
    groups: tuple[str, ...]
    labels: tuple[str, ...]
    lists: tuple[tuple[frozenset[int], ...], ...]

    def __repr__(self) -> str:
        return f"<Responses: {self.kind} on 1..{self.n} for {len(self.sets)} sets>"

    def subset(self, rows: Sequence[int]) -> "Responses":
        rows = list(rows)
        return replace(
            self,
            sets=tuple(self.sets[i] for i in rows),
            positions=tuple(self.positions[i] for i in rows),
            counts=self.counts[rows],
            sums=self.sums[rows],
            squares=self.squares[rows],
            groups=tuple(self.groups[i] for i in rows),
            labels=tuple(self.labels[i] for i in rows),
            lists=tuple(self.lists[i] for i in rows),
        )


def example_counts(sets: Sequence[Sequence[int]], n: int) -> Reals:
    """How often each number is among each set's examples."""
    return np.array([np.bincount(examples, minlength=n + 1)[1:] for examples in sets], np.float64)
