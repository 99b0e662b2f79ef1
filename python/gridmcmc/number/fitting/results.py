"""What fitting and evaluating number models return."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, field
from typing import TYPE_CHECKING, Any

from gridmcmc import __version__
from gridmcmc.errors import InputError
from gridmcmc.files.frames import TableData, make_frame
from gridmcmc.files.records import AsDict, as_data
from gridmcmc.number.models.fitted.model import FittedModel
from gridmcmc.number.models.fitted.response_model import ResponseModel
from gridmcmc.options import one_of
from gridmcmc.stats.estimates import Estimate, Measure
from gridmcmc.stats.variation import Variation

if TYPE_CHECKING:
    from pandas import DataFrame

_MEASURE_COLUMNS = ["name", "subset", "value", "low", "high", "uniform", "ceiling"]
NO_PARTICIPANTS = "the data do not say who gave each answer. Add a column named participant."


@dataclass(frozen=True)
class ParticipantScore:
    """How well a model predicts one person.

    Attributes:
        participant: As the table names them, or in a survey their number from 0.
        answers: How many judgments they gave, or how many new numbers they listed.
        log_likelihood: In nats, summed over those answers. They are held out with their sets.
    """

    participant: str
    answers: int
    log_likelihood: float


@dataclass(frozen=True, kw_only=True)
class Evaluation(AsDict):
    """How well a model predicts some answers.

    Attributes:
        model: Its name or label.
        kind: Of the answers: "judgments" or "lists".
        simulated: Whether their file says that they are not people's.
        sets: How many sets of examples there are.
        held_out: How sets were kept from the fits that predicted them, in words.
        measures: "r2" and "log_loss" for judgments; "new_number_loss" and "loss" for lists.
        intervals_over: What their intervals take as a sample: "set", and "participant" if known.
        seconds: The time spent computing.
        participants: Each person's score, if the data say who answered.
        settings: The model's `to_dict()` before any fit, or the options of "fitted" or "hybrid".
        gridmcmc_version: The version that computed this.
    """

    model: str
    kind: str
    simulated: bool
    sets: int
    held_out: str
    measures: tuple[Measure, ...]
    intervals_over: tuple[str, ...] = ()
    seconds: float
    participants: tuple[ParticipantScore, ...] = field(default=(), repr=False)
    settings: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)
    gridmcmc_version: str = field(default=__version__, repr=False)

    def measure(self, name: str, subset: str = "all") -> Measure:
        """The measure of this name, such as "r2", on "all", "sensible" or "nonsense" prompts."""
        found = {f"{entry.name} on {entry.subset}": entry for entry in self.measures}
        return found[one_of("the measure", f"{name} on {subset}", found)]

    def to_frame(self, table: str = "measures") -> "DataFrame":
        """A row for each measure, or with `table="participants"` for each participant."""
        return make_frame(*tidy_table([self], table))


@dataclass(frozen=True)
class Fit:
    """A model that was fitted to all sets, with its cross-validation.

    Attributes:
        model: For `predict`. It has `parameters()` and `save(path)`.
        evaluation: Of the fits that each left some sets out. None only after Ctrl-C.
        seconds: The time spent computing.
        intervals: Each parameter with its 95% interval. Empty for "fitted" and "hybrid".
        variation: What `vary` asked for, or None. All else here is pooled.
    """

    model: FittedModel | ResponseModel
    evaluation: Evaluation | None
    seconds: float
    intervals: Mapping[str, Estimate] = field(default_factory=dict, repr=False, compare=False)
    variation: Variation | None = field(default=None, repr=False)

    def to_dict(self) -> dict[str, Any]:
        """What `gridmcmc number fit --json` prints."""
        return {
            **(self.evaluation.to_dict() if self.evaluation else {}),
            "parameters": self.model.parameters(),
            "intervals": as_data(self.intervals),
            "variation": as_data(self.variation),
            "settings": self.model.to_dict(),
            "gridmcmc_version": __version__,
            "seconds": self.seconds,
        }

    def to_frame(self, table: str = "measures") -> "DataFrame":
        """The table "measures" or "participants" of the evaluation, or "intervals"."""
        if one_of("table", table, ("measures", "participants", "intervals")) == "intervals":
            rows = [(name, *astuple(estimate)) for name, estimate in self.intervals.items()]
            return make_frame(["parameter", "value", "low", "high"], rows)
        return make_frame(*tidy_table([self.evaluation] if self.evaluation else [], table))


@dataclass(frozen=True, kw_only=True, repr=False)
class ModelComparison(AsDict):
    """Several models on the same answers and folds. Each mapping goes by the models' labels.

    Attributes:
        best: The model with the lowest held-out log loss, or new-number loss.
        evaluations: Of each model.
        fits: From `fit`; `evaluate` leaves this empty.
        minus_best: Each model's measures less those of the best, with paired intervals.
        shares: The share of the participants that each model fits best, if the data name them.
        gain: How much better new people are predicted if each may follow any of the models, than
            if all follow one. It is in nats a participant, and None under five participants.
        people_differ: Whether the interval of that gain is above zero.
        seconds: The time spent computing.
    """

    _left_out = ("evaluations", "fits")

    best: str
    evaluations: Mapping[str, Evaluation]
    fits: Mapping[str, Fit]
    minus_best: Mapping[str, tuple[Measure, ...]]
    shares: Mapping[str, float]
    gain: Estimate | None
    people_differ: bool
    seconds: float

    def __repr__(self) -> str:
        return f"<ModelComparison of {', '.join(self.evaluations)}; best: {self.best}>"

    def to_dict(self) -> dict[str, Any]:
        """What `gridmcmc number fit --json` and `evaluate --json` print for several models."""
        return super().to_dict() | {
            "models": as_data(self.fits or self.evaluations),
            "minus_best": {label: as_data([*gaps]) for label, gaps in self.minus_best.items()},
            "gridmcmc_version": __version__,
        }

    def to_frame(self, table: str = "measures") -> "DataFrame":
        """The tables "measures" or "participants" of all the models, or "minus_best"."""
        if one_of("table", table, ("measures", "participants", "minus_best")) == "minus_best":
            rows = [
                [label, *_cells(gap)[:5]] for label, gaps in self.minus_best.items() for gap in gaps
            ]
            return make_frame(["model", *_MEASURE_COLUMNS[:5]], rows)
        return make_frame(*tidy_table(list(self.evaluations.values()), table))


def tidy_table(evaluations: list[Evaluation], table: str) -> TableData:
    if one_of("table", table, ("measures", "participants")) == "measures":
        rows = [
            [e.model, *_cells(measure), e.simulated] for e in evaluations for measure in e.measures
        ]
        return ["model", *_MEASURE_COLUMNS, "simulated"], rows
    rows = [
        [e.model, *astuple(score), e.simulated] for e in evaluations for score in e.participants
    ]
    if not rows:
        raise InputError(NO_PARTICIPANTS)
    return ["model", "participant", "answers", "log_likelihood", "simulated"], rows


def _cells(measure: Measure) -> list[Any]:
    return [getattr(measure, column) for column in _MEASURE_COLUMNS]
