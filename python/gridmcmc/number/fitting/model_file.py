"""The stored form of a fitted model. It holds its hypotheses, so the language is free to change."""

import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridmcmc.number import bitsets
from gridmcmc.number.fitting.answering import SET_SIZES, Answering
from gridmcmc.number.fitting.correction import Correction
from gridmcmc.number.fitting.learners import Learners
from gridmcmc.number.fitting.model import FittedModel
from gridmcmc.options import real_number, whole_number
from gridmcmc.storage import PathLike, envelope, opened
from gridmcmc.tables.tensors import write_tensors

KIND = "fitted-model"
_VERSION = 1
_MOST_NAME_BYTES = 2**24


def save_model(path: PathLike, model: FittedModel) -> None:
    description = {
        **envelope(KIND, _VERSION),
        "name": model.name,
        "n": model.n,
        "classic_prior": model._classic_prior,
    }
    parts = {"learners": model._learners, "answering": model._answering}
    tensors: dict[str, NDArray[Any]] = {
        f"{prefix}.{name}": values.astype(np.float32)
        for prefix, part in {**parts, "correction": model._correction}.items()
        for name, values in (vars(part) if part else {}).items()
    }
    tensors["bitsets"] = model._bitsets
    tensors["names"] = np.frombuffer(zlib.compress("\n".join(model._names).encode()), np.uint8)
    write_tensors(path, description, tensors)


def model_from(document: Any, tensors: dict[str, NDArray[Any]]) -> FittedModel:
    def part(prefix: str) -> dict[str, NDArray[Any]]:
        return {
            name.removeprefix(f"{prefix}."): values.astype(np.float64)
            for name, values in tensors.items()
            if name.startswith(f"{prefix}.")
        }

    with opened(document, KIND, _VERSION) as description:
        try:
            names = zlib.decompressobj().decompress(tensors["names"].tobytes(), _MOST_NAME_BYTES)
        except zlib.error as error:
            raise ValueError(error) from None
        model = FittedModel(
            str(description["name"]),
            whole_number("n", description["n"], 2, bitsets.MAX_N),
            tensors["bitsets"],
            names.decode().split("\n"),
            Learners(**part("learners")),
            Answering(**part("answering")),
            real_number("classic_prior", description["classic_prior"], 1e-12, 0.5),
            Correction(**part("correction")) if part("correction") else None,
        )
        _check_parts_fit(model)
        return model


def _check_parts_fit(model: FittedModel) -> None:
    count = len(model._names)
    if (
        model._bitsets.shape != (count, bitsets.word_count(model.n))
        or model._learners.log_priors.shape != (len(model._learners.shares), count)
        or any(values.shape != (SET_SIZES,) for values in vars(model._answering).values())
    ):
        raise ValueError("its tables do not agree in size")
    with np.errstate(all="ignore"):
        answers = model._answers([[1]])
    if not np.all((answers >= 0) & (answers <= 1)):
        raise ValueError("it does not give probabilities")
