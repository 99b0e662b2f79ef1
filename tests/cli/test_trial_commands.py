import csv
import itertools
import json

import numpy as np
import pytest

from gridmcmc.grid.stimuli import Stimuli
from gridmcmc.grid.trials import TrialSet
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
