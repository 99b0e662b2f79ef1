"""What a comparison says in words, on the terminal and in its report alike."""

from collections.abc import Iterator

from gridmcmc.study.ceiling import LEAST_ANSWERS_A_TRIAL
from gridmcmc.study.comparison import Comparison, ConditionResult
from gridmcmc.study.intervals import ENOUGH_UNITS
from gridmcmc.study.predictions import UNIFORM
from gridmcmc.study.readers.account import counted

SIMULATED = "SIMULATED RESPONSES: no person gave these answers."
GUESSING = "A model that cannot answer a trial guesses there."

TITLES = {
    "log_likelihood": "Held-out log likelihood",
    "hellinger": "Hellinger distance",
    "agreement": "Same top choice",
}
READINGS = {
    "log_likelihood": "nats an answer; higher is better",
    "hellinger": "nothing fitted; lower is better",
    "agreement": "nothing fitted; higher is better",
}


def sample(result: ConditionResult) -> str:
    counts = {"participant": result.participants, "answer": result.answers, "trial": result.trials}
    return ", ".join(counted(count, noun) for noun, count in counts.items())


def verdict(result: ConditionResult) -> str:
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
    methods = ", ".join(
        f"{name} ({predictions.methods[name]})" for name in predictions.probabilities
    )
    yield f"Models: {methods}. Read-out: {predictions.rule}. Noise: {predictions.noise:g}."
    if predictions.trials.source:
        yield f"Source: {predictions.trials.source}"
    yield (
        f"The best model has the largest held-out log likelihood. The {comparison.hold_out} are "
        "dealt into up to five folds, and each fold is scored with the lapse and temperature that "
        "fit the others. The lapse and temperature shown are those that fit all the answers."
    )
    yield (
        "Intervals are 95%, from Student's t and a jackknife over participants or concepts. Over "
        f"participants, the top-choice agreement takes {comparison.resamples} bootstrap resamples "
        f"instead (seed {comparison.seed}); no verdict rests on those. A verdict is borderline if "
        "it would change at 90% or at 97.5%."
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
