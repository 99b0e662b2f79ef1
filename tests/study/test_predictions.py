from dataclasses import replace

import pytest

from gridmcmc import InputError, Interrupted, Notice, TrialSet, classify_trials
from gridmcmc.study.design.predictions import predict_trials
from support import FIXTURES

TRIALS = TrialSet.load(FIXTURES / "trials-v1.json")
TABLE = FIXTURES / "predictions-v1.csv"
MINE = ((0.5, 0.25, 0.25), (0, 0.125, 0.875), None)


def test_a_table_joins_the_built_in_models():
    predictions = predict_trials(TRIALS, models=["pixel"], own=TABLE)
    pixel = classify_trials(TRIALS, model="pixel").probabilities
    assert predictions.probabilities == {"pixel": pixel, "mine": MINE}
    assert predictions.unanswered == {"pixel": (), "mine": ("square-1-fbd3a9",)}


def test_a_spreadsheets_table_takes_its_name_from_the_file(tmp_path):
    rows = [line.split(",")[1:4] for line in TABLE.read_text().splitlines()]
    text = "\n".join(map(";".join, rows)).replace("0.5", "50%").replace(".", ",")
    (tmp_path / "theirs.csv").write_text(text, encoding="utf-16")
    found = predict_trials(TRIALS, models=[], own=tmp_path / "theirs.csv")
    assert found.probabilities == {"theirs": MINE}


def test_saved_answers_stand_in_for_a_built_in_model_even_with_ids_like_formulas(tmp_path):
    trials = TrialSet(tuple(replace(trial, id=f"={trial.id}") for trial in TRIALS))
    predict_trials(trials, models=[], own={"pixel": MINE, "-x": MINE}).save(tmp_path / "p.csv")
    found = predict_trials(trials, models=["pixel"], own=tmp_path / "p.csv")
    assert found.probabilities == {"pixel": MINE, "-x": MINE}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2c02e3,0,0.5", "2c02e3,0,0.2", "'bar-1-2c02e3': the probabilities sum to 0.7"),
        ("2c02e3,0,0.5", "2c02e3,0,-0.5", "row 2, column 'probability'.* from 0 to 1"),
        ("2c02e3,0,0.5", "2c02e3,0,half", "'half' is not a number"),
        ("2c02e3,0,0.5", "2c02e3,0,", "2 probabilities for 3 queries"),
        ("2c02e3,0,", "2c02e3,3,", "from 0 to 2"),
        ("2c02e3,0,", "2c02e3,1,", "row 3.*Keep one"),
        ("2c02e3", "ffffff", "no trial has the id"),
        ("mine,square", "other,square", "has no row for choice 0"),
        ("0.0,ratio", "0.02,ratio", "noise 0.02, but the comparison has 0.0"),
        ("ratio", "predictive", "change --rule"),
        ("mine", "Uniform", "is taken"),
    ],
)
def test_a_faulty_table_is_refused(tmp_path, old, new, message):
    (tmp_path / "p.csv").write_text(TABLE.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        predict_trials(TRIALS, models=[], own=tmp_path / "p.csv")


def test_a_table_with_digests_opens():
    found = predict_trials(TRIALS, models=[], own=FIXTURES / "predictions-v1-images.csv")
    assert found.probabilities == {"mine": MINE}


@pytest.mark.parametrize("table", ["predictions-v1.csv", "predictions-v1-images.csv"])
def test_answers_for_a_trial_that_was_edited_since_are_refused(tmp_path, table):
    edited = replace(TRIALS[0], examples=TRIALS[1].examples)
    TrialSet((edited, *TRIALS[1:])).save(tmp_path / "trials.json")
    with pytest.warns(Notice, match="no longer match the digest"):
        trials = TrialSet.load(tmp_path / "trials.json")
    with pytest.raises(InputError, match="'bar-1-2c02e3' were edited"):
        predict_trials(trials, models=[], own=FIXTURES / table)


def test_answers_at_another_noise_level_are_refused():
    with pytest.raises(InputError, match="All its models share one"):
        predict_trials(TRIALS, own={"noisy": classify_trials(TRIALS, model="pixel", noise=0.1)})


def test_an_interruption_keeps_the_finished_models():
    def stop(task, done, total):
        if task.startswith("patch"):
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stopped:
        predict_trials(TRIALS, models=["pixel", "patch"], progress=stop)
    assert list(stopped.value.partial.probabilities) == ["pixel"]
