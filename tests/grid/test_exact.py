import math
from collections import Counter

import numpy as np
import pytest

from brute_force import BruteForce, cells_of, masses_by, read, spell, template_of
from gridmcmc import Grammar, InputError, Notice, _core, draw, infer, score
from gridmcmc.grid.images.image import Grid, Images
from gridmcmc.grid.models.program.language import Language
from support import POSTERIORS, TWO_DIAGONALS, goodness_of_fit

SMALL = {"sizes": {"GROW": [2, 3], "JUMP": [1]}, "directions": ["r", "l", "d"], "max_length": 3}
LONG = {
    "sizes": {"GROW": [2], "JUMP": [1], "ADD": [1], "COPY": [1]},
    "directions": ["r"],
    "max_length": 5,
}
# Traces may be empty or begin with a jump, and may go on after COPY.
ODD = {
    "successors": {
        "BEGIN": {"GROW": 3, "JUMP": 1, "COPY": 1},
        "START": {"START": 1, "ADD": 2},
        "GROW": {"COPY": 1, "ADD": 2, "START": 1, "JUMP": 1},
        "JUMP": {"GROW": 1, "COPY": 0.5},
        "COPY": {"GROW": 1, "COPY": 1, "START": 1},
        "ADD": {"ADD": 1, "JUMP": 1},
    },
    "last": ["GROW", "ADD", "COPY", "JUMP", "START"],
    "sizes": {"GROW": [2], "JUMP": [1], "ADD": [1, 2], "COPY": [1]},
    "directions": ["r", "d"],
    "max_length": 4,
    "length_decay": 2,
}
# One stamp has a blank corner under the cursor, and one does not fit. Moves may be idle.
STAMPED = {
    "successors": {
        "BEGIN": {"GROW": 1, "STAMP": 2},
        "START": {"STAMP": 1},
        "GROW": {"STAMP": 1, "JUMP": 1},
        "JUMP": {"STAMP": 1, "START": 2},
        "STAMP": {"JUMP": 1, "GROW": 1, "COPY": 1, "START": 1},
    },
    "last": ["GROW", "STAMP", "COPY"],
    "sizes": {"GROW": [2], "JUMP": [1, 2], "COPY": [1]},
    "directions": ["r", "u"],
    "max_length": 4,
    "length_decay": 2,
    "stamps": {"hook": ".#/##", "gap": "#.#", "tall": "#/#/#/#"},
    "direction_weights": {"u": 5, "any": 0.3},
    "size_weights": {"JUMP": {"2": 4, "any": 2}, "COPY": {"any": 3}},
    "stamp_weights": {"gap": 0.2, "any": 2},
}
CASES = [
    (SMALL, ["110/000/000", "000/011/000"]),
    (SMALL, ["1110/0010", "0111/0001", "1110/0010"]),
    (SMALL, ["11/11"]),
    (LONG, ["1101/0000", "0110/0100"]),
    (LONG, ["1110/0000"]),
    (LONG, ["1?0?/0?00", "0000/0??1"]),
    (STAMPED, ["010/111/000", "000/011/111"]),
    (STAMPED, ["010/1?0/101", "1?1/0??/011"]),
    (ODD, ["110/110/000", "011/001/000"]),
    (ODD, ["000/000"]),
]


@pytest.mark.parametrize("name", [name for name in POSTERIORS if POSTERIORS[name]["templates"]])
def test_every_reference_posterior(name):
    case = POSTERIORS[name]
    posterior = infer(case["examples"], method="exact", top=30)
    assert posterior.log_evidence == pytest.approx(case["log_evidence"], abs=1e-9)
    assert posterior.templates == pytest.approx(case["templates"], abs=1e-9)
    assert posterior.diagnostics.programs_with_mass == case["programs_with_mass"]
    found = {entry.program: entry.log_posterior for entry in posterior.programs}
    assert list(found.values()) == pytest.approx([value for _, value in case["top"]], abs=1e-9)
    for program, value in case["top"]:
        if value > case["top"][-1][1] + 1e-6:
            assert found[program] == pytest.approx(value, abs=1e-9)


@pytest.mark.parametrize("name", ["no-program", "blank"])
@pytest.mark.parametrize("method", ["exact", "mcmc"])
def test_explicit_zero_noise_reports_zero_evidence(name, method):
    with pytest.warns(Notice, match="No program can draw"):
        posterior = infer(POSTERIORS[name]["examples"], method=method, noise=0)
    assert (posterior.log_evidence, posterior.noise) == (-math.inf, 0)
    assert not (posterior.programs or posterior.templates or posterior.samples)
    with pytest.raises(InputError, match="no posterior"):
        posterior.draw()


@pytest.mark.parametrize("method", ["exact", "mcmc"])
def test_without_a_noise_level_zero_evidence_falls_back(method):
    with pytest.warns(Notice, match="Going on with noise 0.02"):
        posterior = infer(POSTERIORS["blank"]["examples"], method=method)
    assert (posterior.noise, posterior.method) == (0.02, "mcmc")
    assert posterior.programs[0].program == "ADD(1x1)"
    assert "No program can draw" in posterior.notices[0]


@pytest.mark.slow
@pytest.mark.parametrize(("settings", "examples"), CASES)
def test_everything_matches_brute_force(settings, examples):
    posterior = infer(examples, grammar=Grammar(**settings), method="exact", top=100_000)
    truth = BruteForce(*posterior.examples[0].grid, **settings)
    evidence, expected = truth.posterior(examples)
    assert posterior.log_evidence == pytest.approx(math.log(evidence), abs=1e-10)
    assert posterior.templates == pytest.approx(masses_by(template_of, expected))
    assert {p.program: math.exp(p.log_posterior) for p in posterior.programs} == pytest.approx(
        {spell(program): mass for program, mass in expected.items()}
    )

    concepts = {truth.concept(read(c.program)): c for c in posterior.concepts}
    assert len(concepts) == len(posterior.concepts)
    assert {key: c.mass for key, c in concepts.items()} == pytest.approx(
        masses_by(truth.concept, expected)
    )
    for program, mass in expected.items():
        assert expected[read(concepts[truth.concept(program)].program)] >= mass * (1 - 1e-9)

    draws = Counter(map(read, posterior.draw_programs(20_000)))
    assert goodness_of_fit(draws, expected) > 1e-4


@pytest.mark.parametrize(("settings", "examples"), CASES[-4:])
def test_the_sampler_handles_odd_grammars_too(settings, examples):
    exact = infer(examples, grammar=Grammar(**settings), method="exact")
    sampled = infer(examples, grammar=Grammar(**settings), exact_help=False)
    assert [p.log_posterior for p in sampled.programs] == pytest.approx(
        [p.log_posterior for p in exact.programs], abs=0.02
    )
    assert sampled.log_evidence == pytest.approx(exact.log_evidence, abs=0.02)
    assert sampled.concepts[0].mass == pytest.approx(exact.concepts[0].mass, abs=0.02)


def test_the_posterior_predictive_matches_brute_force():
    settings, examples = CASES[0]
    truth = BruteForce(3, 3, **settings)
    predictive = Counter()
    for program, mass in truth.posterior(examples)[1].items():
        for image, chance in truth.images(program).items():
            predictive[image] += mass * chance
    posterior = infer(examples, grammar=Grammar(**settings), method="exact")
    queries = ["000/000/110", "111/000/000", "101/010/101"]
    assert np.exp(posterior.log_predictive(queries)) == pytest.approx(
        [predictive[cells_of(query)] for query in queries]
    )
    assert goodness_of_fit(Counter(map(cells_of, posterior.draw(10_000))), predictive) > 1e-4


def test_eight_best_spellings_are_one_concept():
    posterior = infer(TWO_DIAGONALS, method="exact", top=9)
    truth = BruteForce(5, 5)
    best = truth.concept(read(posterior.concepts[0].program))
    same = [truth.concept(read(entry.program)) == best for entry in posterior.programs]
    assert same == [True] * 8 + [False]
    assert posterior.concepts[0].mass > 8 * math.exp(posterior.programs[0].log_posterior)
    masses = [concept.mass for concept in posterior.concepts]
    assert masses == sorted(masses, reverse=True)
    assert posterior.unlisted_mass == pytest.approx(1 - sum(masses))


def test_many_examples_do_not_underflow():
    examples = TWO_DIAGONALS * 300
    posterior = infer(examples, method="exact")
    best = score(posterior.programs[0].program, examples)
    assert posterior.programs[0].log_posterior == pytest.approx(
        best.log_prior + best.log_likelihood - posterior.log_evidence, abs=1e-7
    )
    assert posterior.concepts[0].mass == pytest.approx(1)


def test_threads_do_not_change_the_result():
    first, second = (infer(TWO_DIAGONALS, method="exact", threads=n).to_dict() for n in (1, 3))
    assert first | {"seconds": 0} == second | {"seconds": 0}


@pytest.mark.parametrize("options", [{"noise": 0.02}, {"grammar": Grammar(max_length=8)}])
def test_what_is_out_of_reach_is_refused_by_naming_mcmc(options):
    with pytest.raises(InputError, match="--method mcmc"):
        infer(TWO_DIAGONALS, method="exact", **options)


@pytest.mark.parametrize("name", ["drawn-04", "drawn-28", "two-squares"])
def test_a_short_list_of_concepts_begins_the_long_one(name):
    short, long = (infer(POSTERIORS[name]["examples"], method="exact", top=n) for n in (5, 60))
    assert [c.mass for c in short.concepts] == pytest.approx([c.mass for c in long.concepts[:5]])


@pytest.mark.parametrize("seed", range(24))
def test_random_grammars_match_brute_force(seed):
    settings, examples = random_problem(seed)
    posterior = infer(examples, grammar=Grammar(**settings), method="exact")
    evidence, expected = BruteForce(3, 3, **settings).posterior(examples)
    assert posterior.log_evidence == pytest.approx(math.log(evidence), abs=1e-10)
    assert posterior.diagnostics.programs_with_mass == len(expected)
    assert posterior.templates == pytest.approx(masses_by(template_of, expected))


def random_problem(seed):
    rng = np.random.default_rng(seed)
    names = ["GROW", "JUMP", "ADD", "COPY", "START", "STAMP"]

    def weigh(values):
        return {str(value): rng.uniform(0.1, 3) for value in [*values, "any"]}

    def some(options, count):
        return rng.choice(options, count, replace=False).tolist()

    while True:
        settings = {
            "successors": {name: dict.fromkeys(some(names, 2), 1) for name in ["BEGIN", *names]},
            "last": some(names, 3),
            "sizes": {"GROW": some([2, 3], 1), "JUMP": [1], "ADD": some([1, 2], 1), "COPY": [1]},
            "directions": some(["u", "d", "l", "r", "ul", "ur", "dl", "dr"], 2),
            "max_length": 4,
        }
        settings["direction_weights"] = weigh(settings["directions"])
        settings["size_weights"] = {name: weigh(sizes) for name, sizes in settings["sizes"].items()}
        if any("STAMP" in row for row in settings["successors"].values()):
            shapes = some([".#/#.", ".#./###", "#.#", "..#/.../#..", "##/#."], 2)
            settings["stamps"] = dict(zip("ab", shapes, strict=True))
            settings["stamp_weights"] = weigh("ab")
        try:
            core = Language(Grammar(**settings), Grid(3, 3)).core
        except InputError:
            continue
        [(_, boards)] = _core.draw_program_concepts(core, 1, 2, seed)
        if any(boards):
            return settings, Images.from_bits(Grid(3, 3), boards).texts()


def test_states_whose_weights_span_many_orders_of_magnitude():
    # Five placements of a dot on 8x8 weigh a billionth of one, too little to sketch.
    grammar = Grammar(
        successors={
            "BEGIN": ["ADD"],
            "ADD": ["COPY", "START"],
            "COPY": ["START"],
            "START": ["ADD"],
        },
        last=["ADD", "COPY"],
        sizes={"ADD": [1, 2], "COPY": [1, 5]},
    )
    example = np.zeros((8, 8), dtype=int)
    example[:2, :2] = example[4, 4] = 1
    language = Language(grammar, Grid(8, 8))
    programs = {language.text(p) for p in language.core.draw_programs(20_000, 0).tolist()}
    assert len(programs) == language.core.program_count()
    scores = [score(program, example, grammar=grammar) for program in programs]
    assert not any(s.standard_error for s in scores)
    totals = np.array([s.log_prior + s.log_likelihood for s in scores])
    posterior = infer(example, grammar=grammar, method="exact")
    assert posterior.log_evidence == pytest.approx(np.logaddexp.reduce(totals), abs=1e-10)
    assert posterior.diagnostics.programs_with_mass == np.isfinite(totals).sum()


@pytest.mark.parametrize("threads", [1, 3])
def test_a_progress_function_can_end_a_solution(threads):
    def give_up(task, done, total):
        raise LookupError(task)

    examples = POSTERIORS["drawn-25"]["examples"]
    options = {"method": "exact", "threads": threads, "progress": give_up}
    with pytest.raises(LookupError, match="solving"):
        infer(examples, grammar=Grammar(max_length=6), **options)


def test_many_distinct_examples_and_one_that_nothing_draws():
    examples = draw("GROW(any,any) -> START -> GROW(any,any)", 80)
    posterior = infer(examples, method="exact", top=1)
    best = score(posterior.programs[0].program, examples)
    assert posterior.programs[0].log_posterior == pytest.approx(
        best.log_prior + best.log_likelihood - posterior.log_evidence, abs=1e-8
    )
    scattered = POSTERIORS["no-program"]["examples"][0]
    with pytest.warns(Notice, match="No program can draw"):
        assert infer([examples, scattered], method="exact", noise=0).log_evidence == -math.inf
