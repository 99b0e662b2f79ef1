"""Grids over 8x8: what works is checked against closed forms, and the rest must refuse at once."""

import json
import math
import shutil
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas
import pytest
from matplotlib.image import imread
from scipy.special import betaln, expit, softmax

import gridmcmc as g
from gridmcmc import InputError, Notice
from gridmcmc.cli.pictures import cell_table, side_by_side
from gridmcmc.grid.images.image import SHADES, Grid, Image, Images
from gridmcmc.grid.models.settings import Settings
from own_models import Coins
from support import FIXTURES, goodness_of_fit, run, run_json

GRIDS = [Grid(9, 2), Grid(12, 16), Grid(17, 9), Grid(32, 32)]
EXACT = Settings.checked(method="exact", noise=0)


def image(cells):
    return Image.from_rows([[None if math.isnan(x) else int(x) for x in row] for row in cells])


def noisy(grid, count, hidden=0.0, seed=0):
    """Images of one pixel concept, made without the package."""
    rng = np.random.default_rng(seed)
    cells = rng.random((count, *grid)) < rng.beta(0.2, 0.2, grid)
    return Images(map(image, np.where(rng.random(cells.shape) < hidden, np.nan, cells)))


def counts(images):
    cells = np.array([x.cells() for x in images], float)
    return (cells == 1).sum(0), (cells == 0).sum(0)


def log_evidence(images, alpha=0.2, beta=0.2):
    inked, blank = counts(images)
    return (betaln(alpha + inked, beta + blank) - betaln(alpha, beta)).sum()


def means(images):
    inked, blank = counts(images)
    return (0.2 + inked) / (0.4 + inked + blank)


class Shared(g.Model):
    """All cells have the chance of ink 0.2, or all have 0.8."""

    name = "shared"
    sees_hidden_cells = True

    def __init__(self):
        self._calls = 0

    def scores(self, images):
        cells, chances = np.asarray(images), np.array([0.2, 0.8])
        return np.log(chances) * (cells == 1).sum() + np.log1p(-chances) * (cells == 0).sum()

    def log_evidence(self, images, noise):
        self._calls += 1
        return np.logaddexp(*self.scores(images)) - math.log(2)


SHOWN = noisy((12, 9), 4)
STIMULI = g.Stimuli({name: noisy((12, 9), 5, seed=seed) for seed, name in enumerate("abc")})
TRIALS = g.build_trials(STIMULI, ways=3, infer_concepts=False)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def refusal(user):
    return f'the grid is 12x9, but {user} takes at most 8x8. Use the model "scene" or "pixel"'


@pytest.mark.parametrize(
    ("model", "user"),
    [
        *((name, f"the {name} model") for name in ("program", "chunk", "patch", "figure")),
        ("all", "the program model, a part of the mixture model,"),
        ("fitted", "model, a part of the fitted model,"),
    ],
)
def test_every_function_refuses_before_another_model_runs(model, user):
    first = Shared()
    both = {"first": first, "second": model}
    rows = [{"participant": person, "trial_id": TRIALS[0].id, "choice": 0} for person in "ab"]
    choices = g.read_choices(rows, TRIALS)
    for call in (
        lambda: g.infer(SHOWN, model=model),
        lambda: g.classify(SHOWN, SHOWN, model=model),
        lambda: g.classify_trials(TRIALS, model=model),
        lambda: g.complete(SHOWN, model=model),
        lambda: g.draw_concepts(model, grid=(12, 9)),
        lambda: g.batch({"one": SHOWN}, "out.csv", models=both),
        lambda: g.fit(pandas.DataFrame({"image": SHOWN.texts()}), both),
        lambda: g.predict_trials(TRIALS, models=both),
        lambda: g.rank_trials(TRIALS, models=both),
        lambda: g.search_foils(TRIALS, both),
        lambda: g.run_comparison(choices, TRIALS, "report", models=both),
    ):
        with pytest.raises(InputError, match=refusal(f".*{user}")):
            call()
    assert first._calls == 0 and not [*Path().iterdir()]


@pytest.mark.parametrize("name", ["program", "chunk", "patch", "figure", "fitted", "mixture"])
def test_the_methods_of_a_model_refuse(name):
    first, grid = Shared(), SHOWN[0].grid
    model = g.Mixture([first, "patch"], [1, 1e-9]) if name == "mixture" else g.load_model(name)
    for call in (
        lambda: model.log_evidence(SHOWN, 0),
        lambda: model.name_concepts(SHOWN, 0),
        lambda: model.draw_images(SHOWN, 1, 0, 0),
        lambda: model.draw_concepts(grid, 1, 1, 0),
        lambda: model.draw_trials(grid, 1, 0),
        lambda: model.ink_chances(Image(grid, 0, 1), SHOWN, EXACT),
        lambda: model.memberships(SHOWN, SHOWN, None, EXACT),
        lambda: model.linear_form([SHOWN], [], EXACT),
    ):
        with pytest.raises(InputError, match=refusal(".*")):
            call()
    assert first._calls == 0


@pytest.mark.parametrize(
    ("words", "user"),
    [
        ("sample --examples IMAGE --out x.json --plot x.svg", "the program model"),
        ("score --program ADD(1x1) --examples IMAGE", "the program model"),
        ("draw ADD(1x1) --grid 12x9", "the program model"),
        ("trials --stimuli stimuli --ways 3 --out x.json --rank", "the program model"),
        ("trials --stimuli stimuli --ways 3 --separate pixel patch", "the patch model"),
        ("simulate --trials trials --recovery --save-predictions x.csv", "the program model"),
        ("reproduce grid --stimuli stimuli --ways 3 --out x", "the program model"),
        ("classify --trials trials --model pixel --method network", "a network"),
        ("train --model pixel --grid 12x9 --out x.safetensors", "a network"),
        ("train --model pixel --grid 12x9 --gap", "a network"),
    ],
)
def test_commands_refuse_and_write_nothing(capsys, words, user):
    STIMULI.save("stimuli")
    TRIALS.save("trials")
    code, out, err = run(capsys, *words.replace("IMAGE", str(SHOWN[0])).split())
    assert (code, out) == (2, "") and err.startswith(f"error: {refusal(user)}")
    assert sorted(path.name for path in Path().iterdir()) == ["stimuli", "trials"]


def test_a_part_without_weight_does_not_refuse():
    mixture = g.Mixture(["program", "pixel"], [0, 1])
    assert g.infer(SHOWN, model=mixture).log_evidence == pytest.approx(log_evidence(SHOWN))


def test_in_a_batch_of_several_sizes_only_the_large_problem_fails():
    with pytest.warns(Notice, match=refusal("the patch model")):
        found = g.batch({"small": "10/01", "large": SHOWN}, models=["patch", "pixel"])
    assert found.to_frame()["status"].tolist() == ["ok", "ok", "error", "ok"]


@pytest.mark.parametrize("grid", GRIDS, ids=str)
def test_the_pixel_posterior(grid):
    examples = noisy(grid, 5, hidden=0.2)
    posterior = g.infer(examples, model="pixel")
    assert posterior.log_evidence == pytest.approx(log_evidence(examples), abs=1e-9)
    assert np.array(posterior.cell_probabilities) == pytest.approx(means(examples))
    drawn = posterior.draw(1000)
    assert not any(x.bits & ~grid.all_cells for x in drawn)
    assert np.asarray(drawn).mean(0) == pytest.approx(means(examples), abs=0.08)


def test_with_noise_a_large_image_has_the_evidence_of_its_tiles():
    examples, model = noisy((32, 24), 4, hidden=0.2), g.PixelModel(alpha=0.5, beta=2)
    tiles = (
        np.asarray(examples).reshape(4, 4, 8, 3, 8).transpose(1, 3, 0, 2, 4).reshape(12, 4, 8, 8)
    )
    parts = [model.log_evidence(Images(map(image, tile)), 0.1) for tile in tiles]
    assert model.log_evidence(examples, 0.1) == pytest.approx(sum(parts))


def test_draws_from_the_prior_and_the_flips_of_a_fitted_model():
    model = g.FittedModel(base=g.PixelModel(alpha=1, beta=3), noise=0.1)
    drawn = np.array([images for _, images in g.draw_concepts(model, 8, 2, grid=(31, 18))])
    pairs = Counter(zip(drawn[:, 0].ravel().tolist(), drawn[:, 1].ravel().tolist(), strict=True))
    one, both = 0.1 + 0.8 / 4, 0.01 + 2 * 0.08 / 4 + 0.64 / 10
    expected = {(1, 1): both, (1, 0): one - both, (0, 1): one - both, (0, 0): 1 - 2 * one + both}
    assert goodness_of_fit(pairs, expected) > 1e-4


def test_classification_and_mixtures_survive_evidences_that_underflow():
    *examples, target = noisy((32, 32), 4)
    queries = [target, *(Image(target.grid, target.bits ^ 1 << at) for at in (0, 500, 1023))]
    own, weights = Shared(), np.log([0.25, 0.75])

    def mixed(images):
        return np.logaddexp(*np.add(weights, [log_evidence(images), own.log_evidence(images, 0)]))

    assert math.exp(mixed([*examples, target])) == 0
    mixture = g.Mixture(["pixel", own], [1, 3])
    expected = softmax([mixed([*examples, query]) - mixed([query]) for query in queries])
    assert g.classify(examples, queries, model=mixture).probabilities == pytest.approx(expected)


def test_pixel_completions_ask_for_no_evidence(monkeypatch):
    examples, [asked] = noisy((32, 32), 3), noisy((32, 32), 1, hidden=0.9)
    monkeypatch.setattr(g.PixelModel, "log_evidences", None)
    found = g.complete(asked, examples, model="pixel")
    cells = np.asarray(asked)
    expected = np.where(np.isnan(cells), means(examples), cells)
    assert np.array(found.probabilities[0]) == pytest.approx(expected)
    [drawn] = found.draw(60)
    for chance in np.unique(expected):
        assert np.asarray(drawn)[:, expected == chance].mean() == pytest.approx(chance, abs=0.03)


def test_pixel_completions_with_noise_are_those_of_its_evidence():
    examples, [asked] = noisy((17, 9), 3, hidden=0.1), noisy((17, 9), 1, hidden=0.5)

    class ByEvidence(g.PixelModel):
        log_evidences = g.PixelModel.log_evidences

    own, by_evidence = (
        np.array(g.complete(asked, examples, model=model, noise=0.1).probabilities)
        for model in ("pixel", ByEvidence())
    )
    assert own == pytest.approx(by_evidence)


def test_a_subclass_of_the_pixel_model_completes_by_its_own_evidence():
    class Doubting(g.PixelModel):
        def log_evidences(self, sets, settings):
            return Coins().log_evidences(sets, settings)

    found = g.complete("1?/01", "11/01", model=Doubting())
    assert found.probabilities[0][0][1] == pytest.approx(0.5)


@pytest.mark.parametrize("is_fitted", [False, True])
def test_a_completion_is_drawn_with_two_questions_a_cell(is_fitted):
    cells = np.full((10, 12), np.nan)
    cells[9, 11] = 1
    own = Shared()
    found = g.complete(image(cells), model=g.FittedModel(base=own) if is_fitted else own)
    assert found.probabilities[0][0][0] == pytest.approx(np.dot([0.2, 0.8], [0.2, 0.8]))
    own._calls = 0
    [drawn] = found.draw(4)
    assert own._calls <= 4 * 2 * 119
    # Cells that were drawn one by one would give 0.68.
    assert abs(np.asarray(drawn).mean((1, 2)) - 0.5) == pytest.approx([0.3] * 4, abs=0.1)


def test_a_stored_checkpoint_is_resumed():
    shutil.copy(FIXTURES / "checkpoint-v1-large.sqlite", "out.csv.checkpoint")
    stored = g.Stimuli.load(FIXTURES / "stimuli-v1-large.json")
    problems = {concept.name: concept.learn for concept in stored}
    last = problems["wide"][0]
    problems["changed"] = [Image(last.grid, last.bits ^ 1 << 270), *problems["wide"][1:]]
    found = g.batch(problems, "out.csv", models="pixel")
    assert (found.resumed, found.solved) == (2, 1)
    expected = [*map(log_evidence, problems.values())]
    assert found.to_frame()["log_evidence"].tolist() == pytest.approx(expected)


def test_stored_files_open_and_are_written_alike():
    for kind, name in (g.Stimuli, "stimuli-v1"), (g.TrialSet, "trials-v1"):
        stored = FIXTURES / f"{name}-large.json"
        kind.load(stored).save("again.json")
        assert json.loads(Path("again.json").read_text()) == json.loads(stored.read_text())
    posterior = g.Posterior.load(FIXTURES / "posterior-v3-large.json")
    assert posterior.examples == g.Stimuli.load(FIXTURES / "stimuli-v1-large.json")["wide"].learn
    assert posterior.log_evidence == pytest.approx(log_evidence(posterior.examples))
    assert np.array(posterior.cell_probabilities) == pytest.approx(means(posterior.examples))
    posterior.save("again.json")
    assert g.Posterior.load("again.json") == posterior


def test_the_noise_of_large_drawings_is_fitted_as_if_without_interpolation():
    model = g.FittedModel(base="pixel", noise=0.19)
    sets = [images for _, images in g.draw_concepts(model, 6, 4, grid=32)]
    rows = [(" ".join(images.texts()[:3]), str(images[3])) for images in sets]
    fitted = g.fit(pandas.DataFrame(rows, columns=["examples", "image"]), "pixel", folds=0).model

    def log_likelihood(noise):
        solve = g.PixelModel().log_evidence
        return sum(solve(images, noise) - solve(images[:3], noise) for images in sets)

    best = max(np.arange(0.15, 0.25, 0.001), key=log_likelihood)
    assert fitted.noise == pytest.approx(best, abs=0.002)


def test_completions_are_fitted():
    rng, examples = np.random.default_rng(0), noisy((20, 20), 3)
    asked = image(np.full((20, 20), np.nan))
    chances = expit(0.5 * np.log(means(examples) / (1 - means(examples))) + 1)
    answers = [str(image(rng.random((20, 20)) < chances)) for _ in range(10)]
    table = pandas.DataFrame(
        {"examples": " ".join(examples.texts()), "image": str(asked), "answer": answers}
    )
    fitted = g.fit(table, "pixel", noise=1e-4, folds=0).model
    assert (fitted.sharpness, fitted.bias) == pytest.approx((0.5, 1), abs=0.1)


@pytest.mark.parametrize("side", [9, 16, 32])
def test_a_moved_shape_is_flagged_and_one_that_wraps_around_is_not(side):
    def of(*cells):
        return image([[(r, c) in cells for c in range(side)] for r in range(side)])

    end = side - 1
    stimuli = {
        "pair": {"learn": [of((0, 0), (0, 1))], "test": [of((3, 3))]},
        "moved": {"learn": [of((1, 1))], "test": [of((end, end - 1), (end, end))]},
        "wrapped": {"learn": [of((2, 2))], "test": [of((4, end), (5, 0))]},
    }
    with pytest.warns(Notice, match="checked against each concept's images only") as notices:
        trial = g.build_trials(stimuli, ways=3)[0]
    assert len(notices) == 1
    assert [trial.query_concepts[flag.query] for flag in trial.flags] == ["moved"]


@pytest.mark.slow
def test_a_simulated_study_recovers_its_model():
    models = {"pixel": "pixel", "shared": Shared()}
    found = g.search_foils(TRIALS, models, candidates=10, infer_concepts=False)
    assert found.trials != TRIALS and min(found.after.values()) >= min(found.before.values())
    predictions = g.predict_trials(found.trials, models=models)
    choices = g.simulate_choices(predictions, "pixel", participants=20)
    report = g.run_comparison(choices, found.trials, "report", models=models, resamples=100)
    assert report.comparison.best == {"pixel": "pixel"}
    table = pandas.read_csv("report/figure4-trials.csv")
    assert table["image"].tolist() == [str(q) for trial in found.trials for q in trial.queries]


def test_a_plot_shows_every_cell():
    [shown] = noisy((20, 32), 1, hidden=0.2)
    figure = shown.plot("image.png")
    dots = imread("image.png")[::-1]
    middles = (np.array([*np.ndindex(32, 20)]) + 0.5) / 32
    x, y = (figure.axes[0].transData.transform(middles) * 150 / figure.dpi).astype(int).T
    seen = ["#" + bytes(row).hex() for row in (dots[y, x, :3] * 255).round().astype(np.uint8)]
    assert seen == [SHADES[cell] for column in zip(*shown.cells(), strict=True) for cell in column]


def test_the_svg_of_a_notebook_shows_every_cell():
    [shown] = noisy((20, 32), 1, hidden=0.2)
    painted = np.full((20, 32), "", object)
    for path in ElementTree.fromstring(shown._repr_svg_())[0][:-1]:
        for box in path.get("d").split("M")[1:]:
            column, row, length = map(int, box.partition("v")[0].replace("h", " ").split())
            painted[row, column : column + length] += path.get("fill")
    assert painted.tolist() == [[SHADES[cell] for cell in row] for row in shown.cells()]


@pytest.mark.parametrize(("side", "has_numbers"), [(12, True), (13, False)])
def test_a_heat_map_has_numbers_while_they_fit_and_then_a_key(side, has_numbers):
    figure = g.complete(Image(Grid(side, side), 0, 0b11), model="pixel").plot()
    texts = [text.get_text() for text in figure.axes[0].texts if len(text.get_text()) < 5]
    assert texts == (["0.50", "0.50"] if has_numbers else ["0", "1"])


@pytest.mark.parametrize("width", [40, 80])
def test_the_terminal_wraps_nothing(capsys, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    images = noisy((3, 32), 2, hidden=0.2)
    for text in side_by_side(images), side_by_side(noisy((3, 11), 3), indent=10):
        assert max(map(len, text.splitlines())) <= width
    assert "".join(side_by_side(images).split()) == "".join(images.texts()).replace("/", "")
    table = cell_table([[f"{c:04}" for c in range(32)]])
    assert max(map(len, table.splitlines())) <= width and table.startswith("  columns 1 to ")
    assert [int(word) for word in table.split() if len(word) == 4] == [*range(32)]
    for words in ["sample", "--examples"], ["complete"]:
        code, out, _ = run(capsys, *words, *images.texts(), "--model", "pixel")
        assert code == 0 and max(len(x) for x in out.splitlines() if x.startswith(" ")) <= width


def test_json_holds_large_images(capsys):
    examples = noisy((32, 32), 2)
    printed = run_json(capsys, "sample", "--model", "pixel", "--examples", *examples.texts())
    assert printed["examples"] == examples.texts()
    assert np.array(printed["cell_probabilities"]) == pytest.approx(means(examples))


@pytest.mark.parametrize("sides", [(12, 9), (16, 16), (3, 25)])
def test_a_stimulus_of_nested_lists_is_one_image(sides, tmp_path):
    images = [np.eye(*sides, k, dtype=int).tolist() for k in range(4)]
    (tmp_path / "stimuli.json").write_text(json.dumps({"diagonals": images}))
    concept = g.Stimuli.load(tmp_path / "stimuli.json")["diagonals"]
    assert np.asarray([*concept.learn, *concept.test]).tolist() == images
