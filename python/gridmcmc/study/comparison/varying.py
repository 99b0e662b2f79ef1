"""A lapse and a sharpness for each participant or condition, under each model."""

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
    if not plan:
        return {}
    models, labels, found = candidates(predictions), predictions.probabilities, {}
    for done, label in enumerate(labels):
        with np.errstate(divide="ignore"):
            logs = np.maximum(np.log(models[label]), IMPOSSIBLE)
        tick = partial(progress, "Varying", done, len(labels))
        task = Task(answers, Asked.fixed(logs), Softmax(), tick=tick)
        if variation := fit_variation(task, plan, seed=0):
            found[label] = variation
    return found
