"""Paired bootstrap intervals: every model is scored on the same resamples."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gridmcmc.study.metrics import Floats, hellinger, top_choice_agreement
from gridmcmc.study.selection import Integers, Study

MEASURES = ("log_likelihood", "hellinger", "agreement")

Interval = tuple[float, float]


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% intervals. One is None if there is only one unit to resample."""

    value: float
    over_participants: Interval | None
    over_concepts: Interval | None


@dataclass(frozen=True)
class Scorer:
    """Scores by measure and model, with each participant and each trial given a weight."""

    study: Study
    concepts: Integers  # of each trial
    models: Floats  # by model, trial and query
    held_out: Floats  # the log probability, by model and answer

    def __call__(self, by_participant: Floats, by_trial: Floats) -> Floats:
        study, (_, trials, ways) = self.study, self.models.shape
        weights = by_participant[study.participant]
        counts = np.bincount(study.trial * ways + study.choice, weights, trials * ways)
        observed = counts.reshape(trials, ways)
        counted = by_trial * observed.any(1)
        return np.array(
            [
                np.average(self.held_out, axis=1, weights=weights * by_trial[study.trial]),
                np.average(hellinger(self.models, observed), axis=1, weights=counted),
                np.average(top_choice_agreement(self.models, observed), axis=1, weights=counted),
            ]
        )


@dataclass(frozen=True)
class Resampled:
    """Scores by measure and model, and then the same for each resample."""

    observed: Floats
    over_participants: Floats | None
    over_concepts: Floats | None

    def estimate(self, measure: str, model: int, minus: int | None = None) -> Estimate:
        """A model's score, or its difference from that of the model `minus`."""

        def pick(scores: Floats) -> Floats:
            row = scores[..., MEASURES.index(measure), :]
            return row[..., model] if minus is None else row[..., model] - row[..., minus]

        value = float(pick(self.observed))
        if measure == "log_likelihood":
            limits = (-np.inf, 0 if minus is None else np.inf)
        else:
            limits = (0 if minus is None else -1, 1)

        def interval(scores: Floats | None) -> Interval | None:
            if scores is None:
                return None
            # Repeating participants makes the shares rougher, which lifts every distance. So the
            # percentiles are moved to centre the resamples on the observed value.
            draws = pick(scores)
            ends = np.quantile(draws - draws.mean() + value, [0.025, 0.975]).clip(*limits)
            return float(ends[0]), float(ends[1])

        return Estimate(value, interval(self.over_participants), interval(self.over_concepts))


def resample(
    score: Scorer, resamples: int, rng: np.random.Generator, tick: Callable[[int], None]
) -> Resampled:
    everyone = np.ones(score.study.participant.max() + 1)
    every_trial = np.ones(len(score.concepts))
    seen = np.unique(score.concepts[score.study.trial])
    over_participants, over_concepts = [], []
    for done in range(resamples):
        tick(done)
        people = np.bincount(rng.choice(len(everyone), len(everyone)), minlength=len(everyone))
        over_participants.append(score(people.astype(float), every_trial))
        concepts = np.bincount(rng.choice(seen, len(seen)), minlength=len(every_trial))
        over_concepts.append(score(everyone, concepts[score.concepts].astype(float)))
    return Resampled(
        score(everyone, every_trial),
        np.array(over_participants) if len(everyone) > 1 else None,
        np.array(over_concepts) if len(seen) > 1 else None,
    )
