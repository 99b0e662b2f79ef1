"""Scoring every model in one condition."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from gridmcmc.options import Progress
from gridmcmc.stats.ceiling import Ceiling, noise_ceiling
from gridmcmc.study.comparison.individuals import Individuals, score_individuals
from gridmcmc.study.comparison.intervals import MEASURES, Scores, StudyEstimate, score_models
from gridmcmc.study.design import selection
from gridmcmc.study.design.predictions import UNIFORM, Predictions, candidates
from gridmcmc.study.design.selection import Study


@dataclass(frozen=True, kw_only=True)
class ModelScore:
    """One model in one condition.

    Attributes:
        lapse: The chance that an answer is a guess, fitted to all the condition's answers. The
            scores do not use this fit.
        temperature: From the same fit. Above 1, people choose more evenly than the model does.
        log_likelihood: In nats an answer, each scored by a fit that did not see it.
        hellinger: The mean distance of the model as it is, with nothing fitted, as in the paper.
        agreement: The share of trials with the same top choice, also with nothing fitted.
        minus_best: For each of those three measures, its paired difference from the best model.

    Example:
        >>> trials = gridmcmc.build_trials(infer_concepts=False)[::6]
        >>> predictions = gridmcmc.predict_trials(trials, models=["pixel"])
        >>> choices = gridmcmc.simulate_choices(predictions, "pixel", participants=8)
        >>> comparison = gridmcmc.compare_models(choices, predictions, resamples=100)
        >>> score = comparison.conditions["pixel"].scores["uniform"]
        >>> round(score.log_likelihood.value, 3), score.minus_best["log_likelihood"].value < 0
        (-2.197, True)
    """

    lapse: float
    temperature: float
    log_likelihood: StudyEstimate
    hellinger: StudyEstimate
    agreement: StudyEstimate
    minus_best: Mapping[str, StudyEstimate]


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

    Example:
        >>> trials = gridmcmc.build_trials(infer_concepts=False)[::6]
        >>> predictions = gridmcmc.predict_trials(trials, models=["pixel"])
        >>> choices = gridmcmc.simulate_choices(predictions, "pixel", participants=8)
        >>> comparison = gridmcmc.compare_models(choices, predictions, resamples=100)
        >>> result = comparison.conditions["pixel"]
        >>> result.participants, result.answers, result.best
        (8, 80, 'pixel')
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
    participants: tuple[int, ...],
    predictions: Predictions,
    hold_out: str,
    resamples: int,
    seed: int,
    progress: Progress,
) -> ConditionResult:
    """`participants` holds the number in the `Choices` of each participant of the study."""
    models, concepts = candidates(predictions), selection.concept_indices(predictions.trials)
    names, uniform = list(models), models[UNIFORM]
    folds = selection.folds_of(study, concepts, hold_out)
    by_fold = selection.tally(study, folds, uniform.shape)
    counts = by_fold.sum(0)
    held_out, fits = np.empty((len(names), len(folds))), []
    for index, model in enumerate(models.values()):
        progress("Fitting", index, len(names))
        table = selection.cross_validate(model, uniform, by_fold)
        held_out[index] = table[folds, study.trial, study.choice]
        fits.append(selection.fit(model, uniform, counts))
    best = selection.best_of(dict(zip(names, held_out.sum(1), strict=True)))

    rng = np.random.default_rng(seed)
    drawn = score_models(
        study,
        concepts,
        np.array(list(models.values())),
        held_out,
        resamples,
        rng,
        lambda done: progress("Resampling", done, resamples),
    )
    fewest, rivals, most = (_rivals(drawn, names, best, level) for level in (0.9, 0.95, 0.975))
    scores = {}
    for index, name in enumerate(names):
        lapse, temperature = fits[index]
        scores[name] = ModelScore(
            lapse=1.0 if name == UNIFORM else float(lapse),
            temperature=float(temperature),
            **{measure: drawn.estimate(measure, index) for measure in MEASURES},
            minus_best={m: drawn.estimate(m, index, names.index(best)) for m in MEASURES},
        )
    return ConditionResult(
        participants=len(participants),
        answers=len(study.choice),
        trials=len(set(study.trial.tolist())),
        concepts=len(set(concepts[study.trial].tolist())),
        best=best,
        rivals=rivals,
        borderline=tuple(name for name in most if name not in fewest),
        scores=scores,
        individuals=score_individuals(study, participants, models, held_out),
        ceiling=noise_ceiling(counts, uniform, rng),
        counts=tuple(
            tuple(map(int, row[: len(trial.queries)]))
            for trial, row in zip(predictions.trials, counts, strict=True)
        ),
    )


def _rivals(scores: Scores, names: list[str], best: str, level: float) -> tuple[str, ...]:
    def reaches_best(model: int) -> bool:
        gap = scores.estimate("log_likelihood", model, names.index(best), level)
        intervals = (gap.over_participants, gap.over_concepts)
        return any(ends is not None and ends[1] > -selection.TIE for ends in intervals)

    return tuple(name for i, name in enumerate(names) if name != best and reaches_best(i))
