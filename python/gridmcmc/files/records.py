"""Results as the plain data that `--json` prints."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import PurePath
from typing import Any, ClassVar


class AsDict:
    """A dataclass whose dictionary is made from its public fields."""

    _properties: ClassVar[tuple[str, ...]] = ()  # that the dictionary holds too
    _left_out: ClassVar[tuple[str, ...]] = ()

    def to_dict(self) -> dict[str, Any]:
        """The attributes as plain data, which is what `--json` prints. There, NaN becomes null."""
        names = [name for name in _public(self) if name not in self._left_out]
        return {name: as_data(getattr(self, name)) for name in (*names, *self._properties)}


def as_data(value: Any) -> Any:
    if hasattr(value, "texts"):  # images
        return value.texts()
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if is_dataclass(value):
        return {name: as_data(getattr(value, name)) for name in _public(value)}
    if isinstance(value, Mapping):
        return {key: as_data(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        has_paths = any(isinstance(item, PurePath) for item in value)
        return (list if has_paths else type(value))(map(as_data, value))
    return str(value) if isinstance(value, PurePath) else value


def _public(instance: Any) -> list[str]:
    return [field.name for field in fields(instance) if not field.name.startswith("_")]
