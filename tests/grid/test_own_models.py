import json
import math
import shutil
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import pytest

import gridmcmc as g
from own_models import Coins, Density
from support import FIXTURES, run, run_json

LINES = ["111/000/000", "000/000/111"]
TRIALS = g.TrialSet.load(FIXTURES / "trials-v1.json")


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_an_evidence_is_enough_for_a_study():
    models = {"coins": Coins(), "short": g.ChunkModel(max_length=2), "dense": Density()}
    predictions = g.predict_trials(TRIALS, models=models)
    assert predictions.probabilities["coins"][0] == pytest.approx([1 / 3] * 3)
    assert predictions.settings["dense"]["settings"] == {"chances": [0.2, 0.7]}
    choices = g.simulate_choices(predictions, "short", participants=40)
    assert g.compare_models(choices, predictions, resamples=100).best == {"short": "short"}
    assert set(g.rank_trials(TRIALS, models=models)[0].probabilities) == set(models)


def test_saved_answers_keep_their_settings_and_are_not_taken_for_another_models():
    first = g.predict_trials(TRIALS, models={"short": g.ChunkModel(max_length=2)})
    first.save("p.csv")
    for own in ("p.csv", first.to_frame()):
        assert g.predict_trials(TRIALS, models=[], own=own).settings == first.settings
    with pytest.raises(g.InputError, match="other settings"):
        g.predict_trials(TRIALS, models={"short": g.ChunkModel(max_length=3)}, own="p.csv")
    with pytest.raises(g.InputError, match="two different models are called 'chunk'"):
        g.predict_trials(TRIALS, models=["chunk", g.ChunkModel(max_length=3)])


def test_a_batch_takes_a_frame_and_other_processes_and_needs_no_file():
    table = pd.DataFrame({"problem": ["a", "a", "b"], "image": [*LINES, "10/01"]})
    with ProcessPoolExecutor(1) as pool:
        frame = g.batch(table, models=[Coins(), Density()], executor=pool).to_frame()
    assert frame["log_evidence"][::2].tolist() == pytest.approx(np.log([0.5**18, 0.5**4]))
    assert frame["concept"][1] == "0.2"
    stored = g.batch(table, "out.csv", models=[Coins(), Density()]).to_frame()
    assert stored["log_evidence"].tolist() == pytest.approx(frame["log_evidence"].tolist())


def test_a_checkpoint_is_not_used_for_a_model_whose_code_or_attributes_changed():
    def resumed(model):
        return g.batch({"a": LINES}, "out.csv", models=model).resumed

    def with_code(method):
        return type("Coins", (g.Model,), {"name": "coins", "log_evidence": method})()

    assert [resumed(m) for m in (Density(), Density(), Density([0.1, 0.7]))] == [0, 1, 0]
    assert resumed(with_code(lambda *_: -1.0)) == resumed(with_code(lambda *_: -2.0)) == 0


def test_exact_solutions_of_the_first_release_resume():
    shutil.copy(FIXTURES / "checkpoint-v1-program.sqlite", "out.csv.checkpoint")
    assert g.batch({"a": LINES}, "out.csv", models=["program", "chunk", "patch"]).resumed == 3


def test_a_missing_method_is_named():
    with pytest.raises(g.InputError, match=r"coins model .* name_concepts\(examples, noise\)"):
        g.infer(LINES, model=Coins())
    with pytest.raises(g.InputError, match="draw_concepts"):
        g.train_network(Coins(), "coins.safetensors", steps=1)
    with pytest.raises(g.InputError, match="log_evidence"):
        g.classify(LINES, LINES, model=type("Empty", (g.Model,), {"name": "empty"})())


@pytest.mark.parametrize("value", [math.nan, math.inf, None, "low", [-1.0]])
def test_an_evidence_that_is_no_number_is_refused(value):
    model = type("Odd", (g.Model,), {"name": "odd", "log_evidence": lambda *_: value})()
    with pytest.raises(g.InputError, match="odd model's log_evidence returned"):
        g.classify(LINES, LINES, model=model)


def test_a_posterior_of_an_own_model_is_stored_without_its_code():
    posterior = g.infer(["10/0?", "00/00"], model=Density())
    assert posterior.concepts[0].mass == pytest.approx(0.2 * 0.8**6 / (0.2 * 0.8**6 + 0.7 * 0.3**6))
    posterior.save("p.json")
    loaded = g.Posterior.load("p.json")
    assert loaded.to_dict() == posterior.to_dict()
    with pytest.raises(g.InputError, match="not its code"):
        loaded.draw()
    assert g.Posterior.load("p.json", model=Density()).draw() == posterior.draw()
    with pytest.raises(g.InputError, match="another model"):
        g.Posterior.load("p.json", model=Density([0.5]))


@pytest.mark.slow
def test_a_network_is_trained_on_an_own_model_and_serves_no_other(monkeypatch):
    monkeypatch.setattr("gridmcmc.grid.networks.streams._STEPS_PER_DRAW", 1)
    g.train_network(Density(), "d.safetensors", grid=3, steps=1)
    asked = {"examples": [*LINES, LINES[0]], "queries": LINES, "network": "d.safetensors"}
    assert sum(g.classify(model=Density(), **asked).probabilities) == pytest.approx(1)
    with pytest.raises(g.InputError, match="other settings"):
        g.classify(model=Density([0.5]), **asked)


def test_a_subclass_of_a_built_in_model_is_heard():
    class Halved(g.PixelModel):
        def log_evidence(self, images, noise):
            return super().log_evidence(images, noise) / 2

    frame = g.batch({"a": LINES}, models={"whole": "pixel", "half": Halved()}).to_frame()
    assert frame["log_evidence"][0] == pytest.approx(2 * frame["log_evidence"][1])


@pytest.mark.slow
@pytest.mark.parametrize(
    "model",
    ["chunk", "patch", "pixel", "program", Density(), g.Mixture([Density(), "program"], [1, 9])],
)
def test_sound_models_pass_every_check(model):
    assert len(g.check_model(model)) == 6


class TooMuch(Coins):
    def log_evidence(self, images, noise):
        return 0.1 + super().log_evidence(images, noise)


class FirstOnly(Coins):
    def log_evidence(self, images, noise):
        return super().log_evidence(images[:1], noise)


class Drifting(Coins):
    """Each image copies the one before it with slips, which is proper but not exchangeable."""

    def log_evidence(self, images, noise):
        changed = np.diff(np.asarray(images), axis=0) != 0
        return 4 * math.log(0.5) + np.log(np.where(changed, 0.3, 0.7)).sum()


class ForgetsExamples(Density):
    def draw_images(self, examples, count, noise, seed):
        return np.random.default_rng(seed).random((count, 2, 2)) < 0.45


class DrawsBlanks(Density):
    def draw_concepts(self, grid, count, images_each, seed):
        return Density([0.1, 0.7]).draw_concepts(grid, count, images_each, seed)


class IgnoresHiddenCells(Coins):
    sees_hidden_cells = True


@pytest.mark.parametrize(
    ("kind", "test"),
    [
        (TooMuch, "sum"),
        (FirstOnly, "subsets"),
        (Drifting, "order"),
        (IgnoresHiddenCells, "hidden cells"),
        (DrawsBlanks, "prior draws"),
        (ForgetsExamples, "posterior draws"),
    ],
)
def test_each_fault_fails_its_check(kind, test):
    with pytest.raises(g.InputError, match=f'fails the test "{test}"'):
        g.check_model(kind())


def test_a_mixture_weighs_its_parts_by_bayes_rule():
    mixture = g.Mixture({"lines": "chunk", "cells": Density()}, {"cells": 3000})
    parts = np.exp(
        [g.ChunkModel().log_evidence(LINES, 0), Density().log_evidence(g.read_images(LINES), 0)]
    )
    scores = parts * [1 / 3001, 3000 / 3001]
    posterior = g.infer(LINES, model=mixture, method="exact")
    assert posterior.log_evidence == pytest.approx(math.log(scores.sum()))
    assert [m.probability for m in posterior.models.values()] == pytest.approx(
        scores / scores.sum()
    )
    assert posterior.models["lines"].best_concept == "LINE(r,3)"
    sampled = g.infer(LINES, model=mixture)
    assert sampled.log_evidence == pytest.approx(posterior.log_evidence, abs=0.02)
    sampled.save("p.json")
    assert g.Posterior.load("p.json").to_dict() == sampled.to_dict()


@pytest.mark.parametrize(
    "model",
    [
        g.ProgramModel(g.Grammar(length_weights=[1, 2], sizes={"GROW": [3]})),
        g.ChunkModel(max_length=2),
        g.PatchModel(sizes=[2]),
        g.Mixture({"a": g.PixelModel(alpha=2), "model": g.Mixture(["chunk", "patch"])}, [1, 2]),
    ],
)
def test_a_model_file_gives_the_model_back(model):
    model.save("m.toml")
    assert g.load_model("m.toml") == model


def test_stored_model_files_and_grammars_open():
    mixture = g.load_model(FIXTURES / "model-v1.toml")
    assert mixture == g.Mixture({"short": g.ChunkModel(max_length=2), "cells": "pixel"}, [3, 1])
    grammar = FIXTURES / "grammar-v1.toml"
    assert g.load_model(grammar) == g.ProgramModel(g.Grammar.load(grammar))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('model = "chunks"', "Did you mean chunk"),
        ('model = "chunk"\nmax_lenght = 2', "Did you mean max_length"),
        ('model = "chunk"\nversion = 2', "Upgrade"),
        ('model = "mixture"', "needs the key models"),
        ('model = "mixture"\nmodels = ["m.toml"]', "includes itself"),
        ('model = "mixture"\nmodels = ["chunk"]\nweights = [1, 2]', "one for each"),
        ('model = "program"\n[grammar]\nlength = 2', "grammar: a key is 'length'"),
    ],
)
def test_a_faulty_model_file_is_refused(tmp_path, text, message):
    (tmp_path / "m.toml").write_text(text)
    with pytest.raises(g.InputError, match=f"m.toml: .*{message}"):
        g.load_model("m.toml")


def test_commands_take_files_and_labels(capsys):
    g.ChunkModel(max_length=2).save("two.toml")
    trials = ["--trials", FIXTURES / "trials-v1.json"]
    words = ["simulate", *trials, "--out", "s.csv", "--save-predictions", "p.csv"]
    result = run_json(
        capsys, *words, "--model", "a=short", "b=two.toml", "--models", "short=two.toml"
    )
    assert result["conditions"] == {"a": "short", "b": "two"}
    settings = pd.read_csv("p.csv")["model_settings"].dropna().map(json.loads)
    assert [entry["max_length"] for entry in settings] == [2, 2]
    _, out, _ = run(capsys, "sample", "--model", "all", "--examples", *LINES)
    assert all(f"\n  {name} " in out for name in ("program", "chunk", "patch", "pixel"))
