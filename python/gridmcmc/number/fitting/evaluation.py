"""Fitting models to people's answers, and judging them on answers that they have not seen."""

import os
import time
from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from typing import Any, TypeAlias, TypeVar, overload

import numpy as np

from gridmcmc.errors import InputError, Interrupted, brief
from gridmcmc.files.frames import TableSource, is_frame
from gridmcmc.number.fitting.candidates import ModelSources, is_several, load_candidates
from gridmcmc.number.fitting.estimation import Fitted, Job, fit_each
from gridmcmc.number.fitting.figures_of_merit import differences, measures
from gridmcmc.number.fitting.folds import Folds
from gridmcmc.number.fitting.losses import clipped, losses_by_set
from gridmcmc.number.fitting.objective import MAX_LEARNERS
from gridmcmc.number.fitting.participants import participant_scores, population
from gridmcmc.number.fitting.response_files import read_responses, responses_of
from gridmcmc.number.fitting.responses import Responses
from gridmcmc.number.fitting.results import Evaluation, Fit, ModelComparison
from gridmcmc.number.fitting.survey import Survey
from gridmcmc.number.hypotheses.bitsets import MAX_N, Reals
from gridmcmc.number.models.catalogue import ModelSource
from gridmcmc.number.models.prediction import predict_sets
from gridmcmc.options import (
    Progress,
    checked_progress,
    checked_seed,
    switch,
    thread_count,
    whole_number,
)

Data: TypeAlias = "TableSource | Responses | Survey"

_Value = TypeVar("_Value")

_ROUNDING = 1e-6
_IF_UNSEEN = "this is held out only if the model never saw these data"


@overload
def fit(  # type: ignore[overload-overlap]
    data: Data,
    model: ModelSource = "fitted",
    *,
    n: int | None = None,
    learners: int | None = None,
    folds: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Fit: ...
@overload
def fit(
    data: Data,
    model: ModelSources,
    *,
    n: int | None = None,
    learners: int | None = None,
    folds: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> ModelComparison: ...
def fit(
    data: Data,
    model: ModelSource | ModelSources = "fitted",
    *,
    n: int | None = None,
    learners: int | None = None,
    folds: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Fit | ModelComparison:
    """Fit one model or several to people's answers, and cross-validate each fit.

    Every model gets the same response parameters: a lapse, a lapse's chance of yes, and a
    sharpness. A space also gets its noise and family weights, and your own model its
    `free_parameters`.

    Args:
        data: A file, a DataFrame, or what `read_responses` or `read_survey` gives.
        model: "fitted"; "hybrid", which needs torch; or any other model that `predict` takes. A
            list of models, or a dict by label, compares them.
        n: The largest number, if `data` is a file or DataFrame. By default as `read_responses`
            finds it, or else the models' own.
        learners: For "fitted" and "hybrid", from 1 to 4. By default each fit chooses.
        folds: By default each room or group in turn, or else five folds by position in the file.
        seed: For the networks, the trees and the intervals.
        threads: By default, all cores. They do not change the result.
        progress: Called now and then with (task, done, total).

    Returns:
        A `Fit`, or for a list or dict a `ModelComparison` that holds one for each model.

    Raises:
        Interrupted: On Ctrl-C during the cross-validation. Its `partial` is the Fit so far, or a
            dict of them by label.

    Example:
        >>> import pandas
        >>> lists = pandas.DataFrame(
        ...     {"participant": ["a", "b"], "set": ["2 4", "3 9"], "answer": ["6 8", "6"]}
        ... )
        >>> result = gridmcmc.number.fit(lists, "mixture", n=10)
        >>> result.model.save("mine.safetensors")
        >>> result.evaluation.held_out
        '2 folds of sets, by their position in the file'
    """
    task = _Task(data, model, True, n, learners, folds, seed, threads, progress)
    with closing(task.fit_each(Job(task.responses, with_intervals=True))) as found:
        whole = next(found)

        def fits(evaluations: Mapping[str, Evaluation]) -> dict[str, Fit]:
            return {
                label: Fit(fitted.model, evaluations.get(label), task.seconds(), fitted.intervals)
                for label, fitted in whole.items()
            }

        try:
            answers = task.held_out_answers(found)
            evaluations = task.evaluations(answers)
            if is_several(model):
                return task.comparison(answers, evaluations, fits(evaluations))
        except KeyboardInterrupt:
            raise Interrupted(fits({}) if is_several(model) else _only(fits({}))) from None
    return _only(fits(evaluations))


@overload
def evaluate(  # type: ignore[overload-overlap]
    data: Data,
    model: ModelSource = "fitted",
    *,
    refit: bool = True,
    noise: float | None = None,
    n: int | None = None,
    learners: int | None = None,
    folds: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Evaluation: ...
@overload
def evaluate(
    data: Data,
    model: ModelSources,
    *,
    refit: bool = True,
    noise: float | None = None,
    n: int | None = None,
    learners: int | None = None,
    folds: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> ModelComparison: ...
def evaluate(
    data: Data,
    model: ModelSource | ModelSources = "fitted",
    *,
    refit: bool = True,
    noise: float | None = None,
    n: int | None = None,
    learners: int | None = None,
    folds: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Evaluation | ModelComparison:
    """How well one model or several predict people.

    Args:
        data: As for `fit`.
        model: "fitted" and "hybrid" are fitted anew for each fold. So is every model of a list or
            dict, which gives them all the same response parameters. Any other single model is
            scored as it is, with no lapse.
        refit: False scores every model as it is, and "fitted" and "hybrid" as they are shipped.
        noise: Of the models that are scored as they are, as for `predict`.
        n: The largest number, if `data` is a file or DataFrame. By default as `read_responses`
            finds it, or else the models' own.
        learners: For "fitted" and "hybrid", from 1 to 4. By default each fit chooses.
        folds: By default each room or group in turn, or else five folds by position in the file.
        seed: For the networks, the trees and the intervals.
        threads: By default, all cores. They do not change the result.
        progress: Called now and then with (task, done, total).

    Returns:
        An `Evaluation`, or for a list or dict a `ModelComparison`.

    Example:
        >>> import pandas
        >>> lists = pandas.DataFrame(
        ...     {"participant": ["a", "b"], "set": ["2 4", "3 9"], "answer": ["6 8", "6"]}
        ... )
        >>> loss = gridmcmc.number.evaluate(lists, "mixture", n=10).measure("new_number_loss")
        >>> loss.value < loss.uniform
        True
    """
    refit = switch("refit", refit)
    task = _Task(data, model, refit, n, learners, folds, seed, threads, progress)
    if not (refit and (is_several(model) or isinstance(_only(task.candidates), str))):
        answers = task.answers_as_they_are(noise)
        evaluations = task.evaluations(answers, refitted=False, noise=noise)
    elif noise is not None:
        raise InputError(
            f"the model {next(iter(task.candidates))} fits its own noise. Leave it out."
        )
    else:
        with closing(task.fit_each()) as found:
            answers = task.held_out_answers(found)
        evaluations = task.evaluations(answers)
    return task.comparison(answers, evaluations, {}) if is_several(model) else _only(evaluations)


def _only(by_label: Mapping[str, _Value]) -> _Value:
    [value] = by_label.values()
    return value


def _responses(data: Data, n: int | None) -> Responses:
    if isinstance(data, str | os.PathLike) or is_frame(data):
        return read_responses(data, n=n)
    if isinstance(data, Survey):
        data = responses_of(data)
    if not isinstance(data, Responses):
        raise InputError(f"data is {brief(data)}. Give a file, a DataFrame, Responses or a Survey.")
    if n is not None and whole_number("n", n, 2, MAX_N) != data.n:
        raise InputError(
            f"n is {n}, but the data were read on 1..{data.n}. Give n when you read them."
        )
    return data


class _Task:
    def __init__(
        self,
        data: Data,
        models: object,
        refit: bool,
        n: int | None,
        learners: int | None,
        folds: int | None,
        seed: int,
        threads: int | None,
        progress: Progress | None,
    ) -> None:
        self._seed, self._threads = checked_seed(seed), thread_count(threads)
        self._progress = checked_progress(progress)
        self._learners = (
            None if learners is None else whole_number("learners", learners, 1, MAX_LEARNERS)
        )
        self.candidates, self.responses = load_candidates(models, _responses(data, n), refit)
        if learners is not None and not any(isinstance(c, str) for c in self.candidates.values()):
            raise InputError("learners is only for a new fit of fitted or hybrid. Leave it out.")
        self._started = time.perf_counter()
        self._folds = Folds.of(self.responses, folds)

    def fit_each(self, *first: Job) -> Generator[dict[str, Fitted], None, None]:
        jobs = [*first, *map(Job, self._folds.training_sets(self.responses))]
        return fit_each(
            jobs, self.candidates, self._learners, self._seed, self._threads, self._progress
        )

    def held_out_answers(self, by_fold: Iterable[Mapping[str, Fitted]]) -> dict[str, Reals]:
        answers = {label: np.zeros_like(self.responses.sums) for label in self.candidates}
        for fold, found in enumerate(by_fold):
            rows = np.flatnonzero(self._folds.by_set == fold)
            sets = [self.responses.sets[row] for row in rows]
            for label, fitted in found.items():
                answers[label][rows] = fitted.model.probability_table(sets)
        return answers

    def answers_as_they_are(self, noise: float | None) -> dict[str, Reals]:
        answers = {}
        for label, model in self.candidates.items():
            found = predict_sets(
                self.responses.sets,
                model,
                noise=noise,
                top=1,
                threads=self._threads,
                progress=self._progress,
            )
            answers[label] = np.array([entry.probabilities or [0.0] * entry.n for entry in found])
        return answers

    def evaluations(
        self, answers: Mapping[str, Reals], refitted: bool = True, noise: float | None = None
    ) -> dict[str, Evaluation]:
        found = {}
        for label, model in self.candidates.items():
            held_out = self._folds.description
            settings: dict[str, Any] = {
                "model": model,
                "n": self.responses.n,
                "learners": self._learners,
            }
            if not isinstance(model, str):
                settings = model.to_dict() | ({} if noise is None else {"noise": noise})
                if not refitted:
                    held_out = f"nothing was fitted here, so {_IF_UNSEEN}"
                elif model.is_fitted:
                    held_out += f"; but it was fitted before, so {_IF_UNSEEN}"
            found[label] = Evaluation(
                model=label,
                kind=self.responses.kind,
                simulated=self.responses.simulated,
                sets=len(self.responses.sets),
                held_out=held_out,
                measures=tuple(measures(self.responses, answers[label], self._seed)),
                seconds=self.seconds(),
                participants=participant_scores(self.responses, answers[label]),
                settings=settings,
            )
        return found

    def comparison(
        self,
        answers: Mapping[str, Reals],
        evaluations: Mapping[str, Evaluation],
        fits: Mapping[str, Fit],
    ) -> ModelComparison:
        data = self.responses
        best = min(answers, key=lambda label: losses_by_set(data, clipped(answers[label])).sum())
        shares, gain = population(evaluations, self._seed)
        return ModelComparison(
            best=best,
            evaluations=evaluations,
            fits=fits,
            minus_best={
                label: tuple(differences(data, table, answers[best], self._seed))
                for label, table in answers.items()
            },
            shares=shares,
            gain=gain,
            people_differ=gain is not None and gain.low > _ROUNDING,
            seconds=self.seconds(),
        )

    def seconds(self) -> float:
        return time.perf_counter() - self._started
