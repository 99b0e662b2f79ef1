"""How well predictions match people, with intervals, baselines and ceilings."""

from collections.abc import Iterator
from dataclasses import astuple

import numpy as np
from scipy.special import digamma, xlogy

from gridmcmc.errors import notify
from gridmcmc.estimates import Estimate, Measure, bootstrap_estimate
from gridmcmc.number.fitting.responses import Responses
from gridmcmc.number.hypotheses.bitsets import Reals, example_counts

_TELLING_R2 = 0.05
# An unfitted model gives some numbers no chance at all, which would make its loss infinite.
SMALLEST_CHANCE = 0.001
_SMOOTHING = 0.5  # added to the other participants' count of each new number


def measures(responses: Responses, answers: Reals, seed: int) -> Iterator[Measure]:
    answers = answers.clip(SMALLEST_CHANCE, 1 - SMALLEST_CHANCE)
    measure = _of_lists if responses.kind == "lists" else _of_judgments
    yield from measure(responses, answers, "all", seed)
    for label in sorted(set(responses._labels) - {""}, reverse=True):
        rows = [i for i, other in enumerate(responses._labels) if other == label]
        yield from measure(responses._subset(rows), answers[rows], label, seed)


def _measure(name: str, subset: str, estimate: Estimate, uniform: float, ceiling: float) -> Measure:
    return Measure(
        *astuple(estimate), name=name, subset=subset, uniform=float(uniform), ceiling=float(ceiling)
    )


def _squared_correlation(n: Reals, a: Reals, b: Reals, aa: Reals, bb: Reals, ab: Reals) -> Reals:
    spreads = (n * aa - a * a) * (n * bb - b * b)
    return np.where(spreads > 1e-12 * n**4, (n * ab - a * b) ** 2 / spreads, np.nan)


def _mean_entropy(mean: float, variance: float) -> float:
    """The log loss of knowing each cell's true chance, if those follow a Beta distribution."""
    total = max(mean * (1 - mean) / max(variance, 1e-9) - 1, 1e-9)
    sides = np.array([mean, 1 - mean])
    return float(digamma(total + 1) - np.sum(sides * digamma(sides * total + 1)))


def _of_judgments(data: Responses, answers: Reals, subset: str, seed: int) -> Iterator[Measure]:
    asked = data.counts > 0
    means, predicted = data.sums / data.counts.clip(1), answers * asked
    moments = [asked * 1.0, means, predicted, means**2, predicted**2, means * predicted]
    r2 = bootstrap_estimate(_squared_correlation, [terms.sum(axis=1) for terms in moments], seed)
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
    if r2.value > _TELLING_R2 and np.cov(means[asked], answers[asked])[0, 1] < 0:
        notify(
            "The predictions run against the answers, which R2 does not show, being a squared "
            "correlation. Check that yes and no are not swapped in the data."
        )
    yield _measure("r2", subset, r2, 0.0, r2_ceiling)

    losses = -(data.sums * np.log(answers) + (data.counts - data.sums) * np.log1p(-answers))
    loss = bootstrap_estimate(np.divide, [losses.sum(axis=1), data.counts.sum(axis=1)], seed)
    rate = data.sums.sum() / data.counts.sum()
    constant = abs(xlogy(rate, rate) + xlogy(1 - rate, 1 - rate))
    yield _measure("log_loss", subset, loss, constant, loss_ceiling)


def _of_lists(data: Responses, answers: Reals, subset: str, seed: int) -> Iterator[Measure]:
    new = data.counts > 0
    named = data.sums.sum(axis=1)
    chances = answers / np.sum(answers * new, axis=1, keepdims=True)
    losses = -np.sum(data.sums * np.log(chances), axis=1)
    uniform = np.sum(named * np.log(new.sum(axis=1))) / named.sum()
    by_others = sum(
        np.log(total - len(numbers) + _SMOOTHING * options) - np.log(sums[x - 1] - 1 + _SMOOTHING)
        for lists, sums, total, options in zip(
            data.lists, data.sums, named, new.sum(axis=1), strict=True
        )
        for numbers in lists
        for x in sorted(numbers)
    )
    loss = bootstrap_estimate(np.divide, [losses, named], seed)
    yield _measure("new_number_loss", subset, loss, uniform, by_others / named.sum())

    # The paper's loss also scores the examples, as if every answer repeated them.
    repeats = (example_counts(data.sets, data.n) > 0) * data.counts.max(axis=1, keepdims=True)
    united = data.sums + repeats
    losses = -np.sum(united * np.log(answers / answers.sum(axis=1, keepdims=True)), axis=1)
    loss = bootstrap_estimate(np.divide, [losses, united.sum(axis=1)], seed)
    yield _measure("loss", subset, loss, np.log(data.n), np.nan)
