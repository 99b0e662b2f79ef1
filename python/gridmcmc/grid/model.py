"""What every grid model can do."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from gridmcmc.grid.findings import Findings, LogEstimate
from gridmcmc.grid.image import Images
from gridmcmc.grid.settings import Settings

SAMPLE_COUNT = 6
PICTURES_PER_CONCEPT = 3


class Model(ABC):
    """A prior over concepts, and how a concept draws an image. Each is a frozen dataclass."""

    name: ClassVar[str]

    @abstractmethod
    def _fit(self, examples: Images, settings: Settings) -> Findings: ...

    @abstractmethod
    def _log_evidences(self, sets: Sequence[Images], settings: Settings) -> list[LogEstimate]:
        """log P(images) for each set, with the concept summed out."""

    @abstractmethod
    def _draw_posterior(
        self, examples: Images, noise: float, findings: Findings, count: int, seed: int
    ) -> Images:
        """New images, before noise, each from its own posterior draw of the concept."""
