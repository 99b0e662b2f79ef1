"""What the reproduction of the number-game paper returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from gridmcmc.number.hypotheses.bitsets import Reals


class Spread(NamedTuple):
    """Over seeds. `deviation` is the standard deviation, or None for a single seed."""

    mean: float
    deviation: float | None


@dataclass(frozen=True, kw_only=True)
class NumberReproduction:
    """What `reproduce_number` wrote and found.

    Attributes:
        files: Everything that was written.
        measures: For each measure's name, its value at each latent dimension.
        missing: The figures and tables that were left out for want of the survey.
        notes: How to read all this; also written to notes.txt.
    """

    files: tuple[Path, ...]
    measures: Mapping[str, Mapping[int, Spread]]
    missing: tuple[str, ...]
    notes: tuple[str, ...]
    seconds: float

    def to_dict(self) -> dict[str, Any]:
        """What `gridmcmc reproduce number --json` prints."""
        measures = {
            name: [{"dimension": dimension, **value._asdict()} for dimension, value in row.items()]
            for name, row in self.measures.items()
        }
        return {**vars(self), "files": [str(path) for path in self.files], "measures": measures}


def spreads(by_seed: Reals) -> list[Spread]:
    """One for each column of (seeds, columns)."""
    return [
        Spread(float(values.mean()), float(values.std(ddof=1)) if len(values) > 1 else None)
        for values in by_seed.T
    ]
