"""Fitting a model to people's answers, and judging models on answers that they have not seen."""

import os
import time
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from gridmcmc.errors import InputError, Interrupted, brief
from gridmcmc.estimates import Measure
from gridmcmc.files.storage import PathLike
from gridmcmc.number.fitting.response_files import read_responses, responses_of
from gridmcmc.number.fitting.responses import Responses
from gridmcmc.number.fitting.survey import Survey
from gridmcmc.number.hypotheses.bitsets import Integers, Reals
from gridmcmc.number.models.fitted.model import FittedModel
from gridmcmc.number.models.prediction import FITTED_NAMES, NumberModel, predict_sets
from gridmcmc.options import (
    Progress,
    checked_progress,
    checked_seed,
    one_of,
    switch,
    thread_count,
    whole_number,
)

DEFAULT_FOLDS = 5
_MOST_FOLDS = 20


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """How well a model predicts some answers.

    Attributes:
        kind: Of the answers: "judgments" or "lists".
        simulated: Whether their file says that they are not people's.
        sets: How many sets of examples there are.
        held_out: How sets were kept from the fits that predicted them, in words.
    """

    model: str
    kind: str
    simulated: bool
    sets: int
    held_out: str
    measures: tuple[Measure, ...]
    seconds: float

    def measure(self, name: str, subset: str = "all") -> Measure:
        """The measure of this name, such as "r2", on "all", "sensible" or "nonsense" prompts."""
        found = {f"{entry.name} on {entry.subset}": entry for entry in self.measures}
        return found[one_of("the measure", f"{name} on {subset}", found)]

    def to_dict(self) -> dict[str, Any]:
        """What `gridmcmc number evaluate --json` prints; there, NaN becomes null."""
        return asdict(self)


@dataclass(frozen=True)
class Fit:
    """The model is fitted to all sets. Only a partial result lacks the evaluation."""

    model: FittedModel
    evaluation: Evaluation | None
    seconds: float

    def to_dict(self) -> dict[str, Any]:
        """What `gridmcmc number fit --json` prints."""
        evaluation = self.evaluation.to_dict() if self.evaluation else {}
        return {**evaluation, "parameters": self.model.parameters(), "seconds": self.seconds}


def fit(
    data: PathLike | Responses | Survey,
    model: str = "fitted",
    *,
    folds: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Fit:
    """Fit priors, noise, size exponent and lapse, and cross-validate that fit.

    Args:
        data: A file, or what `read_responses` or `read_survey` gives.
        model: "fitted", or "hybrid" for a neural part as well, which needs torch.
        folds: By default each room or group in turn, or else five folds by position in the file.
        seed: For the neural part and the intervals.
        threads: By default, all cores. They do not change the result.
        progress: Called now and then with (task, done, total).

    Raises:
        Interrupted: On Ctrl-C during the cross-validation, with the Fit so far as its `partial`.
    """
    kind = one_of("model", model, FITTED_NAMES)
    task = _Task(data, folds, seed, threads, progress)
    with closing(task.fit_each([task.responses, *task.training_sets()], kind)) as models:
        whole = next(models)
        try:
            return Fit(whole, task.cross_validate(kind, models), task.seconds())
        except KeyboardInterrupt:
            raise Interrupted(Fit(whole, None, task.seconds())) from None


def evaluate(
    data: PathLike | Responses | Survey,
    model: PathLike | NumberModel = "fitted",
    *,
    refit: bool = True,
    noise: float | None = None,
    folds: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """How well a model predicts people.

    "fitted" and "hybrid" are fitted anew for each fold, unless `refit` is False. Any other model
    that `predict` takes, and its `noise`, is scored as it is. The other arguments are as for `fit`.
    """
    task = _Task(data, folds, seed, threads, progress)
    if switch("refit", refit) and isinstance(model, str) and model.lower() in FITTED_NAMES:
        if noise is not None:
            raise InputError(f"the model {model} fits its own noise. Leave it out.")
        with closing(task.fit_each(task.training_sets(), model.lower())) as models:
            return task.cross_validate(model.lower(), models)
    sets, n = task.responses.sets, task.responses.n
    predictions = predict_sets(sets, model, noise=noise, n=n, threads=threads, progress=progress)
    answers = np.array([p.probabilities or [0.0] * n for p in predictions])
    held_out = "nothing was fitted here, so this is held out only if the model never saw these data"
    return task.evaluation(predictions[0].model, answers, held_out)


class _Task:
    def __init__(
        self,
        data: PathLike | Responses | Survey,
        folds: int | None,
        seed: int,
        threads: int | None,
        progress: Progress | None,
    ) -> None:
        self._seed, self._threads = checked_seed(seed), thread_count(threads)
        self._progress = checked_progress(progress)
        if isinstance(data, str | os.PathLike):
            data = read_responses(data)
        elif isinstance(data, Survey):
            data = responses_of(data)
        if not isinstance(data, Responses):
            raise InputError(f"data is {brief(data)}. Give a file's name, Responses or a Survey.")
        self.responses = data
        self._started = time.perf_counter()
        self._folds, self._held_out = self._assign_folds(folds)

    def _assign_folds(self, folds: int | None) -> tuple[Integers, str]:
        groups, by_group = np.unique(self.responses._groups, return_inverse=True)
        if folds is None and 1 < len(groups) <= _MOST_FOLDS and all(groups):
            return by_group, f"each of {len(groups)} rooms or groups in turn"
        count = whole_number("folds", DEFAULT_FOLDS if folds is None else folds, 2, _MOST_FOLDS)
        places = np.array(self.responses._positions) % count
        if np.ptp(places) == 0:  # merged spellings left gaps that put all sets in one fold
            places = np.arange(len(places)) % count
        used, by_position = np.unique(places, return_inverse=True)
        return by_position, f"{len(used)} folds of sets, by their position in the file"

    def training_sets(self) -> list[Responses]:
        if self._folds.max() == 0:
            raise InputError("cross-validation needs answers to at least two sets. Give more.")
        return [
            self.responses._subset(np.flatnonzero(self._folds != fold).tolist())
            for fold in range(self._folds.max() + 1)
        ]

    def fit_each(self, datasets: list[Responses], kind: str) -> Generator[FittedModel, None, None]:
        from gridmcmc.number.fitting.estimation import fit_each

        return fit_each(datasets, kind, self._seed, self._threads, self._progress)

    def cross_validate(self, name: str, models: Iterable[FittedModel]) -> Evaluation:
        answers = np.zeros_like(self.responses.sums)
        for fold, model in enumerate(models):
            rows = np.flatnonzero(self._folds == fold)
            sets = [self.responses.sets[row] for row in rows]
            answers[rows] = model._corrected(sets, model._infer(sets))
        return self.evaluation(name, answers, self._held_out)

    def evaluation(self, name: str, answers: Reals, held_out: str) -> Evaluation:
        from gridmcmc.number.fitting.figures_of_merit import measures

        return Evaluation(
            model=name,
            kind=self.responses.kind,
            simulated=self.responses.simulated,
            sets=len(self.responses.sets),
            held_out=held_out,
            measures=tuple(measures(self.responses, answers, self._seed)),
            seconds=self.seconds(),
        )

    def seconds(self) -> float:
        return time.perf_counter() - self._started
