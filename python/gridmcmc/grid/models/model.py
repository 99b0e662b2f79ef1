"""What every grid model can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from gridmcmc.errors import InputError
from gridmcmc.grid.images.image import Grid, Images
from gridmcmc.grid.models.findings import Findings, LogEstimate
from gridmcmc.grid.models.settings import Settings

SAMPLE_COUNT = 6
PICTURES_PER_CONCEPT = 3

_Result = TypeVar("_Result")


class BeyondExact(InputError):
    """The exact method cannot do this, and MCMC can."""


class Model(ABC):
    """A prior over concepts, and how a concept draws an image. Each is a frozen dataclass."""

    name: ClassVar[str]
    _always_exact: ClassVar[bool] = True  # whichever method is asked for

    def _by_method(
        self, method: str, settings: Settings, solve: Callable[[Settings], _Result]
    ) -> _Result:
        """Solve by `method`. "auto" is exact where that can be done, and MCMC elsewhere."""
        if method != "mcmc" or self._always_exact:
            try:
                return solve(replace(settings, method="exact"))
            except BeyondExact:
                if method == "exact":
                    raise
        return solve(replace(settings, method="mcmc"))

    @abstractmethod
    def _fit(self, examples: Images, settings: Settings) -> Findings: ...

    @abstractmethod
    def _log_evidences(self, sets: Sequence[Images], settings: Settings) -> list[LogEstimate]:
        """log P(images) for each set, with the concept summed out."""

    @abstractmethod
    def _draw_posterior(
        self, examples: Images, findings: Findings, count: int, settings: Settings
    ) -> Images:
        """New images, before noise, each from its own posterior draw of the concept."""

    @abstractmethod
    def _draw_concepts(
        self, grid: Grid, count: int, images_each: int, seed: int
    ) -> list[tuple[str, list[int]]]:
        """Concepts from the prior in words, each with the bits of its images."""

    @abstractmethod
    def _draw_trials(self, grid: Grid, count: int, seed: int) -> NDArray[np.uint64]:
        """A row of bits for each trial: three examples, the target, and eight distractors."""
