import csv
import itertools
import json
from xml.etree import ElementTree

import numpy as np
import pytest

from gridmcmc.grid.trials.builder import build_trials
from gridmcmc.grid.trials.stimuli import Stimuli
from gridmcmc.grid.trials.trial_set import TrialSet
from support import FIXTURES, run, run_json

SMALL = ["--stimuli", FIXTURES / "stimuli-v1.json", "--ways", 3, "--threads", 1]


def distance(p, q):
    return np.sqrt(max(0, 1 - np.sqrt(np.multiply(p, q)).sum()))


def table(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_trials_are_saved_and_ranked(capsys, tmp_path):
    files = ["--out", tmp_path / "t.json", "--plot", tmp_path / "s.pdf"]
    result = run_json(capsys, "trials", *SMALL, *files, "--rank")
    assert TrialSet.load(tmp_path / "t.json").to_dict()["trials"] == result["trials"]
    assert (tmp_path / "s.pdf").read_bytes().startswith(b"%PDF")
    expected = [
        np.mean([distance(*two) for two in itertools.combinations(e["probabilities"].values(), 2)])
        for e in result["ranking"]
    ]
    found = [entry["disagreement"] for entry in result["ranking"]]
    assert found == pytest.approx(sorted(expected, reverse=True), abs=1e-7)
    code, out, _ = run(capsys, "trials", *SMALL, "--rank", "pixel", "patch")
    assert code == 0 and all(trial["id"] in out for trial in result["trials"])


def test_one_model_cannot_disagree(capsys):
    code, _, err = run(capsys, "trials", *SMALL, "--rank", "pixel")
    assert code == 2 and "two models" in err


@pytest.mark.slow
def test_reproduce_grid_leaves_out_what_a_model_cannot_answer(capsys, tmp_path):
    builtin = Stimuli.builtin()
    names = {"=1+1": "two-corners", "$posts$": "three-posts", "dots": "four-dots"}
    stimuli = {new: builtin[old].images.texts()[:4] for new, old in names.items()}
    (tmp_path / "s.json").write_text(json.dumps(stimuli))
    out = tmp_path / "new" / "folder"
    words = ["--stimuli", tmp_path / "s.json", "--ways", 3, "--threads", 1, "--out", out]
    result = run_json(capsys, "reproduce", "grid", *words)

    assert sorted(result["files"]) == sorted(map(str, out.iterdir()))
    assert "no human columns" in (out / "notes.txt").read_text()
    assert [name[:6] for name in result["unanswered"]["program"]] == ["dots-1"]
    assert table(out / "stimuli.csv")[0]["concept"] == "'=1+1"
    assert table(out / "table3-programs.csv")[-1]["program"] == ""
    rows = table(out / "figure4-trials.csv")[:6]
    program, pixel, target = (
        np.reshape([float(json.loads(row[column])) for row in rows], (2, 3))
        for column in ("program", "pixel", "is_target")
    )
    distances = {(r["first"], r["second"]): r for r in table(out / "table2-hellinger.csv")}
    assert float(distances["program", "pixel"]["mean"]) == pytest.approx(
        np.mean(list(map(distance, program, pixel)))
    )
    assert distances["program", "pixel"]["trials"] == "2"
    assert distances["pixel", "uniform"]["trials"] == "3"
    agreement = {(r["first"], r["second"]): r for r in table(out / "table1-agreement.csv")}
    hits = program.argmax(axis=1) == target.argmax(axis=1)
    assert float(agreement["program", "target"]["mean"]) == hits.mean()


def test_reproduce_refuses_a_file_as_its_folder(capsys, tmp_path):
    (tmp_path / "file").write_text("mine")
    code, _, err = run(capsys, "reproduce", "grid", *SMALL, "--out", tmp_path / "file")
    assert code == 2 and "cannot be made a folder" in err
    assert (tmp_path / "file").read_text() == "mine"


def test_names_stay_text(capsys, tmp_path):
    names = ["<script>", "$^$", "\x1b[2J\ud800"]
    stimuli = {name: ["10/00", "01/00", "00/10", "00/01"] for name in names}
    (tmp_path / "s.json").write_text(json.dumps(stimuli))
    words = ["--stimuli", tmp_path / "s.json", "--ways", 3, "--no-inference"]
    code, out, _ = run(capsys, "trials", *words, "--plot", tmp_path / "s.svg")
    assert code == 0 and "?[2J?-1" in out and "\x1b" not in out
    assert not ElementTree.parse(tmp_path / "s.svg").findall(".//{*}script")
    stimuli = Stimuli.load(tmp_path / "s.json")
    for shown in (stimuli, build_trials(stimuli, ways=3, infer_concepts=False)):
        assert "&lt;script&gt;" in shown._repr_html_() and "<script" not in shown._repr_html_()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["trials", "--out", "stimuli.csv"], "holds the stimuli"),
        (["reproduce", "grid", "--out", "."], "holds the stimuli"),
        (["trials", "--noise", 0.1], "Add --rank"),
        (["trials", "--plot", "sheet.png"], "holds 100 concepts, not 101"),
    ],
)
def test_refusals_write_nothing(capsys, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    content = "concept,image\n" + "".join(f"{n},10/01\n" * 4 for n in range(101))
    (tmp_path / "stimuli.csv").write_text(content)
    code, _, err = run(capsys, *words, "--stimuli", "stimuli.csv")
    assert code == 2 and message in err
    assert [file.read_text() for file in tmp_path.iterdir()] == [content]
