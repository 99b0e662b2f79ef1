"""Trained networks, evaluated in NumPy."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from gridmcmc.number.hypotheses.bitsets import Reals, example_counts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_N = 100
MAX_WIDTH = 256


def log_softmax(logits: Reals) -> Reals:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class NumberNetwork(ABC):
    """A trained network, to pass to `predict` or `explain_number_network`.

    Row i of `keys` and of `queries` belongs to the number i + 1.
    """

    architecture: ClassVar[str]
    keys: Reals
    queries: Reals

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
    def name(self) -> str:
        """Its architecture and width, in words."""

    def plot(self) -> "Figure":
        """Heat maps of its slots, or else of its principal components."""
        from gridmcmc.number.models.pictures import network_picture

        return network_picture(self)

    @abstractmethod
    def _read_out(self, summed_keys: Reals) -> Reals:
        """ln f from the summed keys, as (sets, n)."""

    def _log_distributions(self, sets: Sequence[Sequence[int]]) -> Reals:
        return self._read_out(self._summed_keys(sets))

    def _distributions(self, sets: Sequence[Sequence[int]]) -> Reals:
        """f(x | D), as (sets, n). A row sums to 1, and is proportional to P(x in C | D)."""
        return np.exp(self._log_distributions(sets))

    def _summed_keys(self, sets: Sequence[Sequence[int]]) -> Reals:
        """All that the network keeps of each set, as (sets, width). A repeat counts again."""
        return example_counts(sets, self.n) @ self.keys


class AttentionNetwork(NumberNetwork):
    """The paper's Eq. 3: a softmax over the numbers of <query, summed keys>."""

    architecture = "paper"

    @property
    def name(self) -> str:
        return f"attention network of dimension {self.width}"

    def _read_out(self, summed_keys: Reals) -> Reals:
        return log_softmax(summed_keys @ self.queries.T)


class SlotNetwork(NumberNetwork):
    """A softmax of the summed keys picks among slots; a column of `queries` is a slot's logits."""

    architecture = "slots"

    @property
    def name(self) -> str:
        return f"slot network of width {self.width}"

    def _attention(self, sets: Sequence[Sequence[int]]) -> Reals:
        """The weight of each slot, as (sets, width)."""
        return np.exp(log_softmax(self._summed_keys(sets)))

    def _slot_distributions(self) -> Reals:
        """Each slot's distribution over the numbers, as (width, n)."""
        return np.exp(log_softmax(self.queries.T))

    def _read_out(self, summed_keys: Reals) -> Reals:
        weights, slots = log_softmax(summed_keys), log_softmax(self.queries.T)
        total = np.full((len(weights), self.n), -np.inf)
        for weight, slot in zip(weights.T, slots, strict=True):
            total = np.logaddexp(total, weight[:, None] + slot)
        return total


ARCHITECTURES: dict[str, type[AttentionNetwork | SlotNetwork]] = {
    kind.architecture: kind for kind in (AttentionNetwork, SlotNetwork)
}
