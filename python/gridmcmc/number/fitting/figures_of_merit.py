"""How well predictions match people, with intervals, baselines and ceilings."""

from collections.abc import Callable, Iterator
from dataclasses import astuple
from typing import NamedTuple

import numpy as np
from scipy.special import digamma, xlogy

from gridmcmc.errors import notify
from gridmcmc.number.fitting.losses import answers_by_set, clipped, losses_by_set
from gridmcmc.number.fitting.responses import Responses
from gridmcmc.number.hypotheses.bitsets import Reals, example_counts
from gridmcmc.stats.estimates import Measure, bootstrap_estimate

_TELLING_R2 = 0.05
_SMOOTHING = 0.5  # added to the other participants' count of each new number


class _Figure(NamedTuple):
    """A measure is a statistic of some sums over sets, so that sets can be resampled."""

    name: str
    statistic: Callable[..., Reals]
    by_set: list[Reals]
    uniform: float
    ceiling: float


def measures(responses: Responses, answers: Reals, seed: int) -> Iterator[Measure]:
    for subset, (name, statistic, by_set, uniform, ceiling) in _figures(responses, answers):
        estimate = bootstrap_estimate(statistic, by_set, seed)
        if name == "r2" and estimate.value > _TELLING_R2:
            count, ours, theirs, *_, products = (terms.sum() for terms in by_set)
            if count * products < ours * theirs:
                notify(
                    "The predictions run against the answers, which R2 does not show, being a "
                    "squared correlation. Check that yes and no are not swapped in the data."
                )
        yield Measure(
            *astuple(estimate),
            name=name,
            subset=subset,
            uniform=float(uniform),
            ceiling=float(ceiling),
        )


def differences(
    responses: Responses, answers: Reals, others: Reals, seed: int
) -> Iterator[Measure]:
    """Each measure of `answers` less that of `others`, with both on the same resampled sets."""
    pairs = zip(_figures(responses, answers), _figures(responses, others), strict=True)
    for (subset, ours), (_, theirs) in pairs:

        def gap(*sums: Reals, statistic: Callable[..., Reals] = ours.statistic) -> Reals:
            return statistic(*sums[: len(sums) // 2]) - statistic(*sums[len(sums) // 2 :])

        estimate = bootstrap_estimate(gap, ours.by_set + theirs.by_set, seed)
        yield Measure(*astuple(estimate), name=ours.name, subset=subset)


def _figures(responses: Responses, answers: Reals) -> Iterator[tuple[str, _Figure]]:
    figures = _of_lists if responses.kind == "lists" else _of_judgments
    answers = clipped(answers)
    yield from (("all", figure) for figure in figures(responses, answers))
    for label in sorted(set(responses._labels) - {""}, reverse=True):
        rows = [i for i, other in enumerate(responses._labels) if other == label]
        yield from ((label, figure) for figure in figures(responses._subset(rows), answers[rows]))


def _squared_correlation(n: Reals, a: Reals, b: Reals, aa: Reals, bb: Reals, ab: Reals) -> Reals:
    spreads = (n * aa - a * a) * (n * bb - b * b)
    return np.where(spreads > 1e-12 * n**4, (n * ab - a * b) ** 2 / spreads, np.nan)


def _mean_entropy(mean: float, variance: float) -> float:
    """The log loss of knowing each cell's true chance, if those follow a Beta distribution."""
    total = max(mean * (1 - mean) / max(variance, 1e-9) - 1, 1e-9)
    sides = np.array([mean, 1 - mean])
    return float(digamma(total + 1) - np.sum(sides * digamma(sides * total + 1)))


def _of_judgments(data: Responses, answers: Reals) -> Iterator[_Figure]:
    asked = data.counts > 0
    means, predicted = data.sums / data.counts.clip(1), answers * asked
    moments = [asked * 1.0, means, predicted, means**2, predicted**2, means * predicted]
    # A cell with a single answer shows no spread, so it borrows that of the others.
    repeated = data.counts > 1
    r2_ceiling = loss_ceiling = np.nan
    if repeated.any() and means[asked].var() > 0:
        variances = (data._squares - data.sums * means) / (data.counts - 1).clip(1)
        variances = np.where(repeated, variances, variances[repeated].mean())
        explicable = 1 - np.mean(variances[asked] / data.counts[asked]) / means[asked].var()
        # Where sampling noise hides all differences between cells, the ceiling is not known.
        r2_ceiling = explicable if explicable > 0 else np.nan
    if r2_ceiling > 0:
        loss_ceiling = _mean_entropy(means[asked].mean(), r2_ceiling * means[asked].var())
    by_set = [terms.sum(axis=1) for terms in moments]
    yield _Figure("r2", _squared_correlation, by_set, 0.0, r2_ceiling)

    rate = data.sums.sum() / data.counts.sum()
    constant = abs(xlogy(rate, rate) + xlogy(1 - rate, 1 - rate))
    by_set = [losses_by_set(data, answers), answers_by_set(data)]
    yield _Figure("log_loss", np.divide, by_set, constant, loss_ceiling)


def _of_lists(data: Responses, answers: Reals) -> Iterator[_Figure]:
    new = data.counts > 0
    named = data.sums.sum(axis=1)
    uniform = np.sum(named * np.log(new.sum(axis=1))) / named.sum()
    by_others = sum(
        np.log(total - len(numbers) + _SMOOTHING * options) - np.log(sums[x - 1] - 1 + _SMOOTHING)
        for lists, sums, total, options in zip(
            data.lists, data.sums, named, new.sum(axis=1), strict=True
        )
        for numbers in lists
        for x in sorted(numbers)
    )
    by_set = [losses_by_set(data, answers), named]
    yield _Figure("new_number_loss", np.divide, by_set, uniform, by_others / named.sum())

    # The paper's loss also scores the examples, as if every answer repeated them.
    repeats = (example_counts(data.sets, data.n) > 0) * data.counts.max(axis=1, keepdims=True)
    united = data.sums + repeats
    losses = -np.sum(united * np.log(answers / answers.sum(axis=1, keepdims=True)), axis=1)
    yield _Figure("loss", np.divide, [losses, united.sum(axis=1)], np.log(data.n), np.nan)
