"""Networks and checkpoints as safetensors, with the recipe as JSON in the file's metadata."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from gridmcmc.errors import InputError, located
from gridmcmc.grid.amortized.recipe import Recipe
from gridmcmc.options import whole_number
from gridmcmc.storage import PathLike, envelope, opened, strict_json, write_atomically
from gridmcmc.tables.text import parse_json, read_bytes

Arrays = dict[str, NDArray[Any]]

SHIPPED = Path(__file__).parent / "weights"
_VERSION = 1
_METADATA_KEY = "gridmcmc"
_HEADER_START = 8
_FLOATS = {"F16": "<f2", "F32": "<f4"}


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
    return paper if network == "paper" else Path(network)


def write_network(path: PathLike, stored: StoredNetwork) -> None:
    description = {
        **envelope("network", _VERSION),
        "recipe": asdict(stored.recipe),
        "steps_done": stored.steps_done,
    }
    arrays = {f"weights/{name}": array for name, array in stored.weights.items()}
    arrays |= {f"optimizer/{name}": array for name, array in stored.optimizer.items()}
    metadata = {_METADATA_KEY: strict_json(description)}
    write_atomically(path, safetensors.numpy.save(arrays, metadata))


def read_network(path: PathLike) -> StoredNetwork:
    with located(path):
        content = read_bytes(path)
        try:
            tensors = safetensors.deserialize(content)  # type: ignore[no-untyped-call]
        except safetensors.SafetensorError as error:
            raise InputError(
                f"this is not a whole safetensors file ({error}). Give a file that "
                "`gridmcmc train` wrote."
            ) from None
        with opened(_description(content), "network", _VERSION) as description:
            recipe = Recipe.checked(**description["recipe"])
            steps_done = whole_number("steps_done", description["steps_done"], 0, recipe.steps)
            groups: dict[str, Arrays] = {"weights": {}, "optimizer": {}}
            for key, tensor in tensors:
                group, name = key.split("/", 1)
                groups[group][name] = _finite_array(key, tensor)
            return StoredNetwork(recipe=recipe, steps_done=steps_done, **groups)


def _description(content: bytes) -> Any:
    """The library has checked the header, but gives its metadata only for a path, not for bytes."""
    length = int.from_bytes(content[:_HEADER_START], "little")
    metadata = json.loads(content[_HEADER_START : _HEADER_START + length]).get("__metadata__")
    return parse_json((metadata or {}).get(_METADATA_KEY, "null"))


def _finite_array(key: str, tensor: dict[str, Any]) -> NDArray[Any]:
    if tensor["dtype"] not in _FLOATS:
        raise ValueError(f"{key} has the type {tensor['dtype']}")
    array = np.frombuffer(tensor["data"], _FLOATS[tensor["dtype"]]).reshape(tensor["shape"])
    if not np.isfinite(array).all():
        raise ValueError(f"{key} holds a value that is not finite")
    return array
