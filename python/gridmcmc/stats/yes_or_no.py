"""Measures of answers of yes or no, with their baselines and ceilings.

A *cell* is one question, which several people may have answered.
"""

import math
from dataclasses import replace

import numpy as np
from scipy.special import digamma, xlogy

from gridmcmc.errors import notify
from gridmcmc.stats.answers import Answers
from gridmcmc.stats.arrays import Floats, sum_by
from gridmcmc.stats.scores import Statistic, statistic_scores

_TELLING_R2 = 0.05


def squared_correlation(answers: Answers, chances: Floats) -> Statistic:
    """R2 between each cell's share of yes and its chance of one. `chances` goes by menu."""
    cell, is_yes = (x[answers.option] for x in (answers.menus.menu, answers.menus.place == 1))

    def correlation(weights: Floats) -> float:
        counts = answers.count * weights
        totals, yes = (sum_by(cell, x, len(chances)) for x in (counts, counts * is_yes))
        asked = totals > 0
        ours, theirs = (x - x.mean() for x in (chances[asked], yes[asked] / totals[asked]))
        spreads = np.mean(ours**2) * np.mean(theirs**2)
        return float(np.mean(ours * theirs) / np.sqrt(spreads)) if spreads > 1e-12 else math.nan

    if correlation(np.ones(len(cell))) < -math.sqrt(_TELLING_R2):
        notify(
            "The predictions run against the answers, which R2 does not show, being a squared "
            "correlation. Check that yes and no are not swapped in the data."
        )
    [score] = statistic_scores(lambda weights: np.square([correlation(weights)]), answers.units)
    return replace(score, limits=(0.0, 1.0))


def base_rate_loss(counts: Floats, sums: Floats) -> float:
    """The log loss of giving every cell the overall share of yes."""
    rate = sums.sum() / counts.sum()
    return float(abs(xlogy(rate, rate) + xlogy(1 - rate, 1 - rate)))


def ceilings(counts: Floats, sums: Floats, squares: Floats) -> tuple[float, float]:
    """The R2 and the log loss of each cell's true chance, from its answers' moments, or NaN."""
    counts, sums, squares = (x[counts > 0] for x in (counts, sums, squares))
    means, repeated = sums / counts, counts > 1
    if not (repeated.any() and means.var() > 0):
        return math.nan, math.nan
    variances = (squares - sums * means) / (counts - 1).clip(1)
    # A cell with a single answer shows no spread, so it borrows that of the others.
    variances = np.where(repeated, variances, variances[repeated].mean())
    explicable = float(1 - np.mean(variances / counts) / means.var())
    if explicable <= 0:  # sampling noise hides all differences between cells
        return math.nan, math.nan
    return explicable, _mean_entropy(float(means.mean()), explicable * float(means.var()))


def _mean_entropy(mean: float, variance: float) -> float:
    """The log loss of knowing each cell's true chance, if those follow a Beta distribution."""
    total = max(mean * (1 - mean) / max(variance, 1e-9) - 1, 1e-9)
    sides = np.array([mean, 1 - mean])
    return float(digamma(total + 1) - np.sum(sides * digamma(sides * total + 1)))
