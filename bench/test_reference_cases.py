"""Whole calls of `infer` with default settings, on two threads."""

import time
import warnings
from statistics import median

from gridmcmc import Grammar, Notice, _core, infer, read_images
from gridmcmc.grid.models.program.language import Language
from support import DRAWN, NAMED, POSTERIORS, total_variation


def test_mcmc(benchmark, report):
    cases = [(POSTERIORS[name], seed) for name in DRAWN + NAMED for seed in range(3)]
    results = benchmark.pedantic(
        lambda: [infer(case["examples"], seed=seed, threads=2) for case, seed in cases]
    )
    distances = [
        total_variation(result.templates, case["templates"])
        for result, (case, _) in zip(results, cases, strict=True)
    ]
    report("median total variation", median(distances))
    report("worst total variation", max(distances))
    report("median seconds", median(result.seconds for result in results))
    report("worst seconds", max(result.seconds for result in results))


def test_exact(benchmark, report):
    def solve(case):
        with warnings.catch_warnings(action="ignore", category=Notice):
            return infer(case["examples"], method="exact", noise=0, threads=2).seconds

    seconds = benchmark.pedantic(lambda: [solve(case) for case in POSTERIORS.values()])
    report("median seconds", median(seconds))
    report("worst seconds", max(seconds))


def test_exact_phases(benchmark, report):
    def timed(call, *arguments):
        started = time.perf_counter()
        call(*arguments)
        return time.perf_counter() - started

    def phases(case):
        images = read_images(case["examples"])
        problem = Language(Grammar(), images[0].grid).core, images.bits
        graph = _core.ProgramGraph(*problem, 2)
        return {
            "the graph, one thread": timed(_core.ProgramGraph, *problem, 1),
            "the graph, two threads": timed(_core.ProgramGraph, *problem, 2),
            "ten concepts": timed(graph.best_concepts, 10),
            "templates": timed(graph.templates),
        }

    cases = benchmark.pedantic(lambda: [phases(case) for case in POSTERIORS.values()])
    for phase in cases[0]:
        report(f"median seconds: {phase}", median(case[phase] for case in cases))
        report(f"total seconds: {phase}", sum(case[phase] for case in cases))
