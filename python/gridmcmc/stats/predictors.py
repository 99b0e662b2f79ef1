"""A model's predictions as its parameters change, which is all that a fit asks of a model."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from gridmcmc.stats.arrays import Floats, Integers
from gridmcmc.stats.parameters import Scale, Values

_Item = TypeVar("_Item", bound=Hashable)
_Result = TypeVar("_Result")

_MOST_RESULTS = 100_000

# From a gradient in the predictions to that in the coordinates.
Backward = Callable[[Floats], Floats]


class Predictor(Protocol):
    @property
    def scale(self) -> Scale: ...

    @property
    def is_costly(self) -> bool:
        """Whether to find the best way of answering for each prediction, and so ask for fewer."""

    def __call__(self, coordinates: Floats, slots: Integers) -> tuple[Floats, Backward]:
        """The predictions for these slots."""


@dataclass(frozen=True)
class Asked:
    """A model of which nothing is known but its answers. Slopes are finite differences."""

    ask: Callable[[Values, Integers], Floats]
    scale: Scale = field(default_factory=lambda: Scale({}))
    is_costly = True

    @classmethod
    def fixed(cls, predictions: Floats) -> "Asked":
        return cls(lambda _, slots: predictions.ravel()[slots])

    def __call__(self, coordinates: Floats, slots: Integers) -> tuple[Floats, Backward]:
        here = self.ask(self.scale.named(coordinates), slots)

        def backward(gradient: Floats) -> Floats:
            nudged = coordinates + self.scale.step * np.eye(len(coordinates))
            changes = (self.ask(self.scale.named(row), slots) - here for row in nudged)
            return np.array([gradient @ change for change in changes]) / self.scale.step

        return here, backward


class Memory(Generic[_Item, _Result]):
    """What a model said of each item under each setting, so that it is not asked twice.

    The settings that were used least lately are forgotten first. Threads may share a memory.
    A model that takes its items `together` may draw its random numbers for them together, so it is
    remembered for the very same items only.
    """

    def __init__(self, together: bool = False) -> None:
        self._together = together
        self._known: OrderedDict[Hashable, tuple[Any, dict[_Item, _Result]]] = OrderedDict()
        self._lock, self._size = threading.Lock(), 0

    def recall(
        self,
        setting: Hashable,
        items: Sequence[_Item],
        ask: Callable[[list[_Item]], Sequence[_Result]],
    ) -> list[_Result]:
        if self._together:
            setting = setting, tuple(items)
        with self._lock:
            while self._size > _MOST_RESULTS and len(self._known) > 2:
                self._size -= len(self._known.popitem(last=False)[1][1])
            lock, known = self._known.setdefault(setting, (threading.Lock(), {}))
            self._known.move_to_end(setting)
        with lock:
            if missing := [item for item in dict.fromkeys(items) if item not in known]:
                known.update(zip(missing, ask(missing), strict=True))
            found = [known[item] for item in items]
        with self._lock:
            self._size += len(missing)
        return found
