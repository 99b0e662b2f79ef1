"""Arithmetic rules, and their names in words."""

from typing import NamedTuple

# Compiled kernels keep these values, so a new kind takes a new number and none is ever changed.
RESIDUE, BETWEEN, POWER, PERFECT_POWER, PRIME, CONTAINS_DIGIT, DIGIT_SUM, REPEATED_DIGIT = range(8)


class Rule(NamedTuple):
    kind: int
    a: int = 0
    b: int = 0

    def __str__(self) -> str:
        if self.kind == RESIDUE:
            return _residue_name(self.a, self.b)
        if self.kind == PERFECT_POWER:
            return {2: "squares", 3: "cubes"}[self.a]
        return {
            BETWEEN: interval_name(self.a, self.b),
            POWER: f"powers of {self.a}",
            PRIME: "primes",
            CONTAINS_DIGIT: f"numbers with the digit {self.a}",
            DIGIT_SUM: f"numbers whose digits sum to {self.a}",
            REPEATED_DIGIT: "numbers of one repeated digit",
        }[self.kind]


def interval_name(first: int, last: int) -> str:
    return f"only {first}" if first == last else f"numbers from {first} to {last}"


def _residue_name(modulus: int, rest: int) -> str:
    if modulus == 2:
        return "odd numbers" if rest else "even numbers"
    if rest == 0:
        return f"multiples of {modulus}"
    return f"numbers ending in {rest}" if modulus == 10 else f"multiples of {modulus} plus {rest}"
