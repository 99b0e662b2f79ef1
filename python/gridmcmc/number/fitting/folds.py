"""Which sets are held out together."""

from typing import NamedTuple

import numpy as np

from gridmcmc.errors import InputError
from gridmcmc.number.fitting.responses import Responses
from gridmcmc.options import whole_number
from gridmcmc.stats.arrays import Integers
from gridmcmc.stats.folds import FOLDS, deal

_MOST_FOLDS = 20


class Folds(NamedTuple):
    by_set: Integers  # counted from 0, with none empty
    description: str

    @classmethod
    def of(cls, responses: Responses, count: int | None) -> "Folds":
        groups, by_group = np.unique(responses._groups, return_inverse=True)
        if count is None and 1 < len(groups) <= _MOST_FOLDS and all(groups):
            return cls(by_group, f"each of {len(groups)} rooms or groups in turn")
        count = whole_number("folds", FOLDS if count is None else count, 2, _MOST_FOLDS)
        by_set = deal(np.array(responses._positions) % count, count)
        if not by_set.any():  # merged spellings left gaps that put all sets in one fold
            by_set = deal(np.arange(len(by_set)), count)
        return cls(by_set, f"{by_set.max() + 1} folds of sets, by their position in the file")

    def splits(self, responses: Responses) -> list[tuple[Responses, Responses]]:
        """For each fold, the answers to fit to and the answers to judge by."""
        if not self.by_set.any():
            raise InputError("cross-validation needs answers to at least two sets. Give more.")
        held = [self.by_set == fold for fold in range(self.by_set.max() + 1)]
        return [(responses._subset(~is_held), responses._subset(is_held)) for is_held in held]
