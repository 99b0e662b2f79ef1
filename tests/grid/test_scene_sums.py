"""The scene model's probabilities, against sums over all images and a small language's rules."""

import itertools
import math
from collections import Counter
from functools import cache

import numpy as np
import pytest
from scipy import ndimage
from scipy.special import logsumexp

import gridmcmc
from gridmcmc import _core
from gridmcmc.grid.images.boards import bits_of
from gridmcmc.grid.images.image import Grid, Images
from gridmcmc.grid.models import accuracy
from gridmcmc.grid.models.scene.language import OwnWords
from gridmcmc.grid.models.scene.naming import rule_name
from gridmcmc.grid.models.scene.questions import Questions
from gridmcmc.grid.models.scene.tables import familiar_shapes
from gridmcmc.grid.models.scene.weighed import standard_error
from support import goodness_of_fit

RULES_ALONE = gridmcmc.SceneModel(shares={"figure": 0})
CLOSER = gridmcmc.SceneModel(shares={"figure": 0}, effort=8)


def objects(image):
    labels, count = ndimage.label(image, np.ones((3, 3)))
    return [labels == number + 1 for number in range(count)]


def crop(ink):
    return ink[ndimage.find_objects(ink.astype(int))[0]] if ink.any() else ink[:0, :0]


def skeleton(ink):
    for _ in range(2):
        ink = np.array([row for row, _ in itertools.groupby(crop(ink).tolist())], int).T
        if not ink.size:
            break
    return str(ink.tolist())


def is_same(first, second):
    return np.array_equal(crop(first), crop(second))


def others(image):
    found = objects(image)
    return [(x, [y for y in found if y is not x]) for x in found]


def largest(image):
    return [x for x in objects(image) if x.sum() == max(map(np.sum, objects(image)))]


# Each question as it is named, with a plain way to answer it.
TRUTHS = {
    "two objects": lambda a: len(objects(a)),
    "the figure has the shape .#, stretched": skeleton,
    "the figure is symmetric left to right": lambda a: np.array_equal(crop(a), crop(a)[:, ::-1]),
    "some object has a hole": lambda a: bool((ndimage.binary_fill_holes(a) != a).any()),
    "every object is a rectangle": lambda a: all(crop(x).all() for x in objects(a)),
    "the largest object is at the top edge": lambda a: all(x[0].any() for x in largest(a)),
    "every column has at least 2 cells": lambda a: bool((crop(a).sum(0) >= 2).all()),
    "some object has the same shape as another": lambda a: any(
        is_same(x, y) for x, rest in others(a) for y in rest
    ),
    "some dot is above every other": lambda a: any(
        x.sum() == 1 and all(x.nonzero()[0].max() < y.nonzero()[0].min() for y in rest)
        for x, rest in others(a)
    ),
}
ODDS = np.linspace(0.05, 0.8, len(TRUTHS))


def asked_nodes(side):
    """The questions of a board, and the node of each truth."""
    questions = Questions(OwnWords([], [], []), side)
    names = {
        rule_name(questions, [(node, 1, [(2, 2)])]).replace("#,", ".#,"): node
        for node in np.flatnonzero(questions.kinds[0][1]).tolist()
    }
    return questions, [names[name] for name in TRUTHS]


@cache
def small_language(rows, columns):
    grid = Grid(rows, columns)
    questions, nodes = asked_nodes(grid.stride)
    odds = np.zeros(len(questions.nodes))
    odds[nodes] = ODDS
    rest = [(-1, odds)], familiar_shapes(grid), None, 2, None
    return _core.scene_models[grid.stride](*grid, questions.vocabularies, questions.nodes, *rest)


@cache
def all_images(rows, columns):
    cells = np.reshape([*itertools.product((0, 1), repeat=rows * columns)], (-1, rows, columns))
    return cells, Images.from_bits(Grid(rows, columns), bits_of(cells > 0))


@cache
def background(rows, columns):
    sets = [[bits] for bits in all_images(rows, columns)[1].bits]
    return np.exp(
        small_language(rows, columns).log_evidences(sets, [], 0, [1], 1, 0, 2, None)[:, -1]
    )


@cache
def answers(rows, columns):
    cells = all_images(rows, columns)[0]
    return [np.unique([*map(truth, cells)], return_inverse=True)[1] for truth in TRUTHS.values()]


def true_log_evidence(texts, noise):
    shown = np.asarray(gridmcmc.read_images(texts), float)
    grid = shown.shape[1:]
    cells, chances = all_images(*grid)[0], background(*grid)
    seen = [
        np.where(np.isnan(x), 1, np.where(cells == x, 1 - noise, noise)).prod((1, 2)) for x in shown
    ]
    total = 0.0
    for asked in itertools.product((False, True), repeat=len(TRUTHS)):
        key = np.zeros(len(cells), int)
        for answer in itertools.compress(answers(*grid), asked):
            key = key * (answer.max() + 1) + answer
        sizes = np.bincount(key, chances)
        likelihoods = [np.bincount(key, chances * x)[sizes > 0] / sizes[sizes > 0] for x in seen]
        total += np.where(asked, ODDS, 1).prod() * sizes[sizes > 0] @ np.prod(likelihoods, 0)
    return math.log(total / (1 + ODDS).prod())


ON_3X4 = [
    ["1000/0000/0110", "0001/0100/0100", "0100/0000/1111"],
    ["1110/1010/1110", "1111/1001/1111"],
]
ON_4X4 = [
    ["1110/1010/1110/0000", "1111/1001/1001/1111", "0000/1111/1001/1111", "0111/0101/0101/0111"],
    ["1100/0000/0011/0000", "1010/1010/0000/0000", "1001/0000/0000/0000", "0110/0000/0000/0110"],
    ["1000/0000/0111/0010", "0001/0000/1100/1100", "0100/0001/0001/0011"],
    ["1???/0?0?/??1?/????", "1010/1010/0000/0000", "??0?/0000/1??1/?00?"],
]
ON_2X9 = [
    ["110000110/000000000", "000100000/000000010", "100010000/100010000", "000000111/111000000"],
    ["111101111/100101001", "010000010/111000111", "001111100/001000100"],
]


@pytest.mark.parametrize("noise", [0, 0.05])
@pytest.mark.parametrize(
    "examples", [*ON_3X4, *(pytest.param(x, marks=pytest.mark.long) for x in ON_4X4 + ON_2X9)]
)
@pytest.mark.slow
def test_the_evidence_is_the_sum_over_all_rules_within_its_error(examples, noise):
    """On 3x4 all images are listed. On 4x4, and on a wide board, sizes are estimated."""
    shown, truth = gridmcmc.read_images(examples), true_log_evidence(examples, noise)
    core, lesson = small_language(*shown[0].grid), [(image.bits, image.hidden) for image in shown]
    runs = [
        core.learn(lesson, [], noise, [1], 1, seed, False, 2, None).log_evidences()[0]
        for seed in range(32 if examples in ON_2X9 else 6)  # a wide board states larger errors
    ]
    misses, errors = np.array(runs)[:, -1] - truth, np.array([*map(standard_error, runs)])
    assert (abs(misses) < 4 * errors + 1e-3).all()
    assert abs(misses.mean()) < 3 * np.linalg.norm(errors) / len(runs) + 1e-3 < 0.8


@pytest.mark.parametrize("grid", [(3, 3), (3, 4)])
def test_all_images_sum_to_one(grid):
    assert background(*grid).sum() == pytest.approx(1)
    hidden = "/".join(["?" * grid[1]] * grid[0])
    assert gridmcmc.SceneModel().log_evidence(hidden, 0.1) == pytest.approx(0, abs=1e-9)


@pytest.mark.filterwarnings("ignore::gridmcmc.Notice")
@pytest.mark.parametrize("side", [3, pytest.param(5, marks=pytest.mark.slow)])
def test_examples_that_say_nothing_have_the_chance_one(side):
    found = gridmcmc.infer(["/".join(["?" * side] * side)] * 3, model="scene")
    assert -found.log_evidence <= 0.01 + 2 * found.diagnostics.log_evidence_error


@pytest.mark.slow
def test_the_next_image_sums_to_one_with_non_members():
    found = gridmcmc.infer(["110/000", "000/011"], model="scene", non_members="100/100")
    assert np.exp(found.log_predictive(all_images(2, 3)[1])).sum() == pytest.approx(1, abs=0.02)


def test_every_move_keeps_the_background():
    """A concept's second image is the end of a long chain from its first."""
    _, images = all_images(3, 4)
    drawn = small_language(3, 4).draw_concepts([1], 6000, 2, 0, 2)[1][1::2]
    assert (
        goodness_of_fit(Counter(drawn), dict(zip(images.bits, background(3, 4), strict=True)))
        > 1e-4
    )


@pytest.mark.parametrize("side", [5, pytest.param(8, marks=pytest.mark.slow)])
def test_the_background_draws_images_as_often_as_it_says(side):
    """Half of the draws pick the images that the other half counts, by their number of objects."""
    core = small_language(side, side)
    drawn = core.draw_concepts([1], 80_000, 1, 0, 2)[1]
    picked, counts = sorted(set(drawn[::2])), Counter(drawn[1::2])
    chances = np.exp(core.log_evidences([[x] for x in picked], [], 0, [1], 1, 0, 2, None)[:, -1])
    kinds = [min(len(core.objects_of(x)), 3) + 4 * (x.bit_count() > side) for x in picked]
    expected, seen = (
        np.bincount(kinds, x) for x in (40_000 * chances, [counts[x] for x in picked])
    )
    assert (
        abs(seen - expected) <= 4 * np.sqrt(expected) + 2 * core.background_error * expected
    ).all()
    assert (expected > 100).sum() >= 3


def test_many_hidden_cells_are_summed_within_the_error():
    """The chains must agree with a list of all completions, which they get in two halves."""
    image = "0?1??/?????/0?1?0/0???0/00000"
    whole = RULES_ALONE.log_evidence(image, 0)
    halves = [RULES_ALONE.log_evidence(image.replace("?", cell, 1), 0) for cell in "01"]
    assert image.count("?") == 13
    wider = CLOSER.log_evidence(image.replace("0", "?", 2), 0)
    parts = [f"{a}{image[1:12]}{b}{image[13:]}" for a in "01" for b in "01"]
    assert whole == pytest.approx(logsumexp(halves))
    assert abs(wider - logsumexp([RULES_ALONE.log_evidence(x, 0) for x in parts])) < 0.05


@pytest.mark.parametrize("noise", [0, 0.1])
def test_completions_are_drawn_by_their_joint_chance(noise):
    image, model = "1?0/0??/?00", gridmcmc.SceneModel(shares={"figure": 20})
    fillings = [image.replace("?", "{}").format(*x) for x in itertools.product("01", repeat=4)]
    logs = np.array([model.log_evidence(x, noise) for x in fillings])
    chances = dict(zip(gridmcmc.read_images(fillings), np.exp(logs - logsumexp(logs)), strict=True))
    [drawn] = gridmcmc.complete(image, model=model, noise=noise).draw(3000)
    assert goodness_of_fit(Counter(drawn), chances) > 1e-4


@pytest.mark.parametrize("noise", [0, 0.1])
def test_a_mixture_with_scenes_predicts_by_its_evidence(noise):
    model = gridmcmc.Mixture(["scene", "pixel", "patch"], [1, 5, 5])
    examples, queries = ["110/000/000", "000/011/000"], ["110/000/000", "101/010/101"]
    given, *joints = (
        model.log_evidence([*examples, *more], noise) for more in ([], queries[:1], queries[1:])
    )
    posterior = gridmcmc.infer(examples, model=model, noise=noise, method="exact")
    assert sorted(part.probability for part in posterior.models.values())[1] > 0.05
    found = posterior.log_predictive(queries)
    for own, joint in zip(found, joints, strict=True):
        errors = (accuracy.approximate(x).standard_error for x in (own, joint, given))
        assert own == pytest.approx(joint - given, abs=4 * math.hypot(*errors) + 1e-9)


@pytest.mark.long
def test_the_chances_of_the_next_image_sum_to_one_and_match_its_draws():
    images = all_images(3, 3)[1]
    posterior = gridmcmc.infer(["101/000/000", "000/100/001", "010/000/010"], model=RULES_ALONE)
    logs = posterior.log_predictive(images)
    chances = np.exp(logs)
    assert chances.sum() == pytest.approx(1, abs=3 * chances @ [x.standard_error for x in logs])
    counts = Counter(posterior.draw(20_000))
    assert abs(np.array([counts[image] for image in images]) / 20_000 - chances).sum() / 2 < 0.06


@pytest.mark.slow
def test_a_non_member_takes_away_the_mass_that_accepts_it():
    examples = ["101/000/000", "000/100/001", "010/000/010"]
    before = gridmcmc.infer(examples, model=CLOSER)
    for image in ("110/000/001", "100/000/000", "100/000/100"):
        after = gridmcmc.infer(examples, model=CLOSER, non_members=image)
        assert math.exp(after.log_evidence - before.log_evidence) == pytest.approx(
            1 - before.membership(image)[0], abs=0.05
        )
        assert after.membership(image) == [0]


@pytest.mark.parametrize(
    ("grid", "noise"),
    [
        pytest.param(2, 0.1, marks=pytest.mark.slow),
        pytest.param((2, 3), 0, marks=pytest.mark.long),
        pytest.param(3, 0, marks=pytest.mark.long),
        pytest.param(3, 0.05, marks=pytest.mark.long),
        pytest.param((3, 4), 0, marks=pytest.mark.long),
    ],
)
def test_it_passes_the_public_check(grid, noise):
    assert len(gridmcmc.check_model("scene", grid=grid, noise=noise)) == 6
