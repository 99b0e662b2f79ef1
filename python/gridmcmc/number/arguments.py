"""Checks on arguments that several functions of the number game share."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import numpy as np

from gridmcmc.errors import InputError, brief
from gridmcmc.options import Progress, no_progress
from gridmcmc.storage import PathLike, check_writable, checked_path

MODEL_SUFFIX = ".safetensors"


def as_list(name: str, values: Any, most: int) -> list[Any]:
    """Reads no further than the limit, so an endless iterator is refused too."""
    is_list = isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping)
    if not is_list or getattr(values, "ndim", 1) == 0:
        raise InputError(f"{name} is {brief(values)}, but must be a list.")
    items = list(islice(values, most + 1))
    if len(items) > most:
        raise InputError(f"{name} has more than {most:,} entries, the limit. Give fewer.")
    return items


def switch(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} is {brief(value)}, but must be true or false.")
    return bool(value)


def checked_progress(progress: Progress | None) -> Progress:
    if progress is not None and not callable(progress):
        raise InputError(f"progress is {brief(progress)}. Give a function of (task, done, total).")
    return progress or no_progress


def printable_name(name: object) -> str:
    """Names are printed in lines of a table, and must not steer the terminal."""
    if not isinstance(name, str) or not name.isprintable():
        raise InputError(f"the name {brief(name)} is not one line of plain text. Change it.")
    return name


def check_model_path(path: PathLike) -> None:
    """`load_model` goes by the suffix, so a model under another name could not be opened."""
    if checked_path(path).suffix.lower() != MODEL_SUFFIX:
        raise InputError(f"{path}: a model's name must end in {MODEL_SUFFIX}.")
    check_writable(path)
