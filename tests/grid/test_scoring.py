import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from brute_force import BruteForce, cells_of, read
from gridmcmc import Grammar, InputError, _core, draw, read_images, score
from gridmcmc.grid.images.image import Grid
from gridmcmc.grid.models.core_calls import observed
from gridmcmc.grid.models.program.language import Language
from support import GRID, TWO_DIAGONALS, goodness_of_fit

DEFAULT = Language(Grammar(), Grid(5, 5))


@pytest.mark.parametrize("noise", ["0.0", "0.02"])
def test_every_reference_score(simd_path, noise):
    for row in GRID["scores"]:
        result = score(row["program"], row["examples"], noise=float(noise))
        expected = row["log_likelihood"][noise]
        assert result.log_prior == pytest.approx(row["log_prior"], abs=1e-9)
        assert result.log_likelihood == pytest.approx(
            -math.inf if expected is None else expected, abs=1e-9
        ), row["program"]
        assert result.standard_error == 0


def test_simd_paths_agree_to_the_bit(monkeypatch):
    programs = DEFAULT.core.draw_programs(300, 1).tolist()
    example = read_images(TWO_DIAGONALS)[1].bits
    results = []
    for path in _core.simd_paths():
        monkeypatch.setenv("GRIDMCMC_SIMD", path)
        results.append(_core.bounded_likelihoods(DEFAULT.core, programs, example, 0.1, 4096, 0))
    assert results[0].any()
    assert all(np.array_equal(result, results[0]) for result in results)


def test_an_unknown_simd_path_is_refused(monkeypatch):
    monkeypatch.setenv("GRIDMCMC_SIMD", "mmx")
    with pytest.raises(InputError, match="portable"):
        score("GROW(r,2)", TWO_DIAGONALS)


@given(
    rows=st.integers(2, 8),
    columns=st.integers(2, 8),
    seed=st.integers(0, 10**6),
    noise=st.sampled_from([0, 0.05, 0.5]),
)
def test_likelihood_matches_brute_force_on_any_grid(rows, columns, seed, noise):
    settings = {"max_length": 3, "sizes": {"COPY": [1]}}
    language = Language(Grammar(**settings), Grid(rows, columns))
    text = language.text(language.core.draw_programs(1, seed)[0])
    truth = BruteForce(rows, columns, **settings)
    if not truth.concept(read(text)):
        with pytest.raises(InputError, match="draws no image"):
            draw(text, grid=(rows, columns), grammar=language.grammar)
        return
    examples = draw(text, 2, grid=(rows, columns), grammar=language.grammar, noise=noise, seed=seed)
    [expected] = truth.likelihoods([read(text)], examples, noise).values()
    result = score(text, examples, noise=noise, grammar=language.grammar)
    assert result.log_likelihood == pytest.approx(math.log(expected), abs=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize(
    "program",
    [
        "GROW(any,any) -> GROW(r,2)",
        "GROW(any,2) -> COPY(any)",
        "ADD(any) -> JUMP(any,2) -> ADD(1x1) -> START -> GROW(d,2)",
    ],
)
def test_drawn_images_follow_the_likelihood(program):
    counts = Counter(map(cells_of, draw(program, 30_000, grid=(3, 4))))
    assert goodness_of_fit(counts, BruteForce(3, 4).images(read(program))) > 1e-4


def test_noise_flips_cells_at_its_rate():
    cells = np.array(draw("ADD(3x3)", 4000, grid=3, noise=0.1))
    assert 1 - cells.mean() == pytest.approx(0.1, abs=4 * math.sqrt(0.09 / cells.size))


def test_a_program_that_rarely_fits_still_draws():
    program = " -> ".join(["GROW(any,8)"] * 8)
    images = draw(program, 3, grid=(2, 8), grammar=Grammar(max_length=8))
    assert {str(image) for image in images} <= {"########/........", "......../########"}


@pytest.mark.parametrize(
    ("program", "noise"),
    [
        ("GROW(any,2) -> COPY(2) -> START -> GROW(any,3) -> COPY(1)", 0.05),
        ("GROW(any,2) -> COPY(2) -> START -> GROW(any,any) -> COPY(2)", 0),
        ("GROW(any,any) -> GROW(any,any) -> GROW(any,any)", 0.2),
    ],
)
def test_thinned_likelihoods_are_unbiased(program, noise):
    [example] = read_images("01100/11110/11110/01110/00100")
    exact = score(program, example, noise=noise)
    estimates = _core.bounded_likelihoods(
        DEFAULT.core, [DEFAULT.parse(program)] * 2000, example.bits, noise, 64, 0
    ) / math.exp(exact.log_likelihood)
    error = estimates.std() / math.sqrt(len(estimates))
    assert exact.standard_error == 0
    assert 1e-6 < error < 0.1, "the estimates must be thinned, and informative"
    assert estimates.mean() == pytest.approx(1, abs=4 * error)


@pytest.mark.parametrize(
    "program",
    [
        "GROW(any,2) -> JUMP(any,1) -> JUMP(any,1) -> GROW(d,any) -> COPY(any)",
        "ADD(any) -> START -> GROW(any,any) -> START -> GROW(r,any)",
    ],
)
@pytest.mark.parametrize("noise", [0, 0.1])
def test_sums_with_hidden_cells_match_brute_force_whole_and_thinned(program, noise):
    fillings = [f"1{a}10/1110/0{b}11" for a in "01" for b in "01"]
    truth = BruteForce(3, 4)
    expected = sum(
        truth.likelihoods([read(program)], [x], noise).get(read(program), 0) for x in fillings
    )
    [image] = read_images("1?10/1110/0?11")
    assert score(program, image, noise=noise).log_likelihood == pytest.approx(math.log(expected))
    language = Language(Grammar(), image.grid)
    [example], programs = observed([image]), [language.parse(program)] * 40_000
    estimates = _core.bounded_likelihoods(language.core, programs, example, noise, 8, 0) / expected
    error = estimates.std() / math.sqrt(len(estimates))
    assert 1e-6 < error < 0.1, "the estimates must be thinned, and informative"
    assert estimates.mean() == pytest.approx(1, abs=4 * error)


def test_a_sum_too_long_to_hold_is_still_exact():
    """At noise 0.5 all images are alike, so the likelihood only counts the runs that fit."""
    ends = np.array(
        [(r * n, c * n) for r in (-1, 0, 1) for c in (-1, 0, 1) if r or c for n in range(1, 8)],
        np.int8,
    )
    cursor = low = high = np.zeros((1, 2), np.int8)
    for _ in range(4):
        cursor = (cursor[:, None] + ends).reshape(-1, 2)
        low = np.minimum(low.repeat(len(ends), 0), cursor)
        high = np.maximum(high.repeat(len(ends), 0), cursor)
        fits = (high - low < 8).all(1)
        cursor, low, high = cursor[fits], low[fits], high[fits]
    result = score(" -> ".join(["GROW(any,any)"] * 4), np.eye(8), noise=0.5)
    assert result.standard_error == 0
    assert result.log_likelihood == pytest.approx(math.log(len(cursor) / 56**4 / 2**64), abs=1e-9)


@pytest.mark.slow
def test_a_sum_too_long_to_finish_comes_with_a_standard_error():
    program = "GROW(any,2) -> COPY(2) -> START -> GROW(any,any) -> COPY(2)"
    result = score(program, np.zeros((8, 8)), noise=0.45)
    assert 1e-6 < result.standard_error < 0.05
    # Nothing overflows here, so the likelihood is also a plain mean over drawn images.
    ink = np.array([image.bits.bit_count() for image in draw(program, 100_000, grid=8)])
    ratios = 0.45**ink * 0.55 ** (64 - ink) / math.exp(result.log_likelihood)
    error = math.hypot(result.standard_error, ratios.std() / math.sqrt(len(ratios)))
    assert ratios.mean() == pytest.approx(1, abs=4 * error)
