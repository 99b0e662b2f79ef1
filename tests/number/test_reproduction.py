"""`reproduce number`, with few steps. The full recipe is tested in test_neural.py."""

import csv
import statistics

import pytest

from gridmcmc.errors import InputError, Interrupted
from gridmcmc.files import datasets
from gridmcmc.files.figures import save_figure
from gridmcmc.number.fitting.survey import read_survey
from gridmcmc.number.networks.training import train_number_network
from gridmcmc.reproduce.number import reproduce_number
from support import run, run_json, shared_data

WITHOUT_PEOPLE = [
    "figure1a-learning-curves",
    "figure1b-correlation",
    "figure1c-12",
    "figure1d-12-16",
    "figure3-embeddings",
    "figure4-1-5-13",
]
WITH_PEOPLE = ["figure2-human-12", "table3-survey-loss"]


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    def fetch(name):
        raise InputError(f"{name} could not be downloaded.")

    monkeypatch.setattr(datasets, "fetch", fetch)


def rows(path, **where):
    with path.open(newline="") as file:
        return [row for row in csv.DictReader(file) if where.items() <= row.items()]


@pytest.mark.slow
def test_the_tables_hold_what_separately_trained_networks_give(capsys, tmp_path, monkeypatch):
    survey = shared_data("mao-survey.csv")
    monkeypatch.setattr(datasets, "fetch", {"mao-survey": survey}.get)
    # Drawing is slow, and the next test draws the others.
    monkeypatch.setattr(
        "gridmcmc.study.report.folder.save_figure",
        lambda figure, path: (
            save_figure(figure, path) if path.stem in WITH_PEOPLE else path.touch()
        ),
    )
    words = ["--out", tmp_path, "--seeds", 2, "--seed", 4, "--steps", 20, "--format", "svg"]
    result = run_json(capsys, "reproduce", "number", *words)
    assert result["missing"] == []
    assert sorted(result["files"]) == sorted(map(str, tmp_path.iterdir()))
    assert {path.stem for path in tmp_path.glob("*.svg")} == {*WITHOUT_PEOPLE, *WITH_PEOPLE}

    networks = [train_number_network(width=3, steps=20, seed=seed).network for seed in (4, 5)]
    losses = [
        statistics.mean(
            -network._log_distributions([answer.prompt.examples])[0, x - 1]
            for answer in read_survey(survey).nonsense.answers
            for x in answer.numbers
        )
        for network in networks
    ]
    (row,) = rows(tmp_path / "table3-survey-loss.csv", prompts="nonsense", dimension="3")
    expected = [statistics.mean(losses), statistics.stdev(losses), 4.767]
    assert [float(row[key]) for key in ("mean", "deviation", "published")] == pytest.approx(
        expected, abs=1e-4
    )
    assert result["measures"]["nonsense_loss"][2]["mean"] == float(row["mean"])

    human = [train_number_network(width=7, steps=20, seed=s, survey=survey) for s in (4, 5)]
    f = [trained.network._distributions([[12]])[0] for trained in human]
    bars = [float(row["mean"]) for row in rows(tmp_path / "figure2-human-12.csv", model="n = 7")]
    assert bars == pytest.approx((f[0] / f[0].max() + f[1] / f[1].max()) / 2, abs=1e-4)


@pytest.mark.slow
def test_offline_it_makes_the_rest_and_says_what_is_missing(capsys, tmp_path):
    code, out, err = run(capsys, "reproduce", "number", "--out", tmp_path, "--seeds=1", "--steps=2")
    assert code == 0
    assert {path.stem for path in tmp_path.glob("*.pdf")} == {*WITHOUT_PEOPLE}
    for text in (out, err, (tmp_path / "notes.txt").read_text()):
        assert "Figure 2 and Table 3 need the survey" in text
    assert len(rows(tmp_path / "figure1c-12.csv", model="Bayesian model")) == 30
    assert rows(tmp_path / "figure4-1-5-13.csv", model="Bayesian model") == []


@pytest.mark.parametrize("words", [["--survey", "absent.csv"], ["--seeds", 0], ["--steps", 0]])
def test_bad_options_are_refused_before_any_work(capsys, tmp_path, words):
    code, _, err = run(capsys, "reproduce", "number", "--out", tmp_path / "out", *words)
    assert (code, list(tmp_path.iterdir())) == (2, [])
    assert words[0].lstrip("-") in err or words[1] in err


@pytest.mark.filterwarnings("ignore::gridmcmc.Notice")
def test_ctrl_c_stops_it(tmp_path):
    def progress(task, done, total):
        raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stop:
        reproduce_number(tmp_path, progress=progress)
    assert stop.value.partial == ()
