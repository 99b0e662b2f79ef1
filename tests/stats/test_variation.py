"""Parameters for each condition and participant, on simulated people whose own are planted."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit, logit, logsumexp
from scipy.stats import norm

import gridmcmc as g
from pinned_studies import N, Near
from support import run, run_json


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Inky(g.Model):
    name, chance = "inky", 0.5
    free_parameters = {"chance": (0, 1)}  # noqa: RUF012

    def log_evidence(self, images, noise):
        return float(np.log(np.where(np.asarray(images), self.chance, 1 - self.chance)).sum())


@pytest.fixture(scope="module")
def predictions():
    rows = np.random.default_rng(0).dirichlet([0.1] * 9, 60)
    return g.predict_trials(g.build_trials(infer_concepts=False), models=[], own={"mine": rows})


def choices_of(predictions, lapses, seed=0):
    answers = [
        replace(answer, participant=person)
        for person, lapse in enumerate(lapses)
        for answer in g.simulate_choices(
            predictions,
            "mine",
            participants=1,
            per_participant=60,
            lapse=lapse,
            seed=1000 * seed + person,
        ).answers
    ]
    return g.Choices(tuple(answers), simulated=True)


def likeliest_spread(predictions, choices):
    """Of normal logits of lapses, by summing over a grid of them."""
    rows = dict(
        zip([t.id for t in predictions.trials], predictions.probabilities["mine"], strict=True)
    )
    chances = np.reshape([rows[a.trial_id][a.choice] for a in choices.answers], (-1, 60, 1))
    x = np.linspace(-8, 6, 141)
    logs = np.log((1 - expit(x)) * chances + expit(x) / 9).sum(1)

    def loss(point):
        return -logsumexp(logs + norm.logpdf(x, *point), axis=1).sum()

    return minimize(loss, [-1, 1], method="Nelder-Mead").x[1]


def varied(predictions, lapses, seed=0):
    choices = choices_of(predictions, lapses, seed)
    return g.compare_models(choices, predictions, resamples=100, vary="participant").variations[
        "mine"
    ]


def drawings(chances, conditions=None, each=15, seed=0):
    cells = np.random.default_rng(seed).random((len(chances), each, 2, 2))
    images = g.read_images((cells < np.reshape(chances, (-1, 1, 1, 1))).reshape(-1, 2, 2))
    table = pd.DataFrame({"participant": np.arange(len(images)) // each, "image": images.texts()})
    return table.assign(condition=np.repeat(conditions, each)) if conditions else table


def judgments(lapses, conditions, seed=0):
    rng = np.random.default_rng(seed)
    rows = [
        (person, condition, shown, x + 1, int(rng.random() < (1 - lapse) * belief + lapse / 2))
        for person, (lapse, condition) in enumerate(zip(lapses, conditions, strict=True))
        for shown in rng.choice(N, 5, replace=False) + 1
        for x, belief in enumerate(Near().with_parameters({"width": 2}).probabilities([shown]))
    ]
    return pd.DataFrame(rows, columns=["participant", "condition", "set", "target", "response"])


def test_each_persons_lapse_and_their_spread_come_back(predictions):
    lapses = expit(np.random.default_rng(1).normal(-1.2, 1.2, 40))
    found = varied(predictions, lapses)
    rows = found.to_frame().query("parameter == 'lapse'").dropna()
    assert found.is_better and found.simulated
    # The normal approximation makes a spread about a tenth too small, as the manual says.
    ratio = found.spreads["lapse"] / likeliest_spread(predictions, choices_of(predictions, lapses))
    assert 0.85 < ratio < 1.05
    assert found.spreads["sharpness"] < found.spreads["lapse"] / 3
    assert ((rows["low"] < lapses) & (lapses < rows["high"])).sum() >= 30  # 0.2% at a rate of 90%
    assert logit(rows["value"]).std() < found.spreads["lapse"]
    typical = found.conditions["all"]["lapse"]
    assert typical.low < expit(logit(lapses).mean()) < typical.high


def test_people_who_are_alike_are_pooled_and_gain_nothing(predictions):
    found = varied(predictions, [0.3] * 30)
    assert not found.is_better
    assert abs(found.gain.value) < 0.005
    # Fitted alone, 60 answers would leave lapses with a standard deviation of 0.08.
    assert np.std([row["all"]["lapse"].value for row in found.participants.values()]) < 0.03


@pytest.mark.slow
def test_a_gain_is_seldom_claimed_where_there_is_none(predictions):
    alarms = sum(varied(predictions, [0.3] * 8, seed).is_better for seed in range(20))
    assert alarms <= 2  # at the stated 2.5%, three or more in 20 have a chance of 1%


def test_a_grid_models_own_parameter_by_condition_and_person():
    chances = [*expit(np.linspace(-2, 0, 8)), *expit(np.linspace(0, 2, 8))]
    table = drawings(chances, ["low"] * 8 + ["high"] * 8)
    result = g.fit(table, Inky(), noise=0, folds=0, vary=["participant=chance", "condition"])
    found = result.variations["inky"]
    assert found.varies == {"condition": ("chance", "lapse"), "participant": ("chance",)}
    for condition, truth in {"low": expit(-1), "high": expit(1)}.items():
        typical = found.conditions[condition]["chance"]
        assert typical.low < truth < typical.high < typical.low + 0.3
    own = [
        found.participants[str(p)]["high" if p > 7 else "low"]["chance"].value for p in range(16)
    ]
    assert np.corrcoef(own, chances)[0, 1] > 0.9
    assert found.is_better


def test_a_conditions_parameters_are_those_of_a_fit_to_it_alone():
    table = drawings([0.2] * 10 + [0.45] * 10, ["a"] * 10 + ["b"] * 10, each=40)
    found = g.fit(table, Inky(), noise=0, folds=0, vary="condition=chance").variations["inky"]
    for condition, rows in table.groupby("condition"):
        alone = g.fit(rows, Inky(), noise=0, folds=0).parameters["inky"]["chance"]
        assert found.conditions[condition]["chance"].value == pytest.approx(alone.value, abs=0.01)


@pytest.mark.parametrize("model", [Near(), pytest.param("fitted", marks=pytest.mark.slow)])
def test_the_number_games_lapse_by_condition(model):
    table = judgments([0.05] * 10 + [0.7] * 10, ["calm"] * 10 + ["rushed"] * 10)
    learners = 1 if model == "fitted" else None
    result = g.number.fit(table, model, n=N, folds=2, learners=learners, vary="condition=lapse")
    calm, rushed = (result.variation.conditions[name]["lapse"] for name in ("calm", "rushed"))
    assert result.variation.is_better
    assert calm.high < 0.35 < 0.5 < rushed.value < 0.85
    assert result.evaluation.intervals_over == ("set", "participant")


def test_a_cell_goes_no_further_than_a_pooled_fit_may():
    class Guarded(Inky):
        def log_evidence(self, images, noise):
            assert abs(logit(self.chance)) < 15.1
            return super().log_evidence(images, noise)

    table = drawings([0.1, 0.2], ["a", "b"], each=200).assign(participant="only")
    found = g.fit(table, Guarded(), noise=0, folds=0, vary="condition").variations["inky"]
    assert found.gain.low < found.gain.value < found.gain.high


def test_ctrl_c_keeps_the_pooled_fit():
    def stop(task, done, total):
        if task.startswith("varying"):
            raise KeyboardInterrupt

    for fit in (
        partial(g.fit, drawings([0.3] * 4), Inky(), noise=0),
        partial(g.number.fit, judgments([0.1] * 4, ["a"] * 4), Near()),
    ):
        with pytest.raises(g.Interrupted) as stopped:
            fit(folds=2, vary="participant", progress=stop)
        assert stopped.value.partial.to_frame()["value"].notna().sum() >= 2


def test_two_spellings_of_a_condition_are_named():
    table = drawings([0.3] * 3, ["fast", "slow", "Slow."])
    with pytest.warns(g.Notice, match="condition almost alike .'slow' and 'Slow.'"):
        g.fit(table, "pixel", noise=0, folds=0, vary="condition")


def test_pooled_conditions_are_named():
    conditions = ["a", "a", "b", "b"]
    with pytest.warns(g.Notice, match=r"2 conditions \['a', 'b'\] are pooled.*--vary condition"):
        assert g.fit(drawings([0.3] * 4, conditions), "patch", noise=0, folds=0).notices
    with pytest.warns(g.Notice, match="are pooled"):
        g.number.fit(judgments([0.1] * 4, conditions), Near(), folds=2)


@pytest.mark.parametrize(
    ("vary", "change", "message"),
    [
        ("person", {}, "Use one of: condition, participant"),
        (["participant", "participant=lapse"], {}, "participant twice"),
        ([3], {}, "Give condition or participant"),
        ("participant=lapze", {}, "no parameter is called 'lapze'"),
        ("condition", {}, "need a column `condition` with two or more values"),
        ("condition", {"condition": ["a", "b", ""] * 20}, "no empty cell"),
        ("participant", {"participant": range(60)}, "each participant answered one item"),
    ],
)
def test_what_cannot_vary_is_refused(vary, change, message):
    with pytest.raises(g.InputError, match=message):
        g.fit(drawings([0.3] * 4).assign(**change), Inky(), vary=vary)


def test_too_many_values_are_refused_before_any_fit():
    class Unasked(Inky):
        def log_evidence(self, images, noise):
            raise AssertionError

    with pytest.raises(g.InputError, match="4,200 values, and the limit is 4,000"):
        g.fit(
            pd.DataFrame({"participant": np.arange(2800) // 2, "image": "10/00"}),
            Unasked(),
            vary="participant",
        )


def test_the_commands_print_and_save_the_parameters(capsys, predictions):
    names = ["[red]", "=1+1"]
    drawings([0.2, 0.3, 0.7, 0.8], names * 2).to_csv("drawn.csv", index=False)
    judgments([0.1] * 4, names * 2).to_csv("judged.csv", index=False)
    for words in (
        ["fit", "drawn.csv", "--model", "patch", "--noise", 0],
        ["number", "fit", "judged.csv", "--model", "mao", "--n", N],
    ):
        flags = ["--folds", 2, "--vary", "condition=lapse", "--varied", "varied.csv"]
        code, out, _ = run(capsys, *words, *flags)
        assert code == 0 and "parameters for each condition" in out and "[red]" in out
        assert set(pd.read_csv("varied.csv")["condition"]) == {"[red]", "'=1+1"}
    code, _, err = run(capsys, "fit", "drawn.csv", "--vary", "condition", "--varied", "judged.csv")
    assert code == 2 and "judged.csv exists" in err


@pytest.mark.slow
def test_a_report_holds_the_parameters(capsys, tmp_path):
    trials = g.build_trials(infer_concepts=False)[::10]
    trials.save("trials.json")
    words = ["--trials", "trials.json", "--models", "pixel"]
    flags = ["--participants", 6, "--sharpness", 0.5, "--out", "a.csv"]
    run_json(capsys, "simulate", "--trials", "trials.json", "--model", "pixel", *flags)
    expected = g.simulate_choices(
        g.predict_trials(trials, models="pixel"), "pixel", participants=6, temperature=2
    )
    assert pd.read_csv("a.csv")["choice"].tolist() == [a.choice for a in expected.answers]
    found = run_json(capsys, "compare", "a.csv", *words, "--vary", "participant", "--out", "report")
    assert len(found["variations"]["pixel"]["participants"]) == 6
    score = found["conditions"]["pixel"]["scores"]["pixel"]
    assert score["sharpness"] * score["temperature"] == pytest.approx(1)
    assert pd.read_csv("report/varied.csv")["simulated"].tolist() == [True] * 14
    assert "parameters for each participant" in (tmp_path / "report/report.html").read_text()
    run_json(capsys, "compare", "a.csv", *words, "--out", "report")
    assert not (tmp_path / "report/varied.csv").exists()
