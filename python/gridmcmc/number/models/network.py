"""Trained networks, evaluated in NumPy."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from gridmcmc.errors import InputError
from gridmcmc.files.storage import PathLike
from gridmcmc.number.hypotheses.bitsets import checksum, example_counts
from gridmcmc.number.models.model import NumberModel, Problem, Request
from gridmcmc.number.models.results import Prediction
from gridmcmc.stats.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_N = 100
MAX_WIDTH = 256
_NEGLIGIBLE = 1e-6


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class NumberNetwork(NumberModel, ABC):
    """A trained network, to pass to `predict` or `explain_number_network`.

    Attributes:
        architecture: "paper" or "slots".
        keys: Numbers by dimensions or slots. Row i belongs to the number i + 1.
        queries: Likewise.

    Example:
        >>> network = gridmcmc.number.train_number_network(steps=5).network
        >>> network.n, network.width
        (30, 5)
    """

    is_relative = True
    is_fitted = True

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
    def n(self) -> int:  # type: ignore[override]
        """The largest number."""
        return int(self.keys.shape[0])

    @property
    def width(self) -> int:
        """How many dimensions or slots there are."""
        return int(self.keys.shape[1])

    @property
    @abstractmethod
    def name(self) -> str:  # type: ignore[override]
        """Its architecture and width, in words."""

    def predictions(self, problems: Sequence[Problem], request: Request) -> list[Prediction]:
        if any(problem.non_members for problem in problems):
            raise InputError(
                f"the {self.name} has no input for numbers that do not belong. Leave them out, "
                "or use a Bayesian model."
            )
        rows = self._distributions([problem.examples for problem in problems])
        return [self._prediction(*pair) for pair in zip(problems, rows, strict=True)]

    def to_dict(self) -> dict[str, Any]:
        return {
            "model": self.name,
            "n": self.n,
            "architecture": self.architecture,
            "width": self.width,
            "checksum": checksum(self.keys, self.queries),
        }

    def plot(
        self, path: PathLike | None = None, *, ax: "Axes | Sequence[Axes] | None" = None
    ) -> "Figure":
        """Heat maps of its slots or principal components, saved to any `path`.

        `ax` is a pair of Axes for the queries and the keys, or one for the queries alone.
        """
        from gridmcmc.number.models.pictures import heat_maps, saved

        return saved(heat_maps(*self._pictured(), self.name.capitalize(), ax), path)

    @abstractmethod
    def _pictured(self) -> tuple[dict[str, Floats], str]:
        """The tables to draw, and what their columns are."""

    @abstractmethod
    def _read_out(self, summed_keys: Floats) -> Floats:
        """ln f from the summed keys, as (sets, n)."""

    def _log_distributions(self, sets: Sequence[Sequence[int]]) -> Floats:
        return self._read_out(self._summed_keys(sets))

    def _distributions(self, sets: Sequence[Sequence[int]]) -> Floats:
        """f(x | D), as (sets, n). A row sums to 1, and is proportional to P(x in C | D)."""
        return np.exp(self._log_distributions(sets))

    def _summed_keys(self, sets: Sequence[Sequence[int]]) -> Floats:
        """All that the network keeps of each set, as (sets, width). A repeat counts again."""
        return example_counts(sets, self.n) @ self.keys


class AttentionNetwork(NumberNetwork):
    """The paper's Eq. 3: a softmax over the numbers of <query, summed keys>."""

    architecture = "paper"

    @property
    def name(self) -> str:  # type: ignore[override]
        return f"attention network of dimension {self.width}"

    def _read_out(self, summed_keys: Floats) -> Floats:
        return log_softmax(summed_keys @ self.queries.T)

    def _principal_axes(self) -> "AttentionNetwork":
        """The same function, with the components as its dimensions, the largest first.

        Keys and queries mean nothing apart: an invertible map of one, undone in the other, leaves f
        as it is, and so does adding one vector to all queries. So their centred product is used.
        """
        product = (self.queries - self.queries.mean(axis=0)) @ self.keys.T
        left, sizes, right = np.linalg.svd(product)
        rank = max(1, int((sizes > _NEGLIGIBLE * sizes[0]).sum()))
        left, right = left[:, :rank], right[:rank].T
        # A component's sign is arbitrary; make its largest query value positive.
        scale = np.sqrt(sizes[:rank]) * np.sign(left[np.abs(left).argmax(axis=0), np.arange(rank)])
        return AttentionNetwork(keys=right * scale, queries=left * scale)

    def _pictured(self) -> tuple[dict[str, Floats], str]:
        axes = self._principal_axes()
        return {"queries": axes.queries, "keys": axes.keys}, "principal component"


class SlotNetwork(NumberNetwork):
    """A softmax of the summed keys picks among slots; a column of `queries` is a slot's logits."""

    architecture = "slots"

    @property
    def name(self) -> str:  # type: ignore[override]
        return f"slot network of width {self.width}"

    def _pictured(self) -> tuple[dict[str, Floats], str]:
        return {"distributions": self._slot_distributions().T, "keys": self.keys}, "slot"

    def _attention(self, sets: Sequence[Sequence[int]]) -> Floats:
        """The weight of each slot, as (sets, width)."""
        return np.exp(log_softmax(self._summed_keys(sets)))

    def _slot_distributions(self) -> Floats:
        """Each slot's distribution over the numbers, as (width, n)."""
        return np.exp(log_softmax(self.queries.T))

    def _read_out(self, summed_keys: Floats) -> Floats:
        weights, slots = log_softmax(summed_keys), log_softmax(self.queries.T)
        total = np.full((len(weights), self.n), -np.inf)
        for weight, slot in zip(weights.T, slots, strict=True):
            total = np.logaddexp(total, weight[:, None] + slot)
        return total


ARCHITECTURES: dict[str, type[AttentionNetwork | SlotNetwork]] = {
    kind.architecture: kind for kind in (AttentionNetwork, SlotNetwork)
}
