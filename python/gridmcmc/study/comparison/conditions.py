"""From participants' choices to arrays, condition by condition."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from gridmcmc.errors import InputError, brief, located
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.options import require, whole_number
from gridmcmc.stats.answers import CONDITION, Answers, Label
from gridmcmc.study.design import selection
from gridmcmc.study.design.choices import MAX_CONDITIONS, Choice, Choices
from gridmcmc.study.design.selection import Study


def checked_studies(choices: Choices, trials: TrialSet, hold_out: str) -> dict[str, Study]:
    """The answers by condition, if each has enough of them to hold some out."""
    require("choices", choices, Choices, "from `read_choices` or `simulate_choices`")
    grouped: dict[str, list[Choice]] = {}
    for answer in choices.answers:
        grouped.setdefault(answer.condition, []).append(answer)
    if not 1 <= len(grouped) <= MAX_CONDITIONS:
        raise InputError(
            f"the responses have {len(grouped)} conditions, but must have from 1 to "
            f"{MAX_CONDITIONS}. Check the file, and which column holds the condition."
        )
    studies = {}
    for name in sorted(grouped):
        with located(f"condition {brief(name)}"):
            studies[name] = _study(grouped[name], trials)
            selection.folds_of(studies[name], selection.concept_indices(trials), hold_out)
    return studies


def all_answers(studies: Mapping[str, Study], trials: TrialSet, hold_out: str) -> Answers:
    joined = Study(*map(np.concatenate, zip(*studies.values(), strict=True)))
    answers = selection.as_answers(joined, trials, hold_out)
    conditions = Label.of([name for name, study in studies.items() for _ in study.choice])
    return replace(answers, labels={**answers.labels, CONDITION: conditions})


def _study(answers: Sequence[Choice], trials: TrialSet) -> Study:
    places = {trial.id: index for index, trial in enumerate(trials)}
    for answer in answers:
        if answer.trial_id not in places:
            raise InputError(
                f"no trial has the id {brief(answer.trial_id)}. Give the trials that were shown."
            )
        whole_number("a choice", answer.choice, 0, len(trials[places[answer.trial_id]].queries) - 1)
    return Study(
        np.array([answer.participant for answer in answers]),
        np.array([places[answer.trial_id] for answer in answers]),
        np.array([answer.choice for answer in answers]),
    )
