"""Rates of the core on one thread."""

import pytest

from gridmcmc import Grammar, _core, infer, read_images
from gridmcmc.grid.images.image import Grid
from gridmcmc.grid.models.program.language import Language
from support import NAMED, POSTERIORS, TWO_DIAGONALS

LANGUAGE = Language(Grammar(), Grid(5, 5))
PRIOR_DRAWS = LANGUAGE.core.draw_programs(20_000, 0).tolist()
EXAMPLE = read_images(TWO_DIAGONALS)[1].bits
TERM_LIMIT = 8192


def test_renders(benchmark, report):
    count = 1_000_000
    benchmark.pedantic(_core.draw_images, (LANGUAGE.core, PRIOR_DRAWS, count, 0, 0), rounds=5)
    report("renders/s", count / benchmark.stats["median"])


@pytest.mark.parametrize("noise", [0, 0.02])
def test_likelihoods(benchmark, report, noise):
    arguments = (LANGUAGE.core, PRIOR_DRAWS, EXAMPLE, noise, TERM_LIMIT, 0)
    benchmark.pedantic(_core.bounded_likelihoods, arguments, rounds=5)
    report("likelihoods/s, uncached", len(PRIOR_DRAWS) / benchmark.stats["median"])


@pytest.mark.parametrize("path", _core.simd_paths())
def test_simd_path(benchmark, report, monkeypatch, path):
    monkeypatch.setenv("GRIDMCMC_SIMD", path)
    programs = [LANGUAGE.parse("GROW(r,3) -> COPY(2) -> START -> GROW(d,2) -> COPY(1)")] * 1000
    arguments = (LANGUAGE.core, programs, EXAMPLE, 0.02, TERM_LIMIT, 0)
    benchmark.pedantic(_core.bounded_likelihoods, arguments, rounds=5)
    report("likelihoods/s, two copied traces", len(programs) / benchmark.stats["median"])


@pytest.mark.parametrize("noise", [0, 0.02])
@pytest.mark.parametrize("name", NAMED)
def test_sampler(benchmark, report, name, noise):
    options = {"noise": noise, "threads": 1}
    posterior = benchmark.pedantic(infer, (POSTERIORS[name]["examples"],), options, rounds=3)
    report("steps/s", posterior.diagnostics.steps / benchmark.stats["median"])
    report("effective samples/s", posterior.diagnostics.ess / benchmark.stats["median"])
