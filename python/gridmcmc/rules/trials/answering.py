"""From the chance that the rule accepts an object to the chance that a person says yes.

People follow the rule, more or less sharply, or else lapse into a guess. The guess leans on the
labels of similar objects that they remember, as in an exemplar model (Nosofsky 1986).
"""

from collections.abc import Callable

import numpy as np

from gridmcmc.rules.items import key_of
from gridmcmc.rules.trials.problem import Problem
from gridmcmc.stats.answering import SMALLEST_BELIEF
from gridmcmc.stats.arrays import Floats
from gridmcmc.stats.parameters import Values

# From a gradient in the chances of a yes to those in the beliefs and in the parameters.
Backward = Callable[[Floats], tuple[Floats, dict[str, float]]]


class Answering:
    """For the objects of one problem."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        codes = np.empty((len(problem.items), len(problem.items[0])), int)
        numbers: dict[object, int] = {}
        for row, item in zip(codes, problem.items, strict=True):
            row[:] = [numbers.setdefault(key_of(value), len(numbers)) for value in item.values()]
        self._differences = np.zeros((len(codes), len(codes)), np.int16)
        for column in codes.T:
            self._differences += column[:, None] != column
        self._counts = np.arange(codes.shape[1] + 1)
        self._outcomes = np.column_stack([problem.labels == 1, problem.labels >= 0]).astype(float)
        self._pairs = problem.trials[:, None] * problem.trial_count + problem.trials

    def __call__(self, beliefs: Floats, memory: Floats, values: Values) -> tuple[Floats, Backward]:
        """`memory` is the problem's, under the `forgetting` among the values."""
        lapse, sharpness, exemplars = values["lapse"], values["sharpness"], values["exemplars"]
        held = beliefs.clip(SMALLEST_BELIEF, 1 - SMALLEST_BELIEF)
        log_odds = np.log(held / (1 - held))
        followed = beliefs if sharpness == 1 else (1 + np.tanh(sharpness * log_odds / 2)) / 2
        recalled = memory.take(self._pairs) * np.exp(-values["specificity"] * self._counts).take(
            self._differences
        )
        yeses, totals = (recalled @ self._outcomes).T
        guesses = (exemplars * yeses + values["lapse_yes"]) / (exemplars * totals + 1)

        def backward(gradient: Floats) -> tuple[Floats, dict[str, float]]:
            by_odds = gradient * (1 - lapse) * followed * (1 - followed)
            by_sum = gradient * lapse / (exemplars * totals + 1)
            by_log = (
                recalled
                * by_sum[:, None]
                * (self._outcomes[:, 0] - guesses[:, None] * self._outcomes[:, 1])
            )
            return by_odds * sharpness / (held * (1 - held)) * (held == beliefs), {
                "lapse": float(gradient @ (guesses - followed)),
                "lapse_yes": by_sum.sum(),
                "sharpness": float(by_odds @ log_odds),
                "exemplars": by_log.sum(),
                "specificity": -exemplars * (by_log * self._differences).sum(),
                "forgetting": -exemplars
                * np.vdot(by_log, self._problem.log_lags.take(self._pairs)),
            }

        return (1 - lapse) * followed + lapse * guesses, backward
