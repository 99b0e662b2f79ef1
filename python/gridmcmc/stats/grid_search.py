"""The likeliest lapse and sharpness for fixed probabilities, by trying every pair.

That likelihood can have several peaks. Many studies can be fitted at once.
"""

import numpy as np

from gridmcmc.stats.answering import choice_chances
from gridmcmc.stats.arrays import TIE, Floats

# No lapse is 0, since one held-out answer that a model rules out would then cost it everything.
_LAPSES = np.r_[1, 5, 10:300:10, 300:1001:20] / 1000
# Nearest to 1 first: that is the one kept where the answers cannot tell them apart.
_SHARPNESSES = 2.0 ** (-np.array(sorted(range(-18, 37), key=abs)) / 6)


def search(model: Floats, uniform: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """The lapse and the sharpness for each of many tables of counts by item and option."""
    from threadpoolctl import threadpool_limits

    offered = uniform > 0
    seen = counts[..., offered].reshape(-1, offered.sum())
    best = np.full(len(seen), -np.inf)
    lapse, sharpness = np.empty_like(best), np.empty_like(best)
    with threadpool_limits(1):  # sums in one order, so the same fit on any number of cores
        for candidate in _SHARPNESSES:
            table = choice_chances(model, uniform, _LAPSES[:, None, None], candidate)
            scores = seen @ np.log(table[:, offered]).T
            peak = scores.max(1)
            better = peak > best + TIE
            first = (scores[better] >= peak[better, None] - TIE).argmax(1)
            best[better], lapse[better], sharpness[better] = peak[better], _LAPSES[first], candidate
    return lapse.reshape(counts.shape[:-2]), sharpness.reshape(counts.shape[:-2])


def held_out_logs(model: Floats, uniform: Floats, counts: Floats) -> Floats:
    """For counts by (..., fold, item, option), each cell's log probability by the other folds."""
    lapse, sharpness = search(model, uniform, counts.sum(-3, keepdims=True) - counts)
    shares = choice_chances(model, uniform, lapse[..., None, None], sharpness[..., None, None])
    return np.log(np.where(uniform > 0, shares, 1))
