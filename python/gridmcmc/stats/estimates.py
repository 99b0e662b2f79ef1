"""A value with its interval, and the kinds of it that results hold."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval.

    Attributes:
        value: The estimate itself.
        low: The lower end of the interval, or NaN where the data give none. In JSON, NaN is null.
        high: The upper end, likewise.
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
    """

    name: str
    subset: str = "all"
    uniform: float = math.nan
    ceiling: float = math.nan


@dataclass(frozen=True, kw_only=True)
class FittedParameter(Estimate):
    """An `Estimate` of a parameter. A weight is given as its share of its group.

    Attributes:
        value: The fitted value, with the ends of its 95% interval as `low` and `high`.
        settled: False if the answers left over half of the prior's spread.
    """

    settled: bool
