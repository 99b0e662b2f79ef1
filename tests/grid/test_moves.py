"""One harness for every move: states drawn from the true posterior must stay so distributed."""

from collections import Counter
from functools import cache

import numpy as np
import pytest

from brute_force import BruteForce, spell
from gridmcmc import Grammar, _core, read_images
from gridmcmc.grid.models.program.language import Language
from support import goodness_of_fit

SETTINGS = {
    "sizes": {"GROW": [2], "JUMP": [1, 2], "ADD": [1], "COPY": [1]},
    "directions": ["r", "l"],
    "max_length": 4,
    "length_decay": 3,
    "direction_weights": {"l": 3, "any": 0.5},
    "size_weights": {"JUMP": {"2": 2}},
}
EXAMPLES = ["0110/0000"]
NOISE = 0.2
WALKERS = 60_000
SIGNIFICANCE = 1e-4


@cache
def setting():
    examples = read_images(EXAMPLES)
    language = Language(Grammar(**SETTINGS), examples[0].grid)
    _, posterior = BruteForce(2, 4, **SETTINGS).posterior(EXAMPLES, NOISE)
    posterior = {language.parse(spell(program)): mass for program, mass in posterior.items()}
    return _core.MoveBench(language.core, examples.bits, NOISE, list(posterior)[::7]), posterior


def fit_after_steps(propose):
    bench, posterior = setting()
    programs = np.array(list(posterior), dtype=np.uint64)
    start = states = np.random.default_rng(0).choice(programs, WALKERS, p=list(posterior.values()))
    for seed in range(9):
        proposed, log_ratios = propose(states.tolist(), seed)
        states = bench.accept(states.tolist(), proposed.tolist(), log_ratios.tolist(), seed)
    assert np.mean(states != start) > 0.01, "a move that never moves would pass for nothing"
    return goodness_of_fit(Counter(states.tolist()), posterior)


MOVES = [
    "change parameter",
    "change action",
    "insert or delete one",
    "insert or delete two",
    "insert or delete three",
    "one for two",
    "two for two",
    "respell",
    "reverse trace",
    "swap traces",
    "swap actions",
    "leap",
]


@pytest.mark.slow
def test_every_move_is_listed_here():
    assert setting()[0].names() == MOVES


@pytest.mark.slow
@pytest.mark.parametrize("move", MOVES)
def test_move_leaves_the_posterior_invariant(move):
    bench, _ = setting()
    assert fit_after_steps(lambda states, seed: bench.propose(move, states, seed)) > SIGNIFICANCE


@pytest.mark.slow
@pytest.mark.parametrize("move", ["insert or delete one", "one for two", "leap"])
def test_a_move_with_a_wrong_hastings_ratio_is_caught(move):
    bench, _ = setting()

    def wrong(states, seed):
        proposed, log_ratios = bench.propose(move, states, seed)
        return proposed, 0.7 * log_ratios

    assert fit_after_steps(wrong) < SIGNIFICANCE
