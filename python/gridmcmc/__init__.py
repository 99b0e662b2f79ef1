"""Models of how people learn a concept from a few examples."""

from gridmcmc.errors import InputError, Interrupted, Notice
from gridmcmc.grid.findings import Concept, Diagnostics, ScoredProgram
from gridmcmc.grid.grammar import Grammar
from gridmcmc.grid.image import Image
from gridmcmc.grid.image_sources import read_images
from gridmcmc.grid.inference import infer
from gridmcmc.grid.posterior import Posterior
from gridmcmc.grid.scoring import Score, draw, score

__version__ = "0.1.0"

__all__ = [
    "Concept",
    "Diagnostics",
    "Grammar",
    "Image",
    "InputError",
    "Interrupted",
    "Notice",
    "Posterior",
    "Score",
    "ScoredProgram",
    "draw",
    "infer",
    "read_images",
    "score",
]
