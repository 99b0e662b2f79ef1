"""Number networks as safetensors files, described by JSON in the file's metadata."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from gridmcmc.errors import InputError, located
from gridmcmc.number.neural.networks import ARCHITECTURES, MAX_N, MAX_WIDTH, NumberNetwork
from gridmcmc.options import one_of, whole_number
from gridmcmc.storage import PathLike, envelope, opened, strict_json, write_atomically
from gridmcmc.tables.text import parse_json, read_bytes

_KIND = "number-network"
_VERSION = 1
_METADATA_KEY = "gridmcmc"
_TABLES = ("keys", "queries")


def save_network(path: PathLike, network: NumberNetwork, training: Mapping[str, Any]) -> None:
    """`training` is a record for people; nothing reads it back."""
    description = {
        **envelope(_KIND, _VERSION),
        "architecture": network.architecture,
        "training": training,
    }
    tables = {name: np.ascontiguousarray(getattr(network, name), np.float32) for name in _TABLES}
    write_atomically(
        path, safetensors.numpy.save(tables, {_METADATA_KEY: strict_json(description)})
    )


def load_network(path: PathLike) -> NumberNetwork:
    """Open a file that `gridmcmc number train` wrote. This does not need torch."""
    with located(path):
        read_bytes(path)  # names the cause if the file is missing, unreadable or far too large
        try:
            with safetensors.safe_open(os.fspath(path), "numpy") as file:
                return _network_in(file)
        except (safetensors.SafetensorError, OSError, UnicodeError) as error:
            raise InputError(
                f"this cannot be read as safetensors ({error}). Give a file that "
                "`gridmcmc number train` wrote."
            ) from None


def _network_in(file: Any) -> NumberNetwork:
    document = parse_json((file.metadata() or {}).get(_METADATA_KEY, "null"))
    with opened(document, _KIND, _VERSION) as description:
        architecture = one_of("the architecture", description["architecture"], ARCHITECTURES)
        if sorted(file.keys()) != sorted(_TABLES):
            raise ValueError("it should hold the tables keys and queries, and no other")
        tables = {name: file.get_tensor(name) for name in _TABLES}
        for name, table in tables.items():
            if table.dtype != np.float32 or not np.isfinite(table).all():
                raise ValueError(f"the {name} are not all finite 32-bit floats")
        network = ARCHITECTURES[architecture](**tables)
        whole_number("the largest number", network.n, 2, MAX_N)
        whole_number("the width", network.width, 1, MAX_WIDTH)
        return network
