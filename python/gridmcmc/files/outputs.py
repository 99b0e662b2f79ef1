"""Writing a study's files without harm to earlier ones, or to people's answers."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from gridmcmc.errors import InputError
from gridmcmc.files.storage import PathLike, check_writable, checked_path
from gridmcmc.files.table import read_table


def check_apart(out: PathLike, inputs: Iterable[PathLike]) -> None:
    place = Path(os.path.realpath(checked_path(out)))
    if any(place.is_relative_to(os.path.realpath(checked_path(path))) for path in inputs):
        raise InputError(
            f"{out} is among the files to read, so it would replace answers or be counted with "
            "them next time. Write it elsewhere."
        )


def check_replaceable(path: PathLike, column: str) -> None:
    """Refuse to replace a file, unless it is a table with this column and no real answers."""
    check_writable(path)
    if Path(path).exists():
        with suppress(InputError):
            rows = read_table(path, [column]).rows
            if all(row.get("simulated", "true").lower() == "true" for row in rows):
                return
        raise InputError(f"{path} exists, and may hold real responses. Choose another name.")
