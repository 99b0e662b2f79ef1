from .features import logic
from .fitting.run import fit
from .language import Language
from .posterior import Posterior, learn
from .primitives import (
    AND,
    EVERY,
    EXACTLY_ONE,
    HOW_MANY,
    ITEM,
    LARGEST,
    NOT,
    OBJECT,
    OR,
    OUTER,
    SAME,
    SCENE,
    SOME,
)
from .rule import Rule
from .teaching import Lesson, teach
from .trials.curves import Curves
from .trials.learner import Learner
from .trials.run import learn_trials

__all__ = [
    "AND",
    "EVERY",
    "EXACTLY_ONE",
    "HOW_MANY",
    "ITEM",
    "LARGEST",
    "NOT",
    "OBJECT",
    "OR",
    "OUTER",
    "SAME",
    "SCENE",
    "SOME",
    "Curves",
    "Language",
    "Learner",
    "Lesson",
    "Posterior",
    "Rule",
    "fit",
    "learn",
    "learn_trials",
    "logic",
    "teach",
]
