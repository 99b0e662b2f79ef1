"""Reading a file, within a size limit, as bytes, text, JSON or TOML."""

import json
import math
import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from gridmcmc.errors import InputError, brief
from gridmcmc.files.storage import PathLike, check_version, checked_path
from gridmcmc.options import one_of

MAX_FILE_BYTES = 64 * 2**20

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_ENCODINGS_WITH_ZEROS = ["utf_16", "utf_32", "utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
_VALUE_START = re.compile(r"[^\s,]")
_INVISIBLE = str.maketrans({"\ufeff": None, "\u200b": None, "\x1a": None, "\xa0": " "})


def read_bytes(path: object, limit: int = MAX_FILE_BYTES) -> bytes:
    name = checked_path(path)
    try:
        with name.open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe
            content = b"" if size > limit else file.read(size or limit + 1)
    except FileNotFoundError:
        raise InputError("there is no such file. Check the name and the folder.") from None
    except IsADirectoryError:
        raise InputError("this is a folder. Name the files in it.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"the file cannot be read ({error}).") from None
    if max(size, len(content)) > limit:
        raise InputError(f"the file is larger than the limit of {limit // 2**20} MB. Split it.")
    return content


def decode(content: bytes) -> str:
    """Text with plain line ends, from UTF-8, UTF-16, UTF-32 or Windows-1252."""
    from charset_normalizer import from_bytes

    # The library takes images for garbled text, so it gets no threshold. It would also prefer
    # Windows-1252, which nearly all bytes are, for a short image of · and # in UTF-8.
    encodings = _ENCODINGS_WITH_ZEROS if b"\0" in content else _ENCODINGS
    matches = from_bytes(content, cp_isolation=encodings, threshold=math.inf)
    readings = [m for m in matches if "\0" not in str(m) and not str(m).startswith("ï»¿")]
    if not readings:
        raise InputError(
            "this is damaged, or is not a text file or another format that is read here. Save it "
            "again, and any text as UTF-8."
        )
    return plain_text(str(min(readings, key=lambda match: match.encoding == "cp1252")))


def plain_text(text: str) -> str:
    """With plain line ends and spaces, and without invisible marks."""
    return text.translate(_INVISIBLE).replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: PathLike, limit: int = MAX_FILE_BYTES) -> str:
    return decode(read_bytes(path, limit))


def read_toml(path: PathLike) -> dict[str, Any]:
    text = read_text(path, 2**20)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not valid TOML: {error}.") from None


def read_settings(path: PathLike, keys: Sequence[str], newest_version: int) -> dict[str, Any]:
    """A TOML file with some of these keys. One without a `version` is of version 1."""
    table = read_toml(path)
    if not table:
        raise InputError(f"the file is empty. Give some of these keys: {', '.join(keys)}.")
    settings = {one_of("a key", key, ["version", *keys]): value for key, value in table.items()}
    check_version(settings.pop("version", 1), newest_version)
    return settings


def parse_json(text: str) -> Any:
    with _json_faults():
        return json.loads(text, object_pairs_hook=_without_repeated_keys)


def parse_json_values(text: str) -> list[Any]:
    """JSON values that follow each other, one a line or run together."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeated_keys)
    values, end = [], 0
    with _json_faults():
        while start := _VALUE_START.search(text, end):
            value, end = decoder.raw_decode(text, start.start())
            values.append(value)
    return values


@contextmanager
def _json_faults() -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {error.lineno}, column {error.colno}: this is not valid JSON ({error.msg}). "
            "Check the brackets, commas and double quotes there."
        ) from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError("the JSON is nested too deeply, or holds a huge number.") from None


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in pairs:
        if key in result:
            raise InputError(f"the key {brief(key)} occurs twice in one object. Remove one.")
        result[key] = value
    return result
