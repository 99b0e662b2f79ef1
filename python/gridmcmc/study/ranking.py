"""What each model answers on a set of trials, and the trials on which they differ most."""

import itertools
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gridmcmc.errors import InputError, Interrupted
from gridmcmc.grid.models.catalogue import MODEL_NAMES
from gridmcmc.grid.trials.trial_set import Trial, TrialSet
from gridmcmc.options import Progress, one_of
from gridmcmc.study.arguments import one_or_more, require
from gridmcmc.study.metrics import hellinger
from gridmcmc.study.predictions import Predictions, predict_trials


@dataclass(frozen=True)
class RankedTrial:
    """A trial, with the models' answers.

    Attributes:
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


def rank_trials(
    trials: Sequence[Trial],
    *,
    models: Sequence[str] = MODEL_NAMES,
    rule: str = "ratio",
    noise: float = 0.0,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> tuple[RankedTrial, ...]:
    """The trials, from the one on which the models disagree most.

    Trials that all the models answer come first, since a mean over fewer pairs is not comparable.
    Answers are exact, but for those of the program and chunk models with noise, which take MCMC.
    On Ctrl-C it raises Interrupted, whose `partial` ranks by the models that had finished.
    """
    names = list(dict.fromkeys(one_of("model", name, MODEL_NAMES) for name in one_or_more(models)))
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


def _ranked(predictions: Predictions) -> tuple[RankedTrial, ...]:
    ranked = []
    for index, trial in enumerate(predictions.trials):
        row = {name: answers[index] for name, answers in predictions.probabilities.items()}
        pairs = itertools.combinations([p for p in row.values() if p is not None], 2)
        distances = [float(hellinger(*pair)) for pair in pairs]
        ranked.append(RankedTrial(trial, statistics.fmean(distances) if distances else None, row))
    return tuple(sorted(ranked, key=_precedence))


def _precedence(entry: RankedTrial) -> tuple[int, float]:
    silent = sum(answer is None for answer in entry.probabilities.values())
    return silent, -(entry.disagreement or 0.0)
