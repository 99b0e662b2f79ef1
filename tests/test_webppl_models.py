"""The WebPPL models in bench/webppl are the program model, and the comparison reads them fairly."""

import importlib
import json
import math
import shutil
import subprocess
from functools import cache

import numpy as np
import pytest

import gridmcmc
from brute_force import STEPS, BruteForce, read, spell, template_of
from support import GRID, NAMED, POSTERIORS, TESTS

pytestmark = pytest.mark.slow

BENCH = TESTS.parent / "bench" / "webppl"
NOISE = 0.02
MODEL = BruteForce(5, 5)
SCORES = GRID["scores"]
POSTERIOR_DRAWS = 150
# An example whose likely programs are small enough for brute force.
DOT = ["...../...../..#../...../....."]


def bench_module(name):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(BENCH)
        return importlib.import_module(name)


def traces_of(program):
    return [read(text) for text in spell(program).split(" -> START -> ")]


def executions(text):
    """An upper bound on the paths that the latent form has for one example."""
    paths = 1
    for trace in traces_of(read(text)):
        copies = 1 + sum(2 if n == "any" else n for name, *_, n in trace if name == "COPY")
        paths *= 16**copies * 6 ** sum(action.count("any") for action in trace)
    return paths


ENUMERABLE = [case for case in SCORES if executions(case["program"]) < 300]
ENUMERABLE.append({**SCORES[0], "examples": SCORES[0]["examples"][:1]})
ENUMERABLE.append(
    {"program": "GROW(r,5) -> COPY(any)", "examples": ["#####/...../...../####./....."]}
)


def item(text, examples):
    def drawn(trace):
        by_name = {}
        for name, *values in trace:
            options = [[*each, "any"] for each in MODEL.values[name]]
            indices = [each.index(value) for each, value in zip(options, values, strict=True)]
            by_name.setdefault(name, []).append(indices)
        return by_name

    program = read(text)
    encoded = {"template": template_of(program), "drawn": list(map(drawn, traces_of(program)))}
    return {"program": encoded, "examples": examples}


def program_of(sample):
    def action(name, parameters):
        values = zip(MODEL.values[name], parameters, strict=True)
        return (name, *([*each, "any"][index] for each, index in values))

    traces = [spell(action(**each) for each in trace) for trace in sample["traces"]]
    return read(" -> START -> ".join(traces))


@cache
def template_prior():
    total = sum(MODEL.lengths.values())
    return {
        " ".join(template): weight / total * chance
        for length, weight in MODEL.lengths.items()
        for template, chance in MODEL.templates(length).items()
    }


def log_prior(program):
    choices = math.prod(len(values) + 1 for name, *_ in program for values in MODEL.values[name])
    return math.log(template_prior()[template_of(program)] / choices)


def log_likelihood(program, examples):
    return math.log(MODEL.likelihoods([program], examples, NOISE)[program])


@pytest.fixture(scope="module")
def posterior_draws():
    return [
        (program, examples)
        for examples in (POSTERIORS[name]["examples"] for name in NAMED)
        for program in gridmcmc.infer(
            examples, noise=NOISE, threads=1, tolerance=0.1
        ).draw_programs(POSTERIOR_DRAWS)
    ]


@pytest.fixture(scope="module")
def answers(tmp_path_factory, posterior_draws):
    if not (shutil.which("npm") and shutil.which("node")):
        pytest.skip("needs Node.js and npm, to install and run WebPPL")
    peer = bench_module("peer")
    peer.install()
    job = {
        "unbounded": [item(case["program"], case["examples"]) for case in SCORES],
        "bounded": [item(*draw) for draw in posterior_draws],
        "latent": [item(case["program"], case["examples"]) for case in ENUMERABLE],
        "chains": [
            {"form": "latent", "examples": [], "samples": 1000, "lag": 9},
            {"form": "summed", "examples": [], "samples": 1000, "lag": 9},
            {"form": "summed", "examples": DOT, "samples": 20, "lag": 99},
        ],
    }
    path = tmp_path_factory.mktemp("webppl") / "job.json"
    path.write_text(json.dumps(job))
    return json.loads(peer.run_webppl(BENCH / "check.wppl", seed=1, job=path))


def peer_in(folder, monkeypatch, midway):
    """Its npm writes WebPPL, calls `midway`, and only then writes what WebPPL needs."""

    def npm(command, cwd, **_):
        (cwd / "node_modules" / "webppl").mkdir(parents=True, exist_ok=True)
        (cwd / "node_modules" / "webppl" / "webppl").touch()
        midway()
        (cwd / "node_modules" / "lodash").mkdir(exist_ok=True)

    peer = bench_module("peer")
    shutil.copy(BENCH / "package.json", folder)
    monkeypatch.setattr(peer, "HERE", folder)
    monkeypatch.setattr(peer, "WEBPPL", folder / peer.WEBPPL.relative_to(BENCH))
    monkeypatch.setattr(shutil, "which", str)
    monkeypatch.setattr(subprocess, "run", npm)
    return peer


def test_an_install_that_another_is_busy_with_is_not_taken_for_done(tmp_path, monkeypatch):
    rivals = [1]

    def rival():
        if rivals and rivals.pop():
            peer.install()
            assert (tmp_path / "node_modules" / "lodash").exists()

    peer = peer_in(tmp_path, monkeypatch, rival)
    peer.install()
    assert not rivals
    assert {path.name for path in tmp_path.iterdir()} == {"node_modules", "package.json"}


def test_an_interrupted_install_leaves_nothing(tmp_path, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        peer_in(tmp_path, monkeypatch, interrupt).install()
    assert [path.name for path in tmp_path.iterdir()] == ["package.json"]


def test_the_templates_have_their_prior(answers):
    assert dict(answers["templates"]) == pytest.approx(template_prior(), abs=1e-12)


@pytest.mark.parametrize("chain", [0, 1], ids=["latent", "summed"])
def test_a_chain_without_examples_scores_and_visits_programs_by_their_prior(answers, chain):
    samples = answers["chains"][chain]
    programs = list(map(program_of, samples))
    assert [each["score"] for each in samples] == pytest.approx(list(map(log_prior, programs)))
    assert {action[1] for p in programs for action in p if action[0] == "GROW"} == {*STEPS, "any"}

    batches = np.reshape(list(map(len, programs)), (20, -1)).mean(axis=1)
    expected = sum(len(name.split()) * mass for name, mass in template_prior().items())
    assert abs(batches.mean() - expected) < 4 * batches.std(ddof=1) / math.sqrt(len(batches))


def test_the_summed_chain_scores_prior_times_likelihood(answers):
    last = answers["chains"][2][-1]
    program = program_of(last)
    assert last["score"] == pytest.approx(log_prior(program) + log_likelihood(program, DOT))


def test_the_summed_form_without_its_limits_has_the_reference_likelihoods(answers):
    expected = [case["log_likelihood"][str(NOISE)] for case in SCORES]
    assert answers["unbounded"] == pytest.approx(expected, abs=1e-9)


def test_the_limits_cost_each_compared_posterior_under_one_percent(answers, posterior_draws):
    """The mean of bounded / true over the true posterior is the mass kept, and one minus that
    bounds the total variation that the limits cause."""
    whole = [
        gridmcmc.score(program, examples, noise=NOISE).log_likelihood
        for program, examples in posterior_draws
    ]
    kept = np.exp(np.subtract(answers["bounded"], whole)).reshape(len(NAMED), -1)
    assert kept.max() < 1.001
    assert kept.mean(axis=1).min() > 0.99


def test_the_latent_form_enumerates_to_the_likelihood(answers):
    expected = [log_likelihood(read(case["program"]), case["examples"]) for case in ENUMERABLE]
    assert len(expected) > 15
    assert answers["latent"] == pytest.approx(expected, abs=1e-9)


def run_with(*errors):
    curve = [(2.0**index, error) for index, error in enumerate(errors)]
    return bench_module("measures").Run(curve, 1000, 10, None)


def test_the_time_to_the_target_is_from_when_the_error_stays_within_it():
    assert run_with(0.5, 0.01, 0.2, 0.04, 0.03).seconds_to_target == 8
    assert run_with(0.5, 0.01, 0.2).seconds_to_target == math.inf


def test_a_peer_that_never_gets_there_is_a_bound():
    stuck = [run_with(0.9, 0.9, 0.9, 0.9)]
    runs = {"gridmcmc": [run_with(0.9, 0.01)], "latent": stuck, "summed": stuck}
    text = bench_module("report").tables({"case": runs})
    assert "| over 8 | 0.900 |" in text
    assert text.endswith("| over 4 |")


def test_a_constant_chain_has_no_effective_sample():
    effective_samples = bench_module("measures").effective_samples
    assert effective_samples(np.ones(1000)) == 0
    assert 800 < effective_samples(np.random.default_rng(0).normal(size=1000)) < 1200
