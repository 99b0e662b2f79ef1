"""The figure model against brute force."""

import itertools
import math
from collections import Counter
from functools import cache

import numpy as np
import pytest
from scipy import ndimage

import gallery
import gridmcmc as g
from gridmcmc.grid.images.image import Grid, Image, Images
from gridmcmc.grid.models.figure.prior import DEFAULT_WEIGHTS
from gridmcmc.grid.models.settings import Settings
from support import POSTERIORS, goodness_of_fit, run, run_json

KINDS = list(DEFAULT_WEIGHTS["kinds"])


def only(families=None, **kept):
    """The model with one name left in each of some tables, and no exchange of ink and blank."""
    names = {table: [*DEFAULT_WEIGHTS[table]] for table in DEFAULT_WEIGHTS}
    weights = {
        table: dict.fromkeys(set(names[table]) - {name}, 0)
        for table, name in {"colours": "plain", **kept}.items()
    }
    if families:
        weights["families"] = dict.fromkeys(names["families"], 0)
    return g.FigureModel(families=families or {}, weights=weights)


@cache
def all_cells(rows, columns):
    return np.array([*itertools.product([0, 1], repeat=rows * columns)]).reshape(-1, rows, columns)


@cache
def all_images(rows, columns):
    return [Image.from_rows(cells) for cells in all_cells(rows, columns).tolist()]


def chances(model, sets, noise=0.0):
    settings = Settings.checked(method="exact", noise=noise)
    return np.exp([e.value for e in model.log_evidences([Images(s) for s in sets], settings)])


def seen_as(image, noise):
    """P(the image is seen | each whole image is drawn)."""
    cells, drawn = np.asarray(image, float), all_cells(*image.grid)
    return np.where(np.isnan(cells), 1, np.where(drawn == cells, 1 - noise, noise)).prod((1, 2))


def hide(image, rng):
    cells = np.asarray(image, float)
    return g.read_images(np.where(rng.random(cells.shape) < 0.3, np.nan, cells))[0]


@cache
def table_3x4():
    return chances(g.FigureModel(), [[image] for image in all_images(3, 4)])


def test_all_3x4_images_sum_to_one_and_draws_match_them():
    assert table_3x4().sum() == pytest.approx(1, abs=1e-9)
    drawn = g.FigureModel().draw_trials(Grid(3, 4), 6000, 0)[:, 3:].ravel().tolist()
    expected = {
        image.bits: chance for image, chance in zip(all_images(3, 4), table_3x4(), strict=True)
    }
    assert goodness_of_fit(Counter(drawn), expected) > 1e-4


@pytest.mark.parametrize("noise", [0, 0.02, 0.3])
def test_noise_and_hidden_cells_are_sums_over_whole_images(noise, simd_path):
    rng = np.random.default_rng(0)
    images = [all_images(3, 4)[i] for i in rng.choice(4096, 6, p=table_3x4() / table_3x4().sum())]
    images += [hide(image, rng) for image in images]
    expected = [table_3x4() @ seen_as(image, noise) for image in images]
    assert chances(g.FigureModel(), [[i] for i in images], noise) == pytest.approx(
        expected, rel=1e-9, abs=0
    )


@pytest.mark.parametrize("kind", KINDS)
def test_two_noisy_examples_are_sums_over_pairs_of_whole_images(kind):
    model, rng = (
        g.FigureModel(weights=only(kinds=kind).weights | {"colours": {}}),
        np.random.default_rng(1),
    )
    images = all_images(2, 3)
    joint = chances(model, itertools.product(images, repeat=2)).reshape(64, 64)
    assert joint.sum() == pytest.approx(1)
    for noise in (0, 0.01, 0.2):
        first, second = (
            hide(images[i], rng) for i in divmod(rng.choice(4096, p=joint.ravel()), 64)
        )
        expected = seen_as(first, noise) @ joint @ seen_as(second, noise)
        assert chances(model, [[first, second]], noise)[0] == pytest.approx(expected, rel=1e-9)


def test_it_passes_the_public_check():
    assert len(g.check_model("figure", grid=(2, 3))) == 6


def pieces(cells, corners=False):
    return ndimage.label(cells, np.ones((3, 3)) if corners else None)[1]


def degrees(cells, corners=False):
    around = np.ones((3, 3), int) if corners else ndimage.generate_binary_structure(2, 1) * 1
    return ndimage.convolve(cells, around, mode="constant")[cells == 1] - 1


def is_tree(cells):
    return pieces(cells) == 1 and degrees(cells).sum() == 2 * (cells.sum() - 1)


def is_stepped(cells):
    rows, columns = np.nonzero(cells)
    directions = sum(len(set(rows + sign * columns)) == cells.sum() for sign in (1, -1))
    return directions * (pieces(cells) == 1)  # a straight path is a way down either slope


FREE_SHAPES = {
    "connected": (3, lambda x: pieces(x) == 1),
    "joined at corners": (2, lambda x: pieces(x, True) == 1),
    "tree": (4, is_tree),
    "path": (3, lambda x: is_tree(x) and degrees(x).max() <= 2),
    "stepped path": (3, is_stepped),
    "loop": (8, lambda x: pieces(x) == 1 and set(degrees(x)) == {2}),
    "slanting loop": (4, lambda x: pieces(x, True) == 1 and set(degrees(x, True)) == {2}),
    "ring": (8, lambda x: pieces(x) == 1 and pieces(1 - np.pad(x, 1), True) == 2),
    "scattered": (1, lambda x: True),
}


def corner_count(cells):
    windows = np.lib.stride_tricks.sliding_window_view(cells, (2, 2)).reshape(-1, 4)
    diagonal = (windows[:, 0] == windows[:, 3]) & (windows.sum(1) == 2)
    return (windows.sum(1) % 2).sum() + 2 * diagonal.sum()


@pytest.mark.parametrize("grid", [(3, 4), pytest.param((5, 3), marks=pytest.mark.long)])
@pytest.mark.parametrize("name", FREE_SHAPES)
def test_a_free_shape_is_any_image_that_obeys_its_rule(name, grid):
    least, holds = FREE_SHAPES[name]
    cells, most = all_cells(*grid), grid[0] * grid[1] * 3 // 4
    areas = cells.sum((1, 2))
    outline = "straight" if name in ("path", "scattered") else "any"
    weights = np.array(
        [least <= n <= most and holds(x) for x, n in zip(cells, areas, strict=True)], float
    )
    if outline == "straight":
        weights[weights > 0] *= [0.45 ** corner_count(x) for x in cells[weights > 0]]
    weights /= np.maximum(np.bincount(areas, weights)[areas] * areas, 1e-300)
    model = only(kinds="free shape", free_shapes=name, outlines=outline, areas="any")
    images = [all_images(*grid)[i] for i in (*np.flatnonzero(weights)[::997], 1234)]
    expected = [weights @ seen_as(image, 0.1) / weights.sum() for image in images]
    assert chances(model, [[i] for i in images], 0.1) == pytest.approx(expected, rel=1e-9, abs=0)


def as_image(cells, side):
    return Image.from_rows([[(r, c) in cells for c in range(side)] for r in range(side)])


def relations_of(first, second):
    def is_between(r, c):
        rows, columns = [y for y, x in first if x == c], [x for y, x in first if y == r]
        return any(line and min(line) < at < max(line) for line, at in ((rows, r), (columns, c)))

    if first & second:
        return ["anywhere"]
    contact = "touching" if gallery.touching(first, second) else "apart"
    return ["anywhere", contact, *["inside"] * all(is_between(*cell) for cell in second)]


@pytest.mark.parametrize("relation", ["anywhere", "touching", "apart", "inside"])
@pytest.mark.parametrize("noise", [0, 0.05])
def test_two_parts_are_any_two_placements_in_their_relation(relation, noise):
    shapes = {"ring": gallery.frame(4, 4), "tile": gallery.block(2, 2), "spot": gallery.block(1, 1)}
    model = only(
        {name: [sorted(s)] for name, s in shapes.items()}, kinds="two parts", relations=relation
    )
    concepts = []
    for first, second in itertools.product(shapes.values(), repeat=2):
        both = itertools.product(gallery.placements(first, 5), gallery.placements(second, 5))
        drawn = [a | b for a, b in both if relation in relations_of(a, b)]
        concepts += [drawn] * bool(drawn)
    for drawn in concepts[::2]:
        examples = [drawn[0], drawn[-1], drawn[len(drawn) // 2] ^ ({(2, 2)} if noise else set())]

        def likelihood(images, example):
            return np.mean(
                [noise ** len(x ^ example) * (1 - noise) ** (25 - len(x ^ example)) for x in images]
            )

        expected = np.mean([math.prod(likelihood(c, x) for x in examples) for c in concepts])
        found = g.infer([as_image(x, 5) for x in examples], model=model, noise=noise)
        gap = found.diagnostics.log_evidence_gap
        assert -1e-9 < math.log(expected) - found.log_evidence < gap + 1e-9 < 0.01


def test_an_own_shape_is_summed_over_all_shapes():
    images, rng = all_images(3, 3), np.random.default_rng(2)
    by_shape = {}
    for index, cells in enumerate(all_cells(3, 3)[1:], 1):
        by_shape.setdefault(gallery.cornered({*map(tuple, np.argwhere(cells))}), []).append(index)
    boxes = {shape: tuple(np.max([*shape], 0)) for shape in by_shape}
    counts = Counter(boxes.values())
    examples = [hide(images[i], rng) for i in (0b110010000, 0b000011001, 0b110011000)]
    seen = np.array([seen_as(image, 0.05) for image in examples])
    for name, orbit in (("moved", lambda s: [s]), ("turned", lambda s: gallery.turned([s]))):
        expected = sum(
            np.mean([seen[:, by_shape[s]].mean(1) for s in orbit(shape)], 0).prod()
            / 9
            / counts[box]
            for shape, box in boxes.items()
        )
        found = chances(only(kinds="own shape", own_shapes=name), [examples], 0.05)
        assert found[0] == pytest.approx(expected, rel=1e-9)


def test_a_parameter_is_fixed_or_drawn_once_for_each_image():
    family = {"tile": lambda size=(1, 2): gallery.block(size, size)}
    small, large = (as_image(gallery.block(n, n), 3) for n in (1, 2))
    found = chances(only(family, kinds="one part"), [[small, small], [small, large]])
    assert found == pytest.approx([(1 / 4 + 1 / 2 / 4) / 81, 1 / 2 / 4 / 36])


def test_stripes_tie_the_cells_of_a_line():
    model = only(kinds="pattern", patterns="stripes", extents="whole grid", densities="half")
    # Stripes are vertical, horizontal, or either; all ink and all blank are no pattern.
    found = chances(model, [g.read_images(["101/101", "100/100"])])
    assert found[0] == pytest.approx((1 / 36 + 1 / 144) / 3)


def test_equal_concepts_are_listed_once_and_the_masses_sum_to_one():
    posterior = g.infer(["110/110/000", "000/011/011"], model="figure", top=1000)
    assert posterior.concepts[0].program == "a square of size 2, anywhere"
    assert not [c for c in posterior.concepts if c.program == "the shape ##/##, anywhere"]
    assert posterior.unlisted_mass < 0.01


def test_many_examples_do_not_lose_a_concept_that_one_outlier_needs():
    examples = ["1100/1100/0000/0001"] * 400 + ["1010/0101/0010/1101"]
    posterior = g.infer(examples, model=only(kinds="independent cells"), noise=0)
    assert g.infer(examples, model="figure", noise=0).log_evidence > posterior.log_evidence - 5


@pytest.mark.parametrize(
    ("case", "concept"),
    [
        ("two-squares", "a square of size 2, twice, anywhere"),
        ("two-diagonals", "diagonal line of length 3"),
        ("zigzag-twice", "a zigzag of length 4, twice, anywhere"),
        ("s-and-square", "a square of size 2"),
    ],
)
def test_it_finds_the_concepts_of_the_papers_table_3(case, concept):
    assert concept in g.infer(POSTERIORS[case]["examples"], model="figure").concepts[0].program


def test_new_images_follow_the_gallerys_rules():
    shares = [
        np.mean([case.holds(str(x)) for x in g.infer(case.examples, model="figure").draw(40)])
        for case in gallery.cases(seed=7, sides=(5,))
    ]
    assert np.mean(shares) > 0.85


def test_a_family_comes_from_a_function_or_a_file_and_is_stored(tmp_path):
    def comb(teeth=range(2, 5)):
        return [(0, c) for c in range(2 * teeth - 1)] + [(1, 2 * t) for t in range(teeth)]

    model = g.FigureModel(families={"comb": comb}, weights={"kinds": {"pattern": 0}})
    examples = ["11111/10101/00000", "00000/01110/01010", "00000/11111/10101"]
    posterior = g.infer(examples, model=model)
    assert posterior.concepts[0].program == "a comb of any teeth, anywhere"
    model.save(tmp_path / "m.toml")
    posterior.save(tmp_path / "p.json")
    assert g.load_model(tmp_path / "m.toml") == model
    assert g.Posterior.load(tmp_path / "p.json").draw() == posterior.draw()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"weights": {"kind": {}}}, "Did you mean kinds"),
        ({"weights": {"families": {"sqare": 1}}}, "Did you mean square"),
        ({"weights": {"relations": {"apart": -1}}}, "relations.apart is -1"),
        ({"weights": {"kinds": dict.fromkeys(KINDS, 0)}}, "no concept"),
        ({"families": {"x": ["##/#"]}}, "family 'x': shape 1: .*equally long"),
        ({"families": {"x": lambda size: []}}, "size has no values"),
        ({"families": {"x": lambda size=(1, 2): [(0.5, 1)]}}, r"\(row, column\) pairs"),
    ],
)
def test_faulty_settings_are_refused(settings, message):
    with pytest.raises(g.InputError, match=message):
        g.infer("10/01", model=g.FigureModel(**settings))


def test_a_seed_gives_one_result_on_any_number_of_threads():
    examples = gallery.cases(sides=(5,))[14].examples
    first, second = (g.infer(examples, model="figure", noise=0.02, threads=n) for n in (1, 3))
    assert first.to_dict() | {"seconds": 0} == second.to_dict() | {"seconds": 0}


def test_sample_says_when_independent_cells_do_better(capsys):
    words = ["sample", "--examples", "1001/0110/1111", "0110/1001/0000", "1111/0110/1001"]
    assert "Try --model all" in run(capsys, *words, "--model", "patch")[2]
    assert run_json(capsys, *words, "--model", "figure")["notices"] == []
