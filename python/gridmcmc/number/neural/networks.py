"""Trained networks, evaluated in NumPy."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from gridmcmc.options import whole_number

Floats = NDArray[np.float64]

MAX_N = 100
MAX_WIDTH = 256


def example_counts(sets: Sequence[Sequence[int]], n: int) -> Floats:
    """How often each of 1..n occurs in each set, as (sets, n)."""
    counts = np.zeros((len(sets), n))
    for row, examples in zip(counts, sets, strict=True):
        for example in examples:
            row[whole_number("an example for this network", example, 1, n) - 1] += 1
    return counts


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))


@dataclass(frozen=True, kw_only=True, eq=False)
class NumberNetwork(ABC):
    """Row i of `keys` and of `queries` belongs to the number i + 1."""

    architecture: ClassVar[str]
    keys: Floats
    queries: Floats

    def __post_init__(self) -> None:
        for field in ("keys", "queries"):
            table = np.array(getattr(self, field), dtype=np.float64)
            table.setflags(write=False)
            object.__setattr__(self, field, table)
        if self.keys.ndim != 2 or self.keys.shape != self.queries.shape or not self.keys.size:
            raise ValueError(f"the keys are {self.keys.shape} and the queries {self.queries.shape}")

    def __repr__(self) -> str:
        return f"<{self.name}, on 1..{self.n}>"

    @property
    def n(self) -> int:
        """The largest number."""
        return int(self.keys.shape[0])

    @property
    def width(self) -> int:
        """How many dimensions or slots there are."""
        return int(self.keys.shape[1])

    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def read_out(self, summed_keys: Floats) -> Floats:
        """ln f from the summed keys, as (sets, n)."""

    def log_distributions(self, sets: Sequence[Sequence[int]]) -> Floats:
        return self.read_out(self.summed_keys(sets))

    def distributions(self, sets: Sequence[Sequence[int]]) -> Floats:
        """f(x | D), as (sets, n). A row sums to 1, and is proportional to P(x in C | D)."""
        return np.exp(self.log_distributions(sets))

    def summed_keys(self, sets: Sequence[Sequence[int]]) -> Floats:
        """All that the network keeps of each set, as (sets, width). A repeat counts again."""
        return example_counts(sets, self.n) @ self.keys


class AttentionNetwork(NumberNetwork):
    """The paper's Eq. 3: a softmax over the numbers of <query, summed keys>."""

    architecture = "paper"

    @property
    def name(self) -> str:
        return f"attention network of dimension {self.width}"

    def read_out(self, summed_keys: Floats) -> Floats:
        return log_softmax(summed_keys @ self.queries.T)


class SlotNetwork(NumberNetwork):
    """A softmax of the summed keys picks among slots; a column of `queries` is a slot's logits."""

    architecture = "slots"

    @property
    def name(self) -> str:
        return f"slot network of width {self.width}"

    def attention(self, sets: Sequence[Sequence[int]]) -> Floats:
        """The weight of each slot, as (sets, width)."""
        return np.exp(log_softmax(self.summed_keys(sets)))

    def slot_distributions(self) -> Floats:
        """Each slot's distribution over the numbers, as (width, n)."""
        return np.exp(log_softmax(self.queries.T))

    def read_out(self, summed_keys: Floats) -> Floats:
        weights, slots = log_softmax(summed_keys), log_softmax(self.queries.T)
        total = np.full((len(weights), self.n), -np.inf)
        for weight, slot in zip(weights.T, slots, strict=True):
            total = np.logaddexp(total, weight[:, None] + slot)
        return total


ARCHITECTURES: dict[str, type[AttentionNetwork | SlotNetwork]] = {
    kind.architecture: kind for kind in (AttentionNetwork, SlotNetwork)
}
