"""The number game: from a few example numbers to the concept behind them."""

from gridmcmc.number.families import Family, Intervals
from gridmcmc.number.hypotheses import HypothesisSpace
from gridmcmc.number.prediction import load_model, predict, predict_sets
from gridmcmc.number.results import Hypothesis, Prediction
from gridmcmc.number.survey import PROMPTS, Survey, read_survey

__all__ = [
    "PROMPTS",
    "Family",
    "Hypothesis",
    "HypothesisSpace",
    "Intervals",
    "Prediction",
    "Survey",
    "load_model",
    "predict",
    "predict_sets",
    "read_survey",
]
