"""Scores with intervals over participants and over concepts. Those of differences are paired.

An interval is the score plus or minus Student's t times its standard error. The errors of log
likelihoods come from a jackknife, so the verdicts, which rest on them, depend on no seed.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from gridmcmc.stats.distances import Floats, hellinger, top_choice_agreement
from gridmcmc.stats.estimates import Estimate
from gridmcmc.study.design.selection import Integers, Study

MEASURES = ("log_likelihood", "hellinger", "agreement")
# With fewer participants or concepts, the intervals over them are not to be trusted.
ENOUGH_UNITS = 5

_METRICS = {"hellinger": hellinger, "agreement": top_choice_agreement}
_MOST_GROUPS = 200  # beyond this many participants, a jackknife leaves out several at a time

Interval = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class StudyEstimate(Estimate):
    """An `Estimate` from a study, in which both the participants and the concepts are samples.

    Attributes:
        value: The estimate. `low` and `high` span both of its 95% intervals.
        over_participants: The interval for new participants, or None if there is only one.
        over_concepts: The interval for new concepts, or None if there is only one.

    Example:
        >>> trials = gridmcmc.build_trials(infer_concepts=False)[::6]
        >>> predictions = gridmcmc.predict_trials(trials, models=["pixel"])
        >>> choices = gridmcmc.simulate_choices(predictions, "pixel", participants=8)
        >>> comparison = gridmcmc.compare_models(choices, predictions, resamples=100)
        >>> result = comparison.conditions["pixel"]
        >>> estimate = result.scores["pixel"].log_likelihood
        >>> estimate.low <= estimate.over_participants[0] < estimate.value
        True
    """

    over_participants: Interval | None
    over_concepts: Interval | None


@dataclass(frozen=True)
class Spread:
    """How the scores vary from one unit, a participant or a concept, to another.

    The sum of squares of a model's `deviations` is the variance of its score. They subtract, so the
    same holds for the difference between two models.
    """

    units: int
    deviations: dict[str, Floats]  # for each measure, by model

    def error(self, measure: str, model: int, minus: int | None) -> float:
        rows = self.deviations[measure]
        return float(np.linalg.norm(rows[model] if minus is None else rows[model] - rows[minus]))


@dataclass(frozen=True)
class Scores:
    """All models' scores in one condition. A spread is None if there is only one unit."""

    observed: dict[str, Floats]  # for each measure, by model; the last model guesses
    over_participants: Spread | None
    over_concepts: Spread | None

    def estimate(
        self, measure: str, model: int, minus: int | None = None, level: float = 0.95
    ) -> StudyEstimate:
        """A model's score, or its difference from that of the model `minus`."""
        scores = self.observed[measure]
        value = float(scores[model] if minus is None else scores[model] - scores[minus])
        if measure == "log_likelihood":
            least, most = -np.inf, (0.0 if minus is None else np.inf)
        else:
            least, most = (0.0 if minus is None else -1.0), 1.0

        def interval(spread: Spread | None, unseen: float | None = None) -> Interval | None:
            if spread is None:
                return None
            error = spread.error(measure, model, minus)
            ends = _t_interval(value, error, spread.units, level)
            if unseen is not None:
                ends += _t_interval(*_with_one_more(value, error, spread.units, unseen), level)
            return max(min(ends), least), min(max(ends), most)

        # A model may fail on a few concepts and do well on the rest. A small sample often has none
        # of those, so a score's interval also allows for one concept on which the model guesses.
        guessing = float(scores[-1]) if minus is None else None
        people, concepts = interval(self.over_participants), interval(self.over_concepts, guessing)
        ends = [*(people or ()), *(concepts or ())] or [math.nan]
        return StudyEstimate(
            value, min(ends), max(ends), over_participants=people, over_concepts=concepts
        )


def score_models(
    study: Study,
    concepts: Integers,
    models: Floats,
    held_out: Floats,
    resamples: int,
    rng: np.random.Generator,
    tick: Callable[[int], None],
) -> Scores:
    """`models` is by model, trial and query; `held_out` is by model and answer."""
    people, answered = int(study.participant.max()) + 1, np.unique(study.trial)
    by_trial = {m: _by_trial(study, models, np.ones(people), m) for m in _METRICS}
    terms = {"log_likelihood": held_out, **by_trial}
    observed = {measure: values.mean(1) for measure, values in terms.items()}

    over_concepts = None
    if (count := len(np.unique(concepts[answered]))) > 1:
        units = {"log_likelihood": study.trial, **dict.fromkeys(by_trial, answered)}
        over_concepts = Spread(
            count, {m: _jackknife(_means_without(terms[m], concepts[units[m]])) for m in MEASURES}
        )
    if people == 1:
        return Scores(observed, None, over_concepts)

    # The paper's two measures are not means over participants, so each sample recomputes them.
    def rescore(measure: str, weights: Iterable[Floats]) -> Floats:
        return np.transpose([_by_trial(study, models, w, measure).mean(1) for w in weights])

    def resampled_people() -> Iterator[Floats]:
        for done in range(resamples):
            tick(done)
            yield np.bincount(rng.choice(people, people), minlength=people).astype(float)

    groups = np.arange(people) % _MOST_GROUPS
    without = rescore("hellinger", (1.0 * (groups != group) for group in np.unique(groups)))
    # Leaving one person out seldom changes a top choice, so there a jackknife would see no error.
    drawn = rescore("agreement", resampled_people())
    deviations = {
        "log_likelihood": _jackknife(_means_without(held_out, study.participant)),
        "hellinger": _jackknife(without),
        "agreement": _centred(drawn) * np.sqrt(people / (people - 1) / (resamples - 1)),
    }
    return Scores(observed, Spread(people, deviations), over_concepts)


def mean_with_interval(values: Floats) -> Estimate:
    """Student's 95% interval, from two or more independent values."""
    mean, error = float(values.mean()), float(values.std(ddof=1)) / math.sqrt(len(values))
    return Estimate(mean, *_t_interval(mean, error, len(values), 0.95))


def _by_trial(study: Study, models: Floats, by_participant: Floats, measure: str) -> Floats:
    """One of the paper's two measures, by model and answered trial."""
    _, trials, ways = models.shape
    cells = study.trial * ways + study.choice
    counts = np.bincount(cells, by_participant[study.participant], trials * ways)
    counts = counts.reshape(trials, ways)
    return _METRICS[measure](models, counts)[:, counts.any(1)]


def _means_without(terms: Floats, units: Integers) -> Floats:
    """Each row's mean, with each unit's terms left out in turn."""
    _, unit, sizes = np.unique(units, return_inverse=True, return_counts=True)
    sums = np.array([np.bincount(unit, row) for row in terms])
    means: Floats = (sums.sum(1, keepdims=True) - sums) / (len(units) - sizes)
    return means


def _jackknife(without: Floats) -> Floats:
    return _centred(without) * math.sqrt(1 - 1 / without.shape[1])


def _centred(rows: Floats) -> Floats:
    centred: Floats = rows - rows.mean(1, keepdims=True)
    return centred


def _with_one_more(mean: float, error: float, units: int, value: float) -> tuple[float, float, int]:
    """The same three figures for a sample with one more unit, which has this value."""
    squares = error**2 * units * (units - 1) + (value - mean) ** 2 * units / (units + 1)
    return (units * mean + value) / (units + 1), math.sqrt(squares / units / (units + 1)), units + 1


def _t_interval(mean: float, error: float, units: int, level: float) -> list[float]:
    from scipy.special import stdtrit

    half = float(stdtrit(units - 1, (1 + level) / 2)) * error
    return [mean - half, mean + half]
