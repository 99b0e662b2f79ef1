"""Networks and checkpoints as safetensors, with the recipe as JSON in the file's metadata."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridmcmc import __version__
from gridmcmc.errors import located
from gridmcmc.files.storage import PathLike, checked_path, envelope, opened
from gridmcmc.files.tensors import read_tensors, write_tensors
from gridmcmc.grid.networks.recipe import Recipe
from gridmcmc.options import whole_number

Arrays = dict[str, NDArray[Any]]

SHIPPED = Path(__file__).parent / "weights"
_VERSION = 2  # version 1 has neither the model's settings nor the package's version


@dataclass(frozen=True, kw_only=True)
class StoredNetwork:
    """A checkpoint if `steps_done` is short of the recipe's; only then is there an optimizer."""

    recipe: Recipe
    steps_done: int
    weights: Arrays
    optimizer: Arrays

    @property
    def finished(self) -> bool:
        return self.steps_done == self.recipe.steps


def network_path(model: str, network: PathLike | None) -> Path:
    """The file that `network` means: None is the best shipped one, "paper" the paper's."""
    deep, paper = (SHIPPED / f"{model}-{kind}.safetensors" for kind in ("deep", "paper"))
    if network is None:
        return deep if deep.exists() else paper
    return paper if isinstance(network, str) and network == "paper" else checked_path(network)


def write_network(path: PathLike, stored: StoredNetwork) -> None:
    description = {
        **envelope("network", _VERSION),
        "gridmcmc_version": __version__,
        "recipe": asdict(stored.recipe),
        "steps_done": stored.steps_done,
    }
    arrays = {f"weights/{name}": array for name, array in stored.weights.items()}
    arrays |= {f"optimizer/{name}": array for name, array in stored.optimizer.items()}
    write_tensors(path, description, arrays)


def read_network(path: PathLike) -> StoredNetwork:
    with located(path):
        document, tensors = read_tensors(path)
        with opened(document, "network", _VERSION) as description:
            recipe = Recipe.checked(**description["recipe"])
            steps_done = whole_number("steps_done", description["steps_done"], 0, recipe.steps)
            groups: dict[str, Arrays] = {"weights": {}, "optimizer": {}}
            for key, tensor in tensors.items():
                group, name = key.split("/", 1)
                groups[group][name] = _finite_array(key, tensor)
            return StoredNetwork(recipe=recipe, steps_done=steps_done, **groups)


def _finite_array(key: str, array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype not in (np.float16, np.float32):
        raise ValueError(f"{key} has the type {array.dtype}")
    if not (np.abs(array) <= np.finfo(np.float16).max).all():
        raise ValueError(f"{key} holds a value that is huge or not finite")
    return array
