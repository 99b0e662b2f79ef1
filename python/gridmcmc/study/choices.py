"""Participants' answers in the 9-way task."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Choice:
    participant: int  # counted from 0; never an identifier from a file
    condition: str
    trial: str  # the id of a Trial
    choice: int  # an index into that trial's queries, whatever order they were shown in


@dataclass(frozen=True)
class Choices:
    """`left_out` counts the rows that were not used, by the reason in words."""

    answers: tuple[Choice, ...]
    simulated: bool = False
    left_out: Mapping[str, int] = field(default_factory=dict)
