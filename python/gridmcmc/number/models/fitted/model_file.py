"""The stored form of a fitted model. It holds its hypotheses, so the language is free to change."""

import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridmcmc.files.storage import PathLike, envelope, opened
from gridmcmc.files.tensors import write_tensors
from gridmcmc.number.hypotheses import bitsets
from gridmcmc.number.hypotheses.names import printable_name
from gridmcmc.number.models.fitted.answering import SET_SIZES, Answering
from gridmcmc.number.models.fitted.correction import Correction
from gridmcmc.number.models.fitted.learners import MAX_FIT_N, MAX_HYPOTHESES, Learners
from gridmcmc.number.models.fitted.model import FittedModel
from gridmcmc.options import real_number, whole_number

KIND = "fitted-model"
_VERSION = 1
# Far above what a fit gives. They keep a damaged file from taking all memory.
_MOST_NAME_BYTES = 2**23
_MOST_LEARNERS = 16
_MOST_NETWORKS = 16
_MOST_UNITS = 512
_LARGEST_WEIGHT = 1e6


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
            printable_name(description["name"]),
            whole_number("n", description["n"], 2, MAX_FIT_N),
            tensors["bitsets"],
            [printable_name(name) for name in names.decode().split("\n", MAX_HYPOTHESES - 1)],
            Learners(**part("learners")),
            Answering(**part("answering")),
            real_number("classic_prior", description["classic_prior"], 1e-12, 0.5),
            Correction(**part("correction")) if part("correction") else None,
        )
        if not all(np.isfinite(values).all() for values in tensors.values()):
            raise ValueError("some of its values are not finite")
        _check_shapes(model)
        _check_values(model)
        return model


def _check_shapes(model: FittedModel) -> None:
    learners = whole_number("the count of learners", len(model._learners.shares), 1, _MOST_LEARNERS)
    by_learner = dict(vars(model._learners))
    expected: list[tuple[NDArray[Any], tuple[int, ...]]] = [
        (model._bitsets, (len(model._names), bitsets.word_count(model.n))),
        (by_learner.pop("log_priors"), (learners, len(model._names))),
        *((values, (learners,)) for values in by_learner.values()),
        *((values, (SET_SIZES,)) for values in vars(model._answering).values()),
    ]
    if correction := model._correction:
        networks, _, units = correction.hidden_weights.shape
        whole_number("the count of networks", networks, 1, _MOST_NETWORKS)
        whole_number("the count of units", units, 1, _MOST_UNITS)
        expected.append((correction.hidden_biases, (networks, 1, units)))
        expected.append((correction.output_weights, (networks, units, 1)))
    if any(values.shape != shape for values, shape in expected):
        raise ValueError("its tables do not agree in size")


def _check_values(model: FittedModel) -> None:
    if model._bitsets.dtype != np.uint64:
        raise ValueError("its hypotheses are not rows of 64-bit words")
    sizes = bitsets.sizes(model._bitsets)
    if not sizes.all() or np.any(sizes != bitsets.membership(model._bitsets, model.n).sum(axis=1)):
        raise ValueError(f"some hypotheses are empty, or reach past {model.n}")
    learners, answering = model._learners, model._answering
    chances = np.concatenate([learners.shares, answering.lapse, answering.lapse_yes])
    if (
        not np.all((chances >= 0) & (chances <= 1))
        or abs(learners.shares.sum() - 1) > 1e-4
        or answering.sharpness.min() <= 0
        or np.abs([learners.log_odds, learners.exponents]).max() > _LARGEST_WEIGHT
        or np.abs(learners.log_priors).max() > _LARGEST_WEIGHT
    ):
        raise ValueError("it does not give probabilities")
    if model._correction:  # only a trial shows whether it takes as many features as there are
        model._corrected([[1]], model._infer([[1]]))
