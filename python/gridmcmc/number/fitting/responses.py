"""People's answers in the number game, summed by set of examples and target number."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gridmcmc.files.answer_rows import Who
from gridmcmc.files.frames import make_frame
from gridmcmc.stats.answers import CONDITION, PARTICIPANT, Answers, Label, Menus
from gridmcmc.stats.arrays import Floats, Integers, Mask

if TYPE_CHECKING:
    from pandas import DataFrame

Examples = tuple[int, ...]

MAX_FIT_SETS = 2000
MAX_FIT_EXAMPLES = 100


class Entries(NamedTuple):
    """The answers before they were summed: each judgment, or each number listed."""

    labels: Mapping[str, Label]
    rows: Integers
    columns: Integers
    counts: Floats
    sums: Floats

    @classmethod
    def of(cls, answers: Sequence[tuple[Who, int, int, float, float]]) -> "Entries | None":
        """From tuples of who, row, number, count and sum. None if nobody and nothing is named."""
        who, *columns = zip(*answers, strict=True)
        named = zip((PARTICIPANT, CONDITION), zip(*who, strict=True), strict=True)
        labels = {kind: Label.of(names) for kind, names in named if any(names)}
        rows, numbers, counts, sums = map(np.array, columns)
        return cls(labels, rows, numbers - 1, counts, sums) if labels else None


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
    counts: Floats
    sums: Floats
    lists: tuple[tuple[frozenset[int], ...], ...]
    simulated: bool = False
    _squares: Floats  # the sum of the answers' squares
    _positions: tuple[int, ...]  # in the file, where each spelling of a set takes up a place
    _groups: tuple[str, ...]  # each set's room or other group, or ""
    _labels: tuple[str, ...]  # "sensible" or "nonsense" where the paper says so, or ""
    _entries: Entries | None = None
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

    @cached_property
    def _answers(self) -> Answers:
        """A slot is a place in a table by set and number."""
        asked = self.counts > 0
        rows, columns = np.nonzero(asked)
        summed = Entries({}, rows, columns, self.counts[asked], self.sums[asked])
        labels, rows, columns, counts, sums = self._entries or summed
        slots, places = np.flatnonzero(asked), asked.cumsum()[rows * self.n + columns] - 1
        if self.kind == "lists":
            menus, option, count = (
                Menus.of(asked.sum(axis=1), slots),
                places[:, None],
                sums[:, None],
            )
        else:
            menus = Menus.of(np.full(len(slots), 2), slots.repeat(2))
            option, count = 2 * places[:, None] + [0, 1], np.column_stack([counts - sums, sums])
        entry = np.nonzero(count > 0)[0]
        return Answers(
            menus=menus,
            option=option[count > 0],
            count=count[count > 0],
            item=rows[entry],
            group=rows[entry],
            group_name="set",
            labels={kind: Label(codes[entry], names) for kind, (codes, names) in labels.items()},
            simulated=self.simulated,
        )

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

    def _subset(self, kept: Mask) -> "Responses":
        rows = np.flatnonzero(kept)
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
            _entries=None,
        )
