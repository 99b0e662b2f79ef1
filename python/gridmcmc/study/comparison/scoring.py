"""The three measures of one condition, with intervals over participants and over concepts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gridmcmc.stats.answers import PARTICIPANT, Answers
from gridmcmc.stats.arrays import Floats, sum_by
from gridmcmc.stats.distances import Metric, hellinger, top_choice_agreement
from gridmcmc.stats.estimates import Estimate
from gridmcmc.stats.folds import HeldOut
from gridmcmc.stats.scores import (
    Interval,
    Statistic,
    bootstrap,
    log_likelihood,
    spanning,
    statistic_scores,
)
from gridmcmc.study.design.predictions import UNIFORM
from gridmcmc.study.design.selection import CONCEPT


@dataclass(frozen=True, kw_only=True)
class StudyEstimate(Estimate):
    """An `Estimate` from a study, in which both the participants and the concepts are samples.

    Attributes:
        value: The estimate. `low` and `high` span both of its 95% intervals.
        over_participants: The interval for new participants, or None if there is only one.
        over_concepts: The interval for new concepts, or None if there is only one.
    """

    over_participants: Interval | None
    over_concepts: Interval | None


def study_estimate(score: Statistic, is_difference: bool = False) -> StudyEstimate:
    people, concepts = score.interval(PARTICIPANT), score.interval(CONCEPT, 0.95, not is_difference)
    ends = spanning([people, concepts])
    return StudyEstimate(score.value, *ends, over_participants=people, over_concepts=concepts)


def score_models(
    answers: Answers,
    models: Mapping[str, Floats],
    held_out: Mapping[str, HeldOut],
    resamples: int,
    rng: np.random.Generator,
    tick: Callable[[int], None],
) -> dict[str, dict[str, Statistic]]:
    """By measure and model."""
    tables, cells = np.array([*models.values()]), answers.menus.slots[answers.option]

    def mean(metric: Metric, weights: Floats) -> Floats:
        counts = sum_by(cells, weights, tables[0].size).reshape(tables[0].shape)
        return np.asarray(metric(tables, counts)[:, counts.any(1)].mean(1))

    def labelled(scores: list[Statistic]) -> dict[str, Statistic]:
        guess = scores[[*models].index(UNIFORM)].value
        bounded = (replace(score, limits=(0.0, 1.0), guess=guess) for score in scores)
        return dict(zip(models, bounded, strict=True))

    # Leaving one person out seldom changes a top choice, so there a jackknife would see no error.
    agreement = partial(mean, top_choice_agreement)
    agreements = statistic_scores(agreement, {CONCEPT: answers.units[CONCEPT]})
    people, names = answers.labels[PARTICIPANT]
    if (count := len(names)) > 1:
        drawn = []
        for done in range(resamples):
            tick(done)
            drawn.append(agreement(sum_by(rng.choice(count, count), np.ones(count), count)[people]))
        agreements = [
            replace(score, spreads={**score.spreads, PARTICIPANT: bootstrap(row, count)})
            for score, row in zip(agreements, np.transpose(drawn), strict=True)
        ]
    return {
        "log_likelihood": {name: log_likelihood(answers, x) for name, x in held_out.items()},
        "hellinger": labelled(statistic_scores(partial(mean, hellinger), answers.units)),
        "agreement": labelled(agreements),
    }
