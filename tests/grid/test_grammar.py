import json
import math
from collections import Counter
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from brute_force import SUCCESSORS, BruteForce, spell
from gridmcmc import ChunkModel, Grammar, InputError, PatchModel, Posterior, draw, infer
from gridmcmc.grid.images.image import Grid
from gridmcmc.grid.models.program.language import Language
from support import FIXTURES, goodness_of_fit

DEFAULT = Language(Grammar(), Grid(5, 5))


def test_the_default_space_has_the_stated_size():
    assert DEFAULT.core.program_count() == 1_739_184_339
    assert len(DEFAULT.core.templates()) == 112
    assert sum(math.exp(mass) for _, mass in DEFAULT.core.templates()) == pytest.approx(1)


@pytest.mark.slow
def test_the_stored_grammar_has_the_brute_force_prior():
    language = Language(Grammar.load(FIXTURES / "grammar-v1.toml"), Grid(4, 4))
    truth = BruteForce(
        4,
        4,
        successors={
            "BEGIN": {"GROW": 3, "ADD": 1},
            "START": {"GROW": 3, "ADD": 1},
            "GROW": {"GROW": 1, "START": 1},
            "ADD": {"START": 1},
        },
        sizes={"GROW": [2, 3, 4], "ADD": [2]},
        directions=["r", "d"],
        max_length=4,
        length_decay=0.5,
    ).prior()
    assert language.core.program_count() == len(truth)
    for program, prior in truth.items():
        assert language.core.log_prior(language.parse(spell(program))) == pytest.approx(
            math.log(prior)
        )


def test_the_stored_stamps_and_weights_have_the_brute_force_prior():
    grammar = Grammar.load(FIXTURES / "grammar-v2.toml")
    language = Language(grammar, Grid(3, 3))
    rows = {name: row | {"STAMP": 1} if "ADD" in row else row for name, row in SUCCESSORS.items()}
    truth = BruteForce(
        3,
        3,
        successors=rows | {"STAMP": rows["ADD"]},
        last=["GROW", "ADD", "COPY", "STAMP"],
        directions=["r", "d"],
        max_length=3,
        stamps={"tee": "###/.#.", "hook": ".#/##"},
        stamp_weights={"tee": 3, "any": 0.5},
        direction_weights={"d": 2},
        size_weights={"GROW": {"2": 4, "any": 0.25}},
    ).prior()
    truth = {language.parse(spell(program)): prior for program, prior in truth.items()}
    assert language.core.program_count() == len(truth)
    assert [math.exp(language.core.log_prior(p)) for p in truth] == pytest.approx([*truth.values()])
    assert goodness_of_fit(Counter(language.core.draw_programs(50_000, 0).tolist()), truth) > 1e-4


def test_a_stored_posterior_carries_stamps_and_weights(tmp_path):
    grammar = Grammar.load(FIXTURES / "grammar-v2.toml")
    assert Grammar(**json.loads(json.dumps(asdict(grammar)))) == grammar
    infer(["111/010/000", "000/111/010"], grammar=grammar, tolerance=0.1).save(tmp_path / "p.json")
    loaded = Posterior.load(tmp_path / "p.json")
    assert loaded.model.grammar == grammar
    assert loaded.concepts[0].program == "STAMP(tee)"


@pytest.mark.parametrize(
    "picture",
    ["0000/0111/0010", "# # #\r\n. # .\r\n", ["###", ".#."], np.array([[1, 1, 1], [0, 1, 0]]) > 0],
)
def test_stamps_are_read_as_people_draw_them(picture):
    assert Grammar(stamps={"Tee": picture}).stamps == {"tee": "###/.#."}


def test_ranges_follow_the_grid():
    language = Language(Grammar(), Grid(2, 7))
    assert language.parse("GROW(d,7) -> JUMP(r,6) -> ADD(2x2)")
    with pytest.raises(InputError, match="1x1, 2x2, any"):
        language.parse("ADD(3x3)")


@given(st.integers(0, 2**64 - 1))
def test_printed_programs_parse_back(seed):
    [program] = DEFAULT.core.draw_programs(1, seed).tolist()
    assert DEFAULT.parse(DEFAULT.text(program)) == program


@pytest.mark.parametrize(
    "text",
    [
        "GROW(dr,3) → START → ADD(2 × 2)",
        "grow(DR, 3) start add(2X2)",
        "  Grow (dr,3)->Start()->Add(2)\n",
    ],
)
def test_programs_parse_as_people_write_them(text):
    assert DEFAULT.text(DEFAULT.parse(text)) == "GROW(dr,3) -> START -> ADD(2x2)"


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("GROW(dr,3) -> GORW(u,2)", "GORW", "Did you mean GROW"),
        ("GROW(dr,9)", "9", "2, 3, 4, 5, any"),
        ("GROW(north,3)", "north", "u, d, l, r"),
        ("GROW(3)", "GROW(3)", "takes 2"),
        ("ADD(2x3)", "2x3", "1x1, 2x2, 3x3"),
        ("ADD(2x2) -> GROW(r,2)", "GROW(r,2)", "cannot follow ADD"),
        ("COPY(1)", "COPY(1)", "cannot begin"),
        ("GROW(r,2) -> START", "START", "cannot end"),
        ("GROW(r,2) " * 5 + "COPY(1)", "COPY(1)", "at most 5"),
        ("GROW(r,2) + ADD(1x1)", "+", "should begin here"),
    ],
)
def test_a_bad_program_shows_the_place(text, place, cause):
    with pytest.raises(InputError, match=cause) as caught:
        DEFAULT.parse(text)
    _, shown, carets = str(caught.value).splitlines()
    assert shown[carets.index("^") : len(carets)] == place


@given(st.text("GROWADSTgrow(),->→ dlurany123x", max_size=30))
def test_any_text_is_a_program_or_an_input_error(text):
    try:
        program = DEFAULT.parse(text)
    except InputError:
        return
    assert DEFAULT.core.log_prior(program) > -math.inf


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("max_length = 9", "from 1 to 8"),
        ("max_lenght = 4", "Did you mean max_length"),
        ("", "is empty"),
        ("version = 3", "Upgrade"),
        ('[stamps]\ntee = "###/.#"', "stamps.tee .* equally long"),
        ('[stamps]\ntee = "#?#"', "stamps.tee"),
        ('[stamps]\ntee = "..."', "no ink"),
        ('[stamps]\ntee = "#.......#"', "more than 8"),
        ('[stamps]\nany = "#"', "other than"),
        ('[stamps]\ntee = "#"\n[stamp_weights]\nte = 2', "Did you mean tee"),
        ('[successors]\nBEGIN = ["STAMP"]', "no stamps"),
        ('[stamps]\ntee = "#"\n[successors]\nBEGIN = ["GROW"]', "leads to STAMP"),
        ("[direction_weights]\nr = 0", "direction_weights.r"),
        ("[size_weights]\nGROW = {9 = 2}", "size_weights.GROW"),
        ("max_length = ", "line 1"),
        ("[sizes]\nGROW = []", "sizes.GROW"),
        ("[sizes]\nGROW = {min = 4, max = 2}", "sizes.GROW.max"),
        ('[successors]\nGROW = ["GROW"]', "first action"),
        ('[successors]\nBEGIN = ["GROW"]\nGROW = ["JUMP"]', "JUMP has no successors"),
        ("[successors]\nBEGIN = {GROW = -1}", "successors.BEGIN.GROW"),
    ],
)
def test_a_bad_grammar_file_names_the_cause(tmp_path, content, cause):
    path = tmp_path / "bad.toml"
    path.write_text(content + "\n")
    with pytest.raises(InputError, match=cause) as caught:
        Grammar.load(path)
    assert str(path) in str(caught.value)


def test_a_grammar_without_programs_is_refused():
    with pytest.raises(InputError, match="allows no program"):
        draw("GROW(r,2)", grammar=Grammar(length_weights=[0, 0]))


@pytest.mark.parametrize("model", [ChunkModel, PatchModel])
def test_a_model_names_its_own_argument(model):
    with pytest.raises(InputError, match=r"^a value of sizes is 9"):
        model(sizes=[9])
