"""Examples whose best programs have no neighbour with any likelihood."""

import math

import pytest

from gridmcmc import ChunkModel, Grammar, Notice, classify, draw_concepts, infer, score
from planted import plant
from support import HARD, total_variation

MISSED = HARD["missed_modes"]
SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(1, 10))]
may_not_converge = pytest.mark.filterwarnings("ignore::gridmcmc.Notice")


def assert_right(posterior, log_evidence):
    facts = posterior.diagnostics
    assert facts.converged
    allowed = min(0.05, 5 * facts.log_evidence_error + 1e-9)
    assert posterior.log_evidence == pytest.approx(log_evidence, abs=allowed)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", MISSED)
def test_a_default_run_is_right(name, seed):
    assert_right(infer(MISSED[name]["examples"], seed=seed), MISSED[name]["log_evidence"])


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS[:2])
@pytest.mark.parametrize("name", MISSED)
def test_the_search_finds_overlapping_copies_by_itself(name, seed):
    posterior = infer(MISSED[name]["examples"], seed=seed, exact_help=False)
    assert_right(posterior, MISSED[name]["log_evidence"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "seed",
    [*range(5000, 5008), *(pytest.param(s, marks=pytest.mark.long) for s in range(5008, 5024))],
)
def test_the_search_finds_planted_programs_of_every_kind(seed):
    examples = plant(seed).examples
    exact, sampled = infer(examples, method="exact"), infer(examples, exact_help=False)
    assert_right(sampled, exact.log_evidence)
    assert total_variation(sampled.templates, exact.templates) < 0.02


@pytest.mark.parametrize("seed", range(3))
def test_the_search_works_in_another_grammar(seed):
    model = ChunkModel(max_length=4)
    [(_, examples)] = draw_concepts(model, seed=seed)
    exact = infer(examples, model=model, method="exact")
    assert_right(infer(examples, model=model, exact_help=False), exact.log_evidence)


@pytest.mark.parametrize("exact_help", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_with_noise_two_seeds_agree_and_clear_the_floor(exact_help):
    case = MISSED["copies-4"]
    floor = case["log_evidence"] + 6 * 36 * math.log1p(-0.01)
    first, second = (
        infer(case["examples"], noise=0.01, seed=seed, exact_help=exact_help) for seed in (0, 1)
    )
    assert_right(first, second.log_evidence)
    assert first.log_evidence > floor - 3 * first.diagnostics.log_evidence_error
    assert first.diagnostics.exact_help == ("floor" if exact_help else "none")
    assert first.diagnostics.log_evidence_floor == (pytest.approx(floor) if exact_help else None)


@may_not_converge
@pytest.mark.long
@pytest.mark.parametrize("seed", range(10))
def test_eight_actions_are_right_or_not_converged(seed):
    case, grammar = HARD["eight_actions"], Grammar(max_length=8)
    planted = score(case["program"], case["examples"], grammar=grammar)
    assert planted.log_prior + planted.log_likelihood == pytest.approx(
        case["log_evidence_at_least"]
    )
    posterior = infer(case["examples"], grammar=grammar, seed=seed)
    is_right = posterior.log_evidence > case["log_evidence_at_least"]
    assert is_right or not posterior.diagnostics.converged


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_classifying_by_mcmc_is_right_within_its_errors(seed):
    trial = HARD["trial"]
    result = classify(trial["examples"], trial["queries"], method="mcmc", seed=seed)
    rows = zip(result.probabilities, result.standard_errors, trial["ratio"], strict=True)
    assert all(abs(found - true) <= min(5 * error + 1e-9, 0.02) for found, error, true in rows)


def test_a_short_search_that_misses_the_mode_does_not_converge():
    case = HARD["eight_actions"]
    with pytest.warns(Notice, match="before they converged|may exist"):
        posterior = infer(
            case["examples"], grammar=Grammar(max_length=8), noise=0, max_steps=20_000
        )
    assert not posterior.diagnostics.converged
