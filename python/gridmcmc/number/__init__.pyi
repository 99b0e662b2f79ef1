from .evaluation import evaluate, fit
from .families import Family, Intervals
from .fitting.response_files import read_responses
from .hypotheses import HypothesisSpace
from .language import language_space
from .neural.explanation import explain_number_network
from .neural.training import train_number_network
from .prediction import load_model, predict, predict_sets
from .survey import PROMPTS, read_survey

__all__ = [
    "PROMPTS",
    "Family",
    "HypothesisSpace",
    "Intervals",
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
