"""The files behind the paths that a user gives: as they are, in folders, or in zip archives."""

import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath

from gridmcmc.errors import InputError, brief, located
from gridmcmc.options import Progress
from gridmcmc.storage import PathLike
from gridmcmc.tables.table import ZIP_MARK
from gridmcmc.tables.text import MAX_FILE_BYTES, read_bytes

MAX_MEMBERS = 20_000
MAX_UNPACKED_BYTES = 256 * 2**20

_ARCHIVES = (".zip", ".jrzip")
_DATA = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".xlsx", ".xls", *_ARCHIVES)
# What `experiment` and JATOS put beside the answers.
_COMPANIONS = ("trials.json", "metadata.json")
_EMPTY_ZIP_MARK = b"PK\x05\x06"
_DAMAGED = "the archive is damaged, or has a password. Export it again, or unpack it."

Paths = PathLike | Sequence[PathLike]


@dataclass(frozen=True)
class File:
    name: str  # for errors only, since it may hold a participant's code
    content: bytes
    named: bool  # by the user, rather than found in a folder or an archive


def listed(paths: Paths) -> list[Path]:
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not given or not all(isinstance(path, str | os.PathLike) and path for path in given):
        raise InputError(f"{brief(paths)} names no file. Give files or folders of responses.")
    return [Path(path) for path in given]


def files_in(paths: Paths, progress: Progress) -> Iterator[File]:
    for given in listed(paths):
        is_folder = given.is_dir()
        with located(given):
            found = _in_folder(given) if is_folder else [given]
        for done, path in enumerate(found):
            progress("Reading files", done, len(found))
            with located(path):
                file = File(str(path), read_bytes(path), named=not is_folder)
                members = _members(file)
            if members is None:
                yield file
                continue
            for unpacked, member in enumerate(members):
                progress("Reading an archive", unpacked, len(members))
                yield member


def _is_data(name: str) -> bool:
    path = PurePosixPath(name.replace("\\", "/").lower())
    hidden = any(part.startswith((".", "~$", "__macosx")) and part != ".." for part in path.parts)
    return path.suffix in _DATA and path.name not in _COMPANIONS and not hidden


def _natural_order(name: str) -> list[str]:
    """So that JATOS's result 9 comes before its result 10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def _in_folder(folder: Path) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"a folder cannot be read ({error}).")

    walk = os.walk(folder, onerror=refuse)
    paths = list(islice((Path(top, n) for top, _, names in walk for n in names), MAX_MEMBERS + 1))
    if len(paths) > MAX_MEMBERS:
        raise InputError(f"the folder has more than the limit of {MAX_MEMBERS:,} files. Split it.")
    data = [p for p in paths if _is_data(p.relative_to(folder).as_posix()) and p.is_file()]
    if not data:
        raise InputError(f"the folder has no file that ends in {', '.join(_DATA)}. Check its name.")
    return sorted(data, key=lambda path: _natural_order(path.as_posix()))


def _members(file: File) -> list[File] | None:
    """None unless the file is an archive. A workbook is a zip file too, but is read as a table."""
    if not file.content.startswith((ZIP_MARK, _EMPTY_ZIP_MARK)):
        return None
    try:
        with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                return None
            members = []
            for entry in _checked_entries(archive):
                with archive.open(entry) as member:
                    content = member.read(entry.file_size + 1)
                members.append(File(f"{file.name}: {entry.filename!r}", content, named=False))
            return members
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OSError):
        raise InputError(_DAMAGED) from None


def _checked_entries(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    if len(archive.infolist()) > MAX_MEMBERS:
        raise InputError(f"the archive has more than the limit of {MAX_MEMBERS:,} files. Split it.")
    entries = [e for e in archive.infolist() if _is_data(e.filename) and not e.is_dir()]
    sizes = [entry.file_size for entry in entries]
    if not entries:
        raise InputError("the archive holds no table or JSON. Export the result data again.")
    if sum(sizes) > MAX_UNPACKED_BYTES or max(sizes) > MAX_FILE_BYTES:
        raise InputError(
            f"the archive unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20} MB, or "
            f"{MAX_FILE_BYTES // 2**20} MB a file. Unpack it, and give the folder."
        )
    if any(entry.filename.lower().endswith(_ARCHIVES) for entry in entries):
        raise InputError("the archive holds another archive. Unpack it, and give the folder.")
    # zipfile bounds its output as it goes for these two methods only.
    if any(e.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in entries):
        raise InputError("the archive has an unusual compression. Unpack it, and give the folder.")
    return sorted(entries, key=lambda entry: _natural_order(entry.filename))
