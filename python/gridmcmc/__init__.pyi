from . import number, rules
from .errors import InputError, Interrupted, Notice
from .grid.batch.run import Batch, batch
from .grid.fitting.run import fit
from .grid.images.image import Image, Images
from .grid.images.reading.sources import read_images
from .grid.models.catalogue import FittedModel, Mixture, load_model
from .grid.models.checking import check_model
from .grid.models.figure.model import FigureModel
from .grid.models.figure.own_families import ShapeFamily
from .grid.models.findings import (
    Concept,
    Diagnostics,
    Findings,
    LogEstimate,
    ModelShare,
    ScoredProgram,
)
from .grid.models.model import Model
from .grid.models.patch import PatchModel
from .grid.models.pixel import PixelModel
from .grid.models.program.grammar import Grammar
from .grid.models.program.model import ChunkModel, ProgramModel
from .grid.models.scene.model import SceneModel
from .grid.models.scene.own_words import SceneObject
from .grid.models.scoring import Score, draw, draw_concepts, score
from .grid.models.settings import Settings
from .grid.networks.training import Training, train_network
from .grid.posteriors.completion import Completion, complete
from .grid.posteriors.inference import infer
from .grid.posteriors.posterior import Posterior
from .grid.trials.amortization_gap import AmortizationGap, amortization_gap
from .grid.trials.builder import build_trials
from .grid.trials.classification import Classification, TrialAnswers, classify, classify_trials
from .grid.trials.stimuli import Stimuli
from .grid.trials.stimuli_file import StimulusConcept
from .grid.trials.trial_set import Flag, Trial, TrialSet
from .reproduce.grid import reproduce_grid
from .reproduce.grid_results import GridReproduction
from .reproduce.number import reproduce_number
from .reproduce.number_results import NumberReproduction
from .stats.ceiling import Ceiling
from .stats.estimates import Estimate, FittedParameter, Measure
from .stats.fit_result import Fit
from .stats.parameters import Parameter
from .stats.variation import Variation
from .study.comparison.condition_result import ConditionResult, ModelScore
from .study.comparison.individuals import Individuals
from .study.comparison.run import Comparison, compare_models
from .study.comparison.scoring import StudyEstimate
from .study.design.choices import Choice, Choices
from .study.design.foil_search import FoilSearch, search_foils
from .study.design.predictions import Predictions, predict_trials
from .study.design.ranking import RankedTrial, Ranking, rank_trials
from .study.design.recovery import Recovery, RecoveryRow, recover_models
from .study.design.simulation import simulate_choices
from .study.experiment.grid import write_grid_experiment
from .study.experiment.number import write_number_experiment
from .study.experiment.site import Experiment
from .study.readers.account import Account
from .study.readers.choices import read_choices
from .study.readers.tabulate import tabulate_responses
from .study.report.run import Report, run_comparison
from .study.report.writing import write_report

__version__: str

__all__ = [
    "Account",
    "AmortizationGap",
    "Batch",
    "Ceiling",
    "Choice",
    "Choices",
    "ChunkModel",
    "Classification",
    "Comparison",
    "Completion",
    "Concept",
    "ConditionResult",
    "Diagnostics",
    "Estimate",
    "Experiment",
    "FigureModel",
    "Findings",
    "Fit",
    "FittedModel",
    "FittedParameter",
    "Flag",
    "FoilSearch",
    "Grammar",
    "GridReproduction",
    "Image",
    "Images",
    "Individuals",
    "InputError",
    "Interrupted",
    "LogEstimate",
    "Measure",
    "Mixture",
    "Model",
    "ModelScore",
    "ModelShare",
    "Notice",
    "NumberReproduction",
    "Parameter",
    "PatchModel",
    "PixelModel",
    "Posterior",
    "Predictions",
    "ProgramModel",
    "RankedTrial",
    "Ranking",
    "Recovery",
    "RecoveryRow",
    "Report",
    "SceneModel",
    "SceneObject",
    "Score",
    "ScoredProgram",
    "Settings",
    "ShapeFamily",
    "Stimuli",
    "StimulusConcept",
    "StudyEstimate",
    "Training",
    "Trial",
    "TrialAnswers",
    "TrialSet",
    "Variation",
    "amortization_gap",
    "batch",
    "build_trials",
    "check_model",
    "classify",
    "classify_trials",
    "compare_models",
    "complete",
    "draw",
    "draw_concepts",
    "fit",
    "infer",
    "load_model",
    "number",
    "predict_trials",
    "rank_trials",
    "read_choices",
    "read_images",
    "recover_models",
    "reproduce_grid",
    "reproduce_number",
    "rules",
    "run_comparison",
    "score",
    "search_foils",
    "simulate_choices",
    "tabulate_responses",
    "train_network",
    "write_grid_experiment",
    "write_number_experiment",
    "write_report",
]
