"""The likelihood, its gradient and its curvature, against plain sums and closed forms."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from gridmcmc import Parameter
from gridmcmc.stats import curvature, variation_fit
from gridmcmc.stats.answering import Softmax, YesOrNo, choice_chances
from gridmcmc.stats.answers import Answers, Menus
from gridmcmc.stats.likelihood import Grouping, Likelihood, Task
from gridmcmc.stats.optimiser import peak
from gridmcmc.stats.parameters import Scale
from gridmcmc.stats.predictors import Asked, Memory

WAYS = [Softmax(has_bias=True), Softmax(is_open=True), YesOrNo(), YesOrNo(is_listing=True)]


def random_task(answering, seed=0, count=60):
    """Eight menus, two rooms and four people. The model raises a table to some power."""
    rng = np.random.default_rng(seed)
    width = {Softmax(is_open=True): 1, YesOrNo(): 2}.get(answering, 3)
    slots = np.arange(8).repeat(2) if width == 2 else np.arange(8 * width)
    menus = Menus(np.full(8, width), slots, np.full(8 * width, -np.log(max(width, 2))))
    option, table = rng.integers(0, 8 * width, count), rng.uniform(0.05, 0.95, 24)
    item = menus.menu[option]
    answers = Answers(
        menus=menus,
        option=option,
        count=rng.random(count),
        item=item,
        group=item,
        group_name="",
        labels={},
    )

    def ask(values, slots):
        beliefs = table[slots] ** values["power"]
        return beliefs if isinstance(answering, YesOrNo) else np.log(beliefs)

    rooms = Grouping(rng.integers(0, 2, count), 2, ["lapse"], 1.0)
    people = Grouping(np.arange(count) % 4, 4, ["power", "lapse"], np.array([0.2, 0.5]))
    predictor = Asked(ask, Scale({"power": Parameter(1.0, 0)}))
    return Task(answers, predictor, answering, (rooms, people)), table


def test_values_stay_within_their_limits_and_come_back():
    limits = [(0.3, 0, 1), (5, 2, np.inf), (-1, -np.inf, 4), (70, -np.inf, np.inf)]
    scale = Scale({str(i): Parameter(*row) for i, row in enumerate(limits)})
    coordinates = np.random.default_rng(0).normal(size=(50, 4))
    values, (start, least, most) = scale.values(coordinates), np.transpose(limits)
    assert np.all((least < values) & (values < most))
    assert scale.values(np.zeros(4)).tolist() == start.tolist()
    assert scale.coordinates(values) == pytest.approx(coordinates)
    change = (scale.values(coordinates + 1e-6) - scale.values(coordinates - 1e-6)) / 2e-6
    assert scale.slopes(values) == pytest.approx(change, rel=1e-5)


def test_each_answer_is_scored_with_the_parameters_of_its_own_cells():
    task, table = random_task(Softmax())
    point = np.random.default_rng(1).normal(size=13)
    (power, sharpness, lapse), by_room, by_person = point[:3], point[3:5], point[5:].reshape(4, 2)
    expected = []
    for option, room, person in zip(
        task.answers.option, *(g.cell for g in task.groupings), strict=True
    ):
        own = np.exp(2 * (power + 0.2 * by_person[person, 0]))
        slips = expit(np.log(1 / 9) + 2 * (lapse + by_room[room] + 0.5 * by_person[person, 1]))
        chances = choice_chances(table.reshape(8, 3) ** own, 1 / 3, slips, np.exp(2 * sharpness))
        expected.append(np.log(chances.ravel()[option]))
    assert Likelihood(task).scored(point).logs == pytest.approx(expected)
    kept = np.arange(60) % 3 == 0
    assert Likelihood(task, kept).scored(point).logs == pytest.approx(np.array(expected)[kept])


@pytest.mark.parametrize("answering", WAYS)
def test_the_gradient_and_the_curvature_match_central_differences(answering):
    task, _ = random_task(answering)
    likelihood, size = Likelihood(task), len(task.parameter_at)
    point, steps = np.random.default_rng(2).normal(0, 0.3, size), 1e-4 * np.eye(size)
    values, gradients = (
        np.array([likelihood.loss(point + h)[i] - likelihood.loss(point - h)[i] for h in steps])
        for i in (0, 1)
    )
    assert likelihood.loss(point)[1] == pytest.approx(values / 2e-4, abs=2e-3)
    found = curvature.observed(likelihood, point, has_people=True)
    assert found == pytest.approx(gradients / 2e-4, abs=0.02)


@pytest.mark.parametrize("answering", WAYS)
def test_nothing_near_the_peak_is_higher(answering):
    likelihood = Likelihood(random_task(answering)[0])
    point = peak(likelihood)
    nearby = point + np.random.default_rng(3).normal(0, 0.02, (30, len(point)))
    assert likelihood.loss(point)[0] < min(likelihood.loss(row)[0] for row in nearby)


def test_a_held_out_answer_has_no_say_in_how_others_are_predicted():
    task, _ = random_task(Softmax())
    is_held, option = np.arange(60) < 12, task.answers.option.copy()
    option[:6] += 1 - 3 * (option[:6] % 3 == 2)
    changed = replace(task, answers=replace(task.answers, option=option))
    ours, theirs = (variation_fit._predict(each, True, is_held).logs for each in (task, changed))
    assert ours[6:].tolist() == theirs[6:].tolist()
    assert np.all(ours[:6] != theirs[:6])


def test_a_coins_interval_is_the_textbooks():
    menus, one = Menus.of(np.array([2]), np.arange(2)), np.zeros(2, int)
    answers = Answers(
        menus=menus,
        option=np.arange(2),
        count=np.array([700.0, 300]),
        item=one,
        group=one,
        group_name="",
        labels={},
    )

    class Plain(Softmax):
        parameters = {}  # noqa: RUF012

    coin = Asked(
        lambda values, slots: np.log([1 - values["p"], values["p"]])[slots],
        Scale({"p": Parameter(0.5, 0, 1, spread=10)}),
    )
    task = Task(answers, coin, Plain(has_lapse=False))
    point = peak(likelihood := Likelihood(task))
    ends = expit(np.log(3 / 7) + np.array([0, -1.96, 1.96]) / np.sqrt(1000 * 0.3 * 0.7))
    for precision in (curvature.observed(likelihood, point), curvature.expected(likelihood, point)):
        [found] = curvature.estimates(task, point, precision, np.empty((1, 0), int), 0)
        assert (found["p"].value, found["p"].low, found["p"].high) == pytest.approx(ends, abs=1e-4)


def test_a_memory_forgets_what_was_used_least_lately(monkeypatch):
    monkeypatch.setattr("gridmcmc.stats.predictors._MOST_RESULTS", 6)
    memory, asked = Memory(), []
    for setting in "abcadaeab":
        found = memory.recall(setting, [1, 2, 1], lambda items, s=setting: asked.append(s) or items)
        assert found == [1, 2, 1]
    assert "".join(asked) == "abcdeb"
