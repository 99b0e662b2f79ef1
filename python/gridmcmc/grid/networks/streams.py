"""Trials for training and for testing. Their random streams never overlap."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gridmcmc.grid.images.image import Grid
from gridmcmc.grid.models.catalogue import ModelSource, as_model
from gridmcmc.grid.models.model import Model
from gridmcmc.grid.networks.recipe import TRIALS_PER_STEP, Recipe

_TRAINING, _HELD_OUT = range(2)
_STEPS_PER_DRAW = 64


def training_trials(model: Model, recipe: Recipe, first_step: int) -> Iterator[NDArray[np.uint64]]:
    """The trials of each step from `first_step` on. A step's are the same wherever a run began."""
    for start in range(first_step - first_step % _STEPS_PER_DRAW, recipe.steps, _STEPS_PER_DRAW):
        seed = _stream_seed(recipe.seed, _TRAINING, start)
        boards = model.draw_trials(recipe.grid, _STEPS_PER_DRAW * TRIALS_PER_STEP, seed)
        steps = np.split(boards, _STEPS_PER_DRAW)
        yield from steps[max(first_step - start, 0) : recipe.steps - start]


def held_out_trials(model: ModelSource, grid: Grid, count: int, seed: int) -> NDArray[np.uint64]:
    """Rows of three examples, the target and eight distractors."""
    return as_model(model).draw_trials(grid, count, _stream_seed(seed, _HELD_OUT))


def _stream_seed(seed: int, *purpose: int) -> int:
    return int(np.random.SeedSequence(seed, spawn_key=purpose).generate_state(1, np.uint64)[0])
