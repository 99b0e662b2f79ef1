"""What every model in a comparison answers on every trial, worked out once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from gridmcmc.errors import InputError, Interrupted, brief, located
from gridmcmc.files.frames import TableSource, is_frame, make_frame, source_name
from gridmcmc.files.outputs import check_replaceable
from gridmcmc.files.storage import PathLike
from gridmcmc.files.write import write_csv
from gridmcmc.grid.models.catalogue import (
    MODEL_NAMES,
    NAMED,
    ModelSources,
    as_model,
    as_models,
    is_model,
)
from gridmcmc.grid.models.model import Model
from gridmcmc.grid.models.program.grammar import Grammar
from gridmcmc.grid.models.settings import checked_noise
from gridmcmc.grid.trials.classification import RULES, TrialAnswers, classify_trials
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.options import Progress, checked_progress, one_of, one_or_more, require
from gridmcmc.stats.arrays import Floats
from gridmcmc.stats.distances import ByTrial
from gridmcmc.stats.registry import by_label, checked_label, labelled
from gridmcmc.study.design.arguments import as_trials, check_grids
from gridmcmc.study.design.prediction_table import (
    ERROR_BOUND,
    HEADER,
    Described,
    check_setting,
    checked_answer,
    prediction_rows,
    read_prediction_table,
)

if TYPE_CHECKING:
    from pandas import DataFrame

UNIFORM = "uniform"
CEILING = "noise ceiling"
MAX_MODELS = 20
_GIVEN = object()

OwnModels: TypeAlias = "TableSource | Sequence[TableSource] | Mapping[str, ByTrial | TrialAnswers]"


@dataclass(frozen=True, kw_only=True, repr=False)
class Predictions:
    """The models' answers to one set of trials, at one noise level.

    Attributes:
        probabilities: For each model and trial, the probability of each query, or None.
        error_bounds: In the same form, the most by which those can be off. Only the models and
            trials in which a sum left out enough to show have them.
        methods: For each model, "exact", "bounded", "mcmc", "network", or "given" for `own`.
        settings: For each model, its `to_dict()`, or None if its answers came without.
        trials: Those that were answered, with this `rule` and `noise`.
    """

    trials: TrialSet
    probabilities: Mapping[str, ByTrial]
    methods: Mapping[str, str]
    rule: str
    noise: float
    settings: Described = field(default_factory=dict)
    error_bounds: Mapping[str, ByTrial] = field(default_factory=dict)

    @property
    def unanswered(self) -> dict[str, tuple[str, ...]]:
        """For each model, the ids of the trials on which it has no answer, and so guesses."""
        return {
            model: tuple(t.id for t, row in zip(self.trials, rows, strict=True) if row is None)
            for model, rows in self.probabilities.items()
        }

    def save(self, path: PathLike) -> None:
        """Write a table that `predict_trials` takes as `own`, in place of computing again."""
        check_replaceable(path, "probability")
        write_csv(path, *self._table())

    def to_frame(self) -> "DataFrame":
        """The table that `save` writes: a row for each model, trial and query."""
        return make_frame(*self._table())

    def _table(self) -> tuple[list[str], Iterator[list[object]]]:
        return [*HEADER, *[ERROR_BOUND] * bool(self.error_bounds)], prediction_rows(
            self.trials, self.probabilities, self.error_bounds, self.settings, self.noise, self.rule
        )

    def __repr__(self) -> str:
        return f"<Predictions of {', '.join(self.probabilities)} on {len(self.trials)} trials>"


def predict_trials(
    trials: TrialSet | PathLike,
    *,
    models: ModelSources = MODEL_NAMES,
    own: OwnModels = (),
    grammar: Grammar | PathLike | None = None,
    method: str | None = None,
    rule: str = "ratio",
    noise: float = 0.0,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Predictions:
    """Each model's answers, for `compare_models`, `simulate_choices` and `recover_models`.

    Args:
        trials: A TrialSet, or a file of one.
        models: Names, files or models; as a dictionary, with labels of your choosing. One that
            `own` names too is taken from there. By default, the paper's four.
        own: Answers that are at hand: tables of probabilities, or for each name either a result of
            `classify_trials` or the probabilities of each trial's queries (None for no answer).
        grammar: For the model that is labelled "program".
        method: "exact", "mcmc" or "network". By default, exact wherever that can be done.
        rule: "ratio" or "predictive", as for `classify`.
        noise: The chance that a cell flips, under every model.
        seed: The same seed gives the same result on any number of threads.
        threads: By default, all cores.
        progress: Called now and then with (task, done, total).

    Returns:
        The `Predictions`.

    Raises:
        Interrupted: On Ctrl-C, with the models that had finished as its `partial`.

    Example:
        >>> trials = gridmcmc.build_trials(infer_concepts=False)[:2]
        >>> models = {"short": gridmcmc.ChunkModel(max_length=2), "cells": "pixel"}
        >>> list(gridmcmc.predict_trials(trials, models=models).probabilities)
        ['short', 'cells']
    """
    trials = as_trials(trials)
    noise, rule = checked_noise(noise), one_of("rule", rule, RULES)
    found, bounds, settings = _own_models(own, trials, noise, rule)
    methods = dict.fromkeys(found, "given")
    names, to_run = _plan(models, grammar, settings)
    check_grids(to_run.values(), trials)

    def result() -> Predictions:
        done = {name: found[name] for name in names if name in found}
        return Predictions(
            trials=trials,
            probabilities=done,
            methods=methods,
            rule=rule,
            noise=noise,
            settings={name: settings[name] for name in done},
            error_bounds={name: bounds[name] for name in done if any(bounds.get(name, ()))},
        )

    try:
        for name, model in to_run.items():
            answers = classify_trials(
                trials,
                model=model,
                method=method,
                rule=rule,
                noise=noise,
                seed=seed,
                threads=threads,
                progress=checked_progress(progress),
            )
            methods[name], settings[name] = answers.method, answers.model_settings
            found[name], bounds[name] = answers.probabilities, answers.error_bounds
    except KeyboardInterrupt:
        raise Interrupted(result()) from None
    return result()


def _plan(
    models: ModelSources, grammar: Grammar | PathLike | None, given: Described
) -> tuple[list[str], dict[str, Model]]:
    """The labels of all models in order, and the models whose answers were not given."""
    if grammar is not None and "program" in given and given["program"] is None:
        raise InputError("a grammar was given, but the program model is not run. Leave it out.")
    # A bare label of given answers has no model to load.
    pairs = [
        (source, _GIVEN)
        if label is None and not is_model(source) and source in given
        else (label, source)
        for label, source in labelled(models)
    ]
    listed = by_label(pairs, lambda source: None if source is _GIVEN else as_model(source), NAMED)
    bare_names = {
        source.lower()
        for label, source in pairs
        if isinstance(source, str) and label in (None, source.lower())
    }
    to_run = {}
    for name, model in as_models(
        {n: m for n, m in listed.items() if m is not None}, grammar
    ).items():
        is_particular = name not in bare_names or (grammar is not None and name == "program")
        if name not in given:
            _check_name(name, {})
            to_run[name] = model
        elif is_particular and given[name] not in (None, model.to_dict()):
            raise InputError(
                f"the saved answers of {brief(name)} are from other settings than this model's. "
                "Give it another label, or compute the answers again."
            )
    names = list(dict.fromkeys([*listed, *given]))
    if len(names) > MAX_MODELS:
        raise InputError(f"there are {len(names)} models. Give at most {MAX_MODELS}.")
    return names, to_run


def require_predictions(predictions: Predictions) -> None:
    require("predictions", predictions, Predictions, "from `predict_trials`")


def require_a_model(predictions: Predictions) -> None:
    require_predictions(predictions)
    if not predictions.probabilities:
        raise InputError("there is no model to compare. Give --models or --predictions.")


def largest_error_bounds(predictions: Predictions) -> dict[str, float]:
    return {
        label: max(max(row) for row in rows if row)
        for label, rows in predictions.error_bounds.items()
    }


def candidates(predictions: Predictions) -> dict[str, Floats]:
    """Each model, then uniform, as trials by queries. A model with no answer guesses.

    Rows are padded with zeros where a trial has fewer queries than another.
    """
    ways = np.array([len(trial.queries) for trial in predictions.trials])[:, None]
    uniform = (np.arange(ways.max()) < ways) / ways
    arrays = {name: uniform.copy() for name in [*predictions.probabilities, UNIFORM]}
    for name, rows in predictions.probabilities.items():
        for index, row in enumerate(rows):
            if row is not None:
                arrays[name][index, : len(row)] = row
    return arrays


def _own_models(
    own: OwnModels, trials: TrialSet, noise: float, rule: str
) -> tuple[dict[str, ByTrial], dict[str, ByTrial], dict[str, Mapping[str, Any] | None]]:
    found: dict[str, ByTrial] = {}
    bounds: dict[str, ByTrial] = {}
    settings: dict[str, Mapping[str, Any] | None] = {}
    if isinstance(own, Mapping):
        for name, answers in own.items():
            _check_name(name, found)
            with located(f"model {brief(name)}"):
                found[name] = _checked_answers(answers, trials, noise, rule)
            settings[name] = getattr(answers, "model_settings", None)
            bounds[name] = getattr(answers, "error_bounds", ())
        return found, bounds, settings
    for source in [own] if is_frame(own) else one_or_more(own):
        tables, errors, described = read_prediction_table(source, trials, noise, rule)
        bounds |= errors
        for name, rows in tables.items():
            with located(source_name(source)):
                _check_name(name, found)
            found[name], settings[name] = rows, described.get(name)
    return found, bounds, settings


def _checked_answers(
    answers: ByTrial | TrialAnswers, trials: TrialSet, noise: float, rule: str
) -> ByTrial:
    if isinstance(answers, TrialAnswers):
        check_setting("noise", answers.noise, noise)
        check_setting("rule", answers.rule, rule)
        answers = answers.probabilities
    rows = one_or_more(answers)
    if len(rows) != len(trials):
        raise InputError(
            f"there are {len(rows)} answers to {len(trials)} trials. Give one a trial, in order."
        )
    return tuple(map(checked_answer, trials, rows))


def _check_name(name: object, taken: Mapping[str, ByTrial]) -> None:
    if checked_label(name) in taken or str(name).lower() in (UNIFORM, CEILING):
        raise InputError(f"the name {brief(name)} is taken. Give the model another.")
