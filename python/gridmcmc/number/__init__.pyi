from .fitting.evaluation import evaluate, fit
from .fitting.response_files import read_responses
from .fitting.survey import PROMPTS, read_survey
from .hypotheses.families import Family, Intervals
from .models.named_spaces import language_space
from .models.prediction import load_model, predict, predict_sets
from .models.space import HypothesisSpace
from .networks.explanation import explain_number_network
from .networks.training import train_number_network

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
