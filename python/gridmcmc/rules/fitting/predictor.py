"""A learner's answers as its parameters change, without a new search.

A search leaves a few hundred meanings for each problem, whose sums are unbiased for those of all
rules. Under other weights, a meaning's log prior moves by its mean uses of each production times
the change in that production's log share. So values and slopes are right at the weights of the
search, and a fit searches again once it has moved away from them.
"""

from contextlib import closing
from functools import partial
from typing import Any

import numpy as np

from gridmcmc.rules.engine import Engine, Search
from gridmcmc.rules.trials.answering import Answering
from gridmcmc.rules.trials.learner import Learner
from gridmcmc.rules.trials.problem import Problem, log_lags, memory
from gridmcmc.rules.trials.solving import solve_each
from gridmcmc.rules.unrolling import unroll
from gridmcmc.stats.arrays import Floats, Integers, sum_by
from gridmcmc.stats.parameters import Scale, Values
from gridmcmc.stats.predictors import Backward

_SHORT = np.float32  # for what goes by meaning, which halves the time
STEP = 1e-3  # of finite differences, which must outweigh that rounding


class _Meanings:
    """Of one problem."""

    def __init__(
        self, learner: Learner, size: int, engine: Engine, problem: Problem, search: Search
    ) -> None:
        points = engine.points(problem.shown)
        targets = problem.targets(points, learner.noise, learner.base_rate, learner.forgetting)
        found = engine.solve(points, targets[:-1], search, hypotheses=size, counts_uses=True)
        self.errors, self.count, self._trials = found.errors, problem.trial_count, problem.trials
        self._answers = np.ascontiguousarray(found.answers(len(points)).T[points.places], _SHORT)
        self._in_trial = (problem.trials == np.arange(self.count)[:, None]).astype(_SHORT)
        # By label, trial and meaning: how many objects it accepts.
        self._accepted = np.array(
            [self._in_trial * (problem.labels == label) @ self._answers for label in (0, 1)]
        )
        self._log_masses = np.log(found.masses).astype(_SHORT)
        self._uses = found.uses.reshape(len(found.masses), -1).astype(_SHORT)

    def posteriors(self, shifts: Any, leans: list[float], weights: Any) -> Any:
        """By trial and meaning. `leans` are the log likelihood ratios of a no and of a yes."""
        shares = weights[: self.count, : self.count] @ (
            leans[0] * self._accepted[0] + leans[1] * self._accepted[1]
        )
        shares += self._log_masses + self._uses @ shifts
        shares -= shares.max(1, keepdims=True)
        np.exp(np.maximum(shares, -40, out=shares), out=shares)  # subnormal numbers are slow
        return np.multiply(shares, 1 / shares.sum(1, keepdims=True), out=shares)

    def beliefs(self, posteriors: Any) -> Any:
        return np.einsum("nh,nh->n", posteriors[self._trials], self._answers)

    def slopes(self, posteriors: Any, beliefs: Floats, gradient: Floats) -> tuple[Any, Any]:
        """In the shifts, and by label in each weight of a trial times that label's lean."""
        spread = self._in_trial * gradient.astype(_SHORT)
        by_score = spread @ self._answers
        by_score -= (spread @ beliefs.astype(_SHORT))[:, None]
        by_score *= posteriors
        return by_score.sum(0) @ self._uses, by_score @ self._accepted.transpose(0, 2, 1)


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
        self._starts = np.cumsum([0, *(len(problem.items) for problem in problems)])
        self._answering, self._count = Answering(problems), max(p.trial_count for p in problems)

    @property
    def error(self) -> float:
        """The root mean square of the search's errors in the chances."""
        return float(np.sqrt(np.mean(np.concatenate([m.errors for m in self._meanings]) ** 2)))

    def __call__(self, coordinates: Floats, slots: Integers) -> tuple[Floats, Backward]:
        values = self._values | self.scale.named(coordinates)
        noise, rate, shares = values["noise"], values["base_rate"], self._shares(values)
        false_yes, false_no = 2 * noise * rate, 2 * noise * (1 - rate)
        # The chances of the labels no and yes, if the rule accepts the object and if it does not.
        accepted, rejected = np.array([[false_no, 1 - false_no], [1 - false_yes, false_yes]])
        leans, weights = np.log(accepted / rejected), memory(self._count, values["forgetting"])[:-1]
        setting = (
            (np.log(shares) - self._log_shares).astype(_SHORT),
            leans.tolist(),
            weights.astype(_SHORT),
        )
        beliefs, parts = np.zeros(self._starts[-1]), []
        for number in np.unique(np.searchsorted(self._starts, slots, "right") - 1):
            meanings, part = self._meanings[number], slice(*self._starts[number : number + 2])
            parts.append((meanings, part, posteriors := meanings.posteriors(*setting)))
            beliefs[part] = meanings.beliefs(posteriors)
        chances, through_answering = self._answering(beliefs, values)

        def backward(gradient: Floats) -> Floats:
            by_belief, slopes = through_answering(sum_by(slots, gradient, len(chances)))
            by_shift, by_term = np.zeros(len(shares)), np.zeros((2, *weights.shape))
            for meanings, part, posteriors in parts:
                of_shifts, of_terms = meanings.slopes(posteriors, beliefs[part], by_belief[part])
                by_shift += of_shifts
                by_term[:, : meanings.count, : meanings.count] += of_terms
            by_term *= weights
            by_lean = by_term.sum((1, 2)) * [1, -1]
            by_yes, by_no = float(by_lean @ (1 / rejected)), float(by_lean @ (1 / accepted))
            slopes["noise"] = 2 * (rate * by_yes + (1 - rate) * by_no)
            slopes["base_rate"] = 2 * noise * (by_yes - by_no)
            slopes["forgetting"] -= (by_term * log_lags(self._count)[:-1]).sum((1, 2)) @ leans
            by_log_weight = by_shift - shares * sum_by(self._places, by_shift)[self._places]
            for label, slope in zip(self._labels, by_log_weight, strict=True):
                slopes[label] = slopes.get(label, 0) + slope / values[label]
            by_value = np.array([slopes.get(name, 0) for name in self.scale.names])
            return np.asarray(by_value * self.scale.slopes(self.scale.values(coordinates)))

        return chances[slots], backward

    def _shares(self, values: Values) -> Floats:
        weights = np.array([values[label] for label in self._labels])
        return np.asarray(weights / sum_by(self._places, weights)[self._places])
