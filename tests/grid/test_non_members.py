"""Non-members and memberships against plain sums over the concepts of a model."""

import itertools
import math
from functools import partial

import numpy as np
import pandas as pd
import pytest

import gridmcmc
from brute_force import BruteForce
from gridmcmc import InputError, Notice
from support import run, run_json

GRAMMAR = gridmcmc.Grammar(max_length=2)
LINES = ["110/000/000", "000/011/000"]
OTHERS = ["111/000/000", "100/100/000", "100/000/000", "000/000/011", "100/010/000"]


def posterior_over(concepts, examples, non_members, noise):
    """Each concept is a prior, and a function that gives an image's chance at some noise."""
    return [
        prior
        * math.prod(chance(image, noise) for image in examples)
        * math.prod(noise if chance(image, 0) else 1 - noise for image in non_members)
        for prior, chance in concepts
    ]


def check_against(concepts, examples, non_members, asked, noise, tolerance, **how):
    scores = posterior_over(concepts, examples, non_members, noise)
    found = gridmcmc.infer(examples, non_members=non_members, noise=noise, **how)
    assert found.log_evidence == pytest.approx(math.log(sum(scores)), abs=tolerance)
    accepting = [[chance(image, 0) > 0 for _, chance in concepts] for image in asked]
    assert found.membership(asked) == pytest.approx(
        np.dot(accepting, scores) / sum(scores), abs=tolerance
    )
    predictive = np.dot([chance(asked[0], noise) for _, chance in concepts], scores) / sum(scores)
    assert math.exp(found.log_predictive(asked[:1])[0]) == pytest.approx(predictive, abs=tolerance)
    return found


def of_table(images):
    """A concept that draws these images equally often, as `posterior_over` takes it."""

    def chance(text, noise):
        seen = np.asarray(gridmcmc.read_images(text)[0], float)
        each = np.where(np.isnan(seen), 1, np.where(images == seen, 1 - noise, noise))
        return each.prod((1, 2)).mean()

    return chance


def own_shapes(rows, columns):
    """Every shape that is moved, with its prior."""
    concepts = []
    for height, width in itertools.product(range(1, rows + 1), range(1, columns + 1)):
        boxes = np.reshape([*itertools.product((0, 1), repeat=height * width)], (-1, height, width))
        tight = [x for x in boxes if x[[0, -1]].any(1).all() and x[:, [0, -1]].any(0).all()]
        for shape in tight:
            places = np.ndindex(rows - height + 1, columns - width + 1)
            placed = [
                np.pad(shape, ((r, rows - height - r), (c, columns - width - c))) for r, c in places
            ]
            concepts.append((1 / (rows * columns * len(tight)), of_table(np.array(placed))))
    return concepts


@pytest.mark.parametrize(
    ("examples", "noise"),
    [
        (["110/010", "011/001"], 0.1),
        (["110/010"], 0.1),
        (["1?0/?10", "?11/0??"], 0),
        (["???/?1?"], 0),
    ],
)
def test_own_shapes_are_ruled_out_one_by_one(examples, noise):
    kinds = dict.fromkeys(gridmcmc.FigureModel().all_weights["kinds"], 0) | {"own shape": 1}
    weights = {"kinds": kinds, "own_shapes": {"turned": 0}, "colours": {"exchanged": 0}}
    model, refused = gridmcmc.FigureModel(weights=weights), ["011/001", "111/111"][noise == 0 :]
    asked = ["110/010", "110/110", "010/010", "111/111"]
    found = check_against(own_shapes(2, 3), examples, refused, asked, noise, 1e-8, model=model)
    assert noise or "###/###" not in found.draw(300).texts()


@pytest.mark.parametrize(("noise", "examples"), [(0, LINES), (0.05, LINES), (0.05, LINES[:1])])
@pytest.mark.parametrize(
    "model", ["figure", "patch", gridmcmc.Mixture(["figure", "patch"])], ids=str
)
def test_a_non_member_takes_away_just_the_mass_that_accepts_it(model, noise, examples):
    before = gridmcmc.infer(examples, model=model, noise=noise, non_members=OTHERS[:1])
    for image, inside in zip(OTHERS[1:3], before.membership(OTHERS[1:3]), strict=True):
        if model != "patch" or noise:
            after = gridmcmc.infer(
                examples, model=model, noise=noise, non_members=[OTHERS[0], image]
            )
            left = inside * noise + (1 - inside) * (1 - noise)
            assert after.log_evidence - before.log_evidence == pytest.approx(
                math.log(left), abs=1e-6
            )


def test_the_figure_model_turns_to_what_is_left_and_never_draws_a_non_member():
    squares = ["11000/11000/00000/00000/00000", "00000/01110/01110/01110/00000"]
    squares += ["00000/00000/00000/00011/00011", "00111/00111/00111/00000/00000"] * 3
    large, small = "11110/11110/11110/11110/00000", "00110/00110/00000/00000/00000"
    assert gridmcmc.infer(squares, model="figure").membership(small)[0] > 0.999
    found = gridmcmc.infer(squares, model="figure", non_members=large)
    assert (found.method, found.membership(large)) == ("exact", [0])
    assert gridmcmc.read_images(large)[0] not in found.draw(2000)
    # Nearly all of the mass is on concepts that can draw this one.
    with pytest.warns(Notice, match="none of the non-members"):
        assert gridmcmc.infer(squares, model="figure", non_members=squares[0]).noise > 0


@pytest.fixture(scope="module")
def programs():
    truth = BruteForce(3, 3, max_length=2)

    def chance(program, image, noise):
        return next(iter(truth.likelihoods([program], [image], noise).values()))

    return [(prior, partial(chance, program)) for program, prior in truth.prior().items()]


@pytest.mark.parametrize(
    ("method", "noise", "tolerance"),
    [
        ("exact", 0, 1e-9),
        ("mcmc", 0, 0.04),
        pytest.param("mcmc", 0.05, 0.04, marks=pytest.mark.slow),
    ],
)
def test_programs_that_can_draw_a_non_member_are_ruled_out(programs, method, noise, tolerance):
    how = {"grammar": GRAMMAR, "method": method, "exact_help": False}
    asked = [OTHERS[3], *OTHERS[:3], "101/000/000"]
    check_against(
        programs, LINES, [OTHERS[4], "101/010/101", OTHERS[0]], asked, noise, tolerance, **how
    )


def test_classify_and_complete_take_non_members():
    how = {"model": "figure", "non_members": OTHERS[1:2]}
    posterior = gridmcmc.infer(LINES, **how)
    found = gridmcmc.classify(LINES, OTHERS, **how)
    alone = [gridmcmc.FigureModel().log_evidence([image], 0) for image in OTHERS]
    ratios = np.exp(np.subtract(posterior.log_predictive(OTHERS), alone))
    assert found.probabilities == pytest.approx(ratios / ratios.sum())
    assert found.memberships == pytest.approx(posterior.membership(OTHERS))
    assert list(found.to_frame().membership) == list(found.memberships)
    for model in ("figure", "chunk"):
        filled = gridmcmc.complete("100/?00/000", model=model, non_members=OTHERS[1])
        assert filled.probabilities[0][1][0] == 0


def test_the_commands_take_non_members_also_from_the_rows_of_a_table(capsys, tmp_path):
    table, stored = tmp_path / "labelled.csv", tmp_path / "posterior.json"
    pd.DataFrame({"image": [*LINES, OTHERS[1]], "label": ["yes", "yes", "no"]}).to_csv(
        table, index=False
    )
    both = "--model", "figure", "--examples", table, "--not", table
    for words in (
        ["sample", "--out", stored],
        ["classify", "--queries", *OTHERS],
        ["complete", "1??/000/000"],
    ):
        assert run_json(capsys, *words, *both)["non_members"] == ["#../#../..."]
    assert gridmcmc.Posterior.load(stored).membership(OTHERS[1]) == [0]
    assert (
        "query 2  0.0000"
        in run(capsys, "classify", "--queries", *OTHERS, *both)[1].split("belongs")[1]
    )


class Coins(gridmcmc.Model):
    name = "coins"

    def log_evidence(self, images, noise):
        return -math.log(2) * np.asarray(images).size


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "pixel"}, "pixel model cannot be used with non-members"),
        ({"model": "all"}, "pixel model cannot be used with non-members"),
        ({"model": Coins()}, "coins model cannot be used with non-members"),
        ({"method": "network"}, "network takes no non-members"),
        ({"non_members": "1?0/000/000"}, "hidden cells, which a non-member cannot take"),
        ({"non_members": "10/00"}, "non-member.* 2x2"),
    ],
)
def test_what_cannot_be_a_non_member_or_take_one_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        gridmcmc.classify(LINES, OTHERS, **{"non_members": OTHERS[0], **options})


def test_a_fit_to_simulated_judgments_recovers_the_way_of_answering(tmp_path):
    rng, rows = np.random.default_rng(0), []
    for examples, refused in (
        (LINES, ""),
        (LINES, OTHERS[1]),
        (OTHERS[:1], ""),
        (OTHERS[4:], OTHERS[2]),
    ):
        inside = gridmcmc.infer(examples, model="figure", non_members=refused or None).membership(
            OTHERS
        )
        odds = np.clip(inside, 1e-3, 0.999) / np.clip(1 - np.array(inside), 1e-3, 0.999)
        chances = 1 / (1 + np.exp(-0.4 * np.log(odds) - 0.5))
        for image, yes in zip(OTHERS, rng.binomial(400, chances), strict=True):
            rows.append((" ".join(examples), refused, image, yes, 400 - yes))
    counted = pd.DataFrame(rows, columns=["examples", "not", "image", "yes", "no"])
    answered = counted.melt(["examples", "not", "image"], var_name="answer", value_name="count")
    for table in (counted, answered):
        result = gridmcmc.fit(table, "figure", noise=0, folds=0)
        assert result.task == "judgments"
        assert (result.model.sharpness, result.model.bias) == pytest.approx((0.4, 0.5), abs=0.08)
    result.model.save(tmp_path / "people.toml")
    fitted = gridmcmc.infer(examples, model=tmp_path / "people.toml", non_members=refused)
    assert fitted.membership(OTHERS) == pytest.approx(chances, abs=0.03)
    with pytest.raises(InputError, match="pixel model cannot be used with judgments"):
        gridmcmc.fit(counted, "pixel")
