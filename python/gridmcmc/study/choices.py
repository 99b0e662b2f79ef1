"""Participants' answers in the 9-way task."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gridmcmc.files.storage import PathLike
from gridmcmc.files.write import write_csv
from gridmcmc.study.outputs import check_replaceable


@dataclass(frozen=True, slots=True)
class Choice:
    """One answer.

    Attributes:
        participant: Counted from 0; never an identifier from a file.
        choice: An index into the trial's queries, whatever order they were shown in.
    """

    participant: int
    condition: str
    trial_id: str
    choice: int


@dataclass(frozen=True, repr=False)
class Choices:
    """Real or simulated answers. `left_out` counts those that were not used, by the reason."""

    answers: tuple[Choice, ...]
    simulated: bool = False
    left_out: Mapping[str, int] = field(default_factory=dict)

    def save(self, path: PathLike) -> None:
        """Write the table that `read_choices` reads. Simulated answers never replace real ones."""
        if self.simulated:
            check_replaceable(path, "simulated")
        mark = {"simulated": True} if self.simulated else {}
        rows = (
            [a.participant, a.condition, a.trial_id, a.choice, *mark.values()] for a in self.answers
        )
        write_csv(path, ["participant", "condition", "trial_id", "choice", *mark], rows)

    def __repr__(self) -> str:
        kind, people = "simulated " * self.simulated, len({a.participant for a in self.answers})
        return f"<Choices: {len(self.answers)} answers by {people} {kind}participants>"
