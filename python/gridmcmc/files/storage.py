"""Writing files whole or not at all, and the envelope of every stored JSON format."""

import json
import math
import os
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from gridmcmc.errors import InputError, brief

PathLike = str | os.PathLike[str]


def checked_path(path: object) -> Path:
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    with suppress(UnicodeError):
        if isinstance(name, str) and name and 0 not in os.fsencode(name):
            return Path(name)
    raise InputError(f"{brief(path)} is not the name of a file or folder. Give one.")


def check_writable(path: PathLike) -> None:
    """Fail before long work, not after it, if its result could not be saved."""
    target = checked_path(path)
    try:
        if target.is_dir():
            raise InputError(f"{target} is a folder. Give the name of a file.")
        if target.exists() and not target.is_file():
            raise InputError(f"{target} is not an ordinary file. Give the name of a file.")
        if not target.parent.is_dir():
            raise InputError(
                f"{target}: the folder {target.parent} does not exist. Create it first."
            )
    except OSError as error:
        raise InputError(f"{brief(str(target))}: {error.strerror}. Choose another name.") from None
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"{target}: the folder {target.parent} is not writable. Choose another.")


def make_folder(path: PathLike) -> Path:
    folder = checked_path(path)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{path} cannot be made a folder ({error.strerror}). Choose another name."
        ) from None
    return folder


def _draft_name() -> str:
    return f".gridmcmc-{os.urandom(6).hex()}.tmp"


@contextmanager
def atomic_file(path: PathLike) -> Iterator[BinaryIO]:
    """A kill or a full disk leaves any earlier file of this name as it was."""
    check_writable(path)
    target = Path(os.path.realpath(path))
    temporary = target.with_name(_draft_name())
    try:
        with temporary.open("xb") as file:
            if target.is_file():
                shutil.copymode(target, temporary)  # answers that were private stay so
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise InputError(
            f"{path} could not be written ({error.strerror}). Any earlier file is unchanged."
        ) from None
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def reserved_for_training(path: PathLike) -> Iterator[None]:
    """Keeps a second run off this output. The system drops the lock if the process is killed."""
    from filelock import FileLock, Timeout  # it comes with the extra "neural"

    check_writable(path)
    target = Path(os.path.realpath(path))
    lock = FileLock(target.with_name(f".gridmcmc-{zlib.crc32(os.fsencode(target.name)):08x}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"another run is training into {path}. Wait for it to end, or choose another name."
        ) from None
    except OSError as error:
        raise InputError(f"{path} could not be written ({error.strerror}).") from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows cannot remove a file that is open
            Path(lock.lock_file).unlink()
        lock.release()


def write_atomically(path: PathLike, content: bytes | str) -> None:
    with atomic_file(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def written_together(out: PathLike) -> Iterator[Path]:
    """A hidden folder whose files move into `out` once all are written, and otherwise never."""
    folder = make_folder(out)
    draft = folder / _draft_name()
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


def write_settings(path: PathLike, settings: Mapping[str, Any], version: int) -> None:
    """As the TOML that `text.read_settings` reads."""
    import tomli_w

    write_atomically(path, tomli_w.dumps({"version": version, **settings}))


def strict_json(value: Any, indent: int | None = None) -> str:
    """JSON without NaN or Infinity: those, and so the logarithm of zero, become null."""

    def finite(item: Any) -> Any:
        if isinstance(item, float):
            return item if math.isfinite(item) else None
        if isinstance(item, Mapping):
            return {key: finite(inner) for key, inner in item.items()}
        if isinstance(item, list | tuple):
            return [finite(inner) for inner in item]
        return item

    return json.dumps(finite(value), allow_nan=False, indent=indent)


def envelope(kind: str, version: int) -> dict[str, Any]:
    return {"format": f"gridmcmc-{kind}", "version": version}


def is_stored(document: Any, kind: str) -> bool:
    return isinstance(document, dict) and document.get("format") == f"gridmcmc-{kind}"


@contextmanager
def opened(document: Any, kind: str, newest: int) -> Iterator[dict[str, Any]]:
    """Check a stored document's envelope, and report faults in reading the rest as damage."""
    if not is_stored(document, kind):
        raise InputError(f"this is not a stored gridmcmc {kind}. Check the file's name.")
    check_version(document.get("version"), newest)
    try:
        yield document
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(
            f"this {kind} is damaged ({cause}). Restore it from a copy, or make it again."
        ) from None


def check_version(version: object, newest: int) -> None:
    if type(version) is not int or version < 1:
        raise InputError(f"the format version is {brief(version)}, but should be {newest}.")
    if version > newest:
        raise InputError(
            f"the format version is {version}, and this gridmcmc reads up to {newest}. "
            "Upgrade gridmcmc."
        )
