"""Any model, with a fitted way of answering on top."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import Any

import numpy as np

from gridmcmc.errors import InputError
from gridmcmc.files.storage import PathLike, opened
from gridmcmc.number.hypotheses.families import Intervals
from gridmcmc.number.hypotheses.language import MAX_SIZE
from gridmcmc.number.hypotheses.names import printable_name
from gridmcmc.number.models.fitted.answering import Answering
from gridmcmc.number.models.fitted.learners import MAX_FIT_N
from gridmcmc.number.models.fitted.tables import Tensors, read_hypotheses, read_part, write_model
from gridmcmc.number.models.model import NumberModel, Problem, Request
from gridmcmc.number.models.results import Prediction
from gridmcmc.number.models.space import MAX_FAMILIES, HypothesisSpace, Share
from gridmcmc.options import as_list, real_number, whole_number
from gridmcmc.stats.arrays import Floats

KIND, _VERSION = "fitted-space", 1


@dataclass(frozen=True, eq=False, repr=False)
class ResponseModel(NumberModel):
    """What `fit` makes of a space or of your own model. It gives the chance of a person's yes.

    Attributes:
        name: That of the base.
        n: The largest number.
        base: The model itself with its fitted parameters, and without the lapse.
    """

    is_fitted = True

    name: str
    n: int
    base: NumberModel
    _answering: Answering
    _record: Mapping[str, Any] = field(default_factory=dict)  # what it was fitted to, and how

    def __repr__(self) -> str:
        return f"<ResponseModel {self.name} on 1..{self.n}>"

    def parameters(self) -> dict[str, Any]:
        """The free parameters of the base, and the way of answering by number of examples."""
        own = self.base.parameters()
        return {name: own[name] for name in self.base.free_parameters} | self._answering.to_dict()

    def to_dict(self) -> dict[str, Any]:
        return {**self.base.to_dict(), **self._answering.to_dict(), "fit": dict(self._record)}

    def predictions(self, problems: Sequence[Problem], request: Request) -> list[Prediction]:
        found = self.base.predictions(problems, request)
        rows = np.array([entry.probabilities or [0.0] * self.n for entry in found])
        answers = self._answering.answers([p.examples for p in problems], beliefs(self.base, rows))
        return [
            replace(entry, probabilities=entry.probabilities and tuple(row))
            for entry, row in zip(found, answers.tolist(), strict=True)
        ]

    def save(self, path: PathLike) -> None:
        """Write a fitted space as a versioned .safetensors file, which `predict` takes."""
        space = storable_space(self.base)
        settings = {
            "name": self.name,
            "n": self.n,
            "noise": space._noise,
            "families": [family._asdict() for family in space._families],
            "fit": self._record,
        }
        priors = SimpleNamespace(log_priors=space._log_priors_in_family)
        parts = {"answering": self._answering, "space": priors}
        write_model(path, KIND, _VERSION, settings, space._bitsets, space._names, parts)


def beliefs(model: NumberModel, probabilities: Floats) -> Floats:
    """The model's rows as chances of belonging. A relative model is sure of its best number."""
    if not model.is_relative:
        return probabilities
    return np.asarray(probabilities / probabilities.max(axis=1, keepdims=True).clip(1e-300))


def storable_space(model: NumberModel) -> HypothesisSpace:
    if type(model) is not HypothesisSpace:
        raise InputError(
            f"the fit of {model.name} cannot be saved, since a file holds only a space, fitted or "
            "hybrid, and never code. Keep its parameters, which the result lists."
        )
    return model


def response_model_from(document: Any, tensors: Tensors) -> ResponseModel:
    with opened(document, KIND, _VERSION) as description:
        n = whole_number("n", description["n"], 2, MAX_FIT_N)
        rows, names = read_hypotheses(tensors, n, MAX_SIZE)
        families = tuple(
            Share(
                real_number("a weight", entry["weight"], 1e-300, 1),
                whole_number("a family's size", entry["listed"], 0, MAX_SIZE),
                Intervals(entry["scale"]).scale,
            )
            for entry in as_list("families", description["families"], MAX_FAMILIES)
        )
        log_priors = read_part(tensors, "space")["log_priors"]
        if log_priors.shape != (len(rows),) or sum(f.listed for f in families) != len(rows):
            raise ValueError("its tables do not agree in size")
        if np.any(np.abs(log_priors) > 1e6) or not math.isclose(sum(f.weight for f in families), 1):
            raise ValueError("it does not give probabilities")
        space = HypothesisSpace(
            name=printable_name(description["name"]),
            n=n,
            _bitsets=rows,
            _log_priors_in_family=log_priors,
            _names=names,
            _families=families,
            _noise=real_number("noise", description["noise"], 1e-100, 1),
        )
        answering = Answering(**read_part(tensors, "answering"))
        answering.check()
        return ResponseModel(space.name, n, space, answering, {**description["fit"]})
