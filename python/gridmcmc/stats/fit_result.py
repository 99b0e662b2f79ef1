"""What a fit of grid models or of languages found."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from gridmcmc import __version__
from gridmcmc.files.frames import make_frame
from gridmcmc.files.records import AsDict, as_data
from gridmcmc.files.storage import PathLike
from gridmcmc.files.write import write_csv
from gridmcmc.stats.answers import PARTICIPANT, Answers
from gridmcmc.stats.estimates import Estimate, FittedParameter, Measure
from gridmcmc.stats.folds import HeldOut
from gridmcmc.stats.people import best_of, best_shares, by_person
from gridmcmc.stats.scores import Statistic, guessing, log_likelihood
from gridmcmc.stats.variation import Variation

if TYPE_CHECKING:
    from pandas import DataFrame

_Model = TypeVar("_Model")

_PEOPLE_HEADER = ("participant", "model", "answers", "log_likelihood", "simulated")


@dataclass(frozen=True, kw_only=True, repr=False)
class Fit(AsDict, Generic[_Model]):
    """Models that were fitted to people, with their scores on held-out answers.

    Beside each grid model with weights stands "NAME (unfitted)", in which only the noise and the
    way of answering were fitted. One that was fitted before is also scored as "NAME (unchanged)".

    Attributes:
        models: By label, each fitted to all the answers.
        measures: By label, "log_loss" in nats an answer, and "bits_above_uniform". Languages
            also have "r2".
        differences: By label, the log loss less that of `best`, paired by group.
        parameters: By label and name, each a `FittedParameter`.
        variations: By label, the `Variation` that `vary` asked for. All else here is pooled.
        error_bounds: By label, for a model whose sums left out enough to show, the most by which
            its log loss can be off, on all the answers and at the fitted values.
        notices: The warnings about such models, a sampler at its cap, and pooled conditions.
        task: "drawings", "completions", "choices", or for languages "judgments".
        by: The column whose values, the `groups`, were dealt into the `folds`.
        answers: How many. Each hidden cell is one.
        intervals_over: The columns whose values the intervals of the measures take as a sample.
        simulated: Whether the table says that they are.
        people: Rows of a participant, a model, the number of answers and their held-out log
            likelihood. Empty without a column `participant`.
        seconds: The time spent computing.
    """

    _properties = ("best", "best_shares")
    _left_out = ("models", "people")

    models: Mapping[str, _Model]
    measures: Mapping[str, tuple[Measure, ...]]
    differences: Mapping[str, Estimate]
    parameters: Mapping[str, Mapping[str, FittedParameter]]
    variations: Mapping[str, Variation] = field(default_factory=dict)
    error_bounds: Mapping[str, float] = field(default_factory=dict)
    notices: tuple[str, ...] = ()
    task: str
    by: str
    groups: int
    folds: int
    answers: int
    intervals_over: tuple[str, ...] = ()
    simulated: bool
    people: tuple[tuple[str, str, int, float], ...] = field(repr=False)
    seconds: float

    @property
    def best(self) -> str:
        """The label of the fitted model with the least held-out log loss."""
        return best_of({m: -self.measures[m][0].value if self.measures else 0 for m in self.models})

    @property
    def model(self) -> _Model:
        """The best of the fitted models."""
        return self.models[self.best]

    @property
    def best_shares(self) -> dict[str, float]:
        """The share of participants whom each fitted model predicts best. Ties are shared."""
        totals = {m: np.array([row[-1] for row in self.people if row[1] == m]) for m in self.models}
        return best_shares(totals) if self.people else {}

    def to_frame(self) -> "DataFrame":
        """A row for each model and measure."""
        rows = [
            (label, m.name, m.value, m.low, m.high, m.uniform, self.simulated)
            for label, measures in self.measures.items()
            for m in measures
        ]
        return make_frame(
            ["model", "measure", "value", "low", "high", "uniform", "simulated"], rows
        )

    def parameters_frame(self) -> "DataFrame":
        """A row for each model and parameter."""
        rows = [
            (label, name, p.value, p.low, p.high, p.settled)
            for label, parameters in self.parameters.items()
            for name, p in parameters.items()
        ]
        return make_frame(["model", "parameter", "value", "low", "high", "settled"], rows)

    def people_frame(self) -> "DataFrame":
        """A row for each participant and model."""
        return make_frame(_PEOPLE_HEADER, [(*row, self.simulated) for row in self.people])

    def save_people(self, path: PathLike) -> None:
        """Write that table as CSV."""
        write_csv(path, _PEOPLE_HEADER, [(*row, self.simulated) for row in self.people])

    def to_dict(self) -> dict[str, Any]:
        """What `gridmcmc fit --json` prints."""
        return super().to_dict() | {
            "measures": [
                {"model": m, **as_data(x)} for m, row in self.measures.items() for x in row
            ],
            "notices": list(self.notices),
            "model_settings": as_data(self.models),
            "gridmcmc_version": __version__,
        }

    def __repr__(self) -> str:
        task = f"simulated {self.task}" if self.simulated else self.task
        return f"<Fit to {self.answers:,} {task}; best: {self.best}>"


def scored(
    answers: Answers, held_out: Mapping[str, HeldOut], fitted: Iterable[str]
) -> dict[str, Any]:
    """What a Fit says of the answers. `held_out` is by label, and may have baselines too."""
    guess = guessing(answers)
    scores = {label: log_likelihood(answers, found) for label, found in held_out.items()}
    best = best_of({label: scores[label].value for label in fitted}) if scores else ""
    return {
        "measures": {label: _measures(score, guess) for label, score in scores.items()},
        "differences": {n: (scores[best] - x).estimate() for n, x in scores.items() if n != best},
        "by": answers.group_name,
        "groups": int(answers.group.max()) + 1,
        "intervals_over": answers.sampled,
        "simulated": answers.simulated,
        "people": _people(answers, held_out),
    }


def _measures(score: Statistic, guess: Statistic) -> tuple[Measure, ...]:
    bits = (score - guess) * (1 / math.log(2))
    return (score * -1).measure("log_loss", -guess.value), bits.measure("bits_above_uniform", 0.0)


def _people(
    answers: Answers, held_out: Mapping[str, HeldOut]
) -> tuple[tuple[str, str, int, float], ...]:
    if PARTICIPANT not in answers.labels:
        return ()
    counts = by_person(answers)
    totals = {label: by_person(answers, found.logs) for label, found in held_out.items()}
    return tuple(
        (person, label, int(counts[index]), float(totals[label][index]))
        for index, person in enumerate(answers.labels[PARTICIPANT].names)
        for label in totals
    )
