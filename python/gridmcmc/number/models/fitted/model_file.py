"""Reading what `FittedModel.save` wrote."""

from dataclasses import replace
from typing import Any

import numpy as np

from gridmcmc.files.storage import opened
from gridmcmc.number.hypotheses.names import printable_name
from gridmcmc.number.models.fitted.answering import Answering
from gridmcmc.number.models.fitted.correction import Correction
from gridmcmc.number.models.fitted.features import tree_features
from gridmcmc.number.models.fitted.learners import MAX_FIT_N, MAX_HYPOTHESES, Learners
from gridmcmc.number.models.fitted.model import KIND, VERSION, FittedModel
from gridmcmc.number.models.fitted.tables import Tensors, read_hypotheses, read_part
from gridmcmc.options import real_number, whole_number

# Far above what a fit gives. They keep a damaged file from taking all memory.
_MOST_LEARNERS = 16
_MOST_NETWORKS = 16
_MOST_UNITS = 512
_LARGEST_WEIGHT = 1e6


def fitted_model_from(document: Any, tensors: Tensors) -> FittedModel:
    with opened(document, KIND, VERSION) as description:
        n = whole_number("n", description["n"], 2, MAX_FIT_N)
        model = FittedModel(
            printable_name(description["name"]),
            n,
            *read_hypotheses(tensors, n, MAX_HYPOTHESES),
            Learners(**read_part(tensors, "learners")),
            Answering(**read_part(tensors, "answering")),
            real_number("classic_prior", description["classic_prior"], 1e-12, 0.5),
            _record={**description.get("fit", {})},
        )
        _check_learners(model._learners, len(model._names))
        model._answering.check()
        if networks := read_part(tensors, "correction"):
            model = replace(model, _correction=_checked_correction(Correction(**networks)))
            # Only a trial shows whether the networks take as many features as there are.
            model._corrected([[1]], model._infer([[1]]))
        if trees := read_part(tensors, "forest"):
            from gridmcmc.number.models.fitted.forest import Forest

            forest = Forest(**trees)
            forest.check(tree_features([[1]], np.zeros((1, n))).shape[-1])
            model = replace(model, _forest=forest)
        return model


def _check_learners(learners: Learners, hypotheses: int) -> None:
    count = whole_number("the count of learners", len(learners.shares), 1, _MOST_LEARNERS)
    shapes = {learners.log_odds.shape, learners.exponents.shape, learners.shares.shape}
    if learners.log_priors.shape != (count, hypotheses) or shapes != {(count,)}:
        raise ValueError("its tables do not agree in size")
    if (
        learners.shares.min() < 0
        or abs(learners.shares.sum() - 1) > 1e-4
        or np.abs([learners.log_odds, learners.exponents]).max() > _LARGEST_WEIGHT
        or np.abs(learners.log_priors).max() > _LARGEST_WEIGHT
    ):
        raise ValueError("it does not give probabilities")


def _checked_correction(correction: Correction) -> Correction:
    networks, _, units = correction.hidden_weights.shape
    whole_number("the count of networks", networks, 1, _MOST_NETWORKS)
    whole_number("the count of units", units, 1, _MOST_UNITS)
    shapes = correction.hidden_biases.shape, correction.output_weights.shape
    if shapes != ((networks, 1, units), (networks, units, 1)):
        raise ValueError("its tables do not agree in size")
    return correction
