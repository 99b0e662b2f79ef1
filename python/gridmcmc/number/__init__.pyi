from .fitting.evaluation import evaluate, fit
from .fitting.response_files import read_responses
from .fitting.responses import Responses
from .fitting.results import Evaluation, Fit, ModelComparison, ParticipantScore
from .fitting.survey import PROMPTS, Answer, Prompt, Survey, read_survey
from .hypotheses.families import Family, Intervals
from .models.catalogue import load_model
from .models.fitted.model import FittedModel
from .models.fitted.response_model import ResponseModel
from .models.model import NumberModel
from .models.named_spaces import language_space
from .models.network import NumberNetwork
from .models.prediction import predict, predict_sets
from .models.results import Hypothesis, Prediction, Predictions
from .models.space import HypothesisSpace
from .networks.components import Component
from .networks.concepts import FoundConcept
from .networks.explanation import Attended, NetworkExplanation, Reading, explain_number_network
from .networks.training import NumberTraining, train_number_network

__all__ = [
    "PROMPTS",
    "Answer",
    "Attended",
    "Component",
    "Evaluation",
    "Family",
    "Fit",
    "FittedModel",
    "FoundConcept",
    "Hypothesis",
    "HypothesisSpace",
    "Intervals",
    "ModelComparison",
    "NetworkExplanation",
    "NumberModel",
    "NumberNetwork",
    "NumberTraining",
    "ParticipantScore",
    "Prediction",
    "Predictions",
    "Prompt",
    "Reading",
    "ResponseModel",
    "Responses",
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
