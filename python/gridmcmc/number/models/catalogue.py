"""From a name or a file to a number model."""

import os
from pathlib import Path
from typing import TypeAlias

from gridmcmc.errors import InputError, brief, located, suggest
from gridmcmc.files.storage import PathLike, checked_path, is_stored
from gridmcmc.files.tensors import read_tensors
from gridmcmc.number.hypotheses.bitsets import MAX_N
from gridmcmc.number.hypotheses.names import MODEL_SUFFIX, printable_name
from gridmcmc.number.models.fitted import model as fitted_model
from gridmcmc.number.models.fitted import response_model
from gridmcmc.number.models.fitted.model_file import fitted_model_from
from gridmcmc.number.models.model import NumberModel
from gridmcmc.number.models.named_spaces import SPACE_NAMES, language_space, load_space, named_space
from gridmcmc.number.models.network_file import network_from
from gridmcmc.options import whole_number
from gridmcmc.stats.registry import refuse_class

FITTED_NAMES = ("fitted", "hybrid")
MODEL_NAMES = (*SPACE_NAMES, "language", *FITTED_NAMES)
_SHIPPED = Path(__file__).parent / "fitted" / "shipped"

ModelSource: TypeAlias = PathLike | NumberModel


def load_model(model: ModelSource, n: int | None = None) -> NumberModel:
    """Load a model once, for many calls of `predict`.

    Args:
        model: "mao", "tenenbaum", "mixture", "language", "fitted" or "hybrid"; a .toml space; or a
            .safetensors file from `fit` or `train_number_network`. A model is only checked.
        n: The largest number. Only a space that is given by name or by file can change its own.

    Returns:
        The model.

    Example:
        >>> gridmcmc.number.load_model("tenenbaum", n=50)
        <HypothesisSpace tenenbaum: 1,299 hypotheses on 1..50>
    """
    n = None if n is None else whole_number("n", n, 2, MAX_N)
    loaded = _checked(_load(model, n) if isinstance(model, str | os.PathLike) else model)
    if n not in (None, loaded.n):
        raise InputError(
            f"the model {loaded.name} is for 1..{loaded.n}, not 1..{n}. "
            f"Use --n {loaded.n}, or another model."
        )
    return loaded


def _load(source: PathLike, n: int | None) -> NumberModel:
    name = source.lower() if isinstance(source, str) else None
    if name in SPACE_NAMES:
        return named_space(name, n)
    if name == "language":
        return language_space(n or 100)
    path = _SHIPPED / f"{name}{MODEL_SUFFIX}" if name in FITTED_NAMES else source
    suffix = checked_path(path).suffix.lower()
    if suffix == ".toml":
        return load_space(path, n)
    if suffix != MODEL_SUFFIX:
        raise InputError(
            f"there is no model {brief(str(path))}. {suggest(str(path)[:100], MODEL_NAMES)} "
            "Or name a .toml space or a .safetensors model."
        )
    with located(path):
        description, tensors = read_tensors(path)
        if is_stored(description, fitted_model.KIND):
            return fitted_model_from(description, tensors)
        if is_stored(description, response_model.KIND):
            return response_model.response_model_from(description, tensors)
        return network_from(description, tensors)


def _checked(model: object) -> NumberModel:
    refuse_class(model, NumberModel)
    if not isinstance(model, NumberModel):
        raise InputError(
            f"model is {brief(model)}. Give a name, a file, a HypothesisSpace, or an instance of "
            "your own subclass of gridmcmc.number.NumberModel."
        )
    with located(type(model).__name__):
        if not (hasattr(model, "name") and hasattr(model, "n")):
            raise InputError('a model needs a name and an n. Add name = "mine" and n = 100, say.')
        printable_name(model.name)
        whole_number("n", model.n, 2, MAX_N)
    return model
