"""The two losses in torch, for a batch of networks, with their gradients in closed form.

The tables are so small that autograd would cost more than the arithmetic. `weights` is
(2, networks, n, width): the keys, then the queries. Sets of examples lie along the last axis, where
softmax vectorises best.
"""

from abc import ABC, abstractmethod

import torch

from gridmcmc.number.hypotheses.bitsets import example_counts
from gridmcmc.number.networks.observations import Observations
from gridmcmc.stats.arrays import Floats


def as_tensor(by_set: Floats) -> torch.Tensor:
    return torch.from_numpy(by_set.T.astype("float32", order="C"))


class Objective(ABC):
    def __init__(self, data: Observations) -> None:
        self.examples = as_tensor(example_counts(data.sets, data.n))
        self.all_targets = as_tensor(data.targets())

    @abstractmethod
    def losses(self, weights: torch.Tensor) -> torch.Tensor:
        """Over all rows; one for each network."""

    @abstractmethod
    def gradient(self, weights: torch.Tensor, targets: torch.Tensor) -> torch.Tensor: ...


class AttentionObjective(Objective):
    """A narrower network is padded with zeros, whose gradient is zero, so they stay so."""

    def _logits(self, weights: torch.Tensor) -> torch.Tensor:
        keys, queries = weights.unbind()
        return (queries @ keys.mT) @ self.examples

    def losses(self, weights: torch.Tensor) -> torch.Tensor:
        return -(self._logits(weights).log_softmax(1) * self.all_targets).sum((1, 2))

    def gradient(self, weights: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        keys, queries = weights
        expected = self._logits(weights).softmax(1) @ (self.examples * targets.sum(0)).T
        excess = expected - targets @ self.examples.T
        return torch.stack((excess.mT @ queries, excess @ keys))


class SlotObjective(Objective):
    """Slots cannot be padded, so all networks of a batch have one width."""

    _TINY = 1e-30

    def _forward(self, weights: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        keys, queries = weights
        attention, slots = (keys.mT @ self.examples).softmax(1), queries.softmax(1)
        return attention, slots, slots @ attention + self._TINY

    def losses(self, weights: torch.Tensor) -> torch.Tensor:
        return -(self._forward(weights)[2].log() * self.all_targets).sum((1, 2))

    def gradient(self, weights: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        attention, slots, mixed = self._forward(weights)
        by_mixed = -targets / mixed
        by_keys = self.examples @ _through_softmax(attention, slots.mT @ by_mixed).mT
        return torch.stack((by_keys, _through_softmax(slots, by_mixed @ attention.mT)))


def _through_softmax(shares: torch.Tensor, gradient: torch.Tensor) -> torch.Tensor:
    return shares * (gradient - (shares * gradient).sum(1, keepdim=True))


OBJECTIVES: dict[str, type[AttentionObjective | SlotObjective]] = {
    "paper": AttentionObjective,
    "slots": SlotObjective,
}
