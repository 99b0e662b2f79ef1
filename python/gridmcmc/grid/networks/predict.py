"""A trained network's answers to trials."""

import numpy as np
from numpy.typing import NDArray

from gridmcmc.errors import InputError, located, notify
from gridmcmc.extras import require_torch
from gridmcmc.files.storage import PathLike
from gridmcmc.grid.images.image import Grid
from gridmcmc.grid.models.catalogue import ModelSource, as_model
from gridmcmc.grid.networks.network_file import SHIPPED, network_path, read_network
from gridmcmc.grid.networks.recipe import EXAMPLES_PER_TRIAL


def network_probabilities(
    model: ModelSource,
    grid: Grid,
    examples: NDArray[np.uint64],
    queries: NDArray[np.uint64],
    network: PathLike | None,
) -> NDArray[np.float64]:
    """The `ratio` read-out, shape (trials, queries), from bitboards with a row for each trial.

    `network` is None for the shipped network that is closest to exact, "paper" for the shipped one
    of the paper's architecture, or a file that `train_network` wrote.
    """
    require_torch()
    if examples.shape[1] != EXAMPLES_PER_TRIAL:
        raise InputError(
            f"the networks learn from {EXAMPLES_PER_TRIAL} examples, but a trial has "
            f"{examples.shape[1]}. Give {EXAMPLES_PER_TRIAL}, or use the exact method."
        )
    chosen = as_model(model)
    model_name = chosen.name
    path = network_path(model_name, network)
    if network in (None, "paper") and not path.is_file():
        raise InputError(
            f"no network is shipped for the {model_name} model. Make one with `gridmcmc train`, "
            "and give it as --network."
        )
    stored = read_network(path)
    recipe = stored.recipe
    with located(f"the shipped {model_name} network" if path.parent == SHIPPED else path):
        if (recipe.model, recipe.grid) != (model_name, grid):
            raise InputError(
                f"it was trained for the {recipe.model} model on {recipe.grid}, not the "
                f"{model_name} model on {grid}. Make one with: gridmcmc train --model "
                f"{model_name} --grid {grid} --out FILE"
            )
        if recipe.model_settings != chosen.to_dict():
            raise InputError(
                f"it was trained for other settings of the {model_name} model. Train a network "
                "for these, or use --method exact or mcmc."
            )
        from gridmcmc.grid.networks.networks import restore_network

        restored = restore_network(recipe, stored.weights)
    if not stored.finished:
        notify(f"{path} has had only {stored.steps_done:,} of its {recipe.steps:,} steps.")
    return restored.answer(examples, queries)
