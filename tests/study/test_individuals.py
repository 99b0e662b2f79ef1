"""Which model fits each simulated participant, where the truth is planted."""

from dataclasses import replace

import numpy as np
import pytest

from gridmcmc import Choices, build_trials, compare_models, predict_trials, simulate_choices
from gridmcmc.study.comparison.conditions import checked_studies
from gridmcmc.study.comparison.individuals import gain_of_mixing
from gridmcmc.study.design.predictions import candidates
from gridmcmc.study.design.selection import as_answers
from gridmcmc.study.report.text import verdict


@pytest.fixture(scope="module")
def predictions():
    """Made-up models: "blurred" is a flatter "first", and "other" has nothing to do with either."""
    first, other, blur = np.random.default_rng(0).dirichlet([0.15] * 9, (3, 20))
    own = {"first": first, "blurred": 0.6 * first + 0.4 * blur, "other": other}
    return predict_trials(build_trials(infer_concepts=False)[::3], models=[], own=own)


def one_condition(predictions, groups, seed=0):
    """Each group is (model, lapse, size). The participants of group n are numbered from 100 n."""
    answers = []
    for n, (model, lapse, size) in enumerate(groups):
        drawn = simulate_choices(
            predictions, model, participants=size, lapse=lapse, seed=9 * seed + n
        )
        answers += [
            replace(a, participant=a.participant + 100 * n, condition="all") for a in drawn.answers
        ]
    return Choices(tuple(answers), simulated=True)


def test_two_kinds_of_people_are_told_apart(predictions):
    choices = one_condition(predictions, [("first", 0.1, 20), ("other", 0.1, 20)])
    comparison = compare_models(choices, predictions, resamples=100)
    result = comparison.conditions["all"]
    people = result.individuals
    assert people.differ and verdict(result).startswith("People differ")
    assert people.shares["other"] == 0.5 and "other 50%" in verdict(result)
    assert result.scores["other"].lapse > 0.3 > 0.2 > people.fits["other"][0]

    table = comparison.to_frame("participants")
    chosen = table[table["best"] & (table["model"] == "other")]
    assert chosen["participant"].tolist() == list(range(100, 120))
    assert len(table) == 40 * 4 and set(table["answers"]) == {20} and table["simulated"].all()
    guessing = table[table["model"] == "uniform"]["log_likelihood"]
    assert guessing.tolist() == pytest.approx([-20 * np.log(9)] * 40)
    for model, total in table.groupby("model")["log_likelihood"].sum().items():
        assert total / 800 == pytest.approx(result.scores[model].log_likelihood.value)


@pytest.mark.parametrize(
    "groups", [[("first", 0.1, 40)], [("first", 0.02, 20), ("first", 0.5, 15), ("uniform", 1, 5)]]
)
def test_careless_people_are_not_taken_for_another_models(predictions, groups):
    alarms = 0
    for seed in range(20):
        choices = one_condition(predictions, groups, seed)
        study = checked_studies(choices, predictions.trials, "participants")["all"]
        alarms += (
            gain_of_mixing(
                as_answers(study, predictions.trials, "participants"), candidates(predictions)
            ).low
            > 0
        )
    assert alarms <= 2  # at the stated 2.5%, three or more in 20 have a chance of 1%


def test_too_few_people_are_never_said_to_differ(predictions):
    choices = one_condition(predictions, [("first", 0, 2), ("other", 0, 2)])
    people = compare_models(choices, predictions, resamples=100).conditions["all"].individuals
    assert (people.gain, people.differ, people.shares["other"]) == (None, False, 0.5)
