"""A comparison's results as plain tables."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from gridmcmc.files.frames import TableData
from gridmcmc.stats.people import is_best
from gridmcmc.study.comparison.condition_result import ConditionResult
from gridmcmc.study.comparison.measures import MEASURES
from gridmcmc.study.comparison.scoring import StudyEstimate
from gridmcmc.study.design.predictions import CEILING, UNIFORM, Predictions

Conditions = Mapping[str, ConditionResult]

_ENDS = ("participants_low", "participants_high", "concepts_low", "concepts_high")


def score_table(conditions: Conditions) -> TableData:
    def cells(estimate: StudyEstimate) -> list[float | None]:
        intervals = (estimate.over_participants, estimate.over_concepts)
        return [estimate.value, *(end for ends in intervals for end in ends or (None, None))]

    def rows() -> Iterator[Sequence[object]]:
        for (condition, result), measure in itertools.product(conditions.items(), MEASURES):
            for model, score in result.scores.items():
                values = cells(getattr(score, measure)) + cells(score.minus_best[measure])
                yield (condition, model, measure, *values)
            ceiling = getattr(result.ceiling, measure, None)
            yield (condition, CEILING, measure, ceiling, *[None] * (2 * len(_ENDS) + 1))

    gaps = ["minus_best", *(f"minus_best_{end}" for end in _ENDS)]
    return ["condition", "model", "measure", "value", *_ENDS, *gaps], rows()


def fit_table(conditions: Conditions) -> TableData:
    rows = (
        (
            condition,
            model,
            score.lapse,
            score.temperature,
            model == result.best,
            share,
            score.sharpness,
        )
        for condition, result in conditions.items()
        for model, score in result.scores.items()
        for share in [result.individuals.shares[model]]
    )
    return [
        "condition",
        "model",
        "lapse",
        "temperature",
        "best",
        "share_of_people",
        "sharpness",
    ], rows


def participant_table(conditions: Conditions) -> TableData:
    def rows() -> Iterator[Sequence[object]]:
        for condition, result in conditions.items():
            people = result.individuals
            wins = is_best(
                {name: np.array(row) for name, row in people.log_likelihood.items()}, UNIFORM
            )
            for index, number in enumerate(people.participants):
                for model, totals in people.log_likelihood.items():
                    won = bool(wins[model][index])
                    yield (condition, number, model, people.answers[index], totals[index], won)

    return ["condition", "participant", "model", "answers", "log_likelihood", "best"], rows()


def trial_table(groups: Conditions, predictions: Predictions) -> TableData:
    """A row for each query, with each group's count and each model's probability."""

    def rows() -> Iterator[Sequence[object]]:
        for index, trial in enumerate(predictions.trials):
            columns: list[Sequence[float] | None]
            columns = [result.counts[index] for result in groups.values()]
            columns += [answers[index] for answers in predictions.probabilities.values()]
            for query, image in enumerate(trial.queries):
                values = [None if column is None else column[query] for column in columns]
                yield (trial.id, trial.concept, query, str(image), query == trial.target, *values)

    models = [f"model: {name}" for name in predictions.probabilities]
    return ["trial_id", "concept", "choice", "image", "is_target", *groups, *models], rows()
