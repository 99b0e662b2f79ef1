"""Whether a model is being scored on the answers that it was fitted to."""

from collections.abc import Iterator, Mapping
from typing import Any

from gridmcmc.grid.fitting.observations import choice_digests
from gridmcmc.study.design.choices import Choices
from gridmcmc.study.design.predictions import Predictions


def reuse_of_answers(choices: Choices, predictions: Predictions) -> Iterator[str]:
    """A sentence for each model that was fitted to choices in any of these trials."""
    trials, people = choice_digests(
        (answer.participant, (answer.trial_id, answer.choice)) for answer in choices.answers
    )
    for label, settings in predictions.settings.items():
        known_trials, known_people = (
            set(_digests(settings, key)) for key in ("trials", "participants")
        )
        if same := sum(person in known_people for person in people):
            yield (
                f"The model {label} was fitted to the answers of {same} of these {len(people)} "
                "participants, so its scores are not held out and flatter it. `gridmcmc fit` gives "
                "its held-out score."
            )
        elif shared := len(trials & known_trials):
            yield (
                f"The model {label} was fitted to choices in {shared} of these trials. No "
                "participant's answers are the same as a whole, but any single answers that it "
                "was fitted to flatter its scores."
            )


def _digests(settings: Any, key: str) -> Iterator[str]:
    """Also of the fitted models inside a mixture."""
    if isinstance(settings, Mapping):
        if isinstance(facts := settings.get("fitted_to"), Mapping):
            yield from str(facts.get(key, "")).split()
        for inner in settings.values():
            yield from _digests(inner, key)
