"""People's answers in the number game, summed by set of examples and target number."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gridmcmc.files.frames import make_frame
from gridmcmc.number.hypotheses.bitsets import Integers, Reals

if TYPE_CHECKING:
    from pandas import DataFrame

Examples = tuple[int, ...]

MAX_FIT_SETS = 2000
MAX_FIT_EXAMPLES = 100


class Individuals(NamedTuple):
    """Who gave which answer. The arrays have an entry for each answer, or each number listed."""

    participants: tuple[str, ...]
    who: Integers  # a place in `participants`
    rows: Integers
    columns: Integers
    counts: Reals
    sums: Reals

    @classmethod
    def of(cls, answers: Sequence[tuple[str, int, int, float, float]]) -> "Individuals | None":
        """From tuples of participant, row, number, count and sum."""
        if not answers:
            return None
        people, rows, numbers, counts, sums = zip(*answers, strict=True)
        places = {name: place for place, name in enumerate(dict.fromkeys(people))}
        who = np.array([places[name] for name in people])
        return cls(
            tuple(places),
            who,
            np.array(rows),
            np.array(numbers) - 1,
            np.array(counts),
            np.array(sums),
        )


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Responses:
    """People's answers. Arrays have a row for each set, and a column for each of 1..n.

    Attributes:
        kind: "judgments" (yes/no or ratings, scaled to 0..1) or "lists" (free lists).
        n: The largest number.
        sets: In the order of the file. Sets that differ only in order are one set.
        counts: How many answers there are about each number. For lists, 0 at the examples.
        sums: Their sum: the count of yes, or of lists that name the number.
        lists: For each set, the new numbers in each list.
        simulated: Whether the file says that some answers are not people's.

    Example:
        >>> import pandas
        >>> table = pandas.DataFrame({"set": "2 4", "target": [6, 6], "response": ["yes", "no"]})
        >>> gridmcmc.number.read_responses(table).to_frame()
           set  target  count  sum
        0  2 4       6    2.0  1.0
    """

    kind: str
    n: int
    sets: tuple[Examples, ...]
    counts: Reals
    sums: Reals
    lists: tuple[tuple[frozenset[int], ...], ...]
    simulated: bool = False
    _squares: Reals  # the sum of the answers' squares
    _positions: tuple[int, ...]  # in the file, where each spelling of a set takes up a place
    _groups: tuple[str, ...]  # each set's room or other group, or ""
    _labels: tuple[str, ...]  # "sensible" or "nonsense" where the paper says so, or ""
    _individuals: Individuals | None = None
    _is_n_assumed: bool = False  # neither the file nor the caller gave it

    def __repr__(self) -> str:
        return f"<Responses: {self.kind} on 1..{self.n} for {len(self.sets)} sets>"

    def to_frame(self) -> "DataFrame":
        """The `count` and `sum` of the answers, for each set and each number that has any."""
        texts = [" ".join(map(str, examples)) for examples in self.sets]
        rows = (
            (texts[row], column + 1, self.counts[row, column], self.sums[row, column])
            for row, column in np.argwhere(self.counts).tolist()
        )
        return make_frame(["set", "target", "count", "sum"], rows)

    def _narrowed(self, n: int) -> "Responses":
        """The same on 1..n, if the largest number was only assumed and no answer passes n."""
        used = self.sums if self.kind == "lists" else self.counts
        if (
            not self._is_n_assumed
            or n >= self.n
            or used[:, n:].any()
            or max(map(max, self.sets)) > n
        ):
            return self
        return replace(
            self,
            n=n,
            counts=self.counts[:, :n],
            sums=self.sums[:, :n],
            _squares=self._squares[:, :n],
        )

    def _subset(self, rows: Sequence[int]) -> "Responses":
        rows = list(rows)
        return replace(
            self,
            sets=tuple(self.sets[i] for i in rows),
            _positions=tuple(self._positions[i] for i in rows),
            counts=self.counts[rows],
            sums=self.sums[rows],
            _squares=self._squares[rows],
            _groups=tuple(self._groups[i] for i in rows),
            _labels=tuple(self._labels[i] for i in rows),
            lists=tuple(self.lists[i] for i in rows),
            _individuals=None,
        )
