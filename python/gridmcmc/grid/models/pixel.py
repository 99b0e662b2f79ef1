"""The pixel model: a concept is a probability for each cell."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gridmcmc import _core
from gridmcmc.grid.images.boards import cells_of, from_bytes, to_bytes
from gridmcmc.grid.images.image import Grid, Image, Images
from gridmcmc.grid.models.findings import Concept, Diagnostics, Findings, LogEstimate
from gridmcmc.grid.models.hidden_cells import single_cells
from gridmcmc.grid.models.large_grids import refuse_large_for_networks
from gridmcmc.grid.models.model import PICTURES_PER_CONCEPT, SAMPLE_COUNT, Model
from gridmcmc.grid.models.settings import Settings
from gridmcmc.options import real_number
from gridmcmc.stats.parameters import Parameter

_SETS_AT_ONCE = 256  # which bounds the memory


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
        return _core.PixelModel(*grid, grid.stride, self.alpha, self.beta)

    def findings(self, examples: Images, settings: Settings) -> Findings:
        grid = examples[0].grid
        core = self._on(grid)
        means = core.posterior_mean(_packed(examples), settings.noise)
        drawn = _images(
            core.draw_images(means, SAMPLE_COUNT + PICTURES_PER_CONCEPT, settings.seed), grid
        )
        return Findings(
            method="exact",
            log_evidence=core.log_evidences(_packed(examples), [len(examples)], settings.noise)[0],
            diagnostics=Diagnostics(),
            concepts=(Concept("independent cells", 1.0, Images(drawn[SAMPLE_COUNT:])),),
            samples=Images(drawn[:SAMPLE_COUNT]),
            cell_probabilities=_rows(means, grid),
        )

    def log_evidences(self, sets: Sequence[Images], settings: Settings) -> list[LogEstimate]:
        core = self._on(sets[0][0].grid)
        values: list[float] = []
        for first in range(0, len(sets), _SETS_AT_ONCE):
            some = sets[first : first + _SETS_AT_ONCE]
            packed = _packed([image for images in some for image in images])
            values += core.log_evidences(packed, [*map(len, some)], settings.noise)
        return [*map(LogEstimate, values)]

    def draw_from(
        self, examples: Images, findings: Findings | None, count: int, settings: Settings
    ) -> Images:
        core = self._on(examples[0].grid)
        means = core.posterior_mean(_packed(examples), settings.noise)
        return _images(core.draw_images(means, count, settings.seed), examples[0].grid)

    def _chances_by_evidence(
        self, image: Image, examples: Images, settings: Settings, most: int | None = None
    ) -> list[float] | None:
        shown = _packed([*examples, image])
        means = np.array(self._on(image.grid).posterior_mean(shown, settings.noise))
        chances = settings.noise + (1 - 2 * settings.noise) * means
        return [*chances[cells_of([image.hidden], image.grid).ravel() > 0].tolist()]

    def _draw_fillings(
        self, image: Image, examples: Images, count: int, settings: Settings, seed: int
    ) -> list[Image]:
        chances = np.array(self._chances_by_evidence(image, examples, settings))
        rng, cells = np.random.default_rng(seed), single_cells(image.hidden)
        inks = (itertools.compress(cells, rng.random(len(cells)) < chances) for _ in range(count))
        return [Image(image.grid, image.bits | sum(ink)) for ink in inks]

    def draw_concepts(
        self, grid: Grid, count: int, images_each: int, seed: int
    ) -> list[tuple[str, Images]]:
        def text(cells: list[float]) -> str:
            return " / ".join(" ".join(f"{p:.2f}" for p in row) for row in _rows(cells, grid))

        concepts, boards = self._on(grid).draw_concepts(count, images_each, seed)
        drawn = iter(_images(boards, grid))
        return [(text(cells), Images(itertools.islice(drawn, images_each))) for cells in concepts]

    def parameters(self, grid: Grid) -> Mapping[str, Parameter]:
        return {
            name: Parameter(getattr(self, name), 0, is_optional=True) for name in ("alpha", "beta")
        }

    def draw_trials(self, grid: Grid, count: int, seed: int) -> NDArray[np.uint64]:
        refuse_large_for_networks(grid)
        return self._on(grid).draw_trials(count, seed)


def _packed(images: Sequence[Image]) -> bytes:
    return to_bytes([bits for x in images for bits in (x.bits, x.hidden)], images[0].grid)


def _images(boards: bytes, grid: Grid) -> Images:
    return Images([Image(grid, bits) for bits in from_bytes(boards, grid)])


def _rows(cells: list[float], grid: Grid) -> tuple[tuple[float, ...], ...]:
    starts = range(0, len(cells) + 1, grid.columns)
    return tuple(tuple(cells[start:end]) for start, end in itertools.pairwise(starts))
