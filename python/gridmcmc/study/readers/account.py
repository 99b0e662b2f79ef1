"""What was read, and what was left out. Nothing here comes from a cell or a file's name."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Account:
    """What `tabulate_responses` read.

    Attributes:
        task: "grid" or "number".
        files: How many files had answers, counting those in folders and archives.
        other_files: How many tables and JSON files in folders and archives had none.
        other_rows: How many rows were not answers, such as instructions.
        left_out: How many answers were not used, by the reason.
        first_left_out: Where each reason first arose. Files are numbered as they were read.
    """

    task: str
    participants: int
    answers: int
    simulated: bool
    files: int
    other_files: int
    other_rows: int
    left_out: Mapping[str, int]
    first_left_out: Mapping[str, str]

    def to_dict(self) -> dict[str, Any]:
        """What `gridmcmc responses --json` prints."""
        return asdict(self)

    def __str__(self) -> str:
        people = counted(self.participants, "simulated " * self.simulated + "participant")
        lines = [
            f"Read {counted(self.answers, 'answer')} to the {self.task} task by {people}, "
            f"from {counted(self.files, 'file')}."
        ]
        for count, what in (self.other_files, "file"), (self.other_rows, "row"):
            if count:
                lines.append(f"Passed over {counted(count, what)} without answers.")
        total = sum(self.left_out.values())
        lines.append(f"Left out {counted(total, 'answer')}:" if total else "Left out no answer.")
        lines += [
            f"  {count:>6,}  {reason} (first at {self.first_left_out[reason]})"
            for reason, count in self.left_out.items()
        ]
        return "\n".join(lines)


@dataclass
class Tally:
    """An account as it grows."""

    files: int = 0
    other_files: int = 0
    other_rows: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    first_left_out: dict[str, str] = field(default_factory=dict)

    def leave_out(self, reason: str, place: str) -> None:
        self.left_out[reason] += 1
        self.first_left_out.setdefault(reason, place)

    def closed(self, task: str, participants: int, answers: int, simulated: bool) -> Account:
        counts: dict[str, Any] = vars(self) | {"left_out": dict(self.left_out.most_common())}
        return Account(
            task=task, participants=participants, answers=answers, simulated=simulated, **counts
        )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
