from .evaluation import Evaluation, Fit, evaluate, fit
from .families import Family, Intervals
from .fitting.model import FittedModel
from .fitting.response_files import read_responses
from .hypotheses import HypothesisSpace
from .language import language_space
from .neural.explanation import NetworkExplanation, explain_number_network
from .neural.networks import NumberNetwork
from .neural.training import NumberTraining, train_number_network
from .prediction import load_model, predict, predict_sets
from .results import Hypothesis, Prediction
from .survey import PROMPTS, Survey, read_survey

__all__ = [
    "PROMPTS",
    "Evaluation",
    "Family",
    "Fit",
    "FittedModel",
    "Hypothesis",
    "HypothesisSpace",
    "Intervals",
    "NetworkExplanation",
    "NumberNetwork",
    "NumberTraining",
    "Prediction",
    "Survey",
    "evaluate",
    "explain_number_network",
    "fit",
    "language_space",
    "load_model",
    "predict",
    "predict_sets",
    "read_responses",
    "read_survey",
    "train_number_network",
]
