"""What a comparison says in words, on the terminal and in its report alike."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

from gridmcmc.files.storage import strict_json
from gridmcmc.stats.ceiling import LEAST_ANSWERS_A_TRIAL
from gridmcmc.stats.description import OWN_CLASS
from gridmcmc.stats.scores import ENOUGH_UNITS
from gridmcmc.stats.variation import in_words
from gridmcmc.study.comparison.condition_result import ConditionResult
from gridmcmc.study.comparison.run import Comparison
from gridmcmc.study.design.predictions import UNIFORM, Predictions
from gridmcmc.study.readers.account import counted

SIMULATED = "SIMULATED RESPONSES: no person gave these answers."
GUESSING = "A model that cannot answer a trial guesses there."

_MODELS = {
    "program": "A concept is a short drawing program, which joins lines and squares into parts and "
    "places those anywhere.",
    "chunk": "A concept is a few straight lines, each placed anywhere by itself.",
    "patch": "A concept is a few small square patches of cells, each placed anywhere by itself.",
    "pixel": "Each cell has its own chance of ink, apart from all the others.",
    "figure": "A concept is one or two familiar shapes, a symmetry or repeating pattern, or a "
    "free shape. This model is gridmcmc's own, and is not in the paper.",
    "mixture": "The concept comes from one of several models, which the examples decide between.",
}
_METHODS = {
    "exact": "computed exactly",
    "bounded": "computed within bounds, and are not exact",
    "mcmc": "estimated by MCMC",
    "network": "approximated by a network",
    "given": "supplied ready-made",
}


def model_line(predictions: Predictions, label: str) -> str:
    """What a model is. Its settings say that; its label is the user's choice, and may mislead."""
    settings = predictions.settings.get(label)
    if not settings:
        usual = f" In gridmcmc's model of this name: {_MODELS[label]}" if label in _MODELS else ""
        return f"Its answers were supplied ready-made, without its settings.{usual}"
    return f"{_in_words(settings)} Its answers were {_METHODS[predictions.methods[label]]}."


def _in_words(settings: Mapping[str, Any]) -> str:
    kind = str(settings.get("model"))
    if OWN_CLASS in settings:
        return f"The researcher's own model, of the class {settings[OWN_CLASS]}."
    if kind == "fitted" and isinstance(base := settings.get("base"), Mapping):
        return f"{_in_words(base)} Its weights were fitted to answers beforehand."
    return _MODELS.get(kind, f"The {kind} model of gridmcmc.")


def sample(result: ConditionResult) -> str:
    counts = {"participant": result.participants, "answer": result.answers, "trial": result.trials}
    return ", ".join(counted(count, noun) for noun, count in counts.items())


def verdict(result: ConditionResult) -> str:
    people = result.individuals
    if not people.differ:
        return _best_for_all(result)
    ranked = sorted(people.shares.items(), key=lambda item: -item[1])
    shares = ", ".join(f"{name} {share:.0%}" for name, share in ranked if share)
    return (
        f"People differ, so no one model describes them all. The share that each fits best: "
        f"{shares}. The other figures treat them as one group, which inflates the lapse. "
        f"{_best_for_all(result)}"
    )


def _best_for_all(result: ConditionResult) -> str:
    if result.best == UNIFORM:
        return "No model predicts held-out answers better than uniform guessing."
    counts = {"participant": result.participants, "concept": result.concepts}
    if few := [counted(count, noun) for noun, count in counts.items() if count < ENOUGH_UNITS]:
        return (
            f"Best: {result.best}, but {' and '.join(few)} are too few to tell whether that is "
            f"more than chance. The intervals need at least {ENOUGH_UNITS}."
        )
    if result.rivals:
        text = f"but the intervals do not separate it from {', '.join(result.rivals)}"
    else:
        text = "and the intervals separate it from all others"
    close = f" For {', '.join(result.borderline)} this is borderline." if result.borderline else ""
    return f"Best: {result.best}, {text}.{close}"


def notes(comparison: Comparison) -> Iterator[str]:
    """How the numbers were made, and what they leave out."""
    predictions = comparison.predictions
    yield from comparison.notices
    yield from itertools.starmap(in_words, comparison.variations.items())
    reading = {
        "ratio": "P(query | examples) / P(query)",
        "predictive": "P(query | examples)",
    }[predictions.rule]
    yield (
        f"Made by gridmcmc {comparison.gridmcmc_version}. A model weighs each query by {reading} "
        f"(the {predictions.rule} rule). The noise, which is the chance that a cell of an image is "
        f"flipped, is {predictions.noise:g}."
    )
    if predictions.trials.source:
        yield f"Source of the stimuli: {predictions.trials.source}"
    yield (
        f"The best model has the largest held-out log likelihood. The {comparison.hold_out} are "
        "dealt into up to five folds, and each fold is scored with the lapse and sharpness that "
        "fit the others. The lapse and sharpness shown are those that fit all the answers."
    )
    yield (
        "Intervals are 95%, from Student's t and a jackknife over participants or concepts. Over "
        f"participants, the top-choice agreement takes {comparison.resamples} bootstrap resamples "
        f"instead (seed {comparison.seed}); no verdict rests on those. A verdict is borderline if "
        "it would change at 90% or at 97.5%. In a small study, an interval also allows for a "
        "participant who only guesses, and for slips that so few answers can hide."
    )
    yield (
        "People are said to differ if held-out participants are predicted better when each may "
        "follow any of the models than when all follow one, with a 95% interval above zero. In "
        "that test each person has a lapse and a sharpness of their own."
    )
    yield (
        "The noise ceiling is what the true choice probabilities would score against this many "
        "answers on average, so a model can pass it by chance. It is estimated from the answers "
        f"alone, and needs a mean of {LEAST_ANSWERS_A_TRIAL} answers a trial."
    )
    yield f"{GUESSING} So in every measure, all models are scored on the same answers."
    for model, ids in predictions.unanswered.items():
        if ids:
            yield (
                f"The {model} model guesses on {len(ids)} of {len(predictions.trials)} trials: "
                f"{', '.join(ids)}."
            )
    if flagged := [trial.id for trial in predictions.trials if trial.flags]:
        yield f"These trials are flagged, and were kept: {', '.join(flagged)}."
    for reason, rows in comparison.left_out.items():
        yield f"Rows left out ({reason}): {rows}."


def model_notes(predictions: Predictions) -> Iterator[str]:
    for label in predictions.probabilities:
        settings = predictions.settings.get(label)
        described = f" Settings: {strict_json(settings)}" if settings else ""
        yield f"Model {label}: {model_line(predictions, label)}{described}"
