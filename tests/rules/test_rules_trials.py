"""Learning trial by trial, from tables and on the command line."""

import numpy as np
import pandas as pd
import pytest

from gridmcmc import InputError, Interrupted, rules
from gridmcmc.rules import ITEM, Learner, learn_trials
from rules.enumeration import SMALL, answers_by_trial, language_of, meanings, simulated_problem
from support import run, run_json

LANGUAGE = language_of(SMALL)
FEATURES = ["colour", "shape", "size"]
HUMANE = {
    "noise": 0.15,
    "base_rate": 0.2,
    "forgetting": 0.7,
    "sharpness": 0.6,
    "lapse": 0.3,
    "lapse_yes": 0.4,
    "exemplars": 3,
    "specificity": 0.8,
}


def close(expected):
    return pytest.approx(np.asarray(expected), abs=1e-8)


def table_of(names="ab", **values):
    """A table, and the right chance for each row."""
    random = np.random.default_rng(0)
    rows = [row for name in names for row in simulated_problem(random, name, **values)]
    return (table := pd.DataFrame(rows)), table.pop("truth").to_numpy()


def shown_in(table):
    items = table[FEATURES].to_dict("records")
    return items, [[items[i] for i in np.flatnonzero(table.trial == t)] for t in table.trial]


def test_each_row_is_what_learn_makes_of_the_earlier_trials():
    table = table_of("a")[0]
    (items, scenes), curves = shown_in(table), learn_trials(table, LANGUAGE, noise=0.1)
    for row, trial in enumerate([*table.trial, 99]):
        n = (table.trial < trial).sum()
        posterior = rules.learn(LANGUAGE, items[:n], table.label[:n], 0.1, scenes=scenes[:n], top=3)
        if row < len(table):
            assert posterior.predict(items, scenes)[row] == close(curves.probabilities[row])
    assert [r.probability for r in curves.rules["a"]] == close(
        [r.probability for r in posterior.rules]
    )


@pytest.mark.parametrize("trial", [1, 4, 6])
def test_a_trial_knows_neither_its_own_labels_nor_later_ones(trial):
    table, truth = table_of("a", **HUMANE)
    table["label"] ^= table.trial >= trial
    found = learn_trials(table, Learner(LANGUAGE, **HUMANE)).probabilities
    assert ((np.abs(found - truth) > 1e-8) == (table.trial > trial)).all()


@pytest.mark.parametrize(
    "values",
    [{}, {"noise": 0}, {"base_rate": 1}, {"forgetting": 2}, {"lapse": 1, "exemplars": 2}, HUMANE],
    ids=lambda values: " ".join(values),
)
def test_shuffled_rows_of_several_problems_follow_the_formula(values):
    table, truth = table_of("abc", **values)
    shuffled = table.assign(trial=table.trial * 5 - 8).sample(frac=1, random_state=1)
    curves = learn_trials(shuffled, Learner(LANGUAGE, **values))
    assert curves.methods == dict.fromkeys("abc", "exact")
    assert curves.probabilities == close(truth[shuffled.index])
    assert curves.errors.max() < 1e-6


@pytest.mark.parametrize("blank", ["", "?", "NA"])
def test_unlabelled_rows_are_predicted_and_teach_nothing(tmp_path, blank):
    table = table_of("a")[0]
    labels = [None if row % 3 == 1 else label for row, label in enumerate(table.label)]
    table.assign(label=labels).to_csv(tmp_path / "t.csv", index=False, na_rep=blank)
    items, scenes = shown_in(table)
    truth = answers_by_trial(meanings(SMALL, items, scenes), items, table.trial, labels, **HUMANE)
    curves = learn_trials(tmp_path / "t.csv", Learner(LANGUAGE, **HUMANE))
    assert curves.probabilities == close(truth)
    assert curves.to_frame().label.isna().tolist() == [label is None for label in labels]


def test_a_table_without_any_label_gets_the_prior():
    table = table_of("a")[0].assign(label=None)
    priors = meanings(SMALL, *shown_in(table))
    truth = np.array([*priors.values()]) @ np.array([*priors])
    assert learn_trials(table, LANGUAGE).probabilities == close(truth)


@pytest.mark.slow
def test_answers_by_participant_give_the_curves_of_their_counts():
    table, truth = table_of()
    said = np.random.default_rng(1).random((3, len(table))) < truth
    long = pd.concat(table.assign(participant=f"p{i}", answer=row) for i, row in enumerate(said))
    by_person, counted = (
        learn_trials(form.assign(simulated=True), LANGUAGE)
        for form in (long, table.assign(yes=said.sum(0), no=3 - said.sum(0)))
    )
    assert by_person.probabilities == close(np.tile(truth, 3))
    right = table.assign(model=np.where(table.label, truth, 1 - truth))
    right["people"] = (said == table.label.to_numpy()).mean(0)
    expected = right.groupby(["problem", "trial"])[["model", "people"]].mean()
    for curves in (by_person, counted):
        frame = curves.curves_frame().set_index(["problem", "trial"])
        assert frame.index.equals(expected.index) and frame.simulated.all()
        assert frame[["model", "people"]].to_numpy() == close(expected)
    model, people = counted.plot("b").axes[0].lines
    assert np.c_[model.get_ydata(), people.get_ydata()] == close(expected.loc["b"])
    assert "simulated" in people.get_label()
    with pytest.raises(InputError, match="no problem is called 'c'"):
        counted.plot("c")


def test_participants_with_orders_of_their_own_learn_apart():
    table, truth = table_of("abcd")
    table = table.assign(participant=table.problem, problem="one", answer=True, simulated=True)
    curves = learn_trials(table, LANGUAGE)
    assert curves.probabilities == close(truth)
    assert len(curves.rules) == 4


def test_cells_of_a_frame_may_be_any_objects():
    cells = [frozenset({1, 2}), (2, 3), [1], frozenset({3}), (1, 1)]
    grammar = [("Rule", lambda item, k: k in item["parts"], [ITEM, "K"]), ("K", 1), ("K", 2)]
    table = pd.DataFrame({"parts": cells, "label": [1, 0, 1, 0, 1]}, index=[9, 7, 5, 3, 1])
    items = [{"parts": cell} for cell in cells]
    truth = answers_by_trial(meanings(grammar, items), items, range(5), [*table.label], **HUMANE)
    curves = learn_trials(table, Learner(language_of(grammar), **HUMANE))
    assert curves.probabilities == close(truth)
    assert curves.to_frame().parts.tolist() == cells


def test_ctrl_c_keeps_the_problems_that_were_finished():
    def press(task, done, total):
        if done == 2:
            raise KeyboardInterrupt

    table, truth = table_of("abc")
    with pytest.raises(Interrupted) as stop:
        learn_trials(table, LANGUAGE, progress=press)
    found, is_done = stop.value.partial.to_frame().probability, table.problem != "c"
    assert list(stop.value.partial.rules) == ["a", "b"]
    assert found[is_done].to_numpy() == close(truth[is_done]) and found[~is_done].isna().all()


# Simulated counts, in the form of the public file.
PUBLIC = """\
hg01 L1 1 1 True circle blue 1 12 8
hg01 L1 1 2 False triangle green 3 9 11
hg01 L1 2 1 True triangle blue 3 15 5
hg01 L2 1 1 False circle green 1 10 10
hg01 L2 2 1 True circle blue 1 7 13
"""


def test_the_public_file_is_read_without_a_header(tmp_path):
    (tmp_path / "data.txt").write_text(PUBLIC)
    names = ["problem", "list", "trial", "place", "label", "shape", "colour", "size", "yes", "no"]
    named = pd.read_csv(tmp_path / "data.txt", sep=" ", names=names).drop(columns="place")
    curves = learn_trials(tmp_path / "data.txt", "boolean")
    apart = [
        learn_trials(part.drop(columns="list"), rules.logic(named[FEATURES], False))
        for _, part in named.groupby("list")
    ]
    assert curves.features == ("shape", "colour", "size") and len(curves.rules) == 2
    assert curves.probabilities == close(np.concatenate([c.probabilities for c in apart]))
    same = ["trial", "label", *FEATURES, "yes", "no"]
    assert curves.to_frame()[same].to_numpy().tolist() == named[same].to_numpy().tolist()


def test_the_command_prints_and_writes_what_python_gives(capsys, tmp_path):
    table = pd.DataFrame({"colour": ["red", "blue", "green"] * 3, "wudsy": [1, 0, 0] * 3})
    table.to_csv(path := tmp_path / "t.csv", index=False)
    truth = learn_trials(table, noise=0.1, forgetting=0.5, columns={"label": "wudsy"}).probabilities
    words = ["rules", "learn", path, "--noise", 0.1, "--forgetting", 0.5, "--column", "label=wudsy"]
    printed = run_json(capsys, *words, "--top", 2)
    assert printed["probabilities"] == close(truth)
    assert [sorted(rule) for rule in printed["rules"]["1"]] == [["probability", "text"]] * 2
    code, out, _ = run(capsys, *words, "--out", tmp_path / "o.csv", "--plot", tmp_path / "o.svg")
    assert code == 0 and printed["rules"]["1"][0]["text"] == "colour(x) = red" in out
    assert pd.read_csv(tmp_path / "o.csv").probability.to_numpy() == close(truth)
    assert "<svg" in (tmp_path / "o.svg").read_text()


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("colour,size/red,1", ["label"]),
        ("trial,label/1,1", ["feature"]),
        ("colour,label", []),
        ("colour,label/red,1/blue,maybe", ["row 3", "label"]),
        ("colour,size,label/red,1,1/,2,0", ["row 3", "colour"]),
        ("trial,colour,label/1,red,1/two,blue,0", ["row 3", "trial", "two"]),
        ("trial,colour,label/1,red,1/,blue,0", ["row 3", "trial"]),
        ("problem,colour,label/a,red,1/,blue,0", ["row 3", "problem"]),
        ("colour,label,yes/red,1,3", ["yes and no"]),
        ("colour,label,yes,no/red,1,3,1/red,1,-3,1", ["row 3", "yes"]),
        ("colour,label,yes,no/red,1,3,1/red,1,3,", ["row 3", "no"]),
        ("trial,colour,label" + "/1,red,1" * 51, ["51 objects", "50"]),
        ("colour,label" + "/red,1" * 1001, ["1,001 trials", "1,000"]),
        ("rt,label" + "".join(f"/{n},1" for n in range(31)), ["rt", "31 values", "ignore"]),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_a_bad_table_is_refused_with_its_place(capsys, tmp_path, text, places):
    (tmp_path / "bad.csv").write_text(text.replace("/", "\n") + "\n")
    code, out, err = run(capsys, "rules", "learn", tmp_path / "bad.csv")
    assert (code, out) == (2, "")
    assert [place for place in ["bad.csv", *places] if place not in err] == [], err
