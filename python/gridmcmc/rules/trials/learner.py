"""A language with all else that predicts people's answers, and the file that holds them."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

from gridmcmc.errors import InputError, brief, located, notify
from gridmcmc.files.storage import PathLike, checked_path, write_settings
from gridmcmc.files.text import read_settings
from gridmcmc.options import one_of, real_number, require
from gridmcmc.rules.features import BOOLEAN, BUILT_IN, LOGIC, Features, features_of, logic_of
from gridmcmc.rules.language import Language
from gridmcmc.rules.targets import NOISE
from gridmcmc.rules.trials.reading import TrialTable
from gridmcmc.rules.unrolling import unroll

FILE_VERSION = 1
_OWN = "own"
# The greatest value of each parameter. The least is 0.
_MOST = {
    "noise": 0.5,
    "base_rate": 1,
    "forgetting": 10,
    "sharpness": 100,
    "lapse": 1,
    "lapse_yes": 1,
    "exemplars": 1e6,
    "specificity": 100,
}
_KEYS = ("language", *_MOST, "features", "weights", "fitted_to")


@dataclass(frozen=True)
class Learner:
    """A language, and how someone learns and answers with it. `fit` gives one.

    By default the chance of a yes is the chance that the rule accepts the object.

    Attributes:
        language: A `Language`.
        noise: With twice this chance, a label is taken to be a draw from the base rate.
        base_rate: The chance that such a label is yes. At 0.5, `noise` is the chance of a flip.
        forgetting: A label from k trials back counts k to the power of minus this.
        sharpness: The factor on the rule's log odds in an answer.
        lapse: The chance that an answer is a guess instead.
        lapse_yes: The chance that a guess is yes, if nothing is remembered.
        exemplars: Beside that, the weight in a guess of the same object's label on the last trial.
        specificity: That weight falls by exp(-specificity) for each feature that differs.
        fitted_to: What a fit recorded of its data.

    Example:
        >>> from gridmcmc import rules
        >>> learner = rules.Learner(rules.logic([{"size": 1}, {"size": 2}]), forgetting=0.5)
        >>> learner.to_dict()["weights"]["Rule"]["and"]
        1.0
    """

    language: Language
    _: KW_ONLY
    noise: float = NOISE
    base_rate: float = 0.5
    forgetting: float = 0.0
    sharpness: float = 1.0
    lapse: float = 0.0
    lapse_yes: float = 0.5
    exemplars: float = 0.0
    specificity: float = 2.0
    fitted_to: Mapping[str, Any] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        require("language", self.language, Language, "a rules.Language")
        require("fitted_to", self.fitted_to, Mapping, "a table")
        for name, most in _MOST.items():
            object.__setattr__(self, name, real_number(name, getattr(self, name), 0, most))

    @property
    def _values(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in _MOST}

    def to_dict(self) -> dict[str, Any]:
        """What its file holds."""
        name, features = self.language._built_in or (_OWN, {})
        weights: dict[str, dict[str, float]] = {}
        for label, weight in self.language.weights.items():
            kind, _, production = label.partition(".")
            weights.setdefault(kind, {})[production] = weight
        tables = {"features": features, "weights": weights, "fitted_to": dict(self.fitted_to)}
        return {"language": name, **self._values, **tables}

    def save(self, path: PathLike) -> None:
        """Write it as TOML. Of a language of your own, the file holds only the weights."""
        write_settings(path, self.to_dict(), FILE_VERSION)

    @staticmethod
    def load(path: PathLike, language: Language | None = None) -> "Learner":
        """Read a saved learner.

        Args:
            path: A TOML file from `save` or `gridmcmc rules fit --out`.
            language: The language that takes the file's weights. Needed for one of your own.

        Returns:
            The learner.

        Example:
            >>> from gridmcmc import rules
            >>> rules.Learner(rules.logic([{"size": 1}]), noise=0.1).save("learner.toml")
            >>> rules.Learner.load("learner.toml").noise
            0.1
        """
        return _load(path, language, None)


LearnerSource: TypeAlias = Learner | Language | PathLike


def as_learner(source: LearnerSource, table: TrialTable) -> Learner:
    """A built-in language that is given by its name or its file is made for this table."""
    if isinstance(source, Learner | Language):
        return source if isinstance(source, Learner) else Learner(source)
    if isinstance(source, str) and source.lower() in BUILT_IN:
        has_scenes = any(problem.largest_scene > 1 for problem in table.problems)
        return Learner(logic_of(_features(table), has_scenes and source.lower() == LOGIC))
    if not checked_path(source).exists() and not Path(source).suffix:
        raise InputError(
            f"no language is called {brief(source)}. Give {LOGIC}, {BOOLEAN} or a TOML file."
        )
    return _load(source, None, table)


def _features(table: TrialTable) -> Features:
    with located(table.source):
        return features_of(table.items)


def _load(path: PathLike, language: Language | None, table: TrialTable | None) -> Learner:
    of_table = {} if table is None else _features(table)
    with located(path):
        settings = read_settings(path, _KEYS, FILE_VERSION)
        name = one_of("language", settings.pop("language", LOGIC), [*BUILT_IN, _OWN])
        stored = settings.pop("features", {})
        require("features", stored, dict, 'a table, with lines such as colour = ["red", "blue"]')
        if language is None and (name == _OWN or not (stored or of_table)):
            raise InputError(
                "the file holds only weights, and files never hold code. In Python, give their "
                "language too, as in rules.Learner.load(path, language)."
            )
        language = logic_of(stored or of_table, name == LOGIC) if language is None else language
        learner = Learner(
            language, **{key: value for key, value in settings.items() if key != "weights"}
        )
        learner = replace(
            learner, language=language.with_weights(_flat(settings.get("weights", {})))
        )
        unroll(learner.language)  # so that a fault in the weights names the file
        if not (stored and of_table):
            return learner
        features = {
            f: [*dict.fromkeys([*stored.get(f, ()), *values])] for f, values in of_table.items()
        }
        if features == stored:
            return learner
        language, weights = logic_of(features, name == LOGIC), learner.language.weights
    changed = [f for f in {**stored, **features} if features.get(f) != stored.get(f)]
    notify(
        f"{path} was made for other features or values ({', '.join(changed)}). Those that it lacks "
        "have their default weights."
    )
    kept = {label: weights[label] for label in language.weights if label in weights}
    return replace(learner, language=language.with_weights(kept))


def _flat(table: Any) -> dict[str, Any]:
    """TOML reads Rule.and as a table within a table."""
    require("weights", table, dict, "a table, with lines such as Rule.and = 2")
    found: dict[str, Any] = {}
    for key, value in table.items():
        inner = _flat(value) if isinstance(value, dict) else None
        found |= {key: value} if inner is None else {f"{key}.{k}": v for k, v in inner.items()}
    return found
