"""Whatever the bindings are given, they answer or raise. CI also runs this under sanitizers."""

import math
from contextlib import suppress

from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from gridmcmc import _core

REFUSALS = (ValueError, TypeError, IndexError, _core.TooLarge)
NAMES = _core.action_names()
STAMPS = {"corner": 0x0302, "far": 1 << 63 | 1, "gap": 0b101}
DIRECTIONS = ["u", "d", "l", "r", "ul", "ur", "dl", "dr"]

wild_ints = st.integers(-2, 12) | st.sampled_from([2**31 - 1, -(2**31), 2**63, 2**64 - 1, 2**64])
wild_names = st.sampled_from([*NAMES, *DIRECTIONS, "BEGIN", "", "\0"])
words = st.integers(0, 2**64 - 1)
seeds = st.integers(0, 2**64 - 1)
counts = st.integers(0, 5) | st.sampled_from([-1, 2**32, 2**63, 2**64 - 1])
threads = st.sampled_from([-1, 0, 1, 3])
noises = st.sampled_from([0, 0, 1e-4, 0.02, 0.5]) | st.floats()
weights = st.sampled_from([1, 1, 1, 0, 1e-300, 1e300])
fuzz = settings(suppress_health_check=list(HealthCheck))


def some(options, most=None):
    return st.lists(st.sampled_from(options), min_size=1, max_size=most, unique=True)


@st.composite
def grammars(draw, longest):
    """A grammar that the core accepts, however odd, with its grid."""
    grid = draw(st.integers(2, 8)), draw(st.integers(2, 8))
    successors = st.dictionaries(st.sampled_from(NAMES), weights, min_size=2, max_size=4)
    sizes = st.dictionaries(st.sampled_from(NAMES), some(range(1, 9), 2))
    try:
        return grid, _core.Grammar(
            *grid,
            {name: draw(successors) for name in ["BEGIN", *NAMES]},
            draw(some(NAMES)),
            draw(sizes),
            draw(some(DIRECTIONS, 3)),
            draw(st.lists(weights, min_size=longest - 2, max_size=longest)),
            STAMPS,
            draw(st.dictionaries(st.sampled_from(DIRECTIONS), st.sampled_from([1e-12, 3, 1e12]))),
        )
    except ValueError:
        assume(False)


def boards(grid):
    cells = sum(1 << (8 * row + column) for row in range(grid[0]) for column in range(grid[1]))
    inside = st.builds(lambda a, b: a & b & cells, words, words)
    return st.one_of(inside, inside, inside, st.sampled_from([0, 1, cells]), words)


def programs(grammar):
    codes = st.lists(st.integers(1, len(grammar.action_texts()) - 1), min_size=1, max_size=8)
    spelled = codes.map(lambda actions: int.from_bytes(bytes(actions), "little"))
    return st.one_of(spelled, spelled, spelled, words)


def examples(data, grid, grammar):
    """Mostly images that the grammar can draw, since others end the search at once."""
    with suppress(ValueError):
        if data.draw(st.integers(0, 3)):
            return _core.draw_program_concepts(grammar, 1, 2, data.draw(seeds))[0][1]
    return data.draw(st.lists(boards(grid), max_size=3))


@fuzz
@given(
    st.tuples(wild_ints, wild_ints),
    st.dictionaries(wild_names, st.dictionaries(wild_names, st.floats())),
    st.lists(wild_names),
    st.dictionaries(wild_names, st.lists(wild_ints)),
    st.lists(wild_names),
    st.lists(st.floats(), max_size=10),
)
def test_any_description_of_a_grammar(grid, successors, last, sizes, directions, lengths):
    with suppress(*REFUSALS):
        grammar = _core.Grammar(*grid, successors, last, sizes, directions, lengths)
        assert math.isclose(sum(math.exp(mass) for _, mass in grammar.templates()), 1)


@fuzz
@given(grammars(8), st.data(), noises, counts, seeds)
def test_any_program(described, data, noise, count, seed):
    grid, grammar = described
    program, image = data.draw(programs(grammar)), data.draw(boards(grid))
    with suppress(*REFUSALS):
        assert grammar.log_prior(program) <= 1e-12
    with suppress(*REFUSALS):
        assert len(_core.draw_images(grammar, [program], count, noise, seed)) == count
    with suppress(*REFUSALS):
        limit = data.draw(st.sampled_from([0, 1, 300]))
        [value] = _core.bounded_likelihoods(grammar, [program], image, noise, limit, seed)
        assert 0 <= value < math.inf
    with suppress(*REFUSALS):
        assert len(_core.draw_program_trials(grammar, count, seed)) == count


@fuzz
@given(grammars(3), st.data(), noises, seeds)
def test_any_score(described, data, noise, seed):
    grid, grammar = described
    [program], images = grammar.draw_programs(1, seed).tolist(), examples(data, grid, grammar)
    with suppress(*REFUSALS):
        value, error = _core.log_likelihood(grammar, program, images, noise, seed)
        assert value <= 1e-9 + 5 * error
    with suppress(*REFUSALS):
        assert len(_core.likeliest_clean_images(grammar, program, images, noise)) == len(images)


@fuzz
@given(grammars(4), st.data(), threads, counts, seeds)
def test_any_exact_problem(described, data, thread_count, count, seed):
    grid, grammar = described
    images = examples(data, grid, grammar)
    with suppress(*REFUSALS):
        graph = _core.ProgramGraph(grammar, images, thread_count)
        total = sum(math.exp(mass) for _, mass in graph.templates())
        assert math.isclose(total, graph.count_programs() > 0)
        # Sets that begin alike are summed in another order than the join's.
        for evidence in _core.exact_log_evidences(grammar, [images] * 2, 2):
            assert math.isclose(evidence, graph.log_evidence(), abs_tol=1e-10, rel_tol=1e-12)
        assert len(graph.best_programs(count)) == min(count, graph.count_programs())
        assert sum(mass for _, mass in graph.best_concepts(count)) < 1 + 1e-9
        assert all(grammar.log_prior(p) > -math.inf for p in graph.draw_programs(count, seed))


@fuzz
@given(grammars(6), st.data(), noises, st.integers(1, 3), st.integers(0, 2000), threads, seeds)
def test_any_sampler(described, data, noise, chains, steps, thread_count, seed):
    grid, grammar = described
    with suppress(*REFUSALS):
        sampler = _core.Sampler(grammar, examples(data, grid, grammar), noise, chains, seed, 64)
        starts = data.draw(st.lists(programs(grammar), max_size=2))
        if summary := sampler.run_round(steps, thread_count, starts=starts):
            assert math.isclose(sum(math.exp(mass) for _, mass in summary.templates()), 1)
            assert len(summary.draws()[0]) == chains - summary.lost_chains()
            assert not summary.rhat() < 0
            assert not summary.effective_sample_size() < 0
            assert 1 <= len(summary.best_programs(3)) <= 3
            assert 1 <= len(summary.best_concepts(3)) <= 3


@fuzz
@given(st.lists(st.lists(st.floats(), max_size=6), max_size=3))
def test_any_chains(chains):
    with suppress(*REFUSALS):
        assert not _core.split_rhat(chains) < 0
        assert not _core.effective_sample_size(chains) < 0


@fuzz
@given(wild_ints, st.sampled_from([8, 8, 16, 32, 0, 12]), st.floats(0, 2) | st.floats(), st.data())
def test_any_pixel_model(side, stride, alpha, data):
    count, seed, size = data.draw(counts), data.draw(seeds), stride**2 // 8
    example = st.binary(min_size=2 * size, max_size=2 * size)
    shown = b"".join(data.draw(st.lists(example | example | st.binary(), max_size=3)))
    try:
        model = _core.PixelModel(side, side, stride, alpha, 0.5)
    except REFUSALS:
        return
    with suppress(*REFUSALS):
        assert len(model.draw_trials(count, seed)) == count
    with suppress(*REFUSALS):
        assert len(model.draw_concepts(count, count, seed)[1]) == count * count * size
    with suppress(*REFUSALS):
        assert len(model.log_evidences(shown, [1, count], data.draw(noises))) == 2
    with suppress(*REFUSALS):
        means = model.posterior_mean(shown, data.draw(noises))
        assert len(means) == side * side
        assert len(model.draw_images(means, count, seed)) == count * size
    with suppress(*REFUSALS):
        model.draw_images(data.draw(st.lists(st.floats())), count, seed)


@fuzz
@given(st.integers(1, 9), st.lists(wild_ints), st.lists(weights, max_size=3), st.data(), counts)
def test_any_patch_model(side, sides, lengths, data, count):
    with suppress(*REFUSALS):
        model = _core.PatchModel(side, side, sides, lengths, data.draw(st.floats(0, 1.1)))
        assert len(model.draw_trials(count, 0)) == count
        images = data.draw(st.lists(boards((side, side)), max_size=3))
        assert len(model.likelihoods(images, data.draw(noises), 2)) == len(images)
        model.draw_images(data.draw(st.lists(wild_ints, max_size=2)), count, 0)
