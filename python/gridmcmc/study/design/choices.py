"""Participants' answers in the 9-way task."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gridmcmc.files.frames import make_frame
from gridmcmc.files.outputs import check_replaceable
from gridmcmc.files.storage import PathLike
from gridmcmc.files.write import write_csv

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_CONDITIONS = 20


@dataclass(frozen=True, slots=True)
class Choice:
    """One answer.

    Attributes:
        participant: Counted from 0; never an identifier from a file.
        condition: The name of the participant's condition.
        trial_id: The `id` of the trial.
        choice: An index into the trial's queries, whatever order they were shown in.

    Example:
        >>> gridmcmc.Choice(0, "static", "bar-1-2c02e3", 4).choice
        4
    """

    participant: int
    condition: str
    trial_id: str
    choice: int


@dataclass(frozen=True, repr=False)
class Choices:
    """Real or simulated answers, from `read_choices` or `simulate_choices`.

    Attributes:
        answers: Each is a `Choice`.
        simulated: Whether they were simulated.
        left_out: How many answers were not used, by the reason.

    Example:
        >>> choices = gridmcmc.Choices((gridmcmc.Choice(0, "static", "bar-1-2c02e3", 4),))
        >>> choices.to_frame().columns.tolist()
        ['participant', 'condition', 'trial_id', 'choice']
    """

    answers: tuple[Choice, ...]
    simulated: bool = False
    left_out: Mapping[str, int] = field(default_factory=dict)

    def save(self, path: PathLike) -> None:
        """Write the table that `read_choices` reads. Simulated answers never replace real ones."""
        if self.simulated:
            check_replaceable(path, "simulated")
        write_csv(path, *self._table())

    def to_frame(self) -> "DataFrame":
        """The table that `save` writes, with a row for each answer."""
        return make_frame(*self._table())

    def _table(self) -> tuple[list[str], Iterator[list[object]]]:
        mark = {"simulated": True} if self.simulated else {}
        rows: Iterator[list[object]] = (
            [a.participant, a.condition, a.trial_id, a.choice, *mark.values()] for a in self.answers
        )
        return ["participant", "condition", "trial_id", "choice", *mark], rows

    def __repr__(self) -> str:
        kind, people = "simulated " * self.simulated, len({a.participant for a in self.answers})
        return f"<Choices: {len(self.answers)} answers by {people} {kind}participants>"
