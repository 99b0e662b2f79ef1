"""Fitting models to people's answers, and judging them on answers that they have not seen."""

import os
from collections.abc import Mapping
from contextlib import closing
from typing import TypeAlias, TypeVar, overload

from gridmcmc.errors import InputError, Interrupted, brief
from gridmcmc.files.frames import TableSource, is_frame
from gridmcmc.number.fitting.candidates import ModelSources, is_several
from gridmcmc.number.fitting.estimation import Job
from gridmcmc.number.fitting.response_files import read_responses, responses_of
from gridmcmc.number.fitting.responses import Responses
from gridmcmc.number.fitting.results import Evaluation, Fit, ModelComparison
from gridmcmc.number.fitting.run import Run
from gridmcmc.number.fitting.survey import Survey
from gridmcmc.number.hypotheses.bitsets import MAX_N
from gridmcmc.number.models.catalogue import ModelSource
from gridmcmc.options import (
    Progress,
    switch,
    whole_number,
)
from gridmcmc.stats.variation import Variation
from gridmcmc.stats.variation_plan import Vary

Data: TypeAlias = "TableSource | Responses | Survey"

_Value = TypeVar("_Value")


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
    vary: Vary = None,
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
    vary: Vary = None,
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
    vary: Vary = None,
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
        seed: For the networks and the trees.
        threads: By default, all cores. They do not change the result.
        vary: "condition", "participant" or a list of both, to fit parameters for each as well, as
            the fit's `variation`. {"participant": ["lapse"]} says which parameters.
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
    run = Run(_responses(data, n), model, True, learners, folds, seed, threads, progress)
    run.prepare(vary)
    with closing(run.fit_each(Job(run.responses, with_intervals=True))) as found:
        whole = next(found)
        evaluations: dict[str, Evaluation] = {}
        variations: dict[str, Variation | None] = {}

        def fits() -> dict[str, Fit]:
            return {
                label: Fit(
                    fitted.model,
                    evaluations.get(label),
                    run.seconds(),
                    fitted.intervals,
                    variations.get(label),
                )
                for label, fitted in whole.items()
            }

        try:
            by_fold = list(found)
            evaluations = run.evaluations(run.held_out_chances(by_fold))
            for label in whole:
                variations[label] = run.variation(label, by_fold)
            if is_several(model):
                return run.comparison(evaluations, fits())
        except KeyboardInterrupt:
            raise Interrupted(fits() if is_several(model) else _only(fits())) from None
    return _only(fits())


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
        seed: For the networks and the trees.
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
    run = Run(_responses(data, n), model, refit, learners, folds, seed, threads, progress)
    if not (refit and (is_several(model) or isinstance(_only(run.candidates), str))):
        evaluations = run.evaluations(run.chances_as_they_are(noise), refitted=False, noise=noise)
    elif noise is not None:
        raise InputError(
            f"the model {next(iter(run.candidates))} fits its own noise. Leave it out."
        )
    else:
        run.prepare(None)
        with closing(run.fit_each()) as found:
            evaluations = run.evaluations(run.held_out_chances(list(found)))
    return run.comparison(evaluations, {}) if is_several(model) else _only(evaluations)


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
