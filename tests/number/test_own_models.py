"""A user's own spaces and models, fitted to simulated people whose parameters are known."""

import numpy as np
import pandas as pd
import pytest

from gridmcmc import InputError, number
from gridmcmc.number import Family, HypothesisSpace, Intervals
from gridmcmc.number.fitting.parameter_fit import FreeModel, ParameterFit
from support import FIXTURES, run, run_json

N = 31
RULES = Family.multiples([2, 5, 7]) + Family.primes() + Family.sets({"mondays": range(1, 32, 7)})
DAYS = HypothesisSpace.of(N, [RULES, Intervals(scale=7)], [3, 1], name="days")
EVEN_DAYS = HypothesisSpace.of(N, [RULES, Intervals(scale=7)], name="days")
DAYS_FILE = """n = 31
[[family]]
multiples = [2, 5, 7]
primes = true
sets = { mondays = [1, 8, 15, 22, 29] }
[[family]]
intervals = true
scale = 7
"""


class Similarity(number.NumberModel):
    name, n = "similarity", N
    free_parameters = {"width": (0.1, 50)}  # noqa: RUF012

    def __init__(self, width=10.0):
        self.width = width

    def probabilities(self, examples):
        gaps = np.subtract.outer(np.arange(1, N + 1), examples)
        return np.exp(-np.abs(gaps).min(axis=1) / self.width)


def simulate(groups, seed=0, sets=30, targets=N):
    """Yes/no trials with lapse 0.2. `groups` has a model and a number of people for each."""
    random = np.random.default_rng(seed)
    concepts = [h.members for h in DAYS.hypotheses()]
    priors = [h.probability for h in DAYS.hypotheses()]
    drawn = (concepts[h] for h in random.choice(len(concepts), sets, p=priors))
    shown = sorted(
        {tuple(sorted(random.choice(c, 1 + i % 4).tolist())) for i, c in enumerate(drawn)}
    )
    rows = []
    for model, people in groups:
        noise = 0.05 if model.takes_noise else None
        beliefs = [p.probabilities for p in number.predict_sets(shown, model, noise=noise)]
        for person in range(people):
            for examples, belief in zip(shown, beliefs, strict=True):
                text = " ".join(map(str, examples))
                for x in random.choice(N, targets, replace=False):
                    yes = random.random() < 0.8 * belief[x] + 0.1
                    rows.append((f"{model.name} {person}", text, x + 1, int(yes), True))
    return pd.DataFrame(rows, columns=["participant", "set", "target", "response", "simulated"])


@pytest.fixture(scope="module")
def of_days():
    return number.read_responses(simulate([(DAYS, 15)]))


def covers(estimate, truth):
    """Within twice the interval, or about four standard errors."""
    return 2 * estimate.low - estimate.value < truth < 2 * estimate.high - estimate.value


def test_a_space_gives_back_its_parameters_and_can_be_stored(of_days, tmp_path):
    result = number.fit(of_days, EVEN_DAYS, folds=2)
    truth = {"noise": 0.05, "weight_1": 0.75, "lapse_2": 0.2, "lapse_yes_2": 0.5, "sharpness_2": 1}
    assert [name for name in truth if not covers(result.intervals[name], truth[name])] == []
    assert result.intervals["weight_1"].low > 0.5
    assert result.model.n == N
    result.model.save(tmp_path / "days.safetensors")
    stored = number.predict([8, 22], tmp_path / "days.safetensors", non_members=[15])
    direct = number.predict([8, 22], result.model, non_members=[15])
    assert stored.probabilities == pytest.approx(direct.probabilities, abs=1e-6)
    assert stored.settings["checksum"] == direct.settings["checksum"]
    assert stored.settings["fit"]["simulated"]


def test_version_1_of_a_fitted_space_still_opens():
    found = number.predict([8, 22], FIXTURES / "fitted-space-v1.safetensors").probabilities
    assert found == pytest.approx(np.loadtxt(FIXTURES / "fitted-space-v1-prediction.txt"), abs=1e-5)


@pytest.mark.slow
def test_the_true_space_beats_the_built_in_model_which_takes_one_learner(of_days):
    comparison = number.fit(of_days, ["fitted", EVEN_DAYS], folds=2)
    assert (comparison.best, comparison.people_differ) == ("days", False)
    assert comparison.minus_best["fitted"][1].low > 0
    assert len(comparison.fits["fitted"].model.parameters()["learners"]) == 1


@pytest.mark.slow
def test_intervals_cover_the_truth_at_about_their_rate():
    truth = {"noise": 0.05, "weight_1": 0.75, "lapse_1": 0.2, "lapse_3": 0.2}
    hits = []
    for seed in range(12):
        data = number.read_responses(simulate([(DAYS, 6)], seed), n=N)
        found = ParameterFit(FreeModel(EVEN_DAYS), data, lambda: None).intervals(0)
        hits += [found[name].low < value < found[name].high for name, value in truth.items()]
    assert sum(hits) >= 41  # of 48; at a rate of 95%, fewer has a chance of 0.2%


def test_people_of_two_models_are_told_apart():
    data = simulate([(DAYS, 20), (Similarity(2), 20)], targets=5)
    comparison = number.evaluate(data, {"days": EVEN_DAYS, "similarity": Similarity()}, folds=2)
    assert comparison.people_differ
    assert comparison.shares == pytest.approx({"days": 0.5, "similarity": 0.5}, abs=0.1)
    table = comparison.to_frame("participants")
    winners = table.loc[table.groupby("participant").log_likelihood.idxmax()]
    assert np.mean(winners.participant.str.split().str[0] == winners.model) >= 0.9
    for label, rows in table.groupby("model"):
        loss = comparison.evaluations[label].measure("log_loss").value
        assert -rows.log_likelihood.sum() / rows.answers.sum() == pytest.approx(loss)


def test_a_model_of_ones_own_gives_back_its_parameter(tmp_path):
    model = Similarity()
    result = number.fit(simulate([(Similarity(2), 5)]), model, folds=2)
    assert covers(result.intervals["width"], 2)
    # Sharpening an exponential only narrows it, so the data settle the ratio of the two.
    fitted = result.model.parameters()
    assert fitted["width"] / np.mean(fitted["sharpness"]) == pytest.approx(2, rel=0.2)
    assert (model.width, result.evaluation.settings["settings"]["width"]) == (10, 10)
    with pytest.raises(InputError, match="never code"):
        result.model.save(tmp_path / "mine.safetensors")


def test_a_participants_score_is_the_sum_over_their_listed_numbers():
    lists = pd.DataFrame({"subject": ["b", "a", "b"], "set": [4, 4, 9], "answer": ["4 5 6", 5, 7]})
    scores = number.evaluate(lists, Similarity(30)).participants

    def log_chance(example, x):
        weights = {y: np.exp(-abs(y - example) / 30) for y in range(1, N + 1) if y != example}
        return np.log(weights[x] / sum(weights.values()))

    assert [(s.participant, s.answers) for s in scores] == [("b", 3), ("a", 1)]
    expected = [log_chance(4, 5) + log_chance(4, 6) + log_chance(9, 7), log_chance(4, 5)]
    assert [s.log_likelihood for s in scores] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("changes", "options", "cause"),
    [
        ({"probabilities": lambda self, examples: [0.5]}, {}, "must give 31 probabilities"),
        ({"probabilities": lambda self, examples: [np.nan] * N}, {}, "from 0 to 1"),
        ({"probabilities": number.NumberModel.probabilities}, {}, r"method probabilities\("),
        ({"n": 1.5}, {}, "Mine: n is 1.5"),
        ({}, {"non_members": [1]}, r"method probabilities_given\("),
        ({}, {"noise": 0.1}, "no noise to set"),
    ],
)
def test_a_faulty_model_is_told_what_it_lacks(changes, options, cause):
    with pytest.raises(InputError, match=cause):
        number.predict([2], type("Mine", (Similarity,), changes)(), **options)


def test_the_built_in_models_have_the_methods_of_a_users():
    expected = number.predict([8, 22], DAYS, non_members=[15]).probabilities
    assert tuple(DAYS.probabilities_given([8, 22], [15])) == expected
    assert tuple(DAYS.probabilities([8, 22])) == number.predict([8, 22], DAYS).probabilities


@pytest.mark.slow
def test_the_commands(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "days.toml").write_text(DAYS_FILE)
    simulate([(DAYS, 5)], targets=8).to_csv("answers.csv", index=False)
    words = ["--folds", 2, "--participants", "people.csv", "--model", "mine=days.toml", "mao"]
    code, out, _ = run(capsys, "number", "fit", "--out", "best.safetensors", *words, "answers.csv")
    assert code == 0
    assert "The lowest loss is that of mine" in out
    assert "100%  mine" in out
    assert number.load_model("best.safetensors").name == "days"
    printed = run_json(capsys, "number", "evaluate", "answers.csv", *words)
    scores = [s["log_likelihood"] for m in printed["models"].values() for s in m["participants"]]
    assert pd.read_csv("people.csv").log_likelihood.tolist() == pytest.approx(scores)
    code, _, err = run(capsys, "number", "fit", "answers.csv", "--participants", "answers.csv")
    assert (code, "would replace answers" in err) == (2, True)
