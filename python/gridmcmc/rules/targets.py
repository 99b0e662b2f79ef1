"""The likelihood of labels, as a cost for each item if a rule accepts it and if it does not."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gridmcmc.errors import InputError, brief
from gridmcmc.options import as_list
from gridmcmc.rules.items import MAX_ITEMS
from gridmcmc.stats.arrays import Floats, Integers, Mask, sum_by

NOISE = 0.05


class Target(NamedTuple):
    """As the core's Target, whose log evidence lacks `log_offset`."""

    if_accepted: Floats
    if_rejected: Floats
    asked: Sequence[int]
    draws: float
    least_breadth: float
    breadths: Floats
    log_offset: float


def checked_labels(labels: Any, count: int) -> Mask:
    if len(listed := as_list("labels", labels, MAX_ITEMS)) != count:
        raise InputError(f"there are {count} items and {len(listed)} labels. Give one for each.")
    for place, label in enumerate(listed):
        if not isinstance(label, int | float | np.number | np.bool_) or label not in (0, 1):
            raise InputError(f"labels[{place}] is {brief(label)}, but must be True or False.")
    return np.array(listed, bool)


def make_target(
    size: int,
    places: Integers,
    labels: Mask,
    noise: float,
    asked: Sequence[int] = (),
    *,
    base_rate: float = 0.5,
    weights: Floats | float = 1.0,
    domain: Integers | None = None,
) -> Target:
    """`places` are those of the labelled items among `size` points, and `domain` too.

    With twice the noise as its chance, a label is drawn from the base rate instead of the rule.
    """
    yes, no = (sum_by(places, weights * (labels == label), size) for label in (True, False))
    false_yes, false_no = 2 * noise * base_rate, 2 * noise * (1 - base_rate)
    accepting = _weighed(yes, 1 - false_no) + _weighed(no, false_no)
    rejecting = _weighed(yes, false_yes) + _weighed(no, 1 - false_yes)
    best = np.maximum(accepting, rejecting)
    if np.isinf(best).any():
        raise InputError(
            f"item {np.flatnonzero(places == best.argmin())[0]} is labelled both yes and no, which "
            "no rule can give. Give a noise above 0, such as 0.05."
        )
    breadths = np.zeros(size)
    if domain is None:
        return Target(best - accepting, best - rejecting, asked, 0, 1, breadths, best.sum())
    # An example is drawn from the items that would be labelled yes.
    breadths[domain] = 1 - false_no - false_yes
    least = false_yes * len(set(domain.tolist()))
    return Target(best - accepting, best - rejecting, asked, yes.sum(), least, breadths, best.sum())


def _weighed(counts: Floats, chance: float) -> Floats:
    return counts * np.log(chance) if chance else np.where(counts > 0, -np.inf, 0)
