"""A lapse and a sharpness for each participant or condition, under each model."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from gridmcmc.options import Progress
from gridmcmc.stats.answering import IMPOSSIBLE, Softmax
from gridmcmc.stats.answers import Answers
from gridmcmc.stats.likelihood import Task
from gridmcmc.stats.predictors import Asked
from gridmcmc.stats.variation import Variation
from gridmcmc.stats.variation_fit import fit_variation
from gridmcmc.stats.variation_plan import Plan, Vary, checked_plan, planned
from gridmcmc.study.design.predictions import Predictions, candidates


def checked_variation(vary: Vary, answers: Answers) -> Plan:
    plan = checked_plan(vary, answers, [*Softmax().parameters])
    planned(Task(answers, Asked.fixed(np.empty(0)), Softmax()), plan)
    return plan


def variations(
    answers: Answers, predictions: Predictions, plan: Plan, progress: Progress
) -> dict[str, Variation]:
    models, labels = candidates(predictions), predictions.probabilities

    def each() -> Iterator[tuple[str, Variation | None]]:
        for done, label in enumerate(labels):
            logs = np.log(
                models[label], out=0 * models[label] + IMPOSSIBLE, where=models[label] > 0
            )
            tick = partial(progress, "Varying", done, len(labels))
            yield (
                label,
                fit_variation(Task(answers, Asked.fixed(logs), Softmax(), tick=tick), plan, 0),
            )

    return {label: found for label, found in each() if found}
