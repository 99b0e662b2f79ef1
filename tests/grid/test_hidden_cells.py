"""The built-in models' own sums over hidden cells, and their shortcuts for one more image."""

import itertools
import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from brute_force import BruteForce, masses_by, read, template_of
from gridmcmc import (
    ChunkModel,
    Grammar,
    PatchModel,
    PixelModel,
    ProgramModel,
    _core,
    infer,
    read_images,
    score,
)
from gridmcmc.grid.images.image import Grid, Image, Images
from gridmcmc.grid.models.core_calls import observed
from gridmcmc.grid.models.hidden_cells import completions, single_cells, with_cell
from gridmcmc.grid.models.program.language import Language
from gridmcmc.grid.models.settings import Settings
from support import TWO_DIAGONALS, total_variation

SMALL = {
    "sizes": {"GROW": [2], "JUMP": [1], "ADD": [1], "COPY": [1, 2]},
    "directions": ["r"],
    "direction_weights": {"any": 3},
    "max_length": 4,
}
EXAMPLES = ["1?0/011", "?10/0?1"]
TRUTH = BruteForce(2, 3, **SMALL)
MODEL = ProgramModel(Grammar(**SMALL))
EXACT = Settings.checked(method="exact", noise=0)


@cache
def true_posterior(*images, noise):
    return TRUTH.posterior(images, noise)


def evidence(model, images, noise=0):
    return model.log_evidences([Images(images)], replace(EXACT, noise=noise))[0].value


def random_image(rng, grid, hidden_count):
    cells = single_cells(grid.all_cells)
    hidden = sum(cells[i] for i in rng.choice(len(cells), hidden_count, replace=False))
    return Image(grid, sum(cell for cell in cells if rng.random() < 0.3) & ~hidden, hidden)


@pytest.mark.parametrize(
    ("model", "noise"),
    [
        (ProgramModel(), 0),
        (ChunkModel(), 0),
        *itertools.product([PatchModel(), PatchModel(sizes=[2, 3]), PixelModel()], [0, 0.05]),
    ],
)
def test_the_evidence_is_the_sum_over_completions(model, noise):
    rng = np.random.default_rng(0)
    for count in (1, 1, 2, 2):
        images = Images(random_image(rng, Grid(3, 4), 4 // count) for _ in range(count))
        parts = [evidence(model, whole, noise) for whole in completions(images, "")]
        assert evidence(model, images, noise) == pytest.approx(np.logaddexp.reduce(parts), abs=1e-9)


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize(
    "program",
    [
        "GROW(r,2) -> COPY(any)",
        "ADD(1x1) -> JUMP(any,1) -> GROW(r,2)",
        "ADD(1x1) -> START -> GROW(r,any) -> COPY(1)",
    ],
)
def test_scores_match_brute_force(program, noise):
    [truth] = TRUTH.likelihoods([read(program)], ["1??/0??", "?1?/0?0"], noise).values()
    found = score(program, ["1??/0??", "?1?/0?0"], grammar=MODEL.grammar, noise=noise)
    assert math.exp(found.log_likelihood) == pytest.approx(truth, rel=1e-9)


@pytest.mark.parametrize("noise", [0, 0.1])
def test_the_sampler_matches_brute_force(noise):
    total, expected = true_posterior(*EXAMPLES, noise=noise)
    found = infer(EXAMPLES, model=MODEL, noise=noise, exact_help=False)
    assert found.log_evidence == pytest.approx(math.log(total), abs=0.01)
    assert total_variation(found.templates, masses_by(template_of, expected)) < 0.01


def test_a_hidden_cell_is_never_a_slip():
    examples = ["0000?/00000/10100/0?000/10100", "10000/01000/00110/00100/01001", *TWO_DIAGONALS]
    slips = infer(examples, noise=0.02, tolerance=0.1).slips
    assert np.argwhere(np.array(slips)).tolist() == [[1, 4, 4]]


@pytest.mark.parametrize("examples", [[], EXAMPLES])
@pytest.mark.parametrize(("method", "noise"), [("exact", 0), ("mcmc", 0), ("mcmc", 0.1)])
def test_chances_of_ink_match_brute_force(examples, method, noise):
    [image] = read_images("??0/1??")
    total = true_posterior(*examples, str(image), noise=noise)[0]
    expected = [
        true_posterior(*examples, str(with_cell(image, cell, True)), noise=noise)[0] / total
        for cell in single_cells(image.hidden)
    ]
    settings = replace(EXACT, method=method, noise=noise)
    found = MODEL.ink_chances(image, read_images(examples) if examples else Images(), settings)
    is_exact = method == "exact" or (noise and not examples)
    assert found == pytest.approx(expected, abs=1e-9 if is_exact else 0.01)


@pytest.mark.parametrize("model", [ProgramModel(), ChunkModel()])
@pytest.mark.parametrize("count", [0, 2])
def test_chances_of_ink_agree_with_the_join(model, count):
    examples = Images(read_images(TWO_DIAGONALS)[:count])
    [image] = read_images("1?000/01?00/00?00/0?000/00000")
    core = model._language(image.grid).core

    def joined(last):
        return _core.ProgramGraph(core, observed([*examples, last]), 1).log_evidence()

    inked = [joined(with_cell(image, cell, True)) for cell in single_cells(image.hidden)]
    expected = np.exp(np.array(inked) - joined(image))
    assert model.ink_chances(image, examples, EXACT) == pytest.approx(expected, abs=1e-9)


def test_seen_cells_that_nothing_draws_have_no_chances():
    [image] = read_images("10101/00000/10101/00000/1010?")
    assert ChunkModel().ink_chances(image, Images(), EXACT) is None


def test_a_query_that_only_very_unlikely_programs_explain_does_not_underflow():
    model, examples = ChunkModel(max_length=2), read_images(["110/000/000"] * 500)
    sets = [Images((*examples, query)) for query in read_images(["110/000/011", "110/000/000"])]
    together = [estimate.value for estimate in model.log_evidences(sets, EXACT)]
    assert together == pytest.approx([evidence(model, images) for images in sets], abs=1e-8)
    assert -math.inf < together[0] < together[1] - 750


@pytest.mark.parametrize("noise", [0, 0.001, 0.1])
def test_the_table_of_images_agrees_with_the_join(noise):
    grid = Grid(3, 3)
    core = Language(Grammar(), grid).core
    boards = [
        sum(cells) for cells in itertools.product(*((0, c) for c in single_cells(grid.all_cells)))
    ]
    clean = np.exp(_core.exact_log_evidences(core, [[board] for board in boards], 1))
    assert clean[77] == pytest.approx(
        math.exp(_core.ProgramGraph(core, [boards[77]], 1).log_evidence())
    )
    rng = np.random.default_rng(1)
    images = [random_image(rng, grid, hidden) for hidden in (0, 0, 0, 2, 5, 9)]
    expected = []
    for image in images:
        flips = np.array([((board ^ image.bits) & ~image.hidden).bit_count() for board in boards])
        expected.append(
            clean @ (noise**flips * (1 - noise) ** (9 - image.hidden.bit_count() - flips))
        )
    found = _core.ImagePrior(core).chances(observed(images), noise, 1)
    assert found == pytest.approx(expected, rel=2e-9, abs=0)
