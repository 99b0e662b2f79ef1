import itertools
import math
from collections import Counter

import numpy as np
import pytest
from scipy import integrate, stats

from gridmcmc import (
    ChunkModel,
    Grammar,
    InputError,
    PatchModel,
    PixelModel,
    Posterior,
    ProgramModel,
    draw_concepts,
    infer,
    read_images,
)
from gridmcmc.grid.images.image import Grid, Image, Images
from gridmcmc.grid.models.settings import Settings
from support import GRID, TWO_DIAGONALS, goodness_of_fit

SIMPLE = ["pixel", "patch", "chunk"]
TINY = Grid(2, 2)
TINY_IMAGES = read_images(np.array(list(itertools.product([0, 1], repeat=4))).reshape(16, 2, 2))
MODELS = [
    PixelModel(alpha=0.3, beta=0.6),
    PatchModel(),
    PatchModel(ink_chance=0.8, max_length=2),
    ChunkModel(),
]


def evidences(model, sets, noise=0):
    settings = Settings.checked(method="exact", noise=noise)
    return np.exp([e.value for e in model.log_evidences([Images(s) for s in sets], settings)])


@pytest.mark.parametrize("model", SIMPLE)
def test_reference_evidence(model):
    for case in GRID["simple_model_log_evidence"]:
        posterior = infer(case["examples"], model=model, method="exact", noise=0)
        assert posterior.log_evidence == pytest.approx(case[model], abs=1e-9)


def test_noisy_pixel_model_matches_integration():
    def moment(inked, power):
        def integrand(p):
            seen = 0.1 + 0.8 * p
            return p**power * seen**inked * (1 - seen) ** (3 - inked) * stats.beta.pdf(p, 2, 3)

        return integrate.quad(integrand, 0, 1)[0]

    posterior = infer(["01/11", "00/11", "00/01"], model=PixelModel(alpha=2, beta=3), noise=0.1)
    assert posterior.log_evidence == pytest.approx(sum(math.log(moment(k, 0)) for k in range(4)))
    assert np.ravel(posterior.cell_probabilities) == pytest.approx(
        [moment(k, 1) / moment(k, 0) for k in range(4)]
    )


@pytest.mark.parametrize("noise", [0, 0.1])
def test_patch_model_matches_brute_force(noise):
    examples = read_images(["110/010/000", "000/001/100"])
    placements = {
        side: [
            np.pad(np.ones((side, side)), [(r, 3 - side - r), (c, 3 - side - c)])
            for r, c in itertools.product(range(4 - side), repeat=2)
        ]
        for side in (1, 2, 3)
    }

    def likelihood(sides, example):
        covers = np.array([sum(p) for p in itertools.product(*(placements[s] for s in sides))])
        inked = noise + (1 - 2 * noise) * (1 - 0.3**covers)
        return np.where(np.asarray(example), inked, 1 - inked).prod(axis=(1, 2)).mean()

    expected = sum(
        0.9**n / (0.9 + 0.81 + 0.729) / 3**n * math.prod(likelihood(sides, e) for e in examples)
        for n in (1, 2, 3)
        for sides in itertools.product((1, 2, 3), repeat=n)
    )
    posterior = infer(examples, model=PatchModel(max_length=3, ink_chance=0.7), noise=noise)
    assert posterior.log_evidence == pytest.approx(math.log(expected), abs=1e-10)
    assert sum(posterior.templates.values()) == pytest.approx(1)


def test_the_chunk_inventory_follows_the_grid():
    def inventory(grid):
        return set(ChunkModel()._language(Grid(*grid)).core.action_texts()[1:])

    assert len(inventory((5, 5))) == 17
    assert inventory((2, 3)) == {f"LINE({v})" for v in ("r,1", "r,2", "r,3", "d,2", "dr,2", "dl,2")}


@pytest.mark.parametrize("noise", [0, 0.05])
def test_sampled_chunk_posterior(noise):
    examples = ["110/001/001", "100/100/011"]
    posterior = infer(examples, model="chunk", noise=noise)
    # The noisy evidence is the clean one, summed over what the examples may really have been.
    clean = np.array(list(itertools.product([0, 1], repeat=9))).reshape(-1, 3, 3)
    if noise:
        posterior = infer(examples[0], model="chunk", noise=noise)
        flips = (clean != np.array(posterior.examples)).sum(axis=(1, 2))
        chances = evidences(ChunkModel(), [[image] for image in read_images(clean)])
        expected = chances @ (noise**flips * (1 - noise) ** (9 - flips))
    else:
        [expected] = evidences(ChunkModel(), [posterior.examples])
        assert sorted(posterior.concepts[0].program.split(" -> ")) == ["LINE(d,2)", "LINE(r,2)"]
    assert posterior.log_evidence == pytest.approx(math.log(expected), abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_draws_follow_the_evidence(model):
    pairs = list(itertools.product(TINY_IMAGES, repeat=2))
    joint = dict(zip(pairs, evidences(model, pairs), strict=True))
    assert sum(joint.values()) == pytest.approx(1)
    drawn = Counter(tuple(images) for _, images in draw_concepts(model, 20_000, 2, grid=2))
    assert goodness_of_fit(drawn, joint) > 1e-4

    def counts(first, second):
        trials = model.draw_trials(TINY, 20_000, 1)[:, [first, second]].tolist()
        return Counter((Image(TINY, a), Image(TINY, b)) for a, b in trials)

    alone = dict(zip(TINY_IMAGES, evidences(model, [[i] for i in TINY_IMAGES]), strict=True))
    assert goodness_of_fit(counts(1, 3), joint) > 1e-4
    assert goodness_of_fit(counts(3, 11), {(a, b): alone[a] * alone[b] for a, b in pairs}) > 1e-4

    posterior = infer(TINY_IMAGES[3], model=model, method="exact")
    predictive = dict(zip(TINY_IMAGES, np.exp(posterior.log_predictive(TINY_IMAGES)), strict=True))
    assert sum(predictive.values()) == pytest.approx(1)
    assert goodness_of_fit(Counter(posterior.draw(5000)), predictive) > 1e-4


def test_program_trials_start_again_after_an_overflow():
    model = ProgramModel(Grammar(max_length=2))
    trials = model.draw_trials(TINY, 20_000, 0)
    alone = dict(zip(TINY_IMAGES.bits, evidences(model, [[i] for i in TINY_IMAGES]), strict=True))
    assert sum(alone.values()) < 0.99
    assert goodness_of_fit(Counter(trials[:, 4].tolist()), alone) > 1e-4
    # A concept must survive four images, which is their joint evidence.
    drawable = [image for image in TINY_IMAGES if alone[image.bits]]
    fours = list(itertools.combinations_with_replacement(drawable, 4))
    orders = [len(set(itertools.permutations(four))) for four in fours]
    keys = [tuple(sorted(image.bits for image in four)) for four in fours]
    joint = dict(zip(keys, evidences(model, fours) * orders, strict=True))
    assert goodness_of_fit(Counter(map(tuple, np.sort(trials[:, :4]).tolist())), joint) > 1e-4


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_every_model_saves_and_plots(tmp_path, model):
    posterior = infer(TWO_DIAGONALS, model=model)
    posterior.save(tmp_path / "result.json")
    assert Posterior.load(tmp_path / "result.json") == posterior
    assert len(posterior.samples) == 6
    assert posterior.concepts[0].program.split()[0] in str(posterior.plot().axes[0].texts[:])


def test_a_grammar_is_for_the_program_model_only():
    with pytest.raises(InputError, match="cannot take it"):
        infer(TWO_DIAGONALS, model="chunk", grammar=Grammar())
