"""What every number model can do."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from gridmcmc.errors import InputError, brief
from gridmcmc.number.models.results import Prediction
from gridmcmc.options import Progress, no_progress
from gridmcmc.stats.arrays import Floats
from gridmcmc.stats.description import describe
from gridmcmc.stats.parameters import FreeParameters

_ROUNDING = 1e-9


class Problem(NamedTuple):
    """What a learner is told about one concept. Both parts have been checked against 1..n."""

    examples: tuple[int, ...]
    non_members: tuple[int, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Request:
    """The checked options of `predict_sets`."""

    noise: float | None = None
    top: int = 1
    threads: int = 1
    progress: Progress = no_progress


class NumberModel:
    """A model of the number game. Subclass it for your own.

    A `name`, an `n` and `probabilities` are enough for `predict`, `evaluate` and `fit`. The other
    methods have defaults. The built-in models override `predictions`, to share work between sets.

    Attributes:
        name: What results call the model, unless it is given a label.
        n: The largest number.
        free_parameters: The attributes that `fit` may change, each with its least and greatest
            value, or as a `Parameter`.
        takes_noise: Whether `predictions` heeds the noise of its request.
        is_relative: Whether the probabilities are only proportional to the chance of belonging.
        is_fitted: Whether the model has already learned from some data.

    Example:
        >>> class Similarity(gridmcmc.number.NumberModel):
        ...     name, n, width = "similarity", 20, 2.0
        ...     free_parameters = {"width": (0.1, 50)}
        ...
        ...     def probabilities(self, examples):
        ...         gaps = np.subtract.outer(np.arange(1, self.n + 1), examples)
        ...         return np.exp(-np.abs(gaps).min(axis=1) / self.width)
        >>> round(gridmcmc.number.predict([4, 8], Similarity()).probabilities[6 - 1], 3)
        0.368
    """

    name: str
    n: int
    free_parameters: FreeParameters = MappingProxyType({})
    takes_noise = False
    is_relative = False
    is_fitted = False

    def probabilities(self, examples: Sequence[int]) -> ArrayLike:
        """The probability that each of 1..n belongs to the concept behind the examples."""
        if type(self).predictions is NumberModel.predictions:
            raise self._missing("predict", "probabilities(examples)")
        return np.asarray(self.probability_table([tuple(examples)])[0])

    def probabilities_given(self, examples: Sequence[int], non_members: Sequence[int]) -> ArrayLike:
        """The same, when some numbers are known not to belong."""
        if type(self).predictions is NumberModel.predictions:
            raise self._missing("use non-members", "probabilities_given(examples, non_members)")
        [found] = self.predictions([Problem(tuple(examples), tuple(non_members))], Request())
        return np.array(found.probabilities or [0.0] * self.n)

    def predictions(self, problems: Sequence[Problem], request: Request) -> list[Prediction]:
        """All that `predict_sets` reports, for each pair of examples and non-members."""
        found: list[Prediction] = []
        for problem in problems:
            request.progress("scoring", len(found), len(problems))
            if problem.non_members:
                answer = self.probabilities_given(*problem)
            else:
                answer = self.probabilities(problem.examples)
            found.append(self._prediction(problem, self._checked(answer, problem)))
        return found

    def probability_table(self, sets: Sequence[tuple[int, ...]]) -> Floats:
        """`probabilities` with a row for each set, which is all that a fit needs."""
        found = self.predictions([Problem(examples) for examples in sets], Request())
        return np.array([entry.probabilities or [0.0] * self.n for entry in found])

    def parameters(self) -> dict[str, Any]:
        """The values of the `free_parameters`, and whatever else was fitted."""
        return {name: getattr(self, name, None) for name in self.free_parameters}

    def with_parameters(self, values: Mapping[str, float]) -> Self:
        """A copy with other values. Override this if the model keeps tables that depend on them."""
        changed = copy.copy(self)
        vars(changed).update(values)
        return changed

    def to_dict(self) -> dict[str, Any]:
        """The model's name and settings, as results record them: by default, its attributes."""
        return describe(self)

    def _prediction(self, problem: Problem, chances: Floats | None, **found: Any) -> Prediction:
        return Prediction(
            examples=problem.examples,
            non_members=problem.non_members,
            model=self.name,
            n=self.n,
            probabilities=None if chances is None else tuple(chances.tolist()),
            **found,
        )

    def _checked(self, answer: Any, problem: Problem) -> Floats:
        try:
            chances = np.asarray(answer, dtype=np.float64)
        except (TypeError, ValueError):
            chances = np.empty(0)
        if chances.shape != (self.n,) or not np.all(np.abs(chances - 0.5) <= 0.5 + _ROUNDING):
            raise InputError(
                f"for the examples {brief(list(problem.examples))}, the model {self.name} gave "
                f"{brief(answer)}. It must give {self.n} probabilities from 0 to 1, one for each "
                f"of 1..{self.n}."
            )
        return chances.clip(0, 1)

    def _missing(self, task: str, signature: str) -> InputError:
        return InputError(
            f"the model {self.name} cannot {task} without a method {signature}. Add one to the "
            f"class {type(self).__name__}; help(gridmcmc.number.NumberModel) describes it."
        )
