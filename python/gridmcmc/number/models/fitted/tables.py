"""What the files of all fitted models share. Each holds its hypotheses, so it needs no other."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridmcmc import __version__
from gridmcmc.files.storage import PathLike, envelope
from gridmcmc.files.tensors import write_tensors
from gridmcmc.number.hypotheses import bitsets
from gridmcmc.number.hypotheses.bitsets import Bitsets
from gridmcmc.number.hypotheses.names import check_model_path, printable_name
from gridmcmc.stats.arrays import Floats

Tensors = Mapping[str, NDArray[Any]]

# Far above what a fit gives. It keeps a damaged file from taking all memory.
_MOST_NAME_BYTES = 2**26


def write_model(
    path: PathLike,
    kind: str,
    version: int,
    settings: Mapping[str, Any],
    rows: Bitsets,
    names: Sequence[str],
    parts: Mapping[str, Any],
) -> None:
    """Each attribute of each part is an array of reals, and is stored as `part.attribute`."""
    check_model_path(path)
    tensors: dict[str, NDArray[Any]] = {
        f"{prefix}.{name}": values.astype(np.float32)
        for prefix, part in parts.items()
        for name, values in vars(part).items()
    }
    tensors["bitsets"] = rows
    tensors["names"] = np.frombuffer(zlib.compress("\n".join(names).encode()), np.uint8)
    description = {**envelope(kind, version), "gridmcmc_version": __version__, **settings}
    write_tensors(path, description, tensors)


def read_part(tensors: Tensors, prefix: str) -> dict[str, Floats]:
    part = {
        name.removeprefix(f"{prefix}."): values.astype(np.float64)
        for name, values in tensors.items()
        if name.startswith(f"{prefix}.")
    }
    if not all(np.isfinite(values).all() for values in part.values()):
        raise ValueError("some of its values are not finite")
    return part


def read_hypotheses(tensors: Tensors, n: int, most: int) -> tuple[Bitsets, list[str]]:
    try:
        text = zlib.decompressobj().decompress(tensors["names"].tobytes(), _MOST_NAME_BYTES)
    except zlib.error as error:
        raise ValueError(error) from None
    rows = tensors["bitsets"]
    lines = text.decode().split("\n", most - 1) if text or len(rows) else []
    if rows.shape != (len(lines), bitsets.word_count(n)):
        raise ValueError("its tables do not agree in size")
    if rows.dtype != np.uint64:
        raise ValueError("its hypotheses are not rows of 64-bit words")
    if not bitsets.sizes(rows).all() or np.any(rows & ~bitsets.from_sets([range(1, n + 1)], n)):
        raise ValueError(f"some hypotheses are empty, or reach past {n}")
    return rows, [printable_name(name) for name in lines]
