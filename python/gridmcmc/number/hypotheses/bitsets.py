"""Sets of numbers as rows of 64-bit words. Bit x - 1 stands for the number x."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridmcmc.stats.arrays import Floats, Integers

Bitsets = NDArray[np.uint64]

MAX_N = 10_000


def word_count(n: int) -> int:
    return (n + 63) // 64


def from_sets(sets: Sequence[Iterable[int]], n: int) -> Bitsets:
    width = 8 * word_count(n)
    rows = (sum(1 << (x - 1) for x in set(members)).to_bytes(width, "little") for members in sets)
    return np.frombuffer(b"".join(rows), dtype="<u8").reshape(-1, word_count(n)).astype(np.uint64)


def membership(bitsets: Bitsets, n: int) -> NDArray[np.uint8]:
    """A 0 or 1 for each set and each of 1..n."""
    octets = np.ascontiguousarray(bitsets, dtype="<u8").view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=n, bitorder="little")


def example_counts(sets: Sequence[Sequence[int]], n: int) -> Floats:
    """How often each of 1..n occurs in each set, as (sets, n)."""
    counts = np.zeros((len(sets), n))
    for row, examples in zip(counts, sets, strict=True):
        row += np.bincount(np.asarray(examples, dtype=np.int64) - 1, minlength=n)
    return counts


def sizes(bitsets: Bitsets) -> Integers:
    return np.asarray(np.bitwise_count(bitsets).sum(axis=-1, dtype=np.int64))


def packed(row: Bitsets) -> bytes:
    return row.astype("<u8").tobytes()


def checksum(*tables: NDArray[Any]) -> str:
    """Tells two models apart in a record that cannot hold their tables. Floats count as stored."""
    digest = hashlib.sha256()
    for table in tables:
        digest.update(table.astype("<f4" if table.dtype.kind == "f" else "<u8").tobytes())
    return f"sha256:{digest.hexdigest()[:16]}"
