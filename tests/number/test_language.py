import re

import numpy as np
import pytest

from gridmcmc import InputError
from gridmcmc.number import language_space, predict
from gridmcmc.number.hypotheses.bitsets import membership
from gridmcmc.number.hypotheses.language import Language

N = 70
ALL = set(range(1, N + 1))
BASES = {
    r"all numbers": lambda x: True,
    r"even numbers": lambda x: x % 2 == 0,
    r"odd numbers": lambda x: x % 2 == 1,
    r"primes": lambda x: sum(x % d == 0 for d in range(1, x + 1)) == 2,
    r"squares": lambda x: x in {r * r for r in ALL},
    r"cubes": lambda x: x in {r**3 for r in ALL},
    r"powers of (\d+)": lambda x, b: x in {b**e for e in range(1, 9)},
    r"multiples of (\d+)": lambda x, k: x % k == 0,
    r"multiples of (\d+) plus (\d+)": lambda x, k, r: x % k == r,
    r"numbers ending in (\d)": lambda x, d: x % 10 == d,
    r"numbers with the digit (\d)": lambda x, d: str(d) in str(x),
    r"numbers whose digits sum to (\d+)": lambda x, s: sum(map(int, str(x))) == s,
    r"numbers of one repeated digit": lambda x: x % 11 == 0,
    r"numbers from (\d+) to (\d+)": lambda x, a, b: a <= x <= b,
    r"only (\d+)": lambda x, a: x == a,
}


def meaning(name):
    """The set that a name describes, read as a person would."""
    depth = np.cumsum([(c == "(") - (c == ")") for c in name])
    outside = "".join("_" if d or c == ")" else c for c, d in zip(name, depth, strict=True))
    if set(outside) == {"_"}:
        return meaning(name[1:-1])
    for word, join in ((" or ", set.union), (" that are also ", set.intersection)):
        if (at := outside.find(word)) >= 0:
            return join(meaning(name[:at]), meaning(name[at + len(word) :]))
    if outside.startswith("all but "):
        return ALL - meaning(name[8:])
    for pattern, holds in BASES.items():
        if match := re.fullmatch(pattern, name):
            return {x for x in ALL if holds(x, *map(int, match.groups()))}
    if match := re.fullmatch(r"(.*) from (\d+) to (\d+)", name):
        return {x for x in meaning(match[1]) if int(match[2]) <= x <= int(match[3])}
    base, factor, sign, shift = re.fullmatch(
        r"(.*?)(?:, times (\d))?(?:, (plus|minus) (\d))?", name
    ).groups()
    shift = int(shift or 0) * (-1 if sign == "minus" else 1)
    return {int(factor or 1) * x + shift for x in meaning(base)} & ALL


@pytest.fixture(scope="module")
def language():
    return Language(N, 60_000)


def test_names_describe_their_sets(language):
    rows = [*range(300), *np.random.default_rng(0).integers(len(language), size=1500)]
    assert set(language.origins[rows, 0]) == set(range(5)), "every operator is to be checked"
    for row in rows:
        members = set((np.flatnonzero(membership(language.bitsets[row], N)) + 1).tolist())
        assert members == meaning(language[row]), language[row]


def test_sets_are_distinct_and_come_simplest_first(language):
    assert len(np.unique(language.bitsets, axis=0)) == len(language) == 60_000
    assert np.all(np.diff(language.costs) >= 0)
    assert "numbers ending in 0" not in language[:2000]
    assert "multiples of 10" in language[:20]


def test_no_cheap_combination_is_missing(language):
    cost_of = {
        row.tobytes(): cost for row, cost in zip(language.bitsets, language.costs, strict=True)
    }
    cheap = list(zip(language.bitsets[:60], language.costs[:60], strict=True))
    for first, first_cost in cheap:
        for second, second_cost in cheap:
            assert cost_of[(first | second).tobytes()] <= first_cost + second_cost + 2
            if (first & second).any():
                assert cost_of[(first & second).tobytes()] <= first_cost + second_cost + 1


def test_it_names_a_concept_that_the_published_spaces_lack():
    best = predict([1, 3, 5, 7, 9, 11, 13, 15] * 2, language_space(30, 20_000)).hypotheses[0]
    assert best.name == "odd numbers from 1 to 15"


def test_a_tiny_range_runs_out_of_sets():
    assert len(language_space(5)) == len(language_space(5, 5_000_000)) == 2**5 - 1


def test_limits():
    with pytest.raises(InputError, match="5,000,000"):
        language_space(100, 10**7)
    with pytest.raises(InputError, match="at most 131,072"):
        language_space(20, 10**6)


def test_pairs_in_small_portions_give_the_same_language(language, monkeypatch):
    monkeypatch.setattr("gridmcmc.number.hypotheses.language._PAIRS_PER_CALL", 1)
    assert np.array_equal(Language(N, 20_000).bitsets, language.bitsets[:20_000])
