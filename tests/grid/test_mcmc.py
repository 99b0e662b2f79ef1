import math
import signal
import threading

import numpy as np
import pytest

from brute_force import BruteForce, masses_by, read, template_of
from gridmcmc import Grammar, Interrupted, Notice, _core, draw, infer, read_images
from gridmcmc.grid.models.program.language import Language
from support import DRAWN, NAMED, POSTERIORS, TWO_DIAGONALS, total_variation

SMALL = {
    "sizes": {"GROW": [2, 3], "JUMP": [1], "ADD": [1, 2], "COPY": [1, 2]},
    "directions": ["r", "d"],
    "max_length": 4,
}


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, *(pytest.param(s, marks=pytest.mark.long) for s in (1, 2))])
@pytest.mark.parametrize("name", DRAWN + NAMED)
def test_the_sampler_finds_the_reference_templates(name, seed):
    case = POSTERIORS[name]
    posterior = infer(case["examples"], seed=seed, exact_help=False)
    assert posterior.diagnostics.converged
    assert total_variation(posterior.templates, case["templates"]) < 0.02
    assert posterior.log_evidence == pytest.approx(case["log_evidence"], abs=0.03)
    assert posterior.programs[0].log_posterior == pytest.approx(case["top"][0][1], abs=0.03)


@pytest.mark.slow
def test_the_sampler_agrees_with_the_exact_method_on_fresh_cases():
    language = Language(Grammar(), read_images(TWO_DIAGONALS)[0].grid)
    programs = language.core.draw_programs(40, 99).tolist()
    for seed in range(12):
        examples = None
        while examples is None:
            try:
                examples = draw(language.text(programs.pop()), 3, seed=seed)
            except ValueError:
                continue
        sampled = infer(examples, seed=seed, exact_help=False)
        exact = infer(examples, method="exact")
        assert total_variation(sampled.templates, exact.templates) < 0.03
        assert sampled.concepts[0].mass == pytest.approx(exact.concepts[0].mass, abs=0.03)


def test_the_sampler_needs_no_help_from_the_exact_method(monkeypatch):
    monkeypatch.delattr(_core, "ProgramGraph")
    case = POSTERIORS["drawn-26"]
    posterior = infer(case["examples"], exact_help=False)
    assert total_variation(posterior.templates, case["templates"]) < 0.02
    assert posterior.diagnostics.exact_help == "none"


@pytest.mark.slow
def test_noisy_posterior_matches_brute_force():
    examples = ["110/011/001", "101/110/010"]
    truth = BruteForce(3, 3, **SMALL)
    evidence, expected = truth.posterior(examples, 0.1)
    posterior = infer(examples, grammar=Grammar(**SMALL), noise=0.1, tolerance=0.004)
    facts = posterior.diagnostics
    distance = total_variation(posterior.templates, masses_by(template_of, expected))
    assert distance < 2 * facts.template_error
    assert posterior.log_evidence == pytest.approx(
        math.log(evidence), abs=4 * facts.log_evidence_error + 1e-9
    )
    concepts = masses_by(truth.concept, expected)
    for concept in posterior.concepts:
        mass = concepts[truth.concept(read(concept.program))]
        assert concept.mass == pytest.approx(mass, abs=4 * math.sqrt(mass / facts.ess))


@pytest.mark.slow
def test_chains_stay_exact_when_likelihoods_are_estimated():
    settings = {**SMALL, "sizes": {**SMALL["sizes"], "GROW": [2], "COPY": [2]}, "max_length": 3}
    examples = read_images(["110/011/001", "111/110/000"])
    language = Language(Grammar(**settings), examples[0].grid)
    evidence, expected = BruteForce(3, 3, **settings).posterior(examples, 0.1)
    # A limit of one term leaves a single random outcome of each `any`.
    sampler = _core.Sampler(language.core, examples.bits, 0.1, 4, 0, term_limit=1)
    summary = sampler.run_round(4_000_000, 2)
    templates = {language.template(p): math.exp(mass) for p, mass in summary.templates()}
    distance = total_variation(templates, masses_by(template_of, expected))
    assert distance < 2.5 * summary.template_error() < 0.03
    value, error = summary.log_evidence()
    assert value == pytest.approx(math.log(evidence), abs=4 * error)


@pytest.mark.parametrize(("name", "cell"), [("two-diagonals", (0, 4)), ("two-squares", (0, 0))])
def test_one_flipped_cell_is_seen_as_a_slip(name, cell):
    clean = infer(POSTERIORS[name]["examples"], method="exact")
    cells = np.array(clean.examples)
    cells[0][cell] ^= 1
    posterior = infer(cells, noise=0.02)
    assert clean.concepts[0].program in [concept.program for concept in posterior.concepts[:3]]
    assert np.argwhere(np.array(posterior.slips)).tolist() == [[0, *cell]]


@pytest.mark.parametrize("noise", [0, 0.02])
def test_a_seed_gives_one_result_on_any_number_of_threads(noise):
    def outcome(**options):
        result = infer(TWO_DIAGONALS, noise=noise, tolerance=0.05, **options).to_dict()
        return result | {"seconds": 0, "seed": 0}

    assert outcome(seed=5, threads=1) == outcome(seed=5, threads=3)
    assert outcome(seed=5) != outcome(seed=6)


@pytest.mark.slow
def test_several_rounds_give_one_result_on_any_number_of_threads():
    def outcome(threads):
        with pytest.warns(Notice, match="cap"):
            posterior = infer(examples, tolerance=0, max_steps=4_800_000, threads=threads)
        return posterior.to_dict() | {"seconds": 0}

    examples = POSTERIORS["drawn-28"]["examples"]
    assert outcome(2) == outcome(4)


def test_the_cap_is_kept_and_reported():
    with pytest.warns(Notice, match="cap"):
        posterior = infer(TWO_DIAGONALS, tolerance=0, max_steps=100_000)
    assert not posterior.diagnostics.converged
    assert posterior.diagnostics.stopped == "cap"
    assert 50_000 < posterior.diagnostics.steps < 110_000


def test_a_small_cap_does_not_hide_that_a_program_exists():
    with pytest.warns(Notice, match="cap"):
        posterior = infer(POSTERIORS["drawn-26"]["examples"], max_steps=1000)
    assert posterior.noise == 0
    assert list(posterior.templates) == ["GROW COPY START GROW COPY"]


def test_ctrl_c_keeps_the_last_round():
    timer = threading.Timer(0.01, signal.raise_signal, [signal.SIGINT])

    def interrupt_after_a_round(task, done, total):
        if done > 1_000_000 and timer.ident is None:
            timer.start()

    with pytest.warns(Notice, match="Interrupted"), pytest.raises(Interrupted) as caught:
        infer(TWO_DIAGONALS, tolerance=0, max_steps=10**12, progress=interrupt_after_a_round)
    assert caught.value.partial.diagnostics.stopped == "interrupted"
    assert caught.value.partial.concepts[0].mass > 0.8


def test_chains_that_are_thousands_of_nats_apart_give_finite_figures():
    examples = draw("GROW(r,5) -> GROW(d,any) -> GROW(l,5)", 150, grid=7, noise=0.02)
    for seed in range(3):
        with pytest.warns(Notice, match="cap"):
            posterior = infer(examples, noise=0.02, seed=seed, max_steps=40_000, exact_help=False)
        assert math.isfinite(posterior.log_evidence)
        assert sum(posterior.templates.values()) == pytest.approx(1)


def test_a_large_grid_and_long_programs():
    grammar = Grammar(max_length=8)
    examples = draw("GROW(r,6) -> GROW(d,4) -> START -> ADD(3x3)", 4, grid=8, grammar=grammar)
    best = infer(examples, grammar=grammar, tolerance=0.05).concepts[0]
    truth = BruteForce(8, 8)
    assert truth.concept(read(best.program)) == truth.concept(
        read("GROW(r,6) -> GROW(d,4) -> START -> ADD(3x3)")
    )
