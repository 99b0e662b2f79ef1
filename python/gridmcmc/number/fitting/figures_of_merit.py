"""How well predictions match people, with baselines and ceilings."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridmcmc.number.fitting.losses import clipped, scored
from gridmcmc.number.fitting.responses import Responses
from gridmcmc.number.hypotheses.bitsets import example_counts
from gridmcmc.stats import yes_or_no
from gridmcmc.stats.answers import Answers
from gridmcmc.stats.arrays import Floats
from gridmcmc.stats.estimates import Measure
from gridmcmc.stats.folds import HeldOut
from gridmcmc.stats.scores import Statistic, log_likelihood, mean_score

_SMOOTHING = 0.5  # added to the other participants' count of each new number
_FEWEST_SETS = 3  # for an interval


class Figure(NamedTuple):
    name: str
    score: Statistic
    uniform: float = math.nan
    ceiling: float = math.nan
    subset: str = "all"

    def measure(self) -> Measure:
        found = self.score.measure(self.name, float(self.uniform), float(self.ceiling))
        return replace(found, subset=self.subset)

    def minus(self, other: "Figure") -> Measure:
        return Figure(self.name, self.score - other.score, subset=self.subset).measure()


def figures(responses: Responses, chances: Floats) -> Iterator[Figure]:
    """From the chance of a yes, by set and number."""
    of_kind = _of_lists if responses.kind == "lists" else _of_judgments
    answers, held_out = responses._answers, scored(responses, chances)
    for subset in ["all", *sorted(set(responses._labels) - {""}, reverse=True)]:
        rows = [i for i, label in enumerate(responses._labels) if subset in ("all", label)]
        kept = np.isin(answers.item, rows)
        some = answers.where(kept), HeldOut(*(column[kept] for column in held_out))
        for figure in of_kind(responses, rows, clipped(chances), *some):
            spreads = figure.score.spreads if len(rows) >= _FEWEST_SETS else {}
            yield figure._replace(score=replace(figure.score, spreads=spreads), subset=subset)


def _of_judgments(
    data: Responses, rows: list[int], chances: Floats, answers: Answers, held_out: HeldOut
) -> Iterator[Figure]:
    counts, sums = data.counts[rows], data.sums[rows]
    best_r2, best_loss = yes_or_no.ceilings(counts, sums, data._squares[rows])
    by_menu = chances.ravel()[answers.menus.slots[answers.menus.starts]]
    yield Figure("r2", yes_or_no.squared_correlation(answers, by_menu), 0.0, best_r2)
    loss = log_likelihood(answers, held_out) * -1
    yield Figure("log_loss", loss, yes_or_no.base_rate_loss(counts, sums), best_loss)


def _of_lists(
    data: Responses, rows: list[int], chances: Floats, answers: Answers, held_out: HeldOut
) -> Iterator[Figure]:
    named, options = data.sums.sum(axis=1), (data.counts > 0).sum(axis=1)
    by_others = sum(
        np.log(named[row] - len(numbers) + _SMOOTHING * options[row])
        - np.log(data.sums[row, x - 1] - 1 + _SMOOTHING)
        for row in rows
        for numbers in data.lists[row]
        for x in sorted(numbers)
    )
    loss = log_likelihood(answers, held_out) * -1
    yield Figure("new_number_loss", loss, loss.guess, by_others / named[rows].sum())

    # The paper's loss also scores the examples, as if every list repeated them. Each listed number
    # bears its share of that.
    logs = np.log(chances / chances.sum(axis=1, keepdims=True))
    repeats = (example_counts(data.sets, data.n) > 0) * data.counts.max(axis=1, keepdims=True)
    shown, shown_logs = ((x.sum(axis=1) / named)[answers.item] for x in (repeats, repeats * logs))
    losses = -(logs.ravel()[answers.menus.slots[answers.option]] + shown_logs) / (1 + shown)
    score = mean_score(losses, answers.count * (1 + shown), answers.units)
    yield Figure("loss", replace(score, guess=math.log(data.n)), math.log(data.n))
