"""Rules about objects on one grid, and the posteriors that were last asked for."""

from collections.abc import Callable
from functools import cache
from typing import Any

from gridmcmc import _core
from gridmcmc.grid.images.image import Grid
from gridmcmc.grid.models.core_calls import Kept, core_errors
from gridmcmc.grid.models.figure.families import DETAIL, FAMILIES, with_stride
from gridmcmc.grid.models.scene.language import OwnWords
from gridmcmc.grid.models.scene.own_words import Primitives, own_weight, own_words
from gridmcmc.grid.models.scene.questions import Questions
from gridmcmc.grid.models.settings import Settings

_KEPT: "Kept[Tables]" = Kept()


class Tables:
    def __init__(
        self,
        grid: Grid,
        primitives: Primitives,
        background: Callable[..., Any] | None,
        settings: Settings,
    ) -> None:
        self.questions = (
            Questions(own_words(primitives, grid), grid.stride)
            if primitives
            else _usual_questions(grid.stride)
        )
        # The core does not keep the user's functions alive, and their id must stay taken.
        self._primitives = primitives
        self._weight = background and own_weight(background, grid)
        self.last: tuple[object, _core.ScenePosterior] | None = None  # with what it was learnt from
        asked = self.questions
        with core_errors():
            self.core = _core.scene_models[grid.stride](
                *grid,
                asked.vocabularies,
                asked.nodes,
                asked.kinds,
                familiar_shapes(grid),
                self._weight,
                self.threads(settings),
                settings.report_solving,
            )

    def threads(self, settings: Settings) -> int:
        """A background is called at every step, and threads would only wait for each other."""
        return 1 if self._weight else settings.threads


def familiar_shapes(grid: Grid) -> list[tuple[float, list[int]]]:
    """The figure families and their weights, but for those whose many shapes differ in a detail."""
    return [
        (family.weight, [with_stride(shape, grid.stride) for _, shape in family.rows(max(grid))])
        for family in FAMILIES.values()
        if DETAIL not in family.parameters.values()
    ]


def tables_for(
    grid: Grid, primitives: Primitives, background: Callable[..., Any] | None, settings: Settings
) -> Tables:
    """A model with functions of the user's has its own, since they may read variables."""
    owner = id(primitives) if primitives or background else None
    return _KEPT.get((grid, owner), lambda: Tables(grid, primitives, background, settings))


@cache
def _usual_questions(side: int) -> Questions:
    return Questions(OwnWords([], [], []), side)
