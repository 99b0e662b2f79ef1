"""The measures of metrics.py for many tables of trials by queries at once."""

import numpy as np

from gridmcmc.study.metrics import TIE_TOLERANCE
from gridmcmc.study.predictions import Floats


def shares_of(counts: Floats) -> Floats:
    """A trial with no answers stays all zero."""
    totals = counts.sum(-1, keepdims=True)
    shares: Floats = counts / np.where(totals > 0, totals, 1)
    return shares


def distances(first: Floats, second: Floats) -> Floats:
    """The Hellinger distance on each trial."""
    gaps: Floats = np.sqrt(((np.sqrt(first) - np.sqrt(second)) ** 2).sum(-1) / 2)
    return gaps


def agreements(first: Floats, second: Floats) -> Floats:
    """The chance of the same top choice on each trial."""
    ours, theirs = (
        shares_of(1.0 * (side >= side.max(-1, keepdims=True) * (1 - TIE_TOLERANCE)))
        for side in (first, second)
    )
    chances: Floats = (ours * theirs).sum(-1)
    return chances
