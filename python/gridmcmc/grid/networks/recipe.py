"""Everything that decides a network's weights."""

from dataclasses import dataclass
from typing import Any

from gridmcmc.files.names import stored_text
from gridmcmc.grid.images.image import Grid, checked_grid
from gridmcmc.grid.models.catalogue import MODEL_NAMES, as_model, from_description
from gridmcmc.grid.models.large_grids import refuse_large_for_networks
from gridmcmc.options import checked_seed, one_of, whole_number

ARCHITECTURES = ("paper", "deep")
PRECISIONS = ("float32", "bfloat16")

EXAMPLES_PER_TRIAL = 3
TRIALS_PER_STEP = 512
DEFAULT_STEPS = 4000


@dataclass(frozen=True, kw_only=True)
class Recipe:
    model: str
    model_settings: dict[str, Any]
    grid: Grid
    architecture: str
    steps: int
    seed: int
    precision: str

    @classmethod
    def checked(cls, **fields: Any) -> "Recipe":
        """Files of version 1 name a built-in model, which then has its default settings."""
        name = stored_text(fields["model"])
        described = (
            fields.get("model_settings") or as_model(one_of("model", name, MODEL_NAMES)).to_dict()
        )
        refuse_large_for_networks(grid := checked_grid(fields["grid"]))
        return cls(
            model=name,
            model_settings=from_description(described).to_dict(),
            grid=grid,
            architecture=one_of("architecture", fields["architecture"], ARCHITECTURES),
            steps=whole_number("steps", fields["steps"], 1, 10**9),
            seed=checked_seed(fields["seed"]),
            precision=one_of("precision", fields["precision"], PRECISIONS),
        )
