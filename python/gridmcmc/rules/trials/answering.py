"""From the chance that the rule accepts an object to the chance that a person says yes.

People follow the rule, more or less sharply, or else lapse into a guess. The guess leans on the
labels of similar objects that they remember, as in an exemplar model (Nosofsky 1986).
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from gridmcmc.rules.items import key_of
from gridmcmc.rules.trials.problem import Problem
from gridmcmc.stats.arrays import Floats
from gridmcmc.stats.parameters import Values

# Beliefs are taken as no surer than this, since a low sharpness would magnify their errors.
_MARGIN = 1e-4

# From a gradient in the chances of a yes to those in the beliefs and in the parameters.
Backward = Callable[[Floats], tuple[Floats, dict[str, float]]]


class Answering:
    """For the objects of some problems, one problem after another."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        self._problems = problems
        self._shape = (
            max(problem.trial_count for problem in problems),
            len(problems[0].items[0]) + 1,
        )
        lags, self._differences = np.indices(self._shape).reshape(2, -1)
        self._log_lags = np.log(lags.clip(1))

    def __call__(self, beliefs: Floats, values: Values) -> tuple[Floats, Backward]:
        lapse, sharpness, exemplars = values["lapse"], values["sharpness"], values["exemplars"]
        held = _MARGIN + (1 - 2 * _MARGIN) * beliefs
        log_odds = np.log(held / (1 - held))
        followed = beliefs if sharpness == 1 else (1 + np.tanh(sharpness * log_odds / 2)) / 2
        weights = exemplars * np.exp(
            -values["forgetting"] * self._log_lags - values["specificity"] * self._differences
        )
        noes, yeses = (counts @ weights for counts in self._seen) if exemplars else (0, 0)
        guesses = (yeses + values["lapse_yes"]) / (noes + yeses + 1)

        def backward(gradient: Floats) -> tuple[Floats, dict[str, float]]:
            by_odds = gradient * (1 - lapse) * followed * (1 - followed)
            by_sum = gradient * lapse / (noes + yeses + 1)
            by_log = weights * sum(
                (by_sum * (label - guesses)) @ self._seen[label] for label in (0, 1)
            )
            return by_odds * sharpness * (1 - 2 * _MARGIN) / (held * (1 - held)), {
                "lapse": float(gradient @ (guesses - followed)),
                "lapse_yes": by_sum.sum(),
                "sharpness": float(by_odds @ log_odds),
                "exemplars": by_log.sum() / (exemplars or 1),
                "specificity": -by_log @ self._differences,
                "forgetting": -by_log @ self._log_lags,
            }

        return (1 - lapse) * followed + lapse * guesses, backward

    @cached_property
    def _seen(self) -> list[Any]:
        """By label and object, the counts of earlier objects by their lag and differences."""
        from scipy import sparse

        blocks: list[list[Any]] = [[], []]
        for problem in self._problems:
            numbers: dict[object, int] = {}
            codes = [
                [numbers.setdefault(key_of(x), len(numbers)) for x in item.values()]
                for item in problem.items
            ]
            for label, of_label in enumerate(blocks):
                now, then = np.nonzero(
                    (problem.trials[:, None] > problem.trials) & (problem.labels == label)
                )
                differences = sum(column[now] != column[then] for column in np.transpose(codes))
                places = (problem.trials[now] - problem.trials[then]) * self._shape[1] + differences
                of_label.append(
                    sparse.csr_array(
                        (np.ones(len(now)), (now, places)), (len(codes), len(self._log_lags))
                    )
                )
        return [sparse.vstack(of_label) for of_label in blocks]
