"""The patterns alone: against the figure model on small grids, and closed forms on large ones."""

import itertools
import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from gridmcmc import FigureModel, InputError, read_images
from gridmcmc.grid.images.image import Grid, Image, Images
from gridmcmc.grid.models.figure.patterns import PATTERNS
from gridmcmc.grid.models.figure.patterns_alone import LEFT_OUT, PatternsAlone
from gridmcmc.grid.models.settings import Settings
from support import goodness_of_fit

MODEL = PatternsAlone(FigureModel())
UNUSUAL = {
    "patterns": {"rings": 3, "half turn": 0, "rows and columns": 5},
    "extents": {"window": 4},
    "densities": {"sparse": 5},
    "colours": {"exchanged": 0.7},
}
ANY_DENSITY = {0.1: 1 / 9, 0.3: 2 / 9, 0.5: 3 / 9, 0.7: 2 / 9, 0.9: 1 / 9}


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def settings_of(noise=0.0, non_members=(), **more):
    settings = Settings.checked(method="exact", noise=noise, threads=1, **more)
    return replace(settings, non_members=Images(non_members))


def image_of(cells, hidden=False):
    return Image.from_rows(np.where(hidden, None, np.asarray(cells, int)).tolist())


def spoiled(image, rng, noise, hidden):
    flips, hides = rng.random((2, *image.grid))
    return image_of(np.asarray(image) ^ (flips < noise), hides < hidden)


def both_models(weights):
    """The second is the truth. The first must not heed the weights of the other kinds."""
    truth = FigureModel(weights={**weights, "kinds": dict.fromkeys(LEFT_OUT, 0)})
    return PatternsAlone(FigureModel(weights=weights)), truth


def only(pattern, extent="whole grid", exchanged=0):
    weights = {
        "kinds": {"independent cells": 0},
        "patterns": {name: float(name == pattern) for name in PATTERNS},
        "extents": {name: float(name == extent) for name in ("whole grid", "window")},
        "densities": {"any": 0, "sparse": 0, "dense": 0},
        "colours": {"exchanged": exchanged},
    }
    return PatternsAlone(FigureModel(weights=weights))


def evidence(model, *images, noise=0.0):
    return model.log_evidences([Images(images)], settings_of(noise))[0].value


def test_the_kinds_that_are_left_out():
    assert LEFT_OUT == ("one part", "copies", "two parts", "own shape", "free shape")


@pytest.mark.parametrize(
    ("grid", "noise", "count"),
    [
        ((2, 4), 0.05, 3),
        ((3, 3), 0, 9),
        slow((2, 2), 0.05, 9),
        slow((4, 4), 0.05, 20),
        slow((4, 4), 0.5, 3),
        slow((5, 3), 1e-4, 20),
        slow((6, 7), 0.05, 3),
        slow((8, 8), 0, 20),
    ],
)
def test_it_is_the_figure_model_on_small_grids(grid, noise, count, monkeypatch):
    # As it is, the figure model may skip slight concepts.
    monkeypatch.setattr("gridmcmc.grid.models.figure.model.tolerance", lambda *_: 1e-13)
    rng, grid = np.random.default_rng(0), Grid(*grid)
    model, truth = both_models(UNUSUAL)
    drawn = [images for _, images in truth.draw_concepts(grid, count, 3, 1)]
    drawn.append(Images([Image(grid, 0), Image(grid, grid.all_cells), Image(grid, 0)]))
    for turn, images in enumerate(drawn):
        examples = Images(spoiled(x, rng, noise, 0.3 * (turn % 2)) for x in images[:2])
        settings = settings_of(noise, drawn[turn - 1][: turn % 3 == 2], top=10_000)
        found, true = (m.findings(examples, settings) for m in (model, truth))
        assert found.log_evidence == pytest.approx(true.log_evidence, abs=1e-9)
        if true.log_evidence == -math.inf:
            continue
        assert found.method == "exact"
        least = 1e-9 if len(true.concepts) < 1000 else 1.001 * true.concepts[-1].mass
        masses, true_masses = (
            {c.program: c.mass for c in f.concepts if c.mass > least} for f in (found, true)
        )
        assert masses == pytest.approx(true_masses, rel=1e-8)
        queries = Images([images[2], drawn[turn - 2][0]])
        assert model.memberships(queries, examples, None, settings) == pytest.approx(
            truth.memberships(queries, examples, None, settings), abs=1e-9
        )
        query, shown = spoiled(images[2], rng, noise, 0.4), Images(examples[: turn % 4])
        assert model.ink_chances(query, shown, settings) == pytest.approx(
            truth.ink_chances(query, shown, settings), abs=1e-9
        )


@pytest.mark.parametrize("count", [2000, slow(30_000)])
def test_draws_come_as_often_as_their_evidence_says(count):
    grid, (model, truth) = Grid(2, 4), both_models(UNUSUAL)
    drawn = Counter(images[0] for _, images in model.draw_concepts(grid, count, 1, 0))
    every = [image_of(np.reshape(cells, grid)) for cells in itertools.product((0, 1), repeat=8)]
    logs = truth.log_evidences([Images([image]) for image in every], settings_of())
    expected = count * np.exp([log.value for log in logs])
    misfit = ((np.array([drawn[image] for image in every]) - expected) ** 2 / expected).sum()
    assert misfit < 255 + 4 * math.sqrt(2 * 255)


def test_the_linear_form_is_the_figure_model_s():
    grid, (model, truth), settings = Grid(3, 3), both_models(UNUSUAL), settings_of(0.05)
    sets = [images for _, images in truth.draw_concepts(grid, 4, 2, 0)]
    parameters, rng = model.parameters(grid), np.random.default_rng(0)
    tables = ("kinds", "patterns", "extents", "densities", "colours")
    assert parameters == {n: p for n, p in truth.parameters(grid).items() if n.startswith(tables)}
    values = {name: rng.uniform(0.5, 2) for name in parameters}

    def first_set(form):
        weights, slopes = form.weigh(values)
        terms = form.matrix.toarray()[form.rows[0]] * weights
        return math.log(terms.sum()) + form.log_scales[form.rows[0]], slopes(terms / terms.sum())

    found, true = (first_set(m.linear_form(sets, [*values], settings)) for m in (model, truth))
    assert found[0] == pytest.approx(true[0])
    assert found[1] == pytest.approx(true[1], abs=1e-4)
    changed = model.with_parameters(values)
    assert changed.figure.all_weights["kinds"]["pattern"] == values["kinds.pattern"]
    assert evidence(changed, *sets[0], noise=0.05) == pytest.approx(found[0])


def test_weights_may_leave_no_concept():
    model = PatternsAlone(FigureModel(weights={"kinds": {"pattern": 0, "independent cells": 0}}))
    examples, settings = Images([image_of(np.eye(9), np.eye(9)[::-1])]), settings_of()
    found = model.findings(examples, settings)
    assert (found.log_evidence, found.concepts, found.samples) == (-math.inf, (), ())
    assert model.ink_chances(examples[0], Images(), settings) is None
    assert model.memberships(examples, examples, None, settings) == [0]
    with pytest.raises(InputError, match="leave no concept"):
        model.draw_concepts(Grid(9, 9), 1, 1, 0)


def test_static_has_the_evidence_of_independent_cells():
    cells = np.random.default_rng(0).random((32, 32)) < 0.5
    # "any" gives a third to the density of a half, and "half" gives all.
    expected = math.log((6 / 9 / 3 + 1 / 9) / 4) - 1024 * math.log(2)
    assert evidence(MODEL, image_of(cells)) == pytest.approx(expected, abs=1e-9)


def test_closed_forms_on_a_large_grid():
    cells = np.zeros((12, 20), int)
    cells[:, [1, 10, 19]] = 1
    # One of three concepts is these stripes, and another is half of the time.
    assert evidence(only("stripes"), image_of(cells)) == pytest.approx(-math.log(2 * (2**20 - 2)))

    # Either the three columns were picked, or the row.
    picks = sum(math.comb(side, count) for side in (12, 20) for count in (1, 2, 3))
    cells[5] = 1
    expected = (1 / (2**12 - 2) + 1 / (2**20 - 2)) / picks
    assert evidence(only("rows and columns"), image_of(cells)) == pytest.approx(math.log(expected))

    # Of 48 sizes of window, 36 hold two frames. Each is a concept, and part of "any size".
    cells = np.zeros((12, 20), int)
    cells[2:10, 9:17] = 1 - np.pad(np.ones((6, 6), int), 1)
    expected = (1 / 48 + 1 / 36) / (36 / 48 + 1) / (5 * 13) / (2**4 - 2)
    assert evidence(only("rings", "window"), image_of(cells)) == pytest.approx(math.log(expected))
    inverse = evidence(only("rings", "window", exchanged=1), image_of(1 - cells))
    assert inverse == pytest.approx(math.log(expected / 2))


@pytest.mark.parametrize("colour", [0, slow(1)])
def test_a_plain_image_needs_a_whole_group_to_flip(colour):
    tiles, hidden = only("repeating tile"), np.zeros((32, 32), bool)
    hidden[0, 0] = True
    # The cheapest way is to flip one of the 16 groups of a 4x4 tile, best that of the hidden cell.
    image, odds = image_of(np.full((32, 32), colour), hidden), 1e-4 / (1 - 1e-4)
    expected = 1023 * math.log1p(-1e-4) + 63 * math.log(odds) + math.log1p(15 * odds)
    assert evidence(tiles, image, noise=1e-4) == pytest.approx(expected - math.log(5 * (2**16 - 2)))
    [chance] = tiles.ink_chances(image, Images(), settings_of(1e-4))
    assert abs(chance - colour) == pytest.approx(1e-4 + (1 - 2e-4) / (1 + 15 * odds))


def planted(name, rng, rows, columns):
    cells = rng.integers(2, size=(rows, columns))
    if name == "whose left mirrors its right":
        return np.where(np.arange(columns) < columns / 2, cells, cells[:, ::-1])
    if name == "of vertical stripes":
        return cells[[0] * rows]
    if name == "whose rows repeat after 3":
        return cells[np.arange(rows) % 3]
    if name == "of one 3x3 tile, repeated":
        return np.tile(cells[:3, :3], (11, 11))[:rows, :columns]
    window = cells[:7, :8] ^ cells[:7, :8][::-1, ::-1]
    window[[0, -1], [0, -1]] = 1
    top, left = rng.integers(rows - 6), rng.integers(columns - 7)
    return np.pad(window, ((top, rows - 7 - top), (left, columns - 8 - left)))


def follows(name, cells):
    rows, columns = map(np.arange, cells.shape)
    if name == "whose left mirrors its right":
        return (cells == cells[:, ::-1]).all()
    if name == "of vertical stripes":
        return (cells == cells[0]).all()
    if name == "whose rows repeat after 3":
        return (cells == cells[rows % 3]).all()
    if name == "of one 3x3 tile, repeated":
        return (cells == cells[rows % 3][:, columns % 3]).all()
    window = cells[np.ix_(*(range(at.min(), at.max() + 1) for at in cells.nonzero()))]
    return max(window.shape) <= 8 and (window == window[::-1, ::-1]).all()


@pytest.mark.parametrize(
    ("grid", "noise"), [((12, 20), 0), slow((32, 32), 0), slow((17, 13), 0.02)]
)
@pytest.mark.parametrize(
    "name",
    [
        "whose left mirrors its right",
        "of vertical stripes",
        "whose rows repeat after 3",
        "of one 3x3 tile, repeated",
        "that is the same after a half turn, in a 7x8 window",
    ],
)
def test_planted_patterns_are_found_and_drawn(name, grid, noise):
    rng, settings = np.random.default_rng(1), settings_of(noise)
    *examples, fresh = (image_of(planted(name, rng, *grid)) for _ in range(5))
    examples = Images(spoiled(image, rng, noise, 0.1) for image in examples)
    found = MODEL.findings(examples, settings)
    assert f"pattern {name}" in found.concepts[0].program
    assert all(follows(name, np.asarray(image)) for image in found.concepts[0].pictures)
    drawn = MODEL.draw_from(examples, found, 30, settings)
    assert sum(follows(name, np.asarray(image)) for image in drawn) >= 27
    static = image_of(rng.integers(2, size=grid))
    chances = MODEL.memberships(Images([fresh, static]), examples, found, settings)
    assert chances == pytest.approx([1, 0], abs=0.01)


@pytest.mark.parametrize(("grid", "noise"), [((9, 12), 0), slow((12, 20), 0.1), slow((32, 32), 0)])
@pytest.mark.parametrize("pattern", ["mirror", "tile twice", "rows and columns"])
def test_ink_chances_are_ratios_of_evidences(pattern, grid, noise):
    rng, model = np.random.default_rng(2), only(pattern, exchanged=1)
    [(_, [image])] = model.draw_concepts(Grid(*grid), 1, 1, 0)
    image, settings = spoiled(image, rng, noise, 0.7), settings_of(noise)
    chances = MODEL.ink_chances(image, Images(), settings)
    cells = [1 << place for place in range(1024) if image.hidden >> place & 1]
    for at in (np.argmax(chances), np.argmin(chances), np.argmin(abs(np.array(chances) - 0.5))):
        inked = Image(image.grid, image.bits | cells[at], image.hidden & ~cells[at])
        ratio = evidence(MODEL, inked, noise=noise) - evidence(MODEL, image, noise=noise)
        assert chances[at] == pytest.approx(math.exp(ratio), abs=1e-9)


@pytest.mark.parametrize("noise", [0, 0.02])
@pytest.mark.parametrize(
    ("model", "text"),
    [
        (MODEL, "1?01/0??0/1?0?"),
        (only("mirror", exchanged=1), "0000/0??0/??0?"),
        (only("mirror", "window", exchanged=1), "1111/1??1/1???"),
        (only("rows and columns", exchanged=1), "0?10/??1?/0?10"),
        (only("tile twice"), "1?000/?00??/0000?"),
    ],
)
def test_fillings_are_as_likely_as_their_evidence(model, text, noise):
    [image] = read_images(text)
    texts = [text.replace("?", "{}").format(*x) for x in itertools.product("01", repeat=5)]
    whole = evidence(model, image, noise=noise)
    chances = {x: math.exp(evidence(model, x, noise=noise) - whole) for x in read_images(texts)}
    drawn = model._draw_fillings(image, Images(), 2000, settings_of(noise), 0)
    assert goodness_of_fit(Counter(drawn), chances) > 1e-4


def test_a_large_pattern_is_filled_whole_even_if_it_is_nearly_ruled_out():
    cells = planted("whose left mirrors its right", np.random.default_rng(0), 32, 32)
    image = image_of(cells, (np.arange(32) > 15) | (np.arange(32) > 27)[:, None])
    drawn = np.asarray(Images(only("mirror")._draw_fillings(image, Images(), 9, settings_of(), 0)))
    is_mirrored = [(x == x[:, ::-1]).all() or (x == x[::-1]).all() for x in drawn]
    assert all(is_mirrored) and len(np.unique(drawn, axis=0)) == 9

    # A pattern is never plain, so the one hidden pair has to differ from all the rest.
    blank = image_of(np.zeros((32, 32)), np.isin(np.arange(1024), [0, 31]).reshape(32, 32))
    drawn = only("mirror")._draw_fillings(blank, Images(), 9, settings_of(1e-4), 0)
    assert {image.bits for image in drawn} == {blank.hidden}


def test_progress_can_stop_it():
    def stop(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        MODEL.log_evidences([Images([image_of(np.eye(9))])], settings_of(progress=stop))
