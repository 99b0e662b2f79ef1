"""Which sets are held out together."""

from typing import NamedTuple

import numpy as np

from gridmcmc.errors import InputError
from gridmcmc.number.fitting.responses import Responses
from gridmcmc.number.hypotheses.bitsets import Integers
from gridmcmc.options import whole_number

DEFAULT_FOLDS = 5
_MOST_FOLDS = 20


class Folds(NamedTuple):
    by_set: Integers  # counted from 0, with none empty
    description: str

    @classmethod
    def of(cls, responses: Responses, count: int | None) -> "Folds":
        groups, by_group = np.unique(responses._groups, return_inverse=True)
        if count is None and 1 < len(groups) <= _MOST_FOLDS and all(groups):
            return cls(by_group, f"each of {len(groups)} rooms or groups in turn")
        count = whole_number("folds", DEFAULT_FOLDS if count is None else count, 2, _MOST_FOLDS)
        places = np.array(responses._positions) % count
        if np.ptp(places) == 0:  # merged spellings left gaps that put all sets in one fold
            places = np.arange(len(places)) % count
        used, by_position = np.unique(places, return_inverse=True)
        return cls(by_position, f"{len(used)} folds of sets, by their position in the file")

    def training_sets(self, responses: Responses) -> list[Responses]:
        if self.by_set.max() == 0:
            raise InputError("cross-validation needs answers to at least two sets. Give more.")
        return [
            responses._subset(np.flatnonzero(self.by_set != fold).tolist())
            for fold in range(self.by_set.max() + 1)
        ]
