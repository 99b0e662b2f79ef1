"""A language of number concepts, enumerated from the simplest up.

An expression is a base set, an affine map of one, or a complement, intersection or union of
expressions. Its cost is the sum of its parts' costs. Expressions come in order of cost, and a set
that has been seen is passed over, so each set keeps its simplest name.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import overload

import numpy as np

from gridmcmc.errors import InputError
from gridmcmc.number.hypotheses import bitsets, rules
from gridmcmc.number.hypotheses.base_sets import BaseSet, base_sets
from gridmcmc.number.hypotheses.bitsets import Bitsets
from gridmcmc.options import whole_number

MAX_LANGUAGE_N = 300
MAX_SIZE = 5_000_000
DEFAULT_SIZE = 100_000
# Each unit of cost divides the prior by e^1.5, a little more than it multiplies the expressions.
LOG_PRIOR_PER_COST = -1.5

BASE, AFFINE, COMPLEMENT, INTERSECTION, UNION = range(5)
OPERATOR_NAMES = ("base", "affine", "complement", "intersection", "union")
_OPERATOR_COSTS = {COMPLEMENT: 3, INTERSECTION: 1, UNION: 2}
# (factor, shift) and the cost of that map.
_MAPS = [
    ((factor, shift), 1 + 2 * (factor > 1) + 2 * (shift != 0) + (factor > 2) + (abs(shift) > 1))
    for factor in (1, 2, 3)
    for shift in (0, 1, -1, 2, -2)
    if (factor, shift) != (1, 0)
]
_HIGHEST_COST = 40
# About a tenth of a second. Ctrl-C acts between calls of a kernel.
_PAIRS_PER_CALL = 2_000_000


class Language(Sequence[str]):
    """The `size` simplest sets on 1..n that cost at most `max_cost`, as a sequence of their names.

    With `all_base_sets`, the costlier base sets follow those.
    """

    def __init__(
        self, n: int, size: int, max_cost: int = _HIGHEST_COST, all_base_sets: bool = False
    ) -> None:
        from gridmcmc.number.hypotheses.rule_kernels import enumerate_rules

        self.n = whole_number("n, for the concept language,", n, 2, MAX_LANGUAGE_N)
        size = min(whole_number("size", size, 1, MAX_SIZE), 2**self.n - 1)
        # Once most sets have been found, nearly every expression repeats one.
        if size > (most := max(DEFAULT_SIZE, 2**self.n // 8)):
            raise InputError(
                f"on 1..{self.n}, size must be at most {most:,}. Lower it, or raise n."
            )
        self.bases = base_sets(self.n)
        self._base_bits = enumerate_rules(np.array([b.rule for b in self.bases], np.int64), self.n)
        self._bases_by_cost = defaultdict(list)
        for index, base in enumerate(self.bases):
            self._bases_by_cost[base.cost].append(index)
        self._store = (
            np.zeros((size, bitsets.word_count(self.n)), dtype=np.uint64),
            np.zeros((size, 3), dtype=np.int32),
            np.zeros(1 << (2 * size).bit_length(), dtype=np.int32),
        )
        self._used = 0
        self._rows_by_cost: dict[int, tuple[int, int]] = defaultdict(lambda: (0, 0))
        self.costs = np.zeros(size, dtype=np.int8)
        for cost in range(1, _HIGHEST_COST + 1):
            first = self._used
            if cost <= max_cost or all_base_sets:
                chosen = self._bases_by_cost[cost]
                self._add(self._base_bits[chosen], BASE, chosen, 0)
            if cost <= max_cost and self._used < size:
                self._add_compounds(cost)
            self._rows_by_cost[cost] = (first, self._used)
            self.costs[first : self._used] = cost
        self.bitsets, self.origins = self._store[0][: self._used], self._store[1][: self._used]
        self.costs = self.costs[: self._used]
        del self._store

    def _add(self, sets: Bitsets, operator: int, lefts: Sequence[int], right: int) -> None:
        from gridmcmc.number.hypotheses.language_kernels import add_sets

        origins = np.empty((len(sets), 3), dtype=np.int32)
        origins[:, 0], origins[:, 1], origins[:, 2] = operator, lefts, right
        self._used = add_sets(self._store, self._used, sets, origins)

    def _add_compounds(self, cost: int) -> None:
        from gridmcmc.number.hypotheses.language_kernels import map_affinely

        for index, (affine_map, map_cost) in enumerate(_MAPS):
            cheap = self._bases_by_cost[cost - map_cost]
            chosen = [i for i in cheap if self.bases[i].family != "intervals"]
            self._add(
                map_affinely(self._base_bits[chosen], self.n, *affine_map), AFFINE, chosen, index
            )
        rows = range(*self._rows_by_cost[cost - _OPERATOR_COSTS[COMPLEMENT]])
        everything = bitsets.from_sets([range(1, self.n + 1)], self.n)
        self._add(self._store[0][rows.start : rows.stop] ^ everything, COMPLEMENT, rows, 0)
        for operator in (INTERSECTION, UNION):
            parts = cost - _OPERATOR_COSTS[operator]
            for cheaper in range(1, parts // 2 + 1):
                self._add_pairs(
                    operator, self._rows_by_cost[cheaper], self._rows_by_cost[parts - cheaper]
                )

    def _add_pairs(self, operator: int, lefts: tuple[int, int], rights: tuple[int, int]) -> None:
        from gridmcmc.number.hypotheses.language_kernels import add_pairs

        stride = max(1, _PAIRS_PER_CALL // (1 + rights[1] - rights[0]))
        for first in range(*lefts, stride):
            if self._used == len(self.costs):
                return
            some = first, min(first + stride, lefts[1])
            self._used = add_pairs(
                self._store, self._used, operator, operator == UNION, some, rights
            )

    def parts(self, row: int) -> Iterator[str | BaseSet]:
        """The operators and base sets in a row's expression."""
        operator, left, right = self.origins[row].tolist()
        if operator != BASE:
            yield OPERATOR_NAMES[operator]
        if operator in (BASE, AFFINE):
            yield self.bases[left]
            return
        yield from self.parts(left)
        if operator != COMPLEMENT:
            yield from self.parts(right)

    def __len__(self) -> int:
        return self._used

    @overload
    def __getitem__(self, row: int) -> str: ...
    @overload
    def __getitem__(self, row: slice) -> list[str]: ...
    def __getitem__(self, row: int | slice) -> str | list[str]:
        if isinstance(row, slice):
            return [self[i] for i in range(len(self))[row]]
        operator, left, right = self.origins[row].tolist()
        if operator == BASE:
            everything = self.bases[left].rule == (rules.BETWEEN, 1, self.n)
            return "all numbers" if everything else str(self.bases[left].rule)
        if operator == AFFINE:
            factor, shift = _MAPS[right][0]
            added = f", {'plus' if shift > 0 else 'minus'} {abs(shift)}" if shift else ""
            return f"{self.bases[left].rule}{f', times {factor}' if factor > 1 else ''}{added}"
        if operator == COMPLEMENT:
            return f"all but {self._operand(left)}"
        if operator == UNION:
            return f"{self._operand(left)} or {self._operand(right)}"
        left, right = (right, left) if self._interval(left) else (left, right)
        if interval := self._interval(right):
            return f"{self._operand(left)} from {interval.a} to {interval.b}"
        return f"{self._operand(left)} that are also {self._operand(right)}"

    def _operand(self, row: int) -> str:
        return self[row] if self.origins[row, 0] == BASE else f"({self[row]})"

    def _interval(self, row: int) -> rules.Rule | None:
        operator, left, _ = self.origins[row].tolist()
        is_interval = operator == BASE and self.bases[left].family == "intervals"
        return self.bases[left].rule if is_interval else None
