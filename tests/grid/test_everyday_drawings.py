"""The program model on four images of an everyday rule, which its grammar draws badly or never."""

import warnings

import numpy as np
import pytest

from gridmcmc import Notice, infer, score
from scene_gallery import RULES
from support import total_variation

SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.long) for seed in (1, 2, 3))]
# Programs with much of the mass, which the search or the quick likelihood easily misses.
HEAVY = {
    "dot inside a box": ["GROW(r,6) -> GROW(u,any) -> GROW(l,any) -> GROW(d,6)"],
    "a shape and its enlargement": ["GROW(l,any) -> COPY(any) -> START -> GROW(l,2) -> COPY(2)"],
    "closed loop": [
        "GROW(l,3) -> COPY(2) -> START -> GROW(u,3) -> COPY(2)",
        "GROW(u,3) -> GROW(r,any) -> GROW(d,any) -> GROW(l,any) -> GROW(u,4)",
    ],
    "spiral": [
        "GROW(u,3) -> GROW(r,5) -> GROW(d,5) -> GROW(l,any) -> GROW(u,any)",
        "GROW(any,any) -> GROW(any,5) -> GROW(d,5) -> GROW(any,any) -> GROW(u,any)",
    ],
}


def examples_of(name, seed=0):
    [rule] = [rule for rule in RULES if rule.name == name]
    return rule.examples(np.random.default_rng(seed))


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", HEAVY)
def test_heavy_programs_are_found_and_have_their_exact_scores(name, seed):
    examples = examples_of(name)
    posterior = infer(examples, noise=0.02, seed=seed, top=300)
    assert posterior.diagnostics.converged
    found = {entry.program: entry.log_posterior for entry in posterior.programs}
    for program in HEAVY[name]:
        exact = score(program, examples, noise=0.02)
        expected = exact.log_prior + exact.log_likelihood
        assert found[program] + posterior.log_evidence == pytest.approx(expected, abs=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_a_program_whose_quick_estimate_is_far_too_low_gets_its_mass(seed):
    examples = examples_of("a shape and its enlargement", 2)
    program = "GROW(l,any) -> COPY(1) -> START -> GROW(r,2) -> COPY(any)"
    with warnings.catch_warnings(action="ignore", category=Notice):
        posterior = infer(examples, noise=0.02, seed=seed, top=300)
    [found] = [entry.log_posterior for entry in posterior.programs if entry.program == program]
    exact = score(program, examples, noise=0.02)
    expected = exact.log_prior + exact.log_likelihood
    assert found + posterior.log_evidence == pytest.approx(expected, abs=0.3)


@pytest.mark.parametrize(
    ("name", "seed"),
    [
        ("box with one gap", 0),
        ("box with one gap", 1),
        ("pyramid, any direction", 0),
        ("small block on a big one", 0),
    ],
)
def test_programs_with_many_anys_converge_at_once_to_the_exact_posterior(name, seed):
    examples = examples_of(name, seed)
    exact = infer(examples, method="exact", top=1)
    posterior = infer(examples, max_steps=2_000_000)
    assert (posterior.noise, posterior.diagnostics.converged) == (0, True)
    assert posterior.log_evidence == pytest.approx(exact.log_evidence, abs=0.016)
    assert total_variation(posterior.templates, exact.templates) < 0.008


def events_of_a_long_run(name, **options):
    events = []
    with warnings.catch_warnings(action="always", category=Notice):
        warnings.showwarning = lambda message, *_: events.append(str(message))
        posterior = infer(
            examples_of(name),
            tolerance=0,
            max_steps=14_000_000,
            progress=lambda task, *_: events.append(task),
            **options,
        )
    return events, posterior


@pytest.mark.slow
def test_a_far_better_model_is_named_while_the_chains_go_on():
    events, posterior = events_of_a_long_run("closed loop")
    [notice] = [text for text in posterior.notices if "far better" in text]
    assert "closed loop" in notice
    assert "--model scene" in notice
    assert events[events.index(notice) + 1].startswith("sampling (best so far: GROW")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options"), [("trunk with branches", {}), ("closed loop", {"noise": 0.02})]
)
def test_no_model_is_named_if_it_is_no_better_or_the_noise_was_chosen(name, options):
    events, _ = events_of_a_long_run(name, **options)
    assert not any("far better" in event for event in events)
