"""The trials that one learner sees, and what is known before each."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gridmcmc.errors import InputError
from gridmcmc.rules.items import MAX_OBJECTS, Points, Shown
from gridmcmc.rules.targets import Target, make_target
from gridmcmc.stats.arrays import Floats, Integers

MAX_TRIALS = 1000
MAX_ROWS = 2000
UNLABELLED = -1


def log_lags(count: int) -> Floats:
    """From each trial back to each other. One more row is for the time after the last."""
    return np.asarray(np.log((np.arange(count + 1)[:, None] - np.arange(count)).clip(1)))


def memory(count: int, forgetting: float) -> Floats:
    """How much each trial counts, with the rows and columns of `log_lags`."""
    return np.tril(np.exp(-forgetting * log_lags(count)), -1)


@dataclass(frozen=True, eq=False)
class Problem:
    """The lists go by object, in the order of the trials."""

    name: str
    items: list[dict[str, Any]]
    trials: Integers  # counted from 0, without gaps
    labels: Integers  # 0, 1 or UNLABELLED

    def __post_init__(self) -> None:
        if self.trial_count > MAX_TRIALS or len(self.items) > MAX_ROWS:
            raise InputError(
                f"the problem {self.name} has {len(self.items):,} objects in {self.trial_count:,} "
                f"trials, and the limits are {MAX_ROWS:,} and {MAX_TRIALS:,}. Tell problems apart "
                "by a column problem, and people by a column participant."
            )
        if self.largest_scene > MAX_OBJECTS:
            raise InputError(
                f"a trial of the problem {self.name} has {self.largest_scene} objects, and the "
                f"limit is {MAX_OBJECTS}. Split it, or tell people apart by a column participant."
            )

    @property
    def trial_count(self) -> int:
        return int(self.trials[-1]) + 1

    @property
    def largest_scene(self) -> int:
        return int(np.bincount(self.trials).max())

    @cached_property
    def shown(self) -> list[Shown]:
        """The objects of one trial are each other's scene."""
        ends = np.bincount(self.trials).cumsum()
        scenes = [tuple(self.items[a:b]) for a, b in zip([0, *ends], ends, strict=False)]
        return [(item, scenes[trial]) for item, trial in zip(self.items, self.trials, strict=True)]

    def targets(
        self, points: Points, noise: float, base_rate: float, forgetting: float
    ) -> list[Target]:
        """One before each trial, which asks for its objects, and one after the last."""
        return [
            make_target(
                len(points),
                points.places,
                self.labels == 1,
                noise,
                points.places[self.trials == trial].tolist(),
                base_rate=base_rate,
                weights=weights[self.trials] * (self.labels >= 0),
            )
            for trial, weights in enumerate(memory(self.trial_count, forgetting))
        ]
