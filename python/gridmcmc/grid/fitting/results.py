"""What a fit found."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from gridmcmc import __version__
from gridmcmc.files.frames import make_frame
from gridmcmc.files.storage import PathLike
from gridmcmc.files.write import write_csv
from gridmcmc.grid.fitting.estimation import FittedParameter
from gridmcmc.grid.models.fitted import FittedModel
from gridmcmc.stats.estimates import Estimate, Measure

if TYPE_CHECKING:
    from pandas import DataFrame

_PEOPLE_HEADER = ("participant", "model", "answers", "log_likelihood", "simulated")


@dataclass(frozen=True, kw_only=True, repr=False)
class Fit:
    """Models that were fitted to people, with their scores on held-out answers.

    Beside each model with weights stands "NAME (unfitted)", in which only the noise and the way of
    answering were fitted. One that was fitted before is also scored as "NAME (unchanged)".

    Attributes:
        models: By label, each fitted to all the answers.
        measures: By label, "log_loss" in nats an answer, and "bits_above_uniform".
        differences: By label, the log loss less that of `best`, paired by group.
        parameters: By label and name, each a `FittedParameter`.
        error_bounds: By label, for a model whose sums left out enough to show, the most by which
            its log loss can be off, on all the answers and at the fitted values.
        notices: The warnings about such models, and about a sampler that reached its cap.
        task: "drawings", "completions" or "choices".
        by: The column whose values, the `groups`, were dealt into the `folds`.
        answers: How many. Each hidden cell is one.
        simulated: Whether the table says that they are.
        people: Rows of a participant, a model, the number of answers and their held-out log
            likelihood. Empty without a column `participant`.
        seconds: The time spent computing.

    Example:
        >>> import pandas
        >>> table = pandas.DataFrame({"image": ["11/00", "00/11", "10/10"] * 4})
        >>> gridmcmc.fit(table, "pixel", folds=2).to_frame()["measure"].tolist()
        ['log_loss', 'bits_above_uniform']
    """

    models: Mapping[str, FittedModel]
    measures: Mapping[str, tuple[Measure, ...]]
    differences: Mapping[str, Estimate]
    parameters: Mapping[str, Mapping[str, FittedParameter]]
    error_bounds: Mapping[str, float] = field(default_factory=dict)
    notices: tuple[str, ...] = ()
    task: str
    by: str
    groups: int
    folds: int
    answers: int
    simulated: bool
    people: tuple[tuple[str, str, int, float], ...] = field(repr=False)
    seconds: float

    @property
    def best(self) -> str:
        """The label of the fitted model with the least held-out log loss."""
        return min(self.models, key=lambda m: self.measures[m][0].value if self.measures else 0)

    @property
    def model(self) -> FittedModel:
        """The best of the fitted models."""
        return self.models[self.best]

    @property
    def best_shares(self) -> dict[str, float]:
        """The share of participants whom each fitted model predicts best. Ties are shared."""
        by_person: dict[str, dict[str, float]] = {}
        for person, label, _, value in self.people:
            if label in self.models:
                by_person.setdefault(person, {})[label] = value
        shares = dict.fromkeys(self.models, 0.0) if by_person else {}
        for scores in by_person.values():
            winners = [
                m for m, value in scores.items() if math.isclose(value, max(scores.values()))
            ]
            for label in winners:
                shares[label] += 1 / len(winners) / len(by_person)
        return shares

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
        names = ("task", "by", "groups", "folds", "answers", "simulated", "best", "best_shares")
        return {
            **{name: getattr(self, name) for name in names},
            "measures": [
                {"model": m, **asdict(x)} for m, row in self.measures.items() for x in row
            ],
            "differences": {label: asdict(gap) for label, gap in self.differences.items()},
            "parameters": {
                label: {name: asdict(entry) for name, entry in row.items()}
                for label, row in self.parameters.items()
            },
            "error_bounds": dict(self.error_bounds),
            "notices": list(self.notices),
            "model_settings": {label: model.to_dict() for label, model in self.models.items()},
            "gridmcmc_version": __version__,
            "seconds": self.seconds,
        }

    def __repr__(self) -> str:
        task = f"simulated {self.task}" if self.simulated else self.task
        return f"<Fit to {self.answers:,} {task}; best: {self.best}>"
