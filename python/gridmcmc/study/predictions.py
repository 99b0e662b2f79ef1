"""What every model in a comparison answers on every trial, worked out once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gridmcmc.errors import InputError, Interrupted, brief, located
from gridmcmc.files.storage import PathLike, checked_path
from gridmcmc.grid.models.catalogue import MODEL_NAMES
from gridmcmc.grid.models.program.grammar import Grammar
from gridmcmc.grid.models.settings import checked_noise
from gridmcmc.grid.trials.classification import RULES, TrialAnswers, classify_trials
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.options import Progress, checked_progress, one_of
from gridmcmc.study.arguments import as_trials, one_or_more, require
from gridmcmc.study.metrics import Answers, Floats
from gridmcmc.study.outputs import check_replaceable
from gridmcmc.study.prediction_table import (
    check_setting,
    checked_answer,
    read_prediction_table,
    write_prediction_table,
)

UNIFORM = "uniform"
CEILING = "noise ceiling"
MAX_MODELS = 20

OwnModels = PathLike | Sequence[PathLike] | Mapping[str, Answers | TrialAnswers]


@dataclass(frozen=True, kw_only=True, repr=False)
class Predictions:
    """The models' answers to one set of trials, at one noise level.

    Attributes:
        probabilities: For each model and trial, the probability of each query, or None.
        methods: For each model, "exact", "mcmc", "network", or "given" if it came as `own`.
    """

    trials: TrialSet
    probabilities: Mapping[str, Answers]
    methods: Mapping[str, str]
    rule: str
    noise: float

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
        write_prediction_table(path, self.trials, self.probabilities, self.noise, self.rule)

    def __repr__(self) -> str:
        return f"<Predictions of {', '.join(self.probabilities)} on {len(self.trials)} trials>"


def predict_trials(
    trials: TrialSet | PathLike,
    *,
    models: Sequence[str] = MODEL_NAMES,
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
        models: The built-in models to run. One that `own` names too is taken from there.
        own: More models: tables of probabilities, or for each name either a result of
            `classify_trials` or the probabilities of each trial's queries (None for no answer).
        grammar: For the program model. The other options are those of `classify_trials`.

    Raises:
        Interrupted: On Ctrl-C, with the models that had finished as its `partial`.
    """
    trials = as_trials(trials)
    noise, rule = checked_noise(noise), one_of("rule", rule, RULES)
    found = _own_models(own, trials, noise, rule)
    methods = dict.fromkeys(found, "given")
    built_in = [
        name if isinstance(name, str) and name in found else one_of("model", name, MODEL_NAMES)
        for name in one_or_more(models)
    ]
    names = list(dict.fromkeys([*built_in, *found]))
    if len(names) > MAX_MODELS:
        raise InputError(f"there are {len(names)} models. Give at most {MAX_MODELS}.")
    if grammar is not None and ("program" not in names or "program" in found):
        raise InputError("a grammar was given, but the program model is not run. Leave it out.")

    def result() -> Predictions:
        done = {name: found[name] for name in names if name in found}
        return Predictions(
            trials=trials, probabilities=done, methods=methods, rule=rule, noise=noise
        )

    try:
        for name in [name for name in names if name not in found]:
            answers = classify_trials(
                trials,
                model=name,
                grammar=grammar if name == "program" else None,
                method=method,
                rule=rule,
                noise=noise,
                seed=seed,
                threads=threads,
                progress=checked_progress(progress),
            )
            methods[name], found[name] = answers.method, answers.probabilities
    except KeyboardInterrupt:
        raise Interrupted(result()) from None
    return result()


def require_predictions(predictions: Predictions) -> None:
    require("predictions", predictions, Predictions, "from `predict_trials`")


def require_a_model(predictions: Predictions) -> None:
    require_predictions(predictions)
    if not predictions.probabilities:
        raise InputError("there is no model to compare. Give --models or --predictions.")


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


def _own_models(own: OwnModels, trials: TrialSet, noise: float, rule: str) -> dict[str, Answers]:
    found: dict[str, Answers] = {}
    if isinstance(own, Mapping):
        for name, answers in own.items():
            _check_name(name, found)
            with located(f"model {brief(name)}"):
                found[name] = _checked_answers(answers, trials, noise, rule)
        return found
    for path in map(checked_path, one_or_more(own)):
        for name, rows in read_prediction_table(path, trials, noise, rule).items():
            with located(path):
                _check_name(name, found)
            found[name] = rows
    return found


def _checked_answers(
    answers: Answers | TrialAnswers, trials: TrialSet, noise: float, rule: str
) -> Answers:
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


def _check_name(name: object, taken: Mapping[str, Answers]) -> None:
    if not isinstance(name, str) or not name.isprintable() or not name or ":" in name:
        raise InputError(f"a model is named {brief(name)}. Use printable text without a colon.")
    if name in taken or name.lower() in (UNIFORM, CEILING):
        raise InputError(f"the name {brief(name)} is taken. Give the model another.")
