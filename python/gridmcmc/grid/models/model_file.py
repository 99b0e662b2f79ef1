"""Writing a model's settings as TOML. `registry` reads them."""

from typing import Any

from gridmcmc.errors import InputError
from gridmcmc.files.storage import PathLike, write_settings
from gridmcmc.stats.description import OWN_CLASS

FILE_VERSION = 1


def holds_own_model(described: Any) -> bool:
    return isinstance(described, dict) and (
        isinstance(described.get(OWN_CLASS), str) or any(map(holds_own_model, described.values()))
    )


def write_model(path: PathLike, described: dict[str, Any]) -> None:
    if holds_own_model(described):
        raise InputError(
            "a model file holds settings and never code, so it cannot hold a class or a "
            "function of your own. "
            "Keep the model's to_dict(), and make it again in Python."
        )
    write_settings(path, _without_none(described), FILE_VERSION)


def _without_none(table: Any) -> Any:
    if not isinstance(table, dict):
        return table
    return {key: _without_none(value) for key, value in table.items() if value is not None}
