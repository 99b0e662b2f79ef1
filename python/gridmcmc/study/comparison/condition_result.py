"""Scoring every model in one condition."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from gridmcmc.files.records import AsDict
from gridmcmc.options import Progress
from gridmcmc.stats.answers import PARTICIPANT, Answers
from gridmcmc.stats.arrays import TIE, Floats, Integers, Mask
from gridmcmc.stats.ceiling import Ceiling, noise_ceiling
from gridmcmc.stats.folds import HeldOut, cross_validate
from gridmcmc.stats.grid_search import held_out_logs, search
from gridmcmc.stats.people import best_of
from gridmcmc.stats.scores import Statistic, spanning
from gridmcmc.study.comparison.individuals import Individuals, score_individuals
from gridmcmc.study.comparison.scoring import StudyEstimate, score_models, study_estimate
from gridmcmc.study.design import selection
from gridmcmc.study.design.predictions import UNIFORM, Predictions, candidates
from gridmcmc.study.design.selection import Study


@dataclass(frozen=True, kw_only=True)
class ModelScore(AsDict):
    """One model in one condition.

    Attributes:
        lapse: The chance that an answer is a guess, fitted to all the condition's answers. The
            scores do not use this fit.
        temperature: From the same fit, and 1 / `sharpness`. Above 1, people choose more evenly than
            the model does.
        log_likelihood: In nats an answer, each scored by a fit that did not see it.
        hellinger: The mean distance of the model as it is, with nothing fitted, as in the paper.
        agreement: The share of trials with the same top choice, also with nothing fitted.
        minus_best: For each of those three measures, its paired difference from the best model.
    """

    _properties = ("sharpness",)

    lapse: float
    temperature: float
    log_likelihood: StudyEstimate
    hellinger: StudyEstimate
    agreement: StudyEstimate
    minus_best: Mapping[str, StudyEstimate]

    @property
    def sharpness(self) -> float:
        """The power to which the model's probabilities are raised, as in `fit`."""
        return 1 / self.temperature


@dataclass(frozen=True, kw_only=True)
class ConditionResult:
    """The comparison in one condition.

    Attributes:
        participants: How many people gave answers.
        answers: How many answers they gave.
        trials: How many trials have an answer.
        concepts: How many concepts those trials have.
        best: The model with the largest held-out log likelihood, or "uniform" if none beats that.
        rivals: The others whose difference from it has an interval that reaches zero.
        borderline: The others for which that would change at a level of 90% or of 97.5%.
        scores: For each model, and for "uniform".
        individuals: Which model fits each participant best, and whether people differ.
        ceiling: What the true probabilities would score. None under five answers a trial.
        counts: For each trial, how often each query was chosen.
    """

    participants: int
    answers: int
    trials: int
    concepts: int
    best: str
    rivals: tuple[str, ...]
    borderline: tuple[str, ...]
    scores: Mapping[str, ModelScore]
    individuals: Individuals
    ceiling: Ceiling | None
    counts: tuple[tuple[int, ...], ...] = field(repr=False)


def score_condition(
    study: Study,
    predictions: Predictions,
    hold_out: str,
    resamples: int,
    seed: int,
    progress: Progress,
) -> ConditionResult:
    models, concepts = candidates(predictions), selection.concept_indices(predictions.trials)
    answers, uniform = selection.as_answers(study, predictions.trials, hold_out), models[UNIFORM]
    folds = selection.folds_of(study, concepts, hold_out)
    by_fold = selection.tally(study, folds, uniform.shape)
    counts, held_out, fits = by_fold.sum(0), {}, {}
    for done, (name, model) in enumerate(models.items()):
        progress("Fitting", done, len(models))
        held_out[name] = _held_out(answers, folds, held_out_logs(model, uniform, by_fold))
        fits[name] = search(model, uniform, counts)
    best = best_of({name: found.logs.sum() for name, found in held_out.items()}, UNIFORM)

    rng = np.random.default_rng(seed)
    measures = score_models(
        answers, models, held_out, resamples, rng, lambda n: progress("Resampling", n, resamples)
    )
    fewest, rivals, most = (
        _rivals(measures["log_likelihood"], best, level) for level in (0.9, 0.95, 0.975)
    )
    scores = {
        name: ModelScore(
            lapse=1.0 if name == UNIFORM else float(lapse),
            temperature=float(1 / sharpness),
            **{measure: study_estimate(row[name]) for measure, row in measures.items()},
            minus_best={
                measure: study_estimate(row[name] - row[best], is_difference=True)
                for measure, row in measures.items()
            },
        )
        for name, (lapse, sharpness) in fits.items()
    }
    return ConditionResult(
        participants=len(answers.labels[PARTICIPANT].names),
        answers=len(study.choice),
        trials=len(set(study.trial.tolist())),
        concepts=len(set(concepts[study.trial].tolist())),
        best=best,
        rivals=rivals,
        borderline=tuple(name for name in most if name not in fewest),
        scores=scores,
        individuals=score_individuals(answers, models, held_out),
        ceiling=noise_ceiling(counts, uniform, rng),
        counts=tuple(
            tuple(map(int, row[: len(trial.queries)]))
            for trial, row in zip(predictions.trials, counts, strict=True)
        ),
    )


def _held_out(answers: Answers, folds: Integers, logs: Floats) -> HeldOut:
    """`logs` goes by fold, trial and query."""

    def predict(is_held: Mask) -> HeldOut:
        by_option = logs[folds[is_held][0]].ravel()[answers.menus.slots]
        return HeldOut.of(answers.menus, by_option, answers.option[is_held])

    return cross_validate(folds, predict)


def _rivals(scores: Mapping[str, Statistic], best: str, level: float) -> tuple[str, ...]:
    def reaches_best(gap: Statistic) -> bool:
        return spanning(gap.interval(kind, level) for kind in gap.spreads)[1] > -TIE

    return tuple(
        n for n, score in scores.items() if n != best and reaches_best(score - scores[best])
    )
