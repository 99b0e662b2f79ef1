"""Intervals, folds and ties, against closed forms and simulated studies."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import gridmcmc as g
from gridmcmc.stats.folds import deal
from gridmcmc.stats.people import best_of, best_shares
from gridmcmc.stats.scores import mean_score, statistic_scores


@pytest.fixture(scope="module")
def trials():
    return g.build_trials(infer_concepts=False)[::12]


def test_a_mean_has_students_interval_over_its_units():
    values, units = np.random.default_rng(0).normal(size=(12, 5)), np.arange(60) // 5
    means = values.mean(1)
    expected = stats.t.interval(0.95, 11, means.mean(), stats.sem(means))
    score = mean_score(values.ravel(), np.ones(60), {"room": units})
    [same] = statistic_scores(lambda w: np.array([w @ values.ravel() / w.sum()]), {"room": units})
    assert score.interval("room") == pytest.approx(expected)
    assert same.interval("room") == pytest.approx(expected)
    assert (score * -2).interval("room") == pytest.approx([-2 * end for end in expected[::-1]])


def test_a_difference_is_paired():
    rng, units = np.random.default_rng(1), {"row": np.arange(30)}
    first = rng.normal(size=30)
    second = first + rng.normal(1, 0.1, 30)
    gap = (
        mean_score(second, np.ones(30), units) - mean_score(first, np.ones(30), units)
    ).estimate()
    assert (gap.low, gap.high) == pytest.approx(
        stats.ttest_rel(second, first).confidence_interval()
    )


def test_an_estimate_spans_every_kind_of_unit_that_there_are_several_of():
    rooms, days = np.divmod(np.arange(40), 8)
    units = {"room": rooms, "day": days, "year": 0 * days}
    score = mean_score(rooms + 0.01 * days, np.ones(40), units)
    assert (score.estimate().low, score.estimate().high) == score.interval("room")
    assert score.interval("year") is None


def test_units_are_dealt_whole_and_evenly_also_within_conditions():
    rng = np.random.default_rng(2)
    for _ in range(20):
        units = rng.integers(-50, 50, 200)
        table = pd.DataFrame({"unit": units, "condition": units % 3})
        table["fold"] = deal(units, 4, units % 3)
        assert table.groupby("unit")["fold"].nunique().max() == 1
        sizes = table.drop_duplicates().groupby(["condition", "fold"]).size().unstack()
        assert np.ptp(sizes.to_numpy(), axis=1).max() <= 1


def test_ties_are_shared_unless_they_are_with_guessing():
    totals = {"a": [-1, -1, -5, -3], "b": [-1, -2, -4, -3], "uniform": [-3, -3, -6, -3]}
    shares = best_shares({label: np.array(row) for label, row in totals.items()}, "uniform")
    assert shares == {"a": 0.375, "b": 0.375, "uniform": 0.25}
    assert best_of({"a": -1, "b": -1 + 1e-9}) == "a"


def test_fit_and_compare_share_the_people_of_twin_models_alike(trials):
    twins = {"first": "patch", "twin": "patch"}
    predictions = g.predict_trials(trials, models=twins)
    choices = g.simulate_choices(predictions, "twin", participants=10, lapse=0)
    comparison = g.compare_models(choices, predictions, resamples=100)
    shares = comparison.conditions["twin"].individuals.shares
    assert shares["first"] == shares["twin"] > 0.3
    best = comparison.to_frame("participants").groupby("model")["best"].sum()
    assert best["first"] == best["twin"] == 20 * shares["twin"]
    fitted = g.fit(choices, twins, trials=trials, noise=0, free=[], folds=2)
    assert fitted.best_shares == {"first": 0.5, "twin": 0.5}


def sure_of_the_first(trials):
    return g.predict_trials(trials, models=[], own={"sure": [[1] + [0] * 8] * len(trials)})


def true_log_likelihood(lapse):
    chances = np.array([1 - lapse + lapse / 9, *[lapse / 9] * 8])
    return chances @ np.log(chances)


@pytest.mark.parametrize(("people", "repeats"), [(5, 1), (5, 40), (12, 1)])
def test_people_who_all_answer_alike_do_not_settle_the_score(trials, people, repeats):
    answers = [g.Choice(p, "all", t.id, 0) for p in range(people) for t in trials] * repeats
    comparison = g.compare_models(g.Choices(tuple(answers)), sure_of_the_first(trials))
    score = comparison.conditions["all"].scores["sure"]
    # With a lapse of 0.05, one pilot of 60 answers in 15 has no slip.
    assert score.log_likelihood.over_participants[0] < true_log_likelihood(0.05)
    assert score.agreement.over_participants[0] < 0.9
    assert np.ptp(score.minus_best["log_likelihood"].over_participants) == 0


def test_nor_do_they_in_the_other_tasks():
    drawn = pd.DataFrame({"participant": [*"abcde"] * 4, "image": "1100/0000/0000"})
    judged = pd.DataFrame(
        [(p, shown, x, x % 2 == 0) for p in "abcde" for shown in (2, 4, 6) for x in (8, 9)],
        columns=["participant", "set", "target", "response"],
    )
    of_grid = g.fit(drawn, "patch").measures["patch"][0]
    of_numbers = g.number.fit(judged, "mao", n=10).evaluation.measure("log_loss")
    for loss in (of_grid, of_numbers):
        assert loss.high - loss.value > 0.4 * (loss.uniform - loss.value) > 0


def test_a_model_that_guesses_has_no_error():
    table = pd.DataFrame({"participant": [*"abc"], "image": ["11/00", "10/00", "00/00"]})
    loss = g.fit(table, "pixel").measures["pixel"][0]
    assert (loss.low, loss.high) == pytest.approx([4 * np.log(2)] * 2)


@pytest.mark.slow
@pytest.mark.parametrize("lapse", [0.03, 0.08])
def test_intervals_over_five_people_cover_the_truth_of_a_sure_model(trials, lapse):
    predictions, truth, hits = sure_of_the_first(trials), true_log_likelihood(lapse), 0
    for seed in range(150):
        choices = g.simulate_choices(predictions, "sure", participants=5, lapse=lapse, seed=seed)
        result = g.compare_models(choices, predictions, resamples=100).conditions["sure"]
        low, high = result.scores["sure"].log_likelihood.over_participants
        hits += low <= truth <= high
    assert hits >= 135  # at a true rate of 95%, fewer has a chance of 0.4%
