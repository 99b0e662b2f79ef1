"""The models by name."""

from typing import Any

from gridmcmc.grid.grammar import Grammar
from gridmcmc.grid.model import Model
from gridmcmc.grid.program_model import ProgramModel
from gridmcmc.options import one_of


def model_from_settings(name: str, settings: dict[str, Any]) -> Model:
    """Rebuild a model from its name and `dataclasses.asdict` of it."""
    one_of("model", name, ["program"])
    return ProgramModel(Grammar(**settings["grammar"]))
