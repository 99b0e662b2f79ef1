"""Differences between the log posteriors in Table 3 of Qian et al. (2019)."""

import math

import pytest

from gridmcmc import score

# The paper's examples are not public. In these, the shapes do not touch.
S_AND_SQUARE = [
    "01000/11000/10000/00011/00011",
    "00010/00110/00100/11000/11000",
    "11000/11000/00001/00011/00010",
]
DIAGONALS = [
    "10000/01001/00110/00100/00000",
    "00000/10000/01001/00110/00100",
    "01000/00100/00110/01000/10000",
]
PAIR = "GROW(dl,2) -> JUMP(r,{}) -> JUMP(u,1) -> GROW(dl,2) -> COPY({})"
THREE_PAIRS = [
    "01010/10101/01010/10100/00000",
    "00000/01010/10101/01010/10100",
    "00101/01010/10101/01010/00000",
]
TWO_PAIRS = [
    "01010/10100/00000/01010/10100",
    "00101/01010/00000/01010/10100",
    "00101/01010/00000/00101/01010",
]


def gap(better, worse, examples):
    first, second = score(better, examples), score(worse, examples)
    assert math.isfinite(second.log_likelihood)
    return first.log_prior + first.log_likelihood - second.log_prior - second.log_likelihood


S_SHAPE = "GROW(dl,2) GROW(u,2) GROW(ur,2) START ADD(2 × 2)"
LINES = "GROW(dr,3) START GROW(dl,3)"


@pytest.mark.parametrize(
    ("better", "worse", "examples", "ratio", "published"),
    [
        (S_SHAPE, S_SHAPE.replace("GROW(u,2)", "JUMP(u,1)"), S_AND_SQUARE, 1, 0),
        (S_SHAPE, "GROW(dl,2) JUMP(d,1) GROW(ur,2) START ADD(2x2)", S_AND_SQUARE, 1, 0),
        (S_SHAPE, "GROW(any,2) JUMP(u,1) GROW(ur,2) START ADD(2x2)", S_AND_SQUARE, 8, 6.24),
        (LINES, "GROW(dr,any) START GROW(ur,3)", DIAGONALS, 4, 4.16),
        (PAIR.format(3, 2), PAIR.format("any", "any"), THREE_PAIRS, 8, 6.23),
    ],
)
def test_gaps_where_one_execution_explains_each_image(better, worse, examples, ratio, published):
    found = gap(better, worse, examples)
    assert found == pytest.approx(3 * math.log(ratio), abs=1e-9)
    assert found == pytest.approx(published, abs=0.01)


def test_summing_counts_both_directions_of_a_line():
    assert gap(LINES, "GROW(dl,3) START GROW(any,3)", DIAGONALS) == pytest.approx(3 * math.log(4))


def test_summing_counts_both_numbers_of_copies():
    assert gap(PAIR.format(3, 2), PAIR.format("any", "any"), TWO_PAIRS) < 3 * math.log(8) - 1
