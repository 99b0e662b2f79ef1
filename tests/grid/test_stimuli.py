import json
import math

import pytest

from gridmcmc import InputError, score
from gridmcmc.grid.trials.flags import exact_posterior
from gridmcmc.grid.trials.stimuli import Stimuli
from support import FIXTURES

BUILTIN = Stimuli.builtin()
A, B, C, D = "100/000/000", "010/000/000", "001/000/000", "000/100/000"


def test_the_builtin_set_has_120_different_images():
    assert [(len(c.learn), len(c.test)) for c in BUILTIN] == [(3, 3)] * 20
    assert len({image for concept in BUILTIN for image in concept.images}) == 120
    assert sum(concept.program is None for concept in BUILTIN) == 4


@pytest.mark.parametrize("concept", BUILTIN.concepts, ids=lambda concept: concept.name)
def test_a_concept_has_a_program_only_if_the_grammar_can_express_it(concept):
    if concept.program is None:
        assert exact_posterior(concept).log_evidence == -math.inf
    else:
        found = score(concept.program, concept.images)
        assert found.log_prior + found.log_likelihood > -math.inf


def test_version_1_opens_and_saves_again(tmp_path):
    stimuli = Stimuli.load(FIXTURES / "stimuli-v1.json")
    assert stimuli["post"].test.texts() == [".../#../#.."]
    stimuli.save(tmp_path / "again.json")
    assert Stimuli.load(tmp_path / "again.json") == stimuli


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"dot": [A, B, C, D]}),
        json.dumps({"dot": {"Test": [[[0, 0, 0], [1, 0, 0], [0, 0, 0]]], "learn": [A, B, C]}}),
        json.dumps({"dot": [A.split("/"), B, C, [0.0, 0, 0, 1, 0, 0, 0, 0, 0]]}),
        json.dumps([{"concept": "dot", "image": image} for image in (A, B, C, D)]),
        f"concept,image\ndot,{A}\ndot,{B}\ndot,{C}\ndot,{D}\n",
        f"Role;Concept;Image\nTEST;dot;{D}\nlearn;dot;{A}\nlearn;dot;{B}\nlearn;dot;{C}\n",
    ],
)
def test_each_form_reads_the_same(tmp_path, text):
    (tmp_path / "mine.txt").write_text(text)
    (dot,) = Stimuli.load(tmp_path / "mine.txt")
    assert dot.name == "dot"
    assert dot.learn.texts() == ["#../.../...", ".#./.../...", "..#/.../..."]
    assert dot.test.texts() == [".../#../..."]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"concept,image\ndot,{A}\n", "'dot' has 0 images to test"),
        (f"concept,image\n,{A}\n", "Name the concept"),
        ("concept,image\ndot,102/000/000\n", "'2' is not a cell"),
        (f"concept,image,role\ndot,{A},lern\n", "Did you mean learn"),
        (f"concept,image,role\ndot,{A},learn\ndot,{B},\n", "images without"),
        (json.dumps({"dot": [A, B, C, "10/00"]}), "same size"),
        (json.dumps({"dot": [A, B, C, 7]}), "image 4: 7 is not one image"),
        (json.dumps({"dot": [A, B, C, [[10, 0], [0, 0, 0], [0, 0, 0]]]}), "image 4"),
        ("concept,image\n" + "dot,1000100010001000000000000\n" * 4, "row 2.*rounded"),
        ("concept,image\ndot,1.01E+24\n", "row 2.*into a number"),
        (json.dumps({"dot": A}), "not a list"),
        ("[1]", "item 1"),
        ("{}", "0 concepts"),
        ('{"format": "gridmcmc-stimuli", "version": 2}', "Upgrade"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, text, message):
    (tmp_path / "mine.txt").write_text(text)
    with pytest.raises(InputError, match=f"mine.txt.*{message}"):
        Stimuli.load(tmp_path / "mine.txt")
