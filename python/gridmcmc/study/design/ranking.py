"""What each model answers on a set of trials, and the trials on which they differ most."""

import itertools
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gridmcmc.errors import InputError, Interrupted
from gridmcmc.files.frames import make_frame
from gridmcmc.grid.models.catalogue import MODEL_NAMES, ModelSources, as_models
from gridmcmc.grid.trials.trial_set import Trial, TrialSet
from gridmcmc.options import Progress, one_or_more, require
from gridmcmc.stats.distances import hellinger
from gridmcmc.study.design.predictions import Predictions, predict_trials

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class RankedTrial:
    """A trial, with the models' answers.

    Attributes:
        trial: The `Trial`.
        disagreement: The mean Hellinger distance over the pairs of models that answer, or None if
            fewer than two do.
        probabilities: For each model, its probability of each query, or None if it cannot answer.
    """

    trial: Trial
    disagreement: float | None
    probabilities: Mapping[str, Sequence[float] | None]

    def to_dict(self) -> dict[str, Any]:
        """The trial's id and the answers, fit for JSON."""
        return {
            "id": self.trial.id,
            "disagreement": self.disagreement,
            "probabilities": dict(self.probabilities),
        }

    def _repr_html_(self) -> str:
        distance = "none" if self.disagreement is None else f"{self.disagreement:.3f}"
        return f"{self.trial._repr_html_()}<br>disagreement: {distance}"


class Ranking(tuple[RankedTrial, ...]):
    """What `rank_trials` returns: a tuple of `RankedTrial`, the greatest disagreement first."""

    def to_frame(self) -> "DataFrame":
        """A row for each trial, with its id, concept and disagreement."""
        rows = [(entry.trial.id, entry.trial.concept, entry.disagreement) for entry in self]
        return make_frame(["trial_id", "concept", "disagreement"], rows)


def rank_trials(
    trials: Sequence[Trial],
    *,
    models: ModelSources = MODEL_NAMES,
    rule: str = "ratio",
    noise: float = 0.0,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Ranking:
    """The trials, from the one on which the models disagree most.

    Trials that all the models answer come first, since a mean over fewer pairs is not comparable.
    Answers are exact, but for those of the program and chunk models with noise, which take MCMC.

    Args:
        trials: A TrialSet, or some of its trials.
        models: At least two names, files or models; as a dictionary, with labels.
        rule: "ratio" or "predictive", as for `classify`.
        noise: The chance that a cell flips.
        seed: For MCMC.
        threads: By default, all cores.
        progress: Called now and then with (task, done, total).

    Returns:
        A `Ranking`.

    Raises:
        Interrupted: On Ctrl-C, with a ranking by the finished models as its `partial`.

    Example:
        >>> trials = gridmcmc.build_trials(infer_concepts=False)[:3]
        >>> ranked = gridmcmc.rank_trials(trials, models=["chunk", "pixel"])
        >>> ranked[0].disagreement >= ranked[1].disagreement
        True
    """
    names = as_models(models)
    if len(names) < 2:
        raise InputError("it takes two models to disagree. Name at least two.")
    given = tuple(one_or_more(trials))
    for trial in given:
        require("a trial", trial, Trial, "from a TrialSet")
    try:
        return _ranked(
            predict_trials(
                TrialSet(given),
                models=names,
                rule=rule,
                noise=noise,
                seed=seed,
                threads=threads,
                progress=progress,
            )
        )
    except Interrupted as interruption:
        raise Interrupted(_ranked(interruption.partial)) from None


def _ranked(predictions: Predictions) -> Ranking:
    ranked = []
    for index, trial in enumerate(predictions.trials):
        row = {name: answers[index] for name, answers in predictions.probabilities.items()}
        pairs = itertools.combinations([p for p in row.values() if p is not None], 2)
        distances = [float(hellinger(*pair)) for pair in pairs]
        ranked.append(RankedTrial(trial, statistics.fmean(distances) if distances else None, row))
    return Ranking(sorted(ranked, key=_precedence))


def _precedence(entry: RankedTrial) -> tuple[int, float]:
    silent = sum(answer is None for answer in entry.probabilities.values())
    return silent, -(entry.disagreement or 0.0)
