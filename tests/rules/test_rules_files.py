"""A learner as a TOML file."""

import tomllib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gridmcmc import InputError, Notice, rules
from gridmcmc.rules import Learner, learn_trials
from rules.enumeration import SMALL, Production, answers_by_trial, language_of
from support import FIXTURES, run

SAVED = FIXTURES / "learner-v1.toml"
VALUES = {"noise": 0.12, "base_rate": 0.3, "forgetting": 0.6, "sharpness": 0.8, "lapse": 0.2}
VALUES |= {"lapse_yes": 0.35, "exemplars": 1.5, "specificity": 1.25}
BIG, LITTLE = {"colour": "red", "size": 3}, {"colour": "blue", "size": 1}
# The trials show both objects, the big one, both, and the big one.
TABLE = pd.DataFrame([BIG, LITTLE, BIG] * 2).assign(trial=[1, 1, 2, 3, 3, 4], label=[1, 0, 0] * 2)


def test_a_file_of_version_1_loads_whole(tmp_path):
    learner, stored = Learner.load(SAVED), tomllib.loads(SAVED.read_text())
    assert {name: getattr(learner, name) for name in VALUES} == VALUES
    assert {"version": 1, **learner.to_dict()} == stored
    defaults = rules.logic([BIG, LITTLE, *({"colour": "red", "size": n} for n in (2, 4))]).weights
    assert all(learner.language.weights[label] != weight for label, weight in defaults.items())
    learner.save(tmp_path / "again.toml")
    assert Learner.load(tmp_path / "again.toml").to_dict() == learner.to_dict()


def priors_of_logic(weights):
    """Sums by meaning, which has a bit for each of TABLE's three objects or of their five pairs."""
    w = {kind: np.array([*row.values()]) / sum(row.values()) for kind, row in weights.items()}
    scenes = [[BIG, LITTLE], [LITTLE, BIG], [BIG]]
    pairs = [(scene[0], y) for scene in scenes for y in scene]
    owned = [[0, 1], [2, 3], [4]]

    def certain(answers):
        answers = list(answers)
        return np.eye(2 ** len(answers))[sum(int(a) << i for i, a in enumerate(answers))]

    def features(kind, objects):
        colours = [certain(x["colour"] == c for x in objects) for c in ("blue", "red")]
        equal = [certain(x["size"] == n for x in objects) for n in (1, 2, 3, 4)]
        above = [certain(x["size"] > n for x in objects) for n in (1, 2, 3, 4)]
        sizes = w["Value of size"]
        return w[kind] @ [w["Value of colour"] @ colours, sizes @ equal, sizes @ above]

    def closed(kind, *leaves):
        size = len(masses := np.zeros_like(leaves[0]))
        a, b = np.indices((size, size)).reshape(2, -1)
        for _ in range(500):
            joined = [a & b, a | b, size - 1 - (a ^ b)]
            both, either, iff = (np.bincount(m, masses[a] * masses[b]) for m in joined)
            masses = w[kind] @ [both, either, masses[::-1], iff, *leaves]
        return masses

    relations = [certain(y["colour"] == x["colour"] for x, y in pairs)]
    relations += [
        certain(np.sign(y["size"] - x["size"]) == s for x, y in pairs) for s in (0, 1, -1)
    ]
    bodies = closed("Body", features("Other", [y for _, y in pairs]), w["Relation"] @ relations)
    extreme, scene = w["Extreme"] @ [certain([1, 0, 1]), certain([0, 1, 1])], 0
    for body, mass in enumerate(bodies):
        holds = [[body >> pair & 1 for pair in row] for row in owned]
        tests = (any, all, lambda row: sum(row) == 1)
        bound = [certain(test(row[skip:]) for row in holds) for test in tests for skip in (0, 1)]
        ends = [certain(body >> pair & 1 for pair in row) for row in ([0, 3, 4], [1, 2, 4])]
        scene += mass * w["Scene"] @ [*bound, extreme, w["Measure"] @ ends]
    masses = closed("Rule", features("Feature", [BIG, LITTLE, BIG]), scene)
    return {tuple(m >> i & 1 for i in (0, 1, 2) * 2): mass for m, mass in enumerate(masses)}


def test_a_file_of_version_1_gives_the_answers_that_it_did():
    priors = priors_of_logic(tomllib.loads(SAVED.read_text())["weights"])
    truth = answers_by_trial(priors, [BIG, LITTLE, BIG] * 2, TABLE.trial, TABLE.label, **VALUES)
    curves = learn_trials(TABLE, SAVED)
    pinned = [0.4677583, 0.3708604, 0.802043, 0.509333, 0.1952629, 0.7177028]
    assert curves.methods == {"1": "exact"}
    assert curves.probabilities == pytest.approx(truth, abs=1e-8)
    assert truth == pytest.approx(pinned, abs=1e-6)


@pytest.mark.parametrize(
    "values",
    [["a.b", 'say "so"', "größe", "{}"], [0.5, 1.5, 2, -1], [True, False], ["1", 1]],
    ids=str,
)
def test_awkward_names_and_values_survive_a_file(tmp_path, values):
    language = rules.logic([{"Sepal.Length": value, "Sepal": "x"} for value in values])
    language = language.with_weights({label: n for n, label in enumerate(language.weights, 1)})
    Learner(language).save(tmp_path / "l.toml")
    assert str(Learner.load(tmp_path / "l.toml").language) == str(language)


def test_weights_written_by_hand_apply_to_the_tables_features(tmp_path):
    (tmp_path / "l.toml").write_text("noise = 0.2\n[weights]\nRule.or = 0\n'Rule.not' = 3\n")
    language = rules.logic([BIG, LITTLE]).with_weights({"Rule.or": 0, "Rule.not": 3})
    found = learn_trials(TABLE, tmp_path / "l.toml").probabilities
    assert found == pytest.approx(learn_trials(TABLE, language, noise=0.2).probabilities)
    assert found != pytest.approx(learn_trials(TABLE, noise=0.2).probabilities, abs=1e-3)


def test_a_language_of_ones_own_is_saved_without_its_code(tmp_path):
    twins = [Production("Test", bool, (rules.ITEM,), name="twin")] * 2
    language = language_of([*SMALL, *twins])
    changed = language.with_weights({label: n for n, label in enumerate(language.weights)})
    (learner := Learner(changed, **VALUES)).save(path := tmp_path / "own.toml")
    loaded = Learner.load(path, language=language)
    assert str(loaded.language) == str(changed) and replace(loaded, language=changed) == learner
    for use in (Learner.load, lambda file: learn_trials(TABLE, file)):
        with pytest.raises(InputError, match=r"own\.toml.*never hold code.*language"):
            use(path)


def test_a_table_with_other_features_keeps_the_weights_that_apply():
    table = TABLE.drop(columns="size").assign(shape=["ring", "star", "ring"] * 2)
    language, saved = rules.logic(table[["colour", "shape"]]), Learner.load(SAVED)
    kept = {k: v for k, v in saved.language.weights.items() if k in language.weights}
    expected = learn_trials(table, replace(saved, language=language.with_weights(kept)))
    with pytest.warns(Notice, match=r"other features or values \(size, shape\)"):
        assert learn_trials(table, SAVED).probabilities == pytest.approx(expected.probabilities)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2\nnoise = 0.1", "version"),
        ("version = 2\nattention = 0.1", "version"),
        ("nosie = 0.1", "noise"),
        ("noise = 0.7", "noise"),
        ("language = 'os.system'", "language"),
        ("[weights]\nRule.adn = 1", "Rule.and"),
        ("[weights]\nRule.and = -1", "Rule.and"),
        ("[weights]\nRule.Feature = 0\nRule.Scene = 0", "no finite derivation"),
        ("[features]\ncolour = 'red'", "colour"),
    ],
)
def test_a_bad_file_is_refused_by_name(capsys, tmp_path, text, message):
    TABLE.to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "bad.toml").write_text(text)
    words = ["rules", "learn", tmp_path / "t.csv", "--language", tmp_path / "bad.toml"]
    code, _, err = run(capsys, *words)
    assert code == 2 and "bad.toml" in err and message in err.partition("bad.toml")[2], err
