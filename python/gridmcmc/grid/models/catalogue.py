"""The models by name."""

from typing import Any

from gridmcmc.errors import InputError
from gridmcmc.files.storage import PathLike
from gridmcmc.grid.models.model import Model
from gridmcmc.grid.models.patch import PatchModel
from gridmcmc.grid.models.pixel import PixelModel
from gridmcmc.grid.models.program.grammar import Grammar, as_grammar
from gridmcmc.grid.models.program.model import ChunkModel, ProgramModel
from gridmcmc.options import one_of

_CLASSES: dict[str, type[Model]] = {
    kind.name: kind for kind in (ProgramModel, ChunkModel, PatchModel, PixelModel)
}
MODEL_NAMES = tuple(_CLASSES)


def as_model(model: str | Model, grammar: Grammar | PathLike | None = None) -> Model:
    """The model of this name with its default settings, or the program model with a grammar."""
    chosen = model if isinstance(model, Model) else _CLASSES[one_of("model", model, _CLASSES)]()
    if grammar is None:
        return chosen
    if chosen != ProgramModel():
        raise InputError(
            f"a grammar was given with a {chosen.name} model that cannot take it. Leave it out, "
            'or use the model "program".'
        )
    return ProgramModel(as_grammar(grammar))


def model_from_settings(name: str, settings: dict[str, Any]) -> Model:
    """Rebuild a model from its name and `dataclasses.asdict` of it."""
    if name == ProgramModel.name:
        return ProgramModel(Grammar(**settings["grammar"]))
    return _CLASSES[one_of("model", name, _CLASSES)](**settings)
