"""Models of how people learn a concept from a few examples."""

from gridmcmc import number
from gridmcmc.errors import InputError, Interrupted, Notice
from gridmcmc.grid.amortized.gap import AmortizationGap, amortization_gap
from gridmcmc.grid.amortized.training import Training, train_network
from gridmcmc.grid.classification import Classification, TrialAnswers, classify, classify_trials
from gridmcmc.grid.findings import Concept, Diagnostics, ScoredProgram
from gridmcmc.grid.grammar import Grammar
from gridmcmc.grid.image import Image
from gridmcmc.grid.image_sources import read_images
from gridmcmc.grid.inference import infer
from gridmcmc.grid.patch_model import PatchModel
from gridmcmc.grid.pixel_model import PixelModel
from gridmcmc.grid.posterior import Posterior
from gridmcmc.grid.program_model import ChunkModel, ProgramModel
from gridmcmc.grid.scoring import Score, draw, draw_concepts, score
from gridmcmc.grid.stimuli import Stimuli
from gridmcmc.grid.trials import Trial, TrialSet
from gridmcmc.grid.trials_builder import build_trials
from gridmcmc.plots.grid_reproduction import reproduce_grid
from gridmcmc.plots.number_reproduction import reproduce_number
from gridmcmc.study.ranking import rank_trials

__version__ = "0.1.0"

__all__ = [
    "AmortizationGap",
    "ChunkModel",
    "Classification",
    "Concept",
    "Diagnostics",
    "Grammar",
    "Image",
    "InputError",
    "Interrupted",
    "Notice",
    "PatchModel",
    "PixelModel",
    "Posterior",
    "ProgramModel",
    "Score",
    "ScoredProgram",
    "Stimuli",
    "Training",
    "Trial",
    "TrialAnswers",
    "TrialSet",
    "amortization_gap",
    "build_trials",
    "classify",
    "classify_trials",
    "draw",
    "draw_concepts",
    "infer",
    "number",
    "rank_trials",
    "read_images",
    "reproduce_grid",
    "reproduce_number",
    "score",
    "train_network",
]
