"""Simulated participants, who answer as a model does, except when they guess."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gridmcmc.errors import InputError, brief
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.options import checked_seed, one_of, real_number, require, whole_number
from gridmcmc.stats.answering import choice_chances
from gridmcmc.stats.arrays import Floats, Integers
from gridmcmc.study.design.arguments import checked_per_participant
from gridmcmc.study.design.choices import MAX_CONDITIONS, Choice, Choices
from gridmcmc.study.design.predictions import UNIFORM, Predictions, candidates, require_predictions
from gridmcmc.study.design.selection import Study, concept_indices

PARTICIPANTS = 108
LAPSE = 0.1
MAX_PARTICIPANTS = 10_000
MAX_ANSWERS = 500_000

# Participants are drawn in groups whose orders of all the trials take about 16 MB.
_GROUP_CELLS = 2_000_000


@dataclass(frozen=True)
class Design:
    """How simulated participants are tested, and how they stray from their model."""

    concepts: Integers  # of each trial
    per_participant: int
    lapse: float
    temperature: float

    @classmethod
    def checked(
        cls, trials: TrialSet, per_participant: int | None, lapse: float, temperature: float
    ) -> "Design":
        return cls(
            concept_indices(trials),
            checked_per_participant(per_participant, trials),
            real_number("lapse", lapse, 0, 1),
            real_number("temperature", temperature, 0.01, 100),
        )

    def checked_size(self, participants: object, conditions: int = 1) -> int:
        size = whole_number("the number of participants", participants, 1, MAX_PARTICIPANTS)
        if (answers := size * conditions * self.per_participant) > MAX_ANSWERS:
            raise InputError(
                f"a study would have {answers:,} answers, and the limit is {MAX_ANSWERS:,}. "
                "Give fewer participants, or fewer trials to each."
            )
        return size

    def draw(self, model: Floats, uniform: Floats, size: int, rng: np.random.Generator) -> Study:
        group = max(1, _GROUP_CELLS // len(self.concepts))
        trial = np.concatenate(
            [self._trials_of(min(group, size - done), rng) for done in range(0, size, group)]
        )
        chances = choice_chances(model, uniform, self.lapse, 1 / self.temperature)
        cumulative = chances.cumsum(1)[trial]
        choice = (cumulative <= rng.random((len(trial), 1)) * cumulative[:, -1:]).sum(1)
        return Study(np.arange(size).repeat(self.per_participant), trial, choice)

    def _trials_of(self, size: int, rng: np.random.Generator) -> Integers:
        """Nobody meets a concept again before they have met all the concepts."""
        shape, ordered = (size, len(self.concepts)), np.sort(self.concepts)
        by_concept = np.argsort(self.concepts + rng.random(shape), axis=1)
        turn = np.arange(len(ordered)) - np.searchsorted(ordered, ordered)
        first = np.argsort(turn + rng.random(shape), axis=1)[:, : self.per_participant]
        return np.take_along_axis(by_concept, first, axis=1).ravel()


def checked_conditions(model: str | Mapping[str, str]) -> Mapping[str, str]:
    conditions = {model: model} if isinstance(model, str) else model
    require("model", conditions, Mapping, "a model's name, or a dictionary of them by condition")
    whole_number("the number of conditions", len(conditions), 1, MAX_CONDITIONS)
    for condition, name in conditions.items():
        require("a model", name, str, "a model's name")
        if not (isinstance(condition, str) and condition.strip() and condition.isprintable()):
            raise InputError(f"a condition is named {brief(condition)}. Name it with a word.")
    return conditions


def simulate_choices(
    predictions: Predictions,
    model: str | Mapping[str, str],
    *,
    participants: int = PARTICIPANTS,
    per_participant: int | None = None,
    lapse: float = LAPSE,
    temperature: float = 1.0,
    seed: int = 0,
) -> Choices:
    """Draw simulated answers. On a trial that their model cannot answer, participants guess.

    Args:
        predictions: From `predict_trials`.
        model: One of those models or "uniform", which then names the condition too; or a model for
            each condition, such as {"static": "program", "rapid": "patch"}.
        participants: In each condition.
        per_participant: By default 20, or all the trials if there are fewer.
        lapse: The chance that an answer is a guess.
        temperature: Above 1 flattens the model's probabilities, and below 1 sharpens them.
        seed: The same seed gives the same answers.

    Returns:
        The `Choices`, marked as simulated.

    Example:
        >>> trials = gridmcmc.build_trials(infer_concepts=False)[::6]
        >>> predictions = gridmcmc.predict_trials(trials, models=["pixel"])
        >>> choices = gridmcmc.simulate_choices(predictions, "pixel", participants=8)
        >>> choices
        <Choices: 80 answers by 8 simulated participants>
    """
    require_predictions(predictions)
    conditions = checked_conditions(model)
    design = Design.checked(predictions.trials, per_participant, lapse, temperature)
    size, seed = design.checked_size(participants, len(conditions)), checked_seed(seed)
    models, answers = candidates(predictions), []
    for index, (condition, name) in enumerate(conditions.items()):
        source = models[name if name in models else one_of("model", name, models)]
        study = design.draw(source, models[UNIFORM], size, np.random.default_rng([seed, index]))
        answers += [
            Choice(index * size + participant, condition, predictions.trials[trial].id, choice)
            for participant, trial, choice in np.transpose(study).tolist()
        ]
    return Choices(tuple(answers), simulated=True)
