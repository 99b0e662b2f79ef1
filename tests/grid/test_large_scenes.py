"""The scene model on grids over 8x8: its boards, its background, and what it learns."""

import math
from collections import Counter
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import ndimage, stats
from scipy.special import logsumexp

import gridmcmc
from gridmcmc import Notice, SceneModel, _core
from gridmcmc.grid.images.boards import bits_of, cells_of
from gridmcmc.grid.images.image import Grid, Images
from gridmcmc.grid.models.scene.language import OwnWords
from gridmcmc.grid.models.scene.naming import rule_name
from gridmcmc.grid.models.scene.questions import Questions
from gridmcmc.grid.models.scene.tables import familiar_shapes
from support import run_json

quietly = pytest.mark.filterwarnings("ignore::gridmcmc.Notice")
DOT, SQUARE, PLUS = np.ones((1, 1)), np.ones((2, 2)), np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]])
questions_on = cache(lambda side: Questions(OwnWords([], [], []), side))


def frame(height, width):
    return np.pad(np.zeros((height - 2, width - 2)), 1, constant_values=1)


def objects(image):
    labels, _ = ndimage.label(image, np.ones((3, 3)))
    return [(labels == i + 1, box) for i, box in enumerate(ndimage.find_objects(labels))]


def shapes(image):
    return [ink[box] for ink, box in objects(image)]


def placed(grid, parts, rng):
    """Each part anywhere. None if two touch."""
    image = np.zeros(grid, bool)
    for part in parts:
        room = np.subtract(grid, part.shape)
        before = rng.integers(room + 1)
        ink = np.pad(part > 0, np.column_stack([before, room - before]))
        if (ndimage.binary_dilation(ink, np.ones((3, 3))) & image).any():
            return None
        image |= ink
    return image


def scenes(grid, draw_parts, count=4, seed=0):
    rng, found = np.random.default_rng(seed), []
    while len(found) < count:
        if (image := placed(grid, draw_parts(rng), rng)) is not None:
            found.append(image)
    return np.array(found)


def core_of(grid, odds=None):
    """By default it asks no question, so that a concept is the background itself."""
    questions = questions_on(Grid(*grid).stride)
    kinds = [(-1, np.zeros(len(questions.nodes)) if odds is None else odds)]
    rest = kinds, familiar_shapes(Grid(*grid)), None, 2, None
    return _core.scene_models[questions.side](*grid, questions.vocabularies, questions.nodes, *rest)


def log_chances(core, bits):
    return core.log_evidences([[x] for x in bits], [], 0, [1], 1, 0, 2, None)[:, -1]


def distance(first, second):
    return abs(np.argwhere(first)[:, None] - np.argwhere(second)).max(2).min()


def holes(ink):
    return ndimage.binary_fill_holes(ink) & ~ink


def skeleton(ink):
    for _ in range(2):
        ink = ink[np.append(True, (ink[1:] != ink[:-1]).any(1))].T
    return ink


def is_straight(shape):
    lines = np.eye(len(shape)), np.eye(len(shape))[::-1]
    return shape.size > 1 and (1 in shape.shape or any(np.array_equal(shape, x) for x in lines))


def some_pair(holds):
    return lambda a: any(
        holds(x, y) for x in objects(a) for y in objects(a) if x[1] != y[1] or (x[0] != y[0]).any()
    )


def some_shapes(holds):
    return some_pair(lambda x, y: holds(x[0][x[1]], y[0][y[1]]))


YES_OR_NO = {
    "some object has a hole": lambda a: any(holes(x).any() for x in shapes(a)),
    "some object is a straight stroke": lambda a: any(map(is_straight, shapes(a))),
    "some object is at the right edge": lambda a: a[:, -1].any(),
    "some object is at the bottom edge": lambda a: a[-1].any(),
    "some object is symmetric about its falling diagonal": lambda a: any(
        np.array_equal(x, x.T) for x in shapes(a)
    ),
    "every object is the same after a half turn": lambda a: all(
        (x == x[::-1, ::-1]).all() for x in shapes(a)
    ),
    "some object is a frame": lambda a: any(
        np.array_equal(skeleton(x), frame(3, 3)) for x in shapes(a)
    ),
    "some object is a container": some_pair(lambda x, y: (holes(x[0]) & y[0]).any()),
    "some object is next to another": some_pair(lambda x, y: distance(x[0], y[0]) == 2),
    "some object is far from another": some_pair(lambda x, y: distance(x[0], y[0]) > 4),
    "some object is smaller than another": some_shapes(lambda x, y: x.sum() < y.sum()),
    "some object is a quarter turn of another": some_shapes(
        lambda x, y: np.array_equal(np.rot90(x), y)
    ),
    "some object is the left-right mirror image of another": some_shapes(
        lambda x, y: np.array_equal(x[:, ::-1], y)
    ),
    "some row is inked from edge to edge": lambda a: a.all(1).any(),
    "some column has at least 3 strokes": lambda a: (
        (np.diff(a * 1, axis=0, prepend=0) > 0).sum(0).max() > 2
    ),
}


@pytest.mark.parametrize(
    ("grid", "count"),
    [
        ((16, 13), 60),
        *(pytest.param(x, 400, marks=pytest.mark.slow) for x in [(9, 16), (32, 32), (5, 20)]),
    ],
)
def test_the_core_answers_as_numpy_does(grid, count):
    questions = questions_on(Grid(*grid).stride)
    asked = np.flatnonzero(questions.kinds[0][1]).tolist()
    nodes = {rule_name(questions, [(node, 1, [(1, 1)])]): node for node in asked}
    truths = {nodes[name]: truth for name, truth in YES_OR_NO.items()}
    odds = np.zeros(len(questions.nodes))
    odds[[*truths]] = 1e9
    rules, bits = core_of(grid, odds).draw_concepts([1], count, 1, 0, 2)
    seen = set()
    for (_, facts), image in zip(rules, cells_of(bits, Grid(*grid)) > 0, strict=True):
        if len(objects(image)) <= 8:
            assert {node: answer for node, answer, _ in facts} == {
                n: f(image) for n, f in truths.items()
            }
            seen |= {fact[:2] for fact in facts}
    assert len(seen) > 1.7 * len(truths)


@pytest.mark.slow
def test_all_images_of_a_wide_board_sum_to_one():
    core, cells = core_of((2, 9)), np.arange(2**18)[:, None] >> np.arange(18) & 1
    total = logsumexp(log_chances(core, bits_of(cells.reshape(-1, 2, 9) > 0)))
    assert abs(total) < core.background_error


@cache
def drawn_by_shapes(grid):
    core = core_of(grid)
    drawn = cells_of(core.draw_concepts([1], 60_000, 1, 0, 2)[1], Grid(*grid))
    return core, Counter(tuple(sorted((x.shape, x.tobytes()) for x in shapes(a))) for a in drawn)


@pytest.mark.slow
@pytest.mark.parametrize("grid", [(10, 11), (7, 18)])
def test_the_background_draws_each_set_of_shapes_as_often_as_it_says(grid):
    """A set's chance is summed over random placements. The sets are picked by kind of scene."""
    core, counts = drawn_by_shapes(grid)
    kinds = {
        "many": lambda parts: len(parts) > 6,
        "groups": lambda parts: len(parts) > 3 and len(set(parts)) == 2,
        "large": lambda parts: len(parts) == 1 and max(parts[0][0]) > 8,
        "alone": lambda parts: len(parts) == 1,
        "with room": lambda parts: len(parts) > 1 and min(parts[-1][0]) >= 5,
    }
    other = cells_of(core.draw_concepts([1], 8000, 1, 1, 2)[1], Grid(*grid))
    candidates = Counter(tuple(sorted((x.shape, x.tobytes()) for x in shapes(a))) for a in other)
    rng = np.random.default_rng(0)
    for name, is_of_kind in kinds.items():
        picked = [parts for parts, _ in candidates.most_common() if is_of_kind(parts)][:40]
        means, variances = [], []
        for parts in picked:
            inks = [np.frombuffer(ink, bool).reshape(size) for size, ink in parts]
            ways = math.prod(math.prod(np.subtract(grid, x.shape) + 1.0) for x in inks)
            ways /= math.prod(map(math.factorial, Counter(parts).values()))
            images = [x for _ in range(150) if (x := placed(grid, inks, rng)) is not None]
            chances = np.zeros(150)
            if images:
                chances[: len(images)] = ways * np.exp(log_chances(core, bits_of(np.array(images))))
            means.append(chances.mean()), variances.append(chances.var() / 150)
        expected, seen = 60_000 * sum(means), sum(counts[parts] for parts in picked)
        spread = expected + 60_000**2 * sum(variances) + (core.background_error * expected) ** 2
        assert seen > 20 and abs(seen - expected) < 3.5 * math.sqrt(spread), name


@pytest.mark.slow
@pytest.mark.parametrize("grid", [(12, 10), (8, 18)])
def test_every_move_keeps_a_wide_background(grid):
    """A concept's second image is the end of a long chain from its first."""
    drawn = cells_of(core_of(grid).draw_concepts([1], 4000, 2, 0, 2)[1], Grid(*grid)) > 0
    found = [shapes(image) for image in drawn]
    traits = [
        [
            len(x),
            sum(map(np.sum, x)),
            len({s.tobytes() for s in x}),
            sum(s.all() for s in x),
            max(map(len, x), default=0),
        ]
        for x in found
    ]
    changes = np.subtract(traits[1::2], traits[::2]).T
    for change in changes:
        assert np.count_nonzero(change) > 500
        assert stats.binomtest((change > 0).sum(), np.count_nonzero(change)).pvalue > 1e-3


@quietly
@pytest.mark.parametrize("side", [16, pytest.param(32, marks=pytest.mark.slow)])
def test_static_has_a_chance_although_it_is_too_small_for_a_float(side):
    image = np.random.default_rng(0).permutation(side * side).reshape(1, side, side) % 2
    cells = side * side
    of_static = math.log(0.02 / (cells + 1)) - math.log(math.comb(cells, cells // 2))
    assert SceneModel(shares={"figure": 0}).log_evidence(image, 0) == pytest.approx(of_static)


def boxed_dot(rng):
    box = frame(*rng.integers(5, 8, 2))
    box[tuple(rng.integers(2, np.subtract(box.shape, 2)))] = 1
    return box


def long_hook(rng):
    hook = np.zeros(rng.integers(9, 20, 2))
    hook[0] = hook[:, -1] = hook[-1, -4:] = 1
    return hook


def are_copies(parts):
    return all(np.array_equal(x, parts[0]) for x in parts)


@quietly
@pytest.mark.slow
@pytest.mark.parametrize(
    ("grid", "draw_parts", "follows"),
    [
        (
            (20, 20),
            lambda rng: (
                [[SQUARE, PLUS, frame(3, 3), np.eye(2)][rng.integers(4)]] * rng.integers(8, 11)
            ),
            lambda a: len(shapes(a)) >= 8 and are_copies(shapes(a)),
        ),
        (
            (16, 16),
            lambda rng: [boxed_dot(rng), boxed_dot(rng)],
            lambda a: (
                len(shapes(a)) == 4
                and ndimage.label(holes(a))[1] == 2
                and len(shapes(ndimage.binary_fill_holes(a))) == 2
            ),
        ),
        (
            (32, 24),
            lambda rng: [long_hook(rng)],
            lambda a: (
                len(shapes(a)) == 1
                and skeleton(shapes(a)[0]).tolist() == [[1, 1, 1], [0, 0, 1], [0, 1, 1]]
            ),
        ),
    ],
    ids=["many copies", "dots in boxes", "a long stroke"],
)
def test_what_large_images_hold_is_learnt(grid, draw_parts, follows):
    examples = scenes(grid, draw_parts, 6)
    drawn = np.asarray(gridmcmc.infer(examples, model="scene").draw(60)) > 0
    assert np.mean([*map(follows, drawn)]) > 0.7
    assert len({x.tobytes() for x in drawn} - {x.tobytes() for x in examples}) > 50


@quietly
@pytest.mark.slow
def test_a_large_shape_that_only_moves_is_shown_in_its_name():
    letter = ".######./##....##/##....../.#####../....####/......##/#.....##/##...##./.#####.."
    cells = np.asarray(gridmcmc.read_images(letter)[0])
    posterior = gridmcmc.infer(scenes((18, 18), lambda rng: [cells]), model="scene")
    assert sum(concept.mass for concept in posterior.concepts if "#/#" in concept.program) > 0.8


def test_it_has_the_patterns_and_says_what_it_leaves_out():
    halves = np.random.default_rng(0).random((3, 13, 7)) < 0.5
    with pytest.warns(Notice, match="left out: one part, copies, two parts, own shape, free shape"):
        posterior = gridmcmc.infer(np.dstack([halves, halves[:, :, ::-1]]), model="scene")
    assert "pattern whose left mirrors its right" in posterior.concepts[0].program
    assert "left out" in posterior.notices[0]
    drawn = np.asarray(posterior.draw(10))
    assert (drawn == drawn[:, :, ::-1]).all()


@quietly
@pytest.mark.slow
@pytest.mark.parametrize(("density", "seed"), [(0.15, 0), (0.5, 0), (0.5, 1), (0.5, 2), (0.5, 3)])
def test_no_rule_explains_static_far_better_than_its_true_source(density, seed):
    """Many rules accept the examples and no draw, and could seem smaller by hundreds of nats."""
    static = np.random.default_rng(seed).random((4, 32, 32)) < density
    truth = stats.bernoulli.logpmf(static, static.mean()).sum()
    posterior = gridmcmc.infer(static, model="scene")
    error = posterior.diagnostics.log_evidence_error or 0
    assert posterior.log_evidence < truth + 3 * error < truth + 100


@quietly
@pytest.mark.slow
def test_noise_hidden_cells_and_non_members_are_heeded():
    frames = scenes((14, 14), lambda rng: [frame(*rng.integers(7, 13, 2))], 6)
    slipped = frames[:4].copy()
    slipped[0, 7, 7] ^= True
    slipped[2, 0, 0] ^= True
    drawn = np.asarray(gridmcmc.infer(slipped, model="scene", noise=0.005).draw(50)) > 0
    assert np.mean([len(x := shapes(a)) == 1 and holes(x[0]).any() for a in drawn]) > 0.7
    shown = frames[4].astype(float)
    shown[6:9] = np.nan
    filled = gridmcmc.complete([shown], frames[:4], model="scene")
    assert (np.round(filled.probabilities[0]) == frames[4]).all()
    assert np.mean([np.array_equal(x, frames[4]) for x in filled.draw(20)[0]]) > 0.5
    solid = ndimage.binary_fill_holes(frames[5])
    taught = gridmcmc.infer(frames[:4], model="scene", non_members=[solid])
    member, refused = taught.membership(np.array([frames[5], solid]))
    assert member > 0.5 and refused == 0


@quietly
@pytest.mark.slow
@pytest.mark.parametrize("noise", [0, 0.01])
def test_a_seed_gives_one_result_on_any_threads(noise):
    examples, results = scenes((12, 17), lambda rng: [PLUS, DOT, DOT], 3), []
    for threads in (1, 3):
        gridmcmc.infer(examples[:1], model="scene")  # so that the last posterior is forgotten
        found = gridmcmc.infer(examples, model="scene", noise=noise, threads=threads)
        results.append((found.log_evidence, found.concepts, found.samples, found.diagnostics))
    assert results[0] == results[1]


@quietly
@pytest.mark.slow
def test_a_primitive_sees_the_right_cells():
    def is_low_and_long(thing):
        assert np.asarray(thing).sum() == thing.size and thing.right < 20
        return thing.bottom == 9 and thing.width > 8

    examples = np.zeros((4, 10, 20), int)
    for image, (start, length) in zip(examples, [(0, 9), (3, 17), (9, 11), (5, 12)], strict=True):
        image[9, start : start + length] = image[start % 4, length] = 1
    posterior = gridmcmc.infer(examples, model=SceneModel(primitives=is_low_and_long))
    drawn = np.asarray(posterior.draw(40))
    assert np.mean(drawn[:, 9].sum(1) > 8) > 0.8


@quietly
@pytest.mark.slow
@pytest.mark.parametrize(
    "image",
    [
        np.zeros((32, 32)),
        np.ones((32, 32)),
        np.full((9, 9), np.nan),
        np.indices((16, 16)).prod(0) % 2,
    ],
)
def test_extreme_examples_have_a_posterior(image):
    posterior = gridmcmc.infer(np.array([image] * 2), model="scene")
    assert -np.inf < posterior.log_evidence <= 0 and len(posterior.samples) == 6


@quietly
@pytest.mark.slow
@pytest.mark.parametrize(
    "model", [gridmcmc.Mixture(["scene", "pixel"]), gridmcmc.FittedModel(base="scene")]
)
def test_a_model_that_holds_it_does_not_solve_it_for_each_cell_or_query(model, monkeypatch):
    def counting(self, sets, settings):
        solved.extend(sets)
        return of_rules(self, sets, settings)

    solved, of_rules = [], SceneModel._of_rules
    monkeypatch.setattr(SceneModel, "_of_rules", counting)
    frames = scenes((12, 12), lambda rng: [frame(*rng.integers(5, 9, 2))], 7)
    shown = frames[4].astype(float)
    shown[4:7] = np.nan
    alone, within = (gridmcmc.complete([shown], frames[:4], model=m) for m in ("scene", model))
    assert np.array(within.probabilities) == pytest.approx(np.array(alone.probabilities), abs=1e-6)
    assert np.mean([np.array_equal(x, frames[4]) for x in within.draw(20)[0]]) > 0.5
    alone, within = (
        gridmcmc.classify(frames[:4], frames[4:], model=m, rule="predictive")
        for m in ("scene", model)
    )
    assert within.probabilities == pytest.approx(alone.probabilities, abs=1e-6)
    assert within.standard_errors == pytest.approx(alone.standard_errors, abs=1e-6)
    assert not solved


@quietly
@pytest.mark.slow
def test_it_works_wherever_a_model_does(capsys, tmp_path):
    grid = Grid(10, 12)
    pluses, squares = (scenes(grid, lambda rng, x=x: [x] * 3, 5) for x in (PLUS, SQUARE))
    examples, queries = (
        Images.from_bits(grid, bits_of(x)).texts()
        for x in (pluses[:4], np.array([squares[0], pluses[4]]))
    )
    found = run_json(
        capsys, "classify", "--model", "scene", "--examples", *examples, "--queries", *queries
    )
    assert found["choice"] == 1 and "left out" in found["notices"][0]
    both = gridmcmc.infer(examples, model=gridmcmc.Mixture(["scene", "pixel"]))
    assert both.concepts[0].program.startswith("scene: ")
    both.save(tmp_path / "both.json")
    assert gridmcmc.Posterior.load(tmp_path / "both.json").draw(3) == both.draw(3)
    assert gridmcmc.batch({"pluses": examples}, models="scene").to_frame().status.tolist() == ["ok"]
    fitted = gridmcmc.fit(
        pd.DataFrame({"image": examples}), "scene", free=["shares"], noise=0, folds=0
    )
    assert fitted.model.base.shares["figure"] / sum(fitted.model.base.shares.values()) < 1 / 21
    assert all(
        images[0].grid == grid for _, images in gridmcmc.draw_concepts("scene", 5, 2, grid=grid)
    )
