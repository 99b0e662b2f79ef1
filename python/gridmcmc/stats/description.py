"""A model's settings as plain data, which results record and model files hold."""

import dataclasses
import hashlib
import math
from collections.abc import Mapping
from types import CodeType, FunctionType
from typing import Any

import numpy as np

OWN_CLASS = "class"  # the key that marks a user's model, which no file can rebuild
_MOST_VALUES = 1000


def is_built_in(model: object) -> bool:
    return type(model).__module__.startswith("gridmcmc.")


def describe(model: Any) -> dict[str, Any]:
    if is_built_in(model):
        return {"model": model.name, **plain(_fields(model))}
    public = {k: v for k, v in _attributes(model).items() if not k.startswith("_") and k != "name"}
    return {"model": model.name, OWN_CLASS: type(model).__qualname__, "settings": plain(public)}


def plain(value: Any) -> Any:
    """As JSON holds it. A long table is stated by its digest."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else repr(value)
    if isinstance(value, Mapping | list | tuple | range | set | frozenset):
        if isinstance(value, Mapping):
            items: Any = {str(key): plain(item) for key, item in value.items()}
        else:
            items = [
                *map(
                    plain, sorted(value, key=repr) if isinstance(value, set | frozenset) else value
                )
            ]
        return items if len(items) <= _MOST_VALUES else f"{len(items)} values, {_digest(items)}"
    if hasattr(value, "log_evidences") and not isinstance(value, type):
        return value.to_dict()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return plain(_fields(value))
    if isinstance(value, FunctionType):
        return f"{value.__qualname__}, {_digest(_code_parts(value.__code__))}"
    return repr(value)


def _fields(instance: Any) -> dict[str, Any]:
    return {field.name: getattr(instance, field.name) for field in dataclasses.fields(instance)}


def _own_classes(model: Any) -> list[type]:
    return [c for c in type(model).__mro__[:-1] if not c.__module__.startswith("gridmcmc.")]


def _attributes(model: Any) -> dict[str, Any]:
    shared = {
        name: value
        for owner in reversed(_own_classes(model))
        for name, value in vars(owner).items()
        if not name.startswith("__") and not hasattr(value, "__get__")
    }
    return {**shared, **vars(model)}


def _code_parts(code: CodeType) -> list[Any]:
    constants = [_code_parts(c) if isinstance(c, CodeType) else plain(c) for c in code.co_consts]
    return [code.co_code, code.co_names, constants]


def _digest(value: object) -> str:
    return f"sha256:{hashlib.sha256(repr(value).encode()).hexdigest()[:16]}"
