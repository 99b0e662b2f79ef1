"""Number networks as safetensors files, described by JSON in the file's metadata."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridmcmc import __version__
from gridmcmc.errors import located
from gridmcmc.files.storage import PathLike, envelope, opened
from gridmcmc.files.tensors import read_tensors, write_tensors
from gridmcmc.number.models.network import ARCHITECTURES, MAX_N, MAX_WIDTH, NumberNetwork
from gridmcmc.options import one_of, whole_number

_KIND = "number-network"
_VERSION = 1
_TABLES = ("keys", "queries")


def save_network(path: PathLike, network: NumberNetwork, training: Mapping[str, Any]) -> None:
    """`training` is a record for people; nothing reads it back."""
    description = {
        **envelope(_KIND, _VERSION),
        "gridmcmc_version": __version__,
        "architecture": network.architecture,
        "training": training,
    }
    tables = {name: getattr(network, name).astype(np.float32) for name in _TABLES}
    write_tensors(path, description, tables)


def load_network(path: PathLike) -> NumberNetwork:
    """Open a file that `gridmcmc number train` wrote. This does not need torch."""
    with located(path):
        return network_from(*read_tensors(path))


def network_from(document: Any, tables: Mapping[str, NDArray[Any]]) -> NumberNetwork:
    with opened(document, _KIND, _VERSION) as description:
        architecture = one_of("the architecture", description["architecture"], ARCHITECTURES)
        if sorted(tables) != sorted(_TABLES):
            raise ValueError("it should hold the tables keys and queries, and no other")
        for name, table in tables.items():
            if table.dtype != np.float32 or not np.isfinite(table).all():
                raise ValueError(f"the {name} are not all finite 32-bit floats")
        network = ARCHITECTURES[architecture](**tables)
        whole_number("the largest number", network.n, 2, MAX_N)
        whole_number("the width", network.width, 1, MAX_WIDTH)
        return network
