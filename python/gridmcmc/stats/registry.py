"""The models of one call, by label."""

import os
from collections.abc import Callable, Container, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from gridmcmc.errors import InputError, brief
from gridmcmc.options import as_list

_Model = TypeVar("_Model")

_MOST_MODELS = 100


def labelled(models: Any) -> list[tuple[Any, Any]]:
    """Each source with the label that it was given, or None."""
    if isinstance(models, Mapping):
        return list(models.items())
    is_many = isinstance(models, Iterable) and not isinstance(models, str | bytes)
    is_many = is_many and getattr(models, "ndim", 1) > 0
    pairs: list[tuple[Any, Any]] = []
    for source in as_list("models", models, _MOST_MODELS) if is_many else [models]:
        has_label = isinstance(source, str) and "=" in source and not os.path.isfile(source)  # noqa: PTH113
        pairs.append(tuple(source.split("=", 1)) if has_label else (None, source))
    return pairs


def by_label(
    pairs: Iterable[tuple[Any, Any]], load: Callable[[Any], _Model], names: Container[str]
) -> dict[str, _Model]:
    """Load what `labelled` gave. `names` are those of the built-in models."""
    found: dict[str, _Model] = {}
    for given, source in pairs:
        model = load(source)
        label = checked_label(own_label(source, model, names) if given is None else given)
        if found.setdefault(label, model) != model:
            raise InputError(
                f"two different models are called {brief(label)}. Label them, as in "
                '{"short": ..., "long": ...} or, after the flag, short=FILE long=FILE.'
            )
    return found


def own_label(source: Any, model: Any, names: Container[str]) -> str:
    if is_named(source, names):
        return str(source.lower())
    return Path(source).stem if isinstance(source, str | os.PathLike) else str(model.name)


def is_named(source: object, names: Container[str]) -> bool:
    return isinstance(source, str) and source.lower() in names


def checked_label(label: object) -> str:
    if not isinstance(label, str) or not label.isprintable() or not label.strip() or ":" in label:
        raise InputError(f"a model is named {brief(label)}. Use printable text without a colon.")
    return label


def refuse_class(source: object, base: type) -> None:
    if isinstance(source, type) and issubclass(source, base):
        raise InputError(f"model is the class {source.__name__}. Give {source.__name__}() instead.")
