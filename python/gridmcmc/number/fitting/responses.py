"""People's answers in the number game, summed by set of examples and target number."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gridmcmc.number.hypotheses.bitsets import Reals

Examples = tuple[int, ...]

MAX_FIT_SETS = 2000
MAX_FIT_EXAMPLES = 100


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

    def __repr__(self) -> str:
        return f"<Responses: {self.kind} on 1..{self.n} for {len(self.sets)} sets>"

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
        )
