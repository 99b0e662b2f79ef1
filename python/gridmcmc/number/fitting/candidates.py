"""The models of one call of `fit` or `evaluate`, by label."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from gridmcmc.errors import InputError, brief
from gridmcmc.grid.models.registry import checked_label, labelled
from gridmcmc.number.fitting.responses import Responses
from gridmcmc.number.models.catalogue import FITTED_NAMES, MODEL_NAMES, ModelSource, load_model
from gridmcmc.number.models.model import NumberModel
from gridmcmc.options import as_list

ModelSources = Iterable[ModelSource] | Mapping[str, ModelSource]
# By label: a model, or the word "fitted" or "hybrid" for one that is to be built from the data.
Candidates = Mapping[str, NumberModel | str]

_MOST_MODELS = 20


def is_several(models: object) -> bool:
    return isinstance(models, Iterable) and not isinstance(models, str | bytes | NumberModel)


def load_candidates(models: Any, responses: Responses, refit: bool) -> tuple[Candidates, Responses]:
    """The responses come back on the models' own range, if their n was only assumed."""
    if not is_several(models):
        models = [models]
    pairs = labelled(
        models if isinstance(models, Mapping) else as_list("model", models, _MOST_MODELS)
    )
    if not 0 < len(pairs) <= _MOST_MODELS:
        raise InputError(f"there are {len(pairs)} models. Give 1 to {_MOST_MODELS}.")
    if own := {load_model(source).n for _, source in pairs if not _is_name(source, MODEL_NAMES)}:
        responses = responses._narrowed(max(own))
    found: dict[str, NumberModel | str] = {}
    for given, source in pairs:
        is_word = refit and _is_name(source, FITTED_NAMES)
        model = source.lower() if is_word else load_model(source, responses.n)
        if given is not None:
            label = checked_label(given)
        elif len(pairs) > 1 and not isinstance(source, NumberModel):
            label = (
                source.lower()
                if _is_name(source, MODEL_NAMES)
                else checked_label(Path(source).stem)
            )
        else:
            label = model if isinstance(model, str) else model.name
        if label in found:
            raise InputError(
                f"two models are called {brief(label)}. Label them, as in "
                '{"first": ..., "second": ...} or --model first=FILE second=FILE.'
            )
        found[label] = model
    return found, responses


def _is_name(source: object, names: Iterable[str]) -> bool:
    return isinstance(source, str) and source.lower() in names
