"""Everything that decides a network's weights."""

from dataclasses import dataclass
from typing import Any

from gridmcmc.grid.images.image import Grid, checked_grid
from gridmcmc.grid.models.catalogue import MODEL_NAMES
from gridmcmc.options import checked_seed, one_of, whole_number

ARCHITECTURES = ("paper", "deep")
PRECISIONS = ("float32", "bfloat16")

EXAMPLES_PER_TRIAL = 3
TRIALS_PER_STEP = 512
DEFAULT_STEPS = 4000


@dataclass(frozen=True, kw_only=True)
class Recipe:
    model: str
    grid: Grid
    architecture: str
    steps: int
    seed: int
    precision: str

    @classmethod
    def checked(cls, **fields: Any) -> "Recipe":
        return cls(
            model=one_of("model", fields["model"], MODEL_NAMES),
            grid=checked_grid(fields["grid"]),
            architecture=one_of("architecture", fields["architecture"], ARCHITECTURES),
            steps=whole_number("steps", fields["steps"], 1, 10**9),
            seed=checked_seed(fields["seed"]),
            precision=one_of("precision", fields["precision"], PRECISIONS),
        )
