"""Writing a study's files without harm to earlier ones, or to people's answers."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gridmcmc.errors import InputError
from gridmcmc.storage import PathLike, check_writable, checked_path, make_folder
from gridmcmc.tables.table import read_table


@contextmanager
def written_together(out: PathLike) -> Iterator[Path]:
    """A hidden folder whose files move into `out` once all are written, and otherwise never."""
    folder = make_folder(out)
    draft = folder / f".gridmcmc-{os.urandom(6).hex()}.tmp"
    try:
        yield make_folder(draft)
        moves = {p: folder / p.relative_to(draft) for p in draft.rglob("*") if p.is_file()}
        for source, target in moves.items():
            make_folder(target.parent)
            check_writable(target)
            if target.exists():
                shutil.copymode(target, source)
        for source, target in moves.items():
            source.replace(target)
    except InputError as error:
        raise InputError(str(error).replace(str(draft), str(folder))) from None
    except OSError as error:
        raise InputError(f"{out} could not be written ({error.strerror}).") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def check_apart(out: PathLike, inputs: Iterable[PathLike]) -> None:
    place = Path(os.path.realpath(checked_path(out)))
    if any(place.is_relative_to(os.path.realpath(checked_path(path))) for path in inputs):
        raise InputError(
            f"{out} is among the files to read, so it would replace answers or be counted with "
            "them next time. Write it elsewhere."
        )


def check_replaceable(path: PathLike, column: str) -> None:
    """Only a table that can be made again may go: one with this column, and no real answer."""
    check_writable(path)
    if Path(path).exists():
        with suppress(InputError):
            rows = read_table(path, [column]).rows
            if all(row.get("simulated", "true").lower() == "true" for row in rows):
                return
        raise InputError(f"{path} exists, and may hold real responses. Choose another name.")
