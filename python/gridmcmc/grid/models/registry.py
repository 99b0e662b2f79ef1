"""From a name, a file or a description to a model."""

import dataclasses
import os
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from gridmcmc.errors import InputError, brief, located, suggest
from gridmcmc.files.storage import PathLike, check_version, checked_path
from gridmcmc.files.text import read_toml
from gridmcmc.grid.models.model import MissingMethod, Model
from gridmcmc.grid.models.model_file import FILE_VERSION
from gridmcmc.grid.models.program.grammar import Grammar, as_grammar
from gridmcmc.options import one_of
from gridmcmc.stats.description import OWN_CLASS, is_built_in
from gridmcmc.stats.registry import by_label, checked_label, is_named, labelled, refuse_class

ModelSource = str | PathLike | Model
ModelSources = ModelSource | Sequence[ModelSource] | Mapping[str, ModelSource]

# `catalogue` fills these. They cannot be filled here, since a mixture is made of other models.
KINDS: dict[str, Callable[..., Model]] = {}
NAMED: dict[str, Callable[[], Model]] = {}

_OPEN_FILES: ContextVar[tuple[Path, ...]] = ContextVar("open model files", default=())


class AbsentModel(Model):
    """Stands for a user's model in a stored result, which holds its settings but not its code."""

    takes_non_members = True  # so that asking says what is missing

    def __init__(self, described: Mapping[str, Any]) -> None:
        self.name, self._described = str(described["model"]), dict(described)

    def to_dict(self) -> dict[str, Any]:
        return self._described

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and other.to_dict() == self._described

    def _missing(self, signature: str) -> MissingMethod:
        return MissingMethod(
            f"the file holds the settings of the {self.name} model, but not its code. "
            "Give the model as `model=` when you load it."
        )


def as_model(model: Any, grammar: Grammar | PathLike | None = None) -> Model:
    """The model that a name, a file or a description means; or the program model with a grammar."""
    chosen = _one_model(model)
    if grammar is None:
        return chosen
    if chosen != NAMED["program"]():
        raise InputError(
            f"a grammar was given with a {chosen.name} model that cannot take it. Leave it out, "
            'or use the model "program".'
        )
    return KINDS["program"](as_grammar(grammar))


def as_models(models: Any, grammar: Grammar | PathLike | None = None) -> dict[str, Model]:
    """Models by label. A grammar goes to the one that is labelled "program"."""
    found = by_label(labelled(models), as_model, NAMED)
    if grammar is not None:
        if "program" not in found:
            raise InputError("a grammar was given, but the program model is not run. Leave it out.")
        found["program"] = as_model(found["program"], grammar)
    return found


def is_model(source: Any) -> bool:
    """Whether this is more than a label."""
    return not isinstance(source, str) or source.lower() in NAMED or _is_file(source)


def label_of(source: Any) -> str:
    [label] = as_models([source])
    return label


def load_model(source: str | PathLike) -> Model:
    """The grid model that a name or a file means.

    Args:
        source: A built-in model's name, or a TOML file: a model file from `Model.save` or `fit`,
            or a grammar.

    Returns:
        The model, with its settings.

    Example:
        >>> gridmcmc.ChunkModel(max_length=2).save("short.toml")
        >>> gridmcmc.load_model("short.toml").max_length
        2
    """
    return as_model(source)


def from_description(described: Mapping[str, Any]) -> Model:
    """The inverse of `Model.to_dict`."""
    if isinstance(described.get(OWN_CLASS), str):
        return AbsentModel(described)
    settings = {str(key).lower(): value for key, value in described.items()}
    kind: Any = KINDS[one_of("model", settings.pop("model", None), KINDS)]
    fields = {field.name: field for field in dataclasses.fields(kind)}
    for key in settings:
        one_of(f"a key of the {kind.name} model", key, fields)
    for key, field in fields.items():
        if key not in settings and field.default is field.default_factory is dataclasses.MISSING:
            raise InputError(f"the {kind.name} model needs the key {key}. Add it.")
    model: Model = kind(**settings)
    return model


def changed_settings(model: Model) -> dict[str, Any]:
    """A description that leaves out the defaults, for a table that repeats it in every row."""
    described = model.to_dict()
    usual = NAMED[model.name]().to_dict() if is_built_in(model) and model.name in NAMED else {}
    if model.name == "fitted" and described != usual:
        return described  # the shipped model's values are not its kind's defaults
    return {key: v for key, v in described.items() if key == "model" or usual.get(key, ()) != v}


def _one_model(source: Any) -> Model:
    if isinstance(source, Model):
        if not source.name:
            raise InputError(f'{type(source).__name__} has no name. Add one, as in name = "mine".')
        checked_label(source.name)
        return source
    refuse_class(source, Model)
    if isinstance(source, Grammar):
        return KINDS["program"](source)
    if isinstance(source, Mapping):
        return from_description(source)
    if is_named(source, NAMED):
        return NAMED[source.lower()]()
    if _is_file(source):
        return _read_model(checked_path(source))
    typed = source[:100] if isinstance(source, str) else ""
    raise InputError(
        f"model is {brief(source)}. {suggest(typed, NAMED)} Or give a .toml file, or in Python "
        "an instance of a subclass of gridmcmc.Model."
    )


def _keys_of(*kinds: Any) -> set[str]:
    return {field.name for kind in kinds for field in dataclasses.fields(kind)}


def _is_file(source: Any) -> bool:
    if not isinstance(source, str):
        return isinstance(source, os.PathLike)
    return source.lower().endswith(".toml") or os.path.isfile(source)  # noqa: PTH113


def _read_model(name: Path) -> Model:
    """A file that a model file names is looked for beside it."""
    within = _OPEN_FILES.get()
    path = within[-1].parent / name if within else name
    with located(path):
        if path.resolve() in within:
            raise InputError("this model includes itself. Name another file.")
        table = {key.lower(): value for key, value in read_toml(path).items()}
        if "model" in table:
            check_version(table.pop("version", 1), FILE_VERSION)
            if isinstance(table.get("grammar"), str):
                table["grammar"] = path.parent / table["grammar"]
            outer = _OPEN_FILES.set((*within, path.resolve()))
            try:
                return from_description(table)
            finally:
                _OPEN_FILES.reset(outer)
        if keys := sorted(table.keys() & _keys_of(*KINDS.values()) - _keys_of(Grammar)):
            raise InputError(
                f"the key model is missing, and {keys[0]} is no key of a grammar. Name the kind in "
                f'the first line, as in model = "patch". The kinds are {", ".join(KINDS)}.'
            )
    return KINDS["program"](Grammar.load(path))
