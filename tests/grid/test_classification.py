from types import SimpleNamespace

import numpy as np
import pytest

from brute_force import BruteForce
from gridmcmc import Grammar, InputError, Interrupted, Notice, classify, classify_trials
from support import GRID, run, run_json

MODELS = ["program", "chunk", "patch", "pixel"]
TRIALS = [SimpleNamespace(**trial) for trial in GRID["trials"]]
SMALL = {"sizes": {"GROW": [2, 3], "JUMP": [1]}, "directions": ["r", "d"], "max_length": 3}
EXAMPLES = ["110/000/000", "000/011/010"]
QUERIES = ["000/000/011", "100/100/000", "111/000/000", "000/110/010"]


@pytest.mark.filterwarnings("ignore::gridmcmc.Notice")
@pytest.mark.parametrize("rule", ["ratio", "predictive"])
@pytest.mark.parametrize("model", MODELS)
def test_reference_trials(model, rule):
    answers = classify_trials(TRIALS, model=model, rule=rule)
    assert answers.method == "exact"
    for trial, found in zip(GRID["trials"], answers.probabilities, strict=True):
        expected = trial[model][rule]
        assert found == (None if expected is None else pytest.approx(expected, abs=1e-9))


@pytest.mark.slow
@pytest.mark.parametrize("model", ["program", "chunk"])
def test_mcmc_estimates_the_exact_answer(model):
    trial = GRID["trials"][0]
    result = classify(trial["examples"], trial["queries"], model=model, method="mcmc")
    errors = np.array(result.standard_errors)
    assert 0 < errors.max() < 0.02
    assert np.all(
        np.abs(np.subtract(result.probabilities, trial[model]["ratio"])) < 5 * errors + 1e-4
    )


@pytest.mark.parametrize("rule", ["ratio", "predictive"])
def test_noisy_mcmc_matches_brute_force(rule):
    truth = BruteForce(3, 3, **SMALL)
    weights = np.array([truth.posterior([*EXAMPLES, query], 0.05)[0] for query in QUERIES])
    if rule == "ratio":
        weights /= [truth.posterior([query], 0.05)[0] for query in QUERIES]
    result = classify(EXAMPLES, QUERIES, grammar=Grammar(**SMALL), noise=0.05, rule=rule)
    assert result.method == "mcmc"
    differences = np.abs(result.probabilities - weights / weights.sum())
    assert np.all(differences < 5 * np.array(result.standard_errors) + 1e-6)


@pytest.mark.parametrize("method", ["exact", "mcmc"])
def test_order_does_not_matter(method):
    options = {"grammar": Grammar(**SMALL), "method": method}
    forward = classify(EXAMPLES, QUERIES, **options)
    backward = classify(EXAMPLES[::-1], QUERIES[::-1], threads=1, **options)
    assert forward.probabilities == pytest.approx(backward.probabilities[::-1], abs=1e-12)


def test_a_lone_trial_without_an_answer_falls_back():
    queries = ["000/000/000", "101/010/101"]
    with pytest.warns(Notice, match="Going on with noise 0.02"):
        result = classify(EXAMPLES, queries, grammar=Grammar(**SMALL))
    assert (result.noise, result.method) == (0.02, "mcmc")
    assert sum(result.probabilities) == pytest.approx(1)
    with pytest.warns(Notice, match="every query has zero probability"):
        result = classify(EXAMPLES, queries, grammar=Grammar(**SMALL), noise=0)
    assert (result.probabilities, result.choice) == (None, None)


def test_a_set_keeps_its_noise_and_lists_what_it_cannot_answer():
    with pytest.warns(Notice, match="every query zero probability"):
        answers = classify_trials(TRIALS, model="chunk")
    assert answers.noise == 0
    assert answers.unanswered == tuple(
        i for i, trial in enumerate(GRID["trials"]) if trial["chunk"]["ratio"] is None
    )


def test_ctrl_c_keeps_the_answered_trials():
    def stop_at_two(task, done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as caught:
        classify_trials(TRIALS, model="pixel", progress=stop_at_two)
    assert len(caught.value.partial.probabilities) == 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "exact", "noise": 0.1}, "--method mcmc"),
        ({"method": "network", "rule": "predictive"}, "ratio rule"),
        ({"model": "chunks"}, "Did you mean chunk"),
    ],
)
def test_what_cannot_be_done_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        classify(EXAMPLES, QUERIES, **options)


def test_the_command(capsys):
    trial = GRID["trials"][0]
    words = ["classify", "--examples", *trial["examples"], "--queries", *trial["queries"]]
    result = run_json(capsys, *words, "--model", "patch", "--rule", "predictive")
    assert result["probabilities"] == pytest.approx(trial["patch"]["predictive"], abs=1e-9)
    assert "query 4  0.9859" in run(capsys, *words, "--model", "pixel")[1]
    code, _, err = run(capsys, *words, "10/01")
    assert code == 2
    assert "query 10 (#./.#) is 2x2" in err


def test_a_slow_trial_shows_progress_before_it_is_answered():
    def stop(task, done, total):
        assert (done, total) == (0, len(TRIALS))
        raise KeyboardInterrupt

    with pytest.raises(Interrupted):
        classify_trials(TRIALS, noise=0.02, progress=stop)
