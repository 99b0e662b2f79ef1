"""Whole calls of `infer` with default settings, on two threads."""

import warnings
from statistics import median

from gridmcmc import Notice, infer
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
