"""The models of one call of `fit` or `evaluate`, by label."""

from collections.abc import Iterable, Mapping
from typing import Any

from gridmcmc.errors import InputError
from gridmcmc.number.fitting.responses import Responses
from gridmcmc.number.models.catalogue import FITTED_NAMES, MODEL_NAMES, ModelSource, load_model
from gridmcmc.number.models.model import NumberModel
from gridmcmc.stats.registry import by_label, is_named, labelled

ModelSources = Iterable[ModelSource] | Mapping[str, ModelSource]
# By label: a model, or the word "fitted" or "hybrid" for one that is to be built from the data.
Candidates = Mapping[str, NumberModel | str]

_MOST_MODELS = 20


def is_several(models: object) -> bool:
    return isinstance(models, Iterable) and not isinstance(models, str | bytes | NumberModel)


def load_candidates(models: Any, responses: Responses, refit: bool) -> tuple[Candidates, Responses]:
    """The responses come back on the models' own range, if their n was only assumed."""
    pairs = labelled(models if is_several(models) else [models])
    if not 0 < len(pairs) <= _MOST_MODELS:
        raise InputError(f"there are {len(pairs)} models. Give 1 to {_MOST_MODELS}.")
    if own := {load_model(source).n for _, source in pairs if not is_named(source, MODEL_NAMES)}:
        responses = responses._narrowed(max(own))

    def load(source: Any) -> NumberModel | str:
        is_word = refit and is_named(source, FITTED_NAMES)
        return source.lower() if is_word else load_model(source, responses.n)

    found = by_label(pairs, load, MODEL_NAMES)
    if len(pairs) == 1 and pairs[0][0] is None:  # by itself, a file goes by the name that it holds
        found = {m if isinstance(m, str) else m.name: m for m in found.values()}
    return found, responses
