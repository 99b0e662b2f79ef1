"""An estimate with its interval, for every part of the package that scores or fits a model."""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_RESAMPLES = 2000
_RESAMPLES_AT_ONCE = 250
_FEWEST_UNITS = 3


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval.

    Attributes:
        value: The estimate itself.
        low: The lower end of the interval, or NaN where the data give none. In JSON, NaN is null.
        high: The upper end, likewise.

    Example:
        >>> 0 < gridmcmc.Estimate(0.4, 0.1, 0.7).low
        True
    """

    value: float
    low: float = math.nan
    high: float = math.nan


@dataclass(frozen=True, kw_only=True)
class Measure(Estimate):
    """An `Estimate` of how well a model predicts people. What is not defined is NaN.

    Attributes:
        value: The measure, with the ends of its interval as `low` and `high`.
        name: What is measured, such as "r2" or "log_loss".
        subset: Which answers it is measured on: "all", or the name of a part of them.
        uniform: The figure of a model that gives every answer the same chance.
        ceiling: About the best that any model could reach, given how people differ.

    Example:
        >>> loss = gridmcmc.Measure(0.55, 0.53, 0.57, name="log_loss", uniform=0.69)
        >>> loss.high < loss.uniform
        True
    """

    name: str
    subset: str = "all"
    uniform: float = math.nan
    ceiling: float = math.nan


def bootstrap_estimate(
    statistic: Callable[..., NDArray[np.float64]], by_unit: Sequence[NDArray[np.float64]], seed: int
) -> Estimate:
    """A statistic of some sums, with a percentile interval from resampling whole units.

    Each array of `by_unit` has one entry for each unit, such as a set or a participant, and
    `statistic` takes their sums. `np.divide` of losses and counts, say, gives a mean loss.
    """
    from scipy import stats

    def of_sums(*terms: NDArray[np.float64], axis: int = -1) -> NDArray[np.float64]:
        return statistic(*(values.sum(axis=axis) for values in terms))

    # A statistic that is undefined on a resample gives an interval of NaN, which says enough.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        value = float(of_sums(*by_unit))
        if len(by_unit[0]) < _FEWEST_UNITS:
            return Estimate(value)
        low, high = stats.bootstrap(
            tuple(by_unit),
            of_sums,
            n_resamples=_RESAMPLES,
            batch=_RESAMPLES_AT_ONCE,
            paired=True,
            method="percentile",
            rng=np.random.default_rng(seed),
        ).confidence_interval
    return Estimate(value, float(low), float(high))
