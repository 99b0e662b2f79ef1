"""Which answers are held out together, and how fits to the others predict them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gridmcmc.errors import InputError
from gridmcmc.options import whole_number
from gridmcmc.stats.answers import Menus
from gridmcmc.stats.arrays import TIE, Floats, Integers, Mask, ranks

FOLDS = 5
_LEAST_LAPSE = 0.001


def checked_folds(folds: object) -> int:
    if (count := whole_number("folds", folds, 0, 1000)) == 1:
        raise InputError("folds is 1, which leaves nothing to fit to. Give 2 or more, or 0.")
    return count


def deal(units: Integers, count: int = FOLDS, within: Integers | None = None) -> Integers:
    """The fold of each entry. The distinct units are dealt in turn, in order.

    With `within`, such as the conditions, each of those has its units spread over the folds.
    """
    units = ranks(units)
    if within is not None:
        units = ranks(within[np.unique(units, return_index=True)[1]][units], units)
    return units % count


class HeldOut(NamedTuple):
    """How each answer was predicted."""

    logs: Floats  # its log probability
    worst: Floats  # that of the least likely answer that could have been given

    @classmethod
    def of(cls, menus: Menus, logs: Floats, options: Integers) -> "HeldOut":
        """From the log probabilities of all options."""
        floor = menus.guesses + np.log(_LEAST_LAPSE)
        # An open menu does not show its other options, unless the model is only guessing.
        is_open = (menus.sizes == 1)[menus.menu] & (np.abs(logs - menus.guesses) > TIE)
        worst = np.where(is_open, floor, np.maximum(menus.over(np.minimum, logs), floor))
        return cls(logs[options], np.minimum(worst, logs)[options])


def cross_validate(folds: Integers, predict: Callable[[Mask], HeldOut]) -> HeldOut:
    """`predict` is told which answers are held out. It fits the others, and scores those."""
    found = np.empty((2, len(folds)))
    for fold in np.unique(folds):
        found[:, folds == fold] = predict(folds == fold)
    return HeldOut(*found)
