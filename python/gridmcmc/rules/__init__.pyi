from .curves import Curves, learn_trials
from .features import logic
from .fitting.run import fit
from .language import Language
from .learner import Learner
from .posterior import Posterior, learn
from .primitives import AND, EVERY, EXACTLY_ONE, HOW_MANY, ITEM, LARGEST, NOT, OBJECT, OR, OUTER, SAME, SCENE, SOME
from .rule import Rule
from .teaching import Lesson, teach

__all__ = ["AND", "EVERY", "EXACTLY_ONE", "HOW_MANY", "ITEM", "LARGEST", "NOT", "OBJECT", "OR", "OUTER", "SAME", "SCENE", "SOME", "Curves", "Language", "Learner", "Lesson", "Posterior", "Rule", "fit", "learn", "learn_trials", "logic", "teach"]
