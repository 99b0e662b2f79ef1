"""The number game: from a few example numbers to the concept behind them."""

from gridmcmc.number.evaluation import Evaluation, Fit, evaluate, fit
from gridmcmc.number.families import Family, Intervals
from gridmcmc.number.fitting.model import FittedModel
from gridmcmc.number.fitting.response_files import read_responses
from gridmcmc.number.hypotheses import HypothesisSpace
from gridmcmc.number.language import language_space
from gridmcmc.number.neural.explanation import NetworkExplanation, explain_number_network
from gridmcmc.number.neural.networks import NumberNetwork
from gridmcmc.number.neural.training import NumberTraining, train_number_network
from gridmcmc.number.prediction import load_model, predict, predict_sets
from gridmcmc.number.results import Hypothesis, Prediction
from gridmcmc.number.survey import PROMPTS, Survey, read_survey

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
