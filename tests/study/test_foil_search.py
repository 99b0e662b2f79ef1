"""The search for foils, against brute force and against the models' own answers."""

import itertools
import math

import numpy as np
import pytest
from scipy import optimize

from gridmcmc import InputError, Interrupted, Model, TrialSet, predict_trials, search_foils
from gridmcmc.study.design.separation import best_design, separations
from support import FIXTURES, run, run_json

TRIALS = TrialSet.load(FIXTURES / "trials-v1.json")


class SameInk(Model):
    """It has only the one method. Images like to have the same amount of ink."""

    name = "ink"

    def log_evidence(self, images, noise):
        return -float(np.var(np.sum(images, axis=(1, 2)))) - np.size(images)


def plain_separation(true, rival):
    people = 0.9 * true + 0.1 / true.shape[1]

    def loss(fit):
        tempered = rival ** (1 / fit[1])
        answers = (1 - fit[0]) * tempered / tempered.sum(1, keepdims=True) + fit[0] / true.shape[1]
        return (people * np.log(people / answers)).sum(1).mean()

    bounds = [(0.001, 1), (1 / 8, 64)]
    return min(optimize.minimize(loss, [0.1, t], bounds=bounds).fun for t in (0.3, 1, 10))


def test_the_search_is_among_the_best_of_all_designs():
    weights = np.random.default_rng(1).normal(0, 1.5, (2, 3, 4))

    def score(design):
        return math.prod(separations(weights, np.array(design))[0].values())

    allowed, start = np.ones((3, 4)), np.array([[0, 1]] * 3)
    allowed[2, 3] = 0
    foils = itertools.product([1, 2, 3], [1, 2, 3], [1, 2])
    scores = sorted(score([[0, foil] for foil in design]) for design in foils)
    found = best_design(weights, allowed, start, lambda *_: None)
    assert found[:, 0].tolist() == [0, 0, 0] and found[2, 1] != 3
    assert score(start) < scores[-3] <= score(found)


def test_a_difference_that_the_temperature_absorbs_separates_nothing():
    weights = np.random.default_rng(0).normal(size=(5, 4))
    values, _ = separations(np.array([weights, 2 * weights]), np.array([[0, 1, 2, 3]] * 5))
    assert max(values.values()) < 1e-9


@pytest.mark.parametrize("rule", ["ratio", "predictive"])
def test_new_trials_are_sound_and_separate_the_models_as_stated(rule, tmp_path):
    models = ["pixel", SameInk()]
    found = search_foils(TRIALS, models, candidates=12, rule=rule)
    for old, new in zip(TRIALS, found.trials, strict=True):
        assert (new.examples, new.queries[new.target]) == (old.examples, old.queries[old.target])
        assert len(set(new.queries)) == 3 and not new.flags and not new.was_edited
        assert (new.id == old.id) == (new.queries == old.queries)
    found.trials.save(tmp_path / "trials.json")
    for trials, stated in (TRIALS, found.before), (tmp_path / "trials.json", found.after):
        answers = predict_trials(trials, models=models, rule=rule).probabilities
        for (true, rival), value in stated.items():
            truth = plain_separation(np.array(answers[true]), np.array(answers[rival]))
            assert value == pytest.approx(truth, abs=0.002)  # the search fits on a grid
    assert math.prod(found.after.values()) > 2 * math.prod(found.before.values())


def test_the_command_saves_the_searched_trials(capsys, tmp_path):
    words = ["trials", "--stimuli", FIXTURES / "stimuli-v1.json", "--ways", 3, "--no-inference"]
    search = ["--separate", "pixel", "chunk", "--candidates", 5]
    found = run_json(capsys, *words, *search, "--out", tmp_path / "t.json", "--threads", 1)
    assert [(r["model"], r["rival"]) for r in found["search"]["separations"]] == [
        ("pixel", "chunk"),
        ("chunk", "pixel"),
    ]
    saved = TrialSet.load(tmp_path / "t.json")
    assert [trial.id for trial in saved] == [trial["id"] for trial in found["trials"]]
    assert any(name.startswith("near ") for trial in saved for name in trial.query_concepts)
    assert run_json(capsys, *words, *search, "--threads", 2)["trials"] == found["trials"]
    assert "Add --separate" in run(capsys, *words, "--candidates", 5)[2]


def test_one_model_cannot_be_separated():
    with pytest.raises(InputError, match="from 2 to 6"):
        search_foils(TRIALS, ["pixel"])


def test_ctrl_c_keeps_the_concepts_so_far():
    def stop_at_the_second(task, done, total):
        if done == 1:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stopped:
        search_foils(TRIALS, ["pixel", SameInk()], candidates=3, progress=stop_at_the_second)
    assert [trial.concept for trial in stopped.value.partial.trials] == [TRIALS[0].concept]
