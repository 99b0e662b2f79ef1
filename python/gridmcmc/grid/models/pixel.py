"""The pixel model: a concept is a probability for each cell."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gridmcmc import _core
from gridmcmc.grid.images.image import Grid, Images
from gridmcmc.grid.models.core_calls import observed
from gridmcmc.grid.models.findings import Concept, Diagnostics, Findings, LogEstimate
from gridmcmc.grid.models.model import PICTURES_PER_CONCEPT, SAMPLE_COUNT, Model
from gridmcmc.grid.models.settings import Settings
from gridmcmc.options import real_number
from gridmcmc.stats.parameters import Parameter


@dataclass(frozen=True, kw_only=True)
class PixelModel(Model):
    """Each cell's probability comes from Beta(alpha, beta). Inference is always exact.

    Attributes:
        alpha: Higher values favour ink.
        beta: Higher values favour blank cells.

    Example:
        >>> model = gridmcmc.PixelModel(alpha=1, beta=1)
        >>> np.round(gridmcmc.infer(["10/00", "11/00"], model=model).cell_probabilities, 2).tolist()
        [[0.75, 0.5], [0.25, 0.25]]
    """

    name = "pixel"
    sees_hidden_cells = True
    alpha: float = 0.2
    beta: float = 0.2

    def __post_init__(self) -> None:
        for name in ("alpha", "beta"):
            object.__setattr__(self, name, real_number(name, getattr(self, name), 1e-6, 1e6))

    def _on(self, grid: Grid) -> _core.PixelModel:
        return _core.PixelModel(*grid, self.alpha, self.beta)

    def findings(self, examples: Images, settings: Settings) -> Findings:
        grid = examples[0].grid
        core = self._on(grid)
        means = core.posterior_mean(observed(examples), settings.noise)
        drawn = Images.from_bits(
            grid, core.draw_images([means], SAMPLE_COUNT + PICTURES_PER_CONCEPT, settings.seed)
        )
        return Findings(
            method="exact",
            log_evidence=core.log_evidence(observed(examples), settings.noise),
            diagnostics=Diagnostics(),
            concepts=(Concept("independent cells", 1.0, Images(drawn[SAMPLE_COUNT:])),),
            samples=Images(drawn[:SAMPLE_COUNT]),
            cell_probabilities=_rows(means, grid),
        )

    def log_evidences(self, sets: Sequence[Images], settings: Settings) -> list[LogEstimate]:
        core = self._on(sets[0][0].grid)
        return [LogEstimate(core.log_evidence(observed(images), settings.noise)) for images in sets]

    def draw_from(
        self, examples: Images, findings: Findings | None, count: int, settings: Settings
    ) -> Images:
        core = self._on(examples[0].grid)
        means = core.posterior_mean(observed(examples), settings.noise)
        return Images.from_bits(examples[0].grid, core.draw_images([means], count, settings.seed))

    def draw_concepts(
        self, grid: Grid, count: int, images_each: int, seed: int
    ) -> list[tuple[str, Images]]:
        def text(cells: list[float]) -> str:
            return " / ".join(" ".join(f"{p:.2f}" for p in row) for row in _rows(cells, grid))

        drawn = self._on(grid).draw_concepts(count, images_each, seed)
        return [(text(cells), Images.from_bits(grid, boards)) for cells, boards in drawn]

    def parameters(self, grid: Grid) -> Mapping[str, Parameter]:
        return {
            name: Parameter(getattr(self, name), 0, is_optional=True) for name in ("alpha", "beta")
        }

    def draw_trials(self, grid: Grid, count: int, seed: int) -> NDArray[np.uint64]:
        return self._on(grid).draw_trials(count, seed)


def _rows(cells: list[float], grid: Grid) -> tuple[tuple[float, ...], ...]:
    starts = range(0, len(cells) + 1, grid.columns)
    return tuple(tuple(cells[start:end]) for start, end in itertools.pairwise(starts))
