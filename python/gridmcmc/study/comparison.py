"""Models against participants' choices, condition by condition."""

import itertools
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from gridmcmc.options import Progress, checked_progress, checked_seed, one_of, whole_number
from gridmcmc.study import selection
from gridmcmc.study.ceiling import Ceiling, noise_ceiling
from gridmcmc.study.choices import Choices
from gridmcmc.study.conditions import checked_studies
from gridmcmc.study.intervals import MEASURES, Scores, StudyEstimate, score_models
from gridmcmc.study.metrics import (
    Answers,
    Average,
    Metric,
    average,
    hellinger,
    top_choice_agreement,
)
from gridmcmc.study.predictions import UNIFORM, Predictions, candidates, require_a_model
from gridmcmc.study.selection import Study

DEFAULT_RESAMPLES = 1000

Pairs = Mapping[tuple[str, str], Average]


@dataclass(frozen=True, kw_only=True)
class ModelScore:
    """One model in one condition.

    Attributes:
        lapse: Fitted on all the condition's answers, as `temperature` is. No score uses these two.
        log_likelihood: In nats an answer, each scored by a fit that did not see it.
        hellinger: The mean distance of the model as it is, with nothing fitted, as in the paper.
        agreement: Likewise, the share of trials with the same top choice.
        minus_best: For each of those three measures, its paired difference from the best model.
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
        best: The model with the largest held-out log likelihood, or "uniform" if none beats that.
        rivals: The others whose difference from it has an interval that reaches zero.
        borderline: The others for which that would change at a level of 90% or of 97.5%.
        scores: For each model, and for "uniform".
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
    ceiling: Ceiling | None
    counts: tuple[tuple[int, ...], ...] = field(repr=False)


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison:
    """What `compare_models` found. `write_report` turns it into a page, tables and figures."""

    simulated: bool
    conditions: Mapping[str, ConditionResult]
    predictions: Predictions
    left_out: Mapping[str, int]
    hold_out: str
    resamples: int
    seed: int
    seconds: float

    @property
    def best(self) -> dict[str, str]:
        """The best model of each condition."""
        return {name: result.best for name, result in self.conditions.items()}

    @property
    def agreement(self) -> Pairs:
        """The paper's Table 1: the share of the same top choices, between every two series."""
        return self._pairs(top_choice_agreement)

    @property
    def hellinger(self) -> Pairs:
        """The paper's Table 2, and the same between conditions and between models."""
        return self._pairs(hellinger)

    def to_dict(self) -> dict[str, Any]:
        """What `gridmcmc compare --json` prints."""
        tables = {
            name: [{"first": a, "second": b, **mean._asdict()} for (a, b), mean in pairs.items()]
            for name, pairs in (("agreement", self.agreement), ("hellinger", self.hellinger))
        }
        return {
            **{key: value for key, value in vars(self).items() if key != "predictions"},
            "conditions": {name: asdict(result) for name, result in self.conditions.items()},
            "best": self.best,
            **tables,
            "unanswered": self.predictions.unanswered,
            "methods": self.predictions.methods,
            "rule": self.predictions.rule,
            "noise": self.predictions.noise,
        }

    def __repr__(self) -> str:
        return f"<Comparison on {'simulated ' * self.simulated}responses; best: {self.best}>"

    def _pairs(self, metric: Metric) -> Pairs:
        sides = observed_shares(self)
        for name, rows in candidates(self.predictions).items():
            sides[name] = [
                row[: len(trial.queries)]
                for trial, row in zip(self.predictions.trials, rows.tolist(), strict=True)
            ]
        return {
            (first, second): average(metric, sides[first], sides[second])
            for first, second in itertools.combinations(sides, 2)
        }


def group_label(comparison: Comparison, condition: str) -> str:
    """No model's name has a colon, so this never clashes with one."""
    shown = condition if condition.isprintable() else repr(condition)
    return f"{'simulated' if comparison.simulated else 'people'}: {shown}"


def observed_shares(comparison: Comparison) -> dict[str, Answers]:
    return {
        group_label(comparison, name): [
            [count / sum(row) for count in row] if any(row) else None for row in result.counts
        ]
        for name, result in comparison.conditions.items()
    }


def compare_models(
    choices: Choices,
    predictions: Predictions,
    *,
    hold_out: str = "participants",
    resamples: int = DEFAULT_RESAMPLES,
    seed: int = 0,
    progress: Progress | None = None,
) -> Comparison:
    """Score every model in every condition, and name the best. A model with no answer guesses.

    Args:
        choices: From `read_choices` or `simulate_choices`.
        predictions: From `predict_trials`, on the same trials.
        hold_out: What the five folds divide: "participants" or "concepts".
        resamples: For the intervals over participants of the top-choice agreement.
        seed: For those intervals and the noise ceiling. No verdict depends on it.
        progress: Called now and then with (task, done, total).
    """
    started = time.perf_counter()
    hold_out, seed = one_of("hold_out", hold_out, selection.HOLD_OUTS), checked_seed(seed)
    require_a_model(predictions)
    resamples = checked_resamples(resamples)
    studies = checked_studies(choices, predictions.trials, hold_out)
    conditions = {
        name: _compare(study, predictions, hold_out, resamples, seed, checked_progress(progress))
        for name, study in studies.items()
    }
    return Comparison(
        simulated=choices.simulated,
        conditions=conditions,
        predictions=predictions,
        left_out=dict(choices.left_out),
        hold_out=hold_out,
        resamples=resamples,
        seed=seed,
        seconds=time.perf_counter() - started,
    )


def checked_resamples(resamples: object) -> int:
    return whole_number("resamples", resamples, 100, 100_000)


def _compare(
    study: Study,
    predictions: Predictions,
    hold_out: str,
    resamples: int,
    seed: int,
    progress: Progress,
) -> ConditionResult:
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
        participants=int(study.participant.max()) + 1,
        answers=len(study.choice),
        trials=len(set(study.trial.tolist())),
        concepts=len(set(concepts[study.trial].tolist())),
        best=best,
        rivals=rivals,
        borderline=tuple(name for name in most if name not in fewest),
        scores=scores,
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
