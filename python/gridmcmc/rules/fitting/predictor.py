"""A learner's answers as its parameters change, without a new search.

A search leaves a few hundred meanings for each problem, whose sums are unbiased for those of all
rules. Under other weights, a meaning's log prior moves by its mean uses of each production times
the change in that production's log share. So values and slopes are right at the weights of the
search, and a fit searches again once it has moved away from them.
"""

from collections.abc import Callable
from contextlib import closing
from functools import partial

import numpy as np

from gridmcmc.rules.engine import Engine, Search
from gridmcmc.rules.trials.answering import Answering
from gridmcmc.rules.trials.learner import Learner
from gridmcmc.rules.trials.problem import Problem
from gridmcmc.rules.trials.solving import solve_each
from gridmcmc.rules.unrolling import unroll
from gridmcmc.stats.arrays import Floats, Integers, sum_by
from gridmcmc.stats.parameters import Scale, Values
from gridmcmc.stats.predictors import Backward


class _Meanings:
    """Of one problem."""

    def __init__(
        self, learner: Learner, size: int, engine: Engine, problem: Problem, search: Search
    ) -> None:
        points = engine.points(problem.shown)
        targets = problem.targets(points, learner.noise, learner.base_rate, learner.forgetting)
        found = engine.solve(points, targets[:-1], search, hypotheses=size, counts_uses=True)
        self._problem, self._answering, self.errors = problem, Answering(problem), found.errors
        self._answers = np.ascontiguousarray(found.answers(len(points)).T[points.places], float)
        starts = np.searchsorted(problem.trials, np.arange(problem.trial_count))
        # By label, trial and meaning: how many objects it accepts.
        self._accepted = np.array(
            [
                np.add.reduceat(self._answers * (problem.labels == label)[:, None], starts)
                for label in (0, 1)
            ]
        )
        self._log_masses = np.log(found.masses)
        self._uses = found.uses.reshape(len(found.masses), -1)

    def __call__(
        self, shifts: Floats, values: Values
    ) -> tuple[Floats, Callable[[Floats], tuple[Floats, Values]]]:
        """Each object's chance of a yes, and the way back to the shifts and the values."""
        problem, noise, rate = self._problem, values["noise"], values["base_rate"]
        false_yes, false_no = 2 * noise * rate, 2 * noise * (1 - rate)
        # The chances of the labels no and yes, if the rule accepts the object and if it does not.
        accepted, rejected = np.array([[false_no, 1 - false_no], [1 - false_yes, false_yes]])
        memory, leans = problem.memory(values["forgetting"])[:-1], np.log(accepted / rejected)
        by_trial = leans[0] * self._accepted[0] + leans[1] * self._accepted[1]
        shares = memory @ by_trial
        shares += self._log_masses + self._uses @ shifts
        shares -= shares.max(1, keepdims=True)
        np.exp(shares, out=shares)
        shares *= 1 / shares.sum(1, keepdims=True)
        beliefs = np.einsum("nh,nh->n", shares[problem.trials], self._answers)
        chances, through_answering = self._answering(beliefs, memory, values)

        def backward(gradient: Floats) -> tuple[Floats, Values]:
            by_belief, slopes = through_answering(gradient)
            spread = (problem.trials == np.arange(len(memory))[:, None]) * by_belief
            by_score = spread @ self._answers
            by_score -= (spread @ beliefs)[:, None]
            by_score *= shares
            by_term = memory * (by_score @ self._accepted.transpose(0, 2, 1))
            by_lean = by_term.sum((1, 2)) * [1, -1]
            by_yes, by_no = float(by_lean @ (1 / rejected)), float(by_lean @ (1 / accepted))
            slopes["noise"] = 2 * (rate * by_yes + (1 - rate) * by_no)
            slopes["base_rate"] = 2 * noise * (by_yes - by_no)
            slopes["forgetting"] -= (by_term * problem.log_lags[:-1]).sum((1, 2)) @ leans
            return by_score.sum(0) @ self._uses, slopes

        return chances, backward


class Reweighing:
    """A `Predictor`, from one search with this learner. The scale has its free parameters."""

    is_costly = False

    def __init__(
        self,
        learner: Learner,
        scale: Scale,
        problems: list[Problem],
        size: int,
        search: Search,
        task: str,
    ) -> None:
        unrolled, weights = unroll(learner.language), learner.language.weights
        self.scale, self._values = scale, learner._values | weights
        labels = list(weights)
        self._labels = [labels[step.source] for step in unrolled.steps]
        self._places = np.array([step.place for step in unrolled.steps])
        self._log_shares = np.log(self._shares(self._values))
        with closing(
            solve_each(partial(_Meanings, learner, size), unrolled, problems, search, task)
        ) as found:
            self._meanings = list(found)
        self._ends = np.cumsum([len(problem.items) for problem in problems])

    @property
    def error(self) -> float:
        """The root mean square of the search's errors in the chances."""
        return float(np.sqrt(np.mean(np.concatenate([m.errors for m in self._meanings]) ** 2)))

    def __call__(self, coordinates: Floats, slots: Integers) -> tuple[Floats, Backward]:
        values = self._values | self.scale.named(coordinates)
        shares = self._shares(values)
        shifts, chances, steps = np.log(shares) - self._log_shares, np.zeros(self._ends[-1]), []
        for number in np.unique(np.searchsorted(self._ends, slots, "right")):
            part = slice(self._ends[number - 1] if number else 0, self._ends[number])
            chances[part], step = self._meanings[number](shifts, values)
            steps.append((part, step))

        def backward(gradient: Floats) -> Floats:
            by_slot, by_shift = sum_by(slots, gradient, len(chances)), np.zeros(len(shifts))
            slopes = dict.fromkeys(values, 0.0)
            for part, step in steps:
                of_shifts, of_values = step(by_slot[part])
                by_shift += of_shifts
                for name, slope in of_values.items():
                    slopes[name] += slope
            by_log_weight = by_shift - shares * sum_by(self._places, by_shift)[self._places]
            for label, slope in zip(self._labels, by_log_weight, strict=True):
                slopes[label] += slope / values[label]
            by_value = np.array([slopes[name] for name in self.scale.names])
            return np.asarray(by_value * self.scale.slopes(self.scale.values(coordinates)))

        return chances[slots], backward

    def _shares(self, values: Values) -> Floats:
        weights = np.array([values[label] for label in self._labels])
        return np.asarray(weights / sum_by(self._places, weights)[self._places])
