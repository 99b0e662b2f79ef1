"""The base sets of the concept language. Each has a family, and a cost like a length in words."""

from collections.abc import Iterator
from typing import NamedTuple

from gridmcmc.number.hypotheses import rules
from gridmcmc.number.hypotheses.rules import Rule


class BaseSet(NamedTuple):
    rule: Rule
    family: str
    cost: int


def base_sets(n: int) -> list[BaseSet]:
    return [*_arithmetic(n), *_digit_rules(n), *_intervals(n)]


def _arithmetic(n: int) -> Iterator[BaseSet]:
    for rest in (0, 1):
        yield BaseSet(Rule(rules.RESIDUE, 2, rest), "parity", 1)
    for factor in range(3, n // 2 + 1):
        cost = 2 if factor in (3, 4, 5, 10) else 3 if factor <= 12 else 5
        yield BaseSet(Rule(rules.RESIDUE, factor), "multiples", cost)
    yield BaseSet(Rule(rules.PRIME), "primes", 2)
    yield BaseSet(Rule(rules.PERFECT_POWER, 2), "perfect powers", 2)
    yield BaseSet(Rule(rules.PERFECT_POWER, 3), "perfect powers", 3)
    for base in range(2, 11):
        yield BaseSet(Rule(rules.POWER, base), "powers", 3 if base <= 3 else 5)
    for modulus in (3, 4, 5, 6, 7, 8, 9, 11, 12):
        for rest in range(1, modulus):
            yield BaseSet(Rule(rules.RESIDUE, modulus, rest), "residues", 5 if modulus <= 5 else 6)


def _digit_rules(n: int) -> Iterator[BaseSet]:
    for digit in range(10):
        yield BaseSet(Rule(rules.RESIDUE, 10, digit), "last digit", 3)
        yield BaseSet(Rule(rules.CONTAINS_DIGIT, digit), "has digit", 3)
    yield BaseSet(Rule(rules.REPEATED_DIGIT), "repeated digit", 3)
    for total in range(1, 9 * len(str(n - 1)) + 1):
        yield BaseSet(Rule(rules.DIGIT_SUM, total), "digit sum", 6)


def _intervals(n: int) -> Iterator[BaseSet]:
    """An end costs nothing at the edge of the range, and little at a round number."""

    def end_cost(end: int, edge: int, beyond: int) -> int:
        if end == edge:
            return 0
        return 2 if end % 10 == 0 or beyond % 10 == 0 else 3 if end % 5 == 0 else 4

    for first in range(1, n + 1):
        for last in range(first, n + 1):
            cost = 1 + end_cost(first, 1, first - 1) + end_cost(last, n, last + 1)
            yield BaseSet(Rule(rules.BETWEEN, first, last), "intervals", cost)
