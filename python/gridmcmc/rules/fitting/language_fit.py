"""Fitting one language to the answers, and predicting each from a fit that did not see it."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from gridmcmc import __version__
from gridmcmc.errors import notify
from gridmcmc.rules.engine import Search
from gridmcmc.rules.fitting.predictor import STEP, Reweighing
from gridmcmc.rules.trials.learner import Learner
from gridmcmc.rules.trials.problem import Problem
from gridmcmc.stats import curvature
from gridmcmc.stats.answering import AsPredicted
from gridmcmc.stats.answers import Answers
from gridmcmc.stats.arrays import Integers
from gridmcmc.stats.estimates import FittedParameter
from gridmcmc.stats.folds import HeldOut, cross_validate
from gridmcmc.stats.likelihood import Likelihood, Task
from gridmcmc.stats.optimiser import peak, predict
from gridmcmc.stats.parameters import Declared, Parameter, Scale, Values

OF_LEARNING = {
    "noise": Parameter(0.1, 0, 0.5, spread=1),
    "base_rate": Parameter(0.3, 0, 1, spread=1),
    "forgetting": Parameter(0.4, 0, 10, spread=1),
}
OF_ANSWERING = {
    "sharpness": Parameter(0.8, 0, 100, spread=0.5),
    "lapse": Parameter(0.3, 0, 1, spread=1),
    "lapse_yes": Parameter(0.4, 0, 1, spread=1),
}
OF_EXEMPLARS = {
    "exemplars": Parameter(2.0, 0, 1e6),
    "specificity": Parameter(2.0, 0, 100, spread=1),
}

_SPREAD_OF_WEIGHTS = 0.7
_MOST_IN_KIND = 20  # productions whose weights are fitted unasked
_MOST_SEARCHES = 5
_FIRST_MEANINGS, _MEANINGS = 200, 500  # of a problem; the first search only shows the way
_MOST_PER_OBJECT = 10  # answers that count, since a model's misses are shared by all who answer
_SMALL_GAIN = 0.002  # nats an answer, beyond which a fit has moved far from its search


class Fitted(NamedTuple):
    learner: Learner
    parameters: dict[str, FittedParameter]
    held_out: HeldOut | None
    notices: list[str]


def declared_by(learner: Learner) -> dict[str, Parameter]:
    by_kind = defaultdict(dict)  # type: ignore[var-annotated]
    for production, (label, weight) in zip(
        learner.language._productions, learner.language.weights.items(), strict=True
    ):
        if weight > 0:
            by_kind[production.kind][label] = weight
    return OF_LEARNING | {
        label: Parameter(
            weight, 0, group=kind, is_optional=len(row) > _MOST_IN_KIND, spread=_SPREAD_OF_WEIGHTS
        )
        for kind, row in by_kind.items()
        for label, weight in row.items()
        if len(row) > 1
    }


def fit_language(
    label: str,
    learner: Learner,
    free: Declared,
    problems: list[Problem],
    answers: Answers,
    folds: Integers | None,
    search: Search,
) -> Fitted:
    scale, tick = Scale(free, STEP), partial(search.progress, f"fitting {label}", 0, 0)
    point, doubts = np.zeros(len(free)), []
    for number in range(1, _MOST_SEARCHES + 1):
        here = _with_values(learner, scale.named(point))
        size = _MEANINGS if number > 1 else _FIRST_MEANINGS
        predictor = Reweighing(here, scale, problems, size, search, f"search {number} of {label}")
        task = Task(answers, predictor, AsPredicted(), most_per_item=_MOST_PER_OBJECT, tick=tick)
        likelihood = Likelihood(task)
        precision = curvature.observed(likelihood, point)  # the last is close enough to the peak
        guide = curvature.root_of_inverse(precision)
        before, point = likelihood.loss(point)[0], peak(likelihood, point, guide)
        gain = (before - likelihood.loss(point)[0]) / likelihood.counts.sum()
        if number > 1 and gain < _SMALL_GAIN:
            break
    else:
        doubts.append(
            f"The fit of {label} still gained {gain:.2g} nats an answer after its last search, so "
            "it is rough. Lower the tolerance, or fit fewer weights."
        )
    if predictor.error > search.tolerance:
        doubts.append(
            f"Under {label}, the sampler's errors in the chances are about {predictor.error:.2g}, "
            "which lowers the scores. Allow more steps."
        )
    held_out = None if folds is None else cross_validate(folds, partial(predict, task, guide=guide))
    [estimates] = curvature.estimates(task, point, precision, np.empty((1, 0), int), search.seed)
    record = {
        "features": list(problems[0].items[0]),
        "answers": round(answers.count.sum()),
        "simulated": answers.simulated,
        "gridmcmc_version": __version__,
    }
    fitted = replace(_with_values(learner, scale.named(point)), fitted_to=record)
    return Fitted(fitted, estimates, held_out, [*map(notify, doubts)])


def _with_values(learner: Learner, values: Values) -> Learner:
    weights = {label: values[label] for label in learner.language.weights if label in values}
    others = {name: value for name, value in values.items() if name not in weights}
    return replace(learner, language=learner.language.with_weights(weights), **others)  # type: ignore[arg-type]
