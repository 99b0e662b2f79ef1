"""The built-in models. Import `as_model` from here, so that they are all registered."""

from gridmcmc.grid.models.figure.model import FigureModel
from gridmcmc.grid.models.fitted import FittedModel, shipped
from gridmcmc.grid.models.mixture import Mixture
from gridmcmc.grid.models.patch import PatchModel
from gridmcmc.grid.models.pixel import PixelModel
from gridmcmc.grid.models.program.model import ChunkModel, ProgramModel
from gridmcmc.grid.models.registry import (
    KINDS,
    NAMED,
    ModelSource,
    ModelSources,
    as_model,
    as_models,
    from_description,
    is_model,
    label_of,
    load_model,
)
from gridmcmc.grid.models.scene.model import SceneModel

__all__ = [
    "MODEL_NAMES",
    "NAMED",
    "FittedModel",
    "Mixture",
    "ModelSource",
    "ModelSources",
    "SceneModel",
    "as_model",
    "as_models",
    "from_description",
    "is_model",
    "label_of",
    "load_model",
]

# The paper's four, which are the default wherever several models are run.
MODEL_NAMES = ("program", "chunk", "patch", "pixel")

_UNFITTED = {
    kind.name: kind for kind in (ProgramModel, FigureModel, ChunkModel, PatchModel, PixelModel)
}
KINDS.update(_UNFITTED, mixture=Mixture, fitted=FittedModel, scene=SceneModel)
NAMED.update(_UNFITTED, scene=SceneModel, fitted=shipped, all=lambda: Mixture(list(_UNFITTED)))
