"""Scores with their intervals. Those of differences are paired.

An interval is the score plus or minus Student's t times a jackknife's standard error, so it depends
on no seed. There is one for each kind of unit that the answers are a sample of, and an `Estimate`
spans them all. A small sample can look more alike than its population, so three rules widen them:

- Some participants only guess, and a sample may have none. So the error over participants is at
  least what one more such person would change.
- Everyone slips now and then, and few answers may hold no slip. So an interval reaches as far as
  the slips would that this many answers can hide.
- A model may fail on a few concepts. An interval over them can allow for one more, on which the
  model guesses.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gridmcmc.stats.answers import PARTICIPANT, Answers
from gridmcmc.stats.arrays import Floats, Integers, ranks, sum_by
from gridmcmc.stats.estimates import Estimate, Measure
from gridmcmc.stats.folds import HeldOut

# With fewer units of a kind, the intervals over them are not to be trusted.
ENOUGH_UNITS = 5
_MOST_GROUPS = 200  # beyond this many units, a statistic is computed without several at a time

Interval = tuple[float, float]
Units = Mapping[str, Integers]  # for each kind, the unit of each answer


class Deviations(NamedTuple):
    """The sum of squares of the `deviations` is a score's variance. They subtract as scores do."""

    units: int
    deviations: Floats


@dataclass(frozen=True)
class Statistic:
    value: float
    spreads: Mapping[str, Deviations]  # by kind of unit, where there are two or more
    limits: Interval = (-math.inf, math.inf)
    guess: float = math.nan  # the score of guessing, by the model or by people
    worst: float = math.nan  # the score if every answer were a slip
    answers: float = 1.0

    def __sub__(self, other: "Statistic") -> "Statistic":
        return Statistic(
            self.value - other.value,
            {
                kind: Deviations(units, deviations - other.spreads[kind].deviations)
                for kind, (units, deviations) in self.spreads.items()
            },
            (self.limits[0] - other.limits[1], self.limits[1] - other.limits[0]),
            self.guess - other.guess,
            self.worst - other.worst,
            self.answers,
        )

    def __mul__(self, factor: float) -> "Statistic":
        ends = [factor * end for end in self.limits]
        spreads = {kind: Deviations(n, factor * row) for kind, (n, row) in self.spreads.items()}
        value, guess, worst = (factor * x for x in (self.value, self.guess, self.worst))
        return Statistic(value, spreads, (min(ends), max(ends)), guess, worst, self.answers)

    def interval(self, kind: str, level: float = 0.95, one_more: bool = False) -> Interval | None:
        """None with a single unit. `one_more` allows for a unit on which the model guesses."""
        if kind not in self.spreads:
            return None
        units, deviations = self.spreads[kind]
        error = float(np.linalg.norm(deviations))
        if math.isnan(error):
            return None
        ends = [self.value + side * _t(units, level) * error for side in (-1, 1)]
        if kind == PARTICIPANT:
            ends.append(self.value + _t(units, level) * (self.guess - self.value) / (units + 1))
        slips = 1 - ((1 - level) / 2) ** (1 / self.answers)
        ends.append(self.value + slips * (self.worst - self.value))
        if one_more:
            mean, error = _with_one_more(self.value, error, units, self.guess)
            ends += [mean + side * _t(units + 1, level) * error for side in (-1, 1)]
        low, high = float(np.nanmin(ends)), float(np.nanmax(ends))
        return max(low, self.limits[0]), min(high, self.limits[1])

    def estimate(self) -> Estimate:
        return Estimate(self.value, *spanning(map(self.interval, self.spreads)))

    def measure(self, name: str, uniform: float = math.nan, ceiling: float = math.nan) -> Measure:
        return Measure(**vars(self.estimate()), name=name, uniform=uniform, ceiling=ceiling)


def spanning(intervals: Iterable[Interval | None]) -> Interval:
    ends = [end for interval in intervals for end in interval or ()] or [math.nan]
    return min(ends), max(ends)


def mean_score(values: Floats, counts: Floats, units: Units) -> Statistic:
    totals, spreads = values * counts, {}
    for kind, unit in _several(units).items():
        sums, sizes = sum_by(unit, totals), sum_by(unit, counts)
        spreads[kind] = _jackknife(len(sums), (sums.sum() - sums) / (sizes.sum() - sizes))
    return Statistic(float(totals.sum() / counts.sum()), spreads, answers=float(counts.sum()))


def log_likelihood(answers: Answers, held_out: HeldOut) -> Statistic:
    """In nats an answer."""
    score = mean_score(held_out.logs, answers.count, answers.units)
    guess, worst = (
        float(np.average(x, weights=answers.count)) for x in (answers.guesses, held_out.worst)
    )
    return replace(score, limits=(-math.inf, 0.0), guess=guess, worst=worst)


def guessing(answers: Answers) -> Statistic:
    return log_likelihood(answers, HeldOut(answers.guesses, answers.guesses))


def statistic_scores(statistic: Callable[[Floats], Floats], units: Units) -> list[Statistic]:
    """For figures that are no means. `statistic` gives them all, from a weight for each answer."""
    without = {}
    for kind, unit in _several(units).items():
        groups = unit % _MOST_GROUPS
        rows = [statistic(1.0 * (groups != group)) for group in range(groups.max() + 1)]
        without[kind] = int(unit.max()) + 1, np.array(rows)
    values = statistic(np.ones(len(next(iter(units.values()))))).tolist()
    return [
        Statistic(value, {kind: _jackknife(n, table[:, i]) for kind, (n, table) in without.items()})
        for i, value in enumerate(values)
    ]


def bootstrap(drawn: Floats, units: int) -> Deviations:
    """From a figure's values on resampled units. For one that a single unit seldom changes."""
    return Deviations(
        units, (drawn - drawn.mean()) * math.sqrt(units / (units - 1) / (len(drawn) - 1))
    )


def _several(units: Units) -> dict[str, Integers]:
    return {kind: ranks(unit) for kind, unit in units.items() if np.ptp(unit)}


def _jackknife(units: int, without: Floats) -> Deviations:
    return Deviations(units, (without - without.mean()) * math.sqrt(1 - 1 / len(without)))


def _with_one_more(mean: float, error: float, units: int, value: float) -> tuple[float, float]:
    """The mean and its error for a sample with one more unit, which has this value."""
    squares = error**2 * units * (units - 1) + (value - mean) ** 2 * units / (units + 1)
    return (units * mean + value) / (units + 1), math.sqrt(squares / units / (units + 1))


def _t(units: int, level: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(units - 1, (1 + level) / 2))
