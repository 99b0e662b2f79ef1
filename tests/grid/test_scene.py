"""What the scene model learns, how it says so, and a user's own primitives."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import gridmcmc
from gridmcmc import InputError, Notice, SceneModel
from gridmcmc.grid.models.scene.language import OwnWords
from gridmcmc.grid.models.scene.naming import rule_name
from gridmcmc.grid.models.scene.questions import Questions
from near_misses import near_miss
from scene_gallery import RULES, objects
from support import TESTS, run, run_json

BY_NAME = {rule.name: rule for rule in RULES}
THREE = ["10001/00000/00100", "00100/10000/00011", "11001/00000/01000", "10000/10101/00001"]
quietly = pytest.mark.filterwarnings("ignore::gridmcmc.Notice")


def examples_of(name, count=4, seed=0):
    return np.array(BY_NAME[name].examples(np.random.default_rng(seed), count))


@quietly
@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("three objects", "three objects"),
        ("all are squares", "every object is a square"),
        ("digit 8", "this shape, stretched: ###/#.#/###/#.#/###"),
        ("parallel lines", "is parallel to"),
        ("a shape and its enlargement", "is an enlargement of"),
        ("contains a plus", "some object is a small plus"),
    ],
)
@pytest.mark.slow
def test_a_rule_is_named_and_followed(rule, words):
    posterior = gridmcmc.infer(examples_of(rule, 8), model="scene")
    assert words in posterior.concepts[0].program
    assert np.mean([*map(BY_NAME[rule].follows, posterior.draw(100))]) > 0.85
    assert sum(part.probability for part in posterior.models.values()) == pytest.approx(1)
    assert posterior.method == "mcmc" and posterior.diagnostics.log_evidence_error > 0


@quietly
@pytest.mark.slow
def test_a_dot_outside_a_box_is_not_a_dot_inside():
    """Twenty examples can share a fact by chance, so some new members are refused."""
    kept = []
    for seed in range(3):
        inside, outside = (examples_of(f"dot {x} a box", 40, seed) for x in ("inside", "outside"))
        for own, other in (inside, outside), (outside, inside):
            posterior = gridmcmc.infer(own[:20], model="scene")
            assert np.mean(posterior.membership(other)) < 0.1
            kept.append(np.mean(posterior.membership(own[20:])))
    assert np.mean(kept) > 0.8


@quietly
@pytest.mark.slow
def test_the_gallery_is_learnt_and_told_from_near_misses():
    """The bounds are three standard errors of one seed below the means in the manual."""
    rng, follows, sorts = np.random.default_rng(0), [], []
    for rule in RULES:
        examples, misses = (
            np.array(rule.examples(rng)),
            np.array([near_miss(rule, rng) for _ in range(14)]),
        )
        follows += map(rule.follows, gridmcmc.infer(examples, model="scene").draw(50))
        taught = gridmcmc.infer(examples, model="scene", non_members=misses[:4])
        sorts += [x > 0.5 for x in taught.membership(np.array([rule.draw(rng) for _ in range(10)]))]
        sorts += [x < 0.5 for x in taught.membership(misses[4:])]
    assert np.mean(follows) > 0.78 and np.mean(sorts) > 0.87


@quietly
def test_noise_and_hidden_cells_are_seen_through():
    eights = examples_of("digit 8", 5)
    slipped = eights[:4].copy()
    slipped[0, 0, 0] ^= 1
    slipped[2, 3, 3] ^= 1
    posterior = gridmcmc.infer(slipped, model="scene", noise=0.02)
    assert np.mean([*map(BY_NAME["digit 8"].follows, posterior.draw(100))]) > 0.6
    shown = eights[4].astype(float)
    shown[2:5, 2:] = np.nan
    filled = gridmcmc.complete(shown, eights[:4], model="scene")
    assert filled.method == "mcmc" and filled.standard_errors
    assert BY_NAME["digit 8"].follows(np.round(filled.probabilities[0]))


def test_it_says_when_it_has_not_found_the_rule():
    """With only broad concepts left, it is certain of one that the examples are not typical of."""
    kinds = dict.fromkeys(gridmcmc.FigureModel().all_weights["kinds"], 0) | {"free shape": 1}
    broad = SceneModel(
        figure=gridmcmc.FigureModel(weights={"kinds": kinds}),
        shares={"figure": 1e12, "rules": 1e-9, "stretched": 0},
    )
    with pytest.warns(Notice, match="rule was probably not found"):
        missed = gridmcmc.infer(examples_of("digit 8"), model=broad)
    found = gridmcmc.infer(examples_of("digit 8"), model="scene")
    assert missed.diagnostics.typicality < 0.3 < 0.4 < found.diagnostics.typicality


@quietly
def test_a_part_may_have_no_share_or_no_listed_concept():
    without = gridmcmc.infer(THREE, model=SceneModel(shares={"rules": 0}))
    assert without.models["figure"].probability == pytest.approx(1)
    parts = gridmcmc.infer(["110/000/000", "000/011/000"], model="scene", top=1).models
    assert all(part.best_concept for part in parts.values())
    assert gridmcmc.infer(["000/000/000"] * 3, model="scene").concepts[0].program == "no objects"


@quietly
@pytest.mark.slow
def test_a_new_model_asks_its_primitives_anew():
    @dataclass
    class Larger:
        size: int

        def __call__(self, thing):
            return thing.size > self.size

    test, examples = Larger(2), ["110/100", "011/011", "111/010"]
    before = gridmcmc.infer(examples, model=SceneModel(primitives={"big": test})).log_evidence
    test.size = 100
    after = gridmcmc.infer(examples, model=SceneModel(primitives={"big": test})).log_evidence
    assert before != after  # with the old answers, the same seed would give the same estimate


@pytest.mark.parametrize(
    "odd", [lambda a, b: "no", lambda x: x.size > 1 and x.width, lambda x: None]
)
@pytest.mark.slow
def test_a_primitive_that_mixes_kinds_of_answer_is_refused(odd):
    with pytest.raises(InputError, match=r"primitive 'odd'.*True"):
        gridmcmc.infer(["110/000", "101/000"], model=SceneModel(primitives={"odd": odd}))


def test_every_question_has_a_sentence_for_each_answer():
    questions = Questions(OwnWords([], [], []), 8)
    asked = {node for _, odds in questions.kinds for node in np.flatnonzero(odds).tolist()}
    for node in asked:
        yes, no = (
            rule_name(
                questions, [(node, x + 2 * (not questions.word(node).text and x > 1), [(x + 1, 1)])]
            )
            for x in (1, 0)
        )
        assert not re.search(r"[{}|()]|  |\b1 cells", yes + "; " + no)
        assert (
            yes != no
            or "outline" in yes
            or "shape" in yes
            or "exactly" in yes
            or yes.startswith("no ")
        )


def is_top_heavy(thing):
    box = np.asarray(thing)
    return box[0].sum() > box[-1].sum()


def is_three_wider_than(first, second):
    return first.width == second.width + 3


def shown(draw, count, side=6):
    rng, found = np.random.default_rng(0), {}
    while len(found) < count:
        if (image := draw(rng, side)) is not None:
            found[image.tobytes()] = image
    return np.array([*found.values()])


def things(image):
    return [gridmcmc.SceneObject(gridmcmc.read_images(x)[0]) for x in objects(np.asarray(image))]


def sparse_scenes(holds):
    def draw(rng, side):
        image = (rng.random((side, side)) < 0.25).astype(int)
        return image if holds(things(image)) else None

    return draw


@quietly
@pytest.mark.parametrize(
    ("primitive", "words", "holds"),
    [
        (
            is_top_heavy,
            "top heavy",
            lambda found: len(found) == 2 and all(map(is_top_heavy, found)),
        ),
        (
            is_three_wider_than,
            "is three wider than",
            lambda found: len(found) == 2 and abs(found[0].width - found[1].width) == 3,
        ),
        (
            {"span": lambda x: x.height + x.width},
            "span",
            lambda found: len(found) == 2 and all(x.height + x.width == 6 for x in found),
        ),
    ],
    ids=["test", "relation", "measure"],
)
@pytest.mark.slow
def test_a_primitive_of_ones_own_composes_with_the_others(primitive, words, holds):
    model = SceneModel(primitives=primitive)
    posterior = gridmcmc.infer(shown(sparse_scenes(holds), 10), model=model)
    assert words in posterior.concepts[0].program
    assert np.mean([holds(things(image)) for image in posterior.draw(100)]) > 0.8


def test_a_background_of_ones_own_weighs_the_images():
    usual = SceneModel(shares={"figure": 0})
    crowded = SceneModel(
        shares={"figure": 0}, background=lambda found: 3 ** len(found) * (len(found) != 1)
    )
    none, one, two = "000/000/000", "110/000/000", "101/000/000"
    gains = [crowded.log_evidence(x, 0) - usual.log_evidence(x, 0) for x in (none, one, two)]
    assert (gains[1], gains[2] - gains[0]) == (-np.inf, pytest.approx(2 * np.log(3)))
    assert crowded.log_evidence("???/???/???", 0) == pytest.approx(0, abs=1e-9)
    assert 1 not in {len(things(x)) for x in gridmcmc.infer(THREE[:1], model=crowded).draw(200)}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"primitives": [lambda x: True]}, "a name of its own"),
        ({"primitives": {"three": lambda x, y, z: True}}, "'three': .* one object or of two"),
        (
            {"primitives": {"late": lambda x: x.cells[x.size // 3 * 9] == (0, 0)}},
            "'late', given .*IndexError",
        ),
        ({"primitives": {"ratio": lambda x: x.size / 7}}, "'ratio', given .* whole number"),
        ({"background": lambda found: -1}, "the background, given .* weight"),
        ({"background": lambda found: 0}, "weight 0"),
        ({"background": "uniform"}, "Give a function"),
        ({"shares": {"figures": 1}}, "figure"),
        ({"shares": {"rules": 0, "stretched": 0}}, 'Use the model "figure"'),
        ({"figure": "patch"}, "must be a figure model"),
        ({"effort": 0}, "effort"),
    ],
)
def test_faulty_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        gridmcmc.infer(["101/000/010", "100/001/100"], model=SceneModel(**settings))


def test_it_is_stored_unless_it_holds_code(tmp_path):
    model = SceneModel(
        shares={"figure": 2}, effort=2, figure=gridmcmc.FigureModel(families={"hook": "###/#.."})
    )
    assert gridmcmc.load_model(TESTS / "fixtures" / "scene-model-v1.toml") == model
    model.save(tmp_path / "model.toml")
    assert gridmcmc.load_model(tmp_path / "model.toml") == model
    stored = gridmcmc.Posterior.load(TESTS / "fixtures" / "posterior-v3-scene.json")
    assert (stored.concepts[0].program, len(stored.non_members)) == ("three objects", 1)
    assert stored.membership(stored.non_members) == [0]

    own = SceneModel(primitives=is_top_heavy)
    with pytest.raises(InputError, match="never code"):
        own.save(tmp_path / "own.toml")
    posterior = gridmcmc.infer(["11/01", "11/10"], model=own)
    posterior.save(tmp_path / "own.json")
    assert gridmcmc.Posterior.load(tmp_path / "own.json", model=own).draw(5) == posterior.draw(5)
    with pytest.raises(InputError, match="not its code"):
        gridmcmc.Posterior.load(tmp_path / "own.json").draw(5)


@quietly
@pytest.mark.parametrize("noise", [0, 0.03])
def test_a_seed_gives_one_result_on_any_threads_and_in_any_order(noise):
    results = []
    for threads, examples in ((1, THREE), (3, THREE[::-1])):
        gridmcmc.infer(THREE[:1], model="scene")  # so that the last posterior is forgotten
        found = gridmcmc.infer(examples, model="scene", noise=noise, threads=threads)
        results.append((found.log_evidence, found.concepts, found.samples, found.diagnostics))
    assert results[0] == results[1]


@quietly
@pytest.mark.parametrize(
    "examples",
    [
        ["000/000"] * 2,
        ["11111/11111/11111"] * 3,
        ["?????/?????/?????"],
        ["10101010/00000000/" * 3 + "10101010/00000000"] * 3,
        THREE * 250,
    ],
)
def test_extreme_examples_have_a_posterior(examples):
    posterior = gridmcmc.infer(examples, model="scene")
    assert -np.inf < posterior.log_evidence <= 0 and len(posterior.samples) == 6
    assert sum(concept.mass for concept in posterior.concepts) < 1 + 1e-9


@quietly
@pytest.mark.slow
def test_it_works_wherever_a_model_does(capsys, tmp_path):
    queries = ["01001/00000/10000", "11100/00000/00000", "10001/00000/00000"]
    found = run_json(
        capsys, "classify", "--model", "scene", "--examples", *THREE, "--queries", *queries
    )
    assert found["choice"] == 0 and found["memberships"][0] > 0.7 > 0.3 > found["memberships"][1]
    assert found["method"] == "mcmc" and len(found["standard_errors"]) == 3
    assert (
        "three objects"
        in run(
            capsys,
            "sample",
            "--model",
            "scene",
            "--examples",
            *THREE,
            "--plot",
            tmp_path / "scene.svg",
        )[1]
    )
    both = gridmcmc.infer(THREE, model=gridmcmc.Mixture(["scene", "patch"]))
    assert both.concepts[0].program == "scene: three objects"
    assert gridmcmc.batch({"three": THREE}, models="scene").to_frame().status.tolist() == ["ok"]
    dots = pd.DataFrame({"image": ["101/000/010", "100/001/100", "110/000/011", "010/000/101"] * 3})
    fitted = gridmcmc.fit(dots, "scene", free=["shares"], noise=0, folds=0).model
    assert isinstance(fitted.base, SceneModel) and fitted.base.shares != SceneModel().shares
