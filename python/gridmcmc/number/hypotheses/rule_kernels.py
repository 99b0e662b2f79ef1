"""Enumerating arithmetic rules as bitsets."""

import numpy as np

from gridmcmc.number.hypotheses.bitsets import Bitsets
from gridmcmc.number.hypotheses.rules import (
    BETWEEN,
    CONTAINS_DIGIT,
    DIGIT_SUM,
    PERFECT_POWER,
    POWER,
    PRIME,
    REPEATED_DIGIT,
    RESIDUE,
)
from gridmcmc.number.jit import entry_kernel, kernel
from gridmcmc.stats.arrays import Integers


@kernel
def _holds(kind: int, a: int, b: int, x: int) -> bool:
    if kind == RESIDUE:
        return x % a == b
    if kind == BETWEEN:
        return a <= x <= b
    if kind == POWER:
        power = a
        while power < x:
            power *= a
        return power == x
    if kind == PERFECT_POWER:
        return bool(round(x ** (1.0 / a)) ** a == x)
    if kind == PRIME:
        divisor = 2
        while divisor * divisor <= x and x % divisor != 0:
            divisor += 1
        return x > 1 and divisor * divisor > x
    digits, total, count, rest = 0, 0, 0, x
    while rest > 0:
        digits |= 1 << (rest % 10)
        total, count, rest = total + rest % 10, count + 1, rest // 10
    if kind == CONTAINS_DIGIT:
        return digits >> a & 1 == 1
    if kind == DIGIT_SUM:
        return total == a
    return kind == REPEATED_DIGIT and count > 1 and digits & (digits - 1) == 0


@entry_kernel
def enumerate_rules(rules: Integers, n: int) -> Bitsets:
    """One bitset on 1..n for each row (kind, a, b) of `rules`."""
    bitsets = np.zeros((len(rules), (n + 63) // 64), dtype=np.uint64)
    for row in range(len(rules)):
        for x in range(1, n + 1):
            if _holds(rules[row, 0], rules[row, 1], rules[row, 2], x):
                bitsets[row, (x - 1) // 64] |= np.uint64(1) << np.uint64((x - 1) % 64)
    return bitsets
