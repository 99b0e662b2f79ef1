import subprocess
import sys

import numpy as np
import pytest
from PIL import Image as Pillow

from gridmcmc import Posterior
from gridmcmc.cli.main import COMMANDS
from support import GRID, POSTERIORS, TWO_DIAGONALS, run, run_json

FIXED_KEYS = {"examples", "method", "noise", "log_evidence", "programs", "templates", "concepts"}


def test_the_main_job_loads_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "gridmcmc.sample", "--examples", *TWO_DIAGONALS],
        capture_output=True,
        text=True,
        check=True,
    )
    for part in ("Examples", "GROW(ur,3) -> START -> GROW(ul,3)", "New images", "chains converged"):
        assert part in done.stdout
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"numba", "torch", "pandas", "matplotlib", "scipy", "arviz"}
    assert not imported & {"PIL", "openpyxl"}


@pytest.mark.parametrize(
    "words",
    [
        ["sample", "--model", "pixel"],
        ["score", "--program", "ADD(1x1)"],
        ["classify", "--model", "pixel", "--queries", "p.png"],
    ],
)
def test_ink_and_grid(capsys, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    Pillow.fromarray(np.eye(4, dtype=bool)).resize((80, 80)).save("p.png")
    words = [*words, "--examples", "p.png", "--ink", "light"]
    code, _, err = run(capsys, *words)
    assert code == 2
    assert "give --grid 4x4" in err
    result = run_json(capsys, *words, "--grid", "4x4")
    assert (
        result["examples"] == result.get("queries", result["examples"]) == ["#.../.#../..#./...#"]
    )


@pytest.mark.parametrize("method", ["mcmc", "exact"])
def test_sample_json_plot_and_out(capsys, tmp_path, method):
    typed = [example.replace("#", "1").replace(".", "0") for example in TWO_DIAGONALS]
    files = ["--out", tmp_path / "result.json", "--plot", tmp_path / "result.pdf"]
    result = run_json(
        capsys, "sample", "--examples", *typed, "--method", method, "--top", 4, *files
    )
    assert FIXED_KEYS | {"samples", "diagnostics", "seconds"} <= set(result)
    assert (result["examples"], result["method"], result["noise"]) == (TWO_DIAGONALS, method, 0)
    assert [set(entry) for entry in result["programs"]] == [{"program", "log_posterior"}] * 4
    assert sum(result["templates"].values()) == pytest.approx(1)
    assert Posterior.load(tmp_path / "result.json").to_dict() == result
    assert (tmp_path / "result.pdf").read_bytes().startswith(b"%PDF")


def test_zero_evidence_is_null_and_said_aloud(capsys):
    words = ["sample", "--examples", *POSTERIORS["no-program"]["examples"], "--noise", 0]
    assert run_json(capsys, *words)["log_evidence"] is None
    code, out, err = run(capsys, *words)
    assert code == 0
    assert "No posterior" in out
    assert "No program can draw" in err


def test_slips_are_shown(capsys):
    _, out, _ = run(
        capsys, "sample", "--examples", "111/000/001", "000/111/000", "000/000/111", "--noise", 0.1
    )
    assert "Slips" in out
    assert "  . . +" in out


def test_score(capsys):
    row = GRID["scores"][0]
    result = run_json(capsys, "score", "--program", row["program"], "--examples", *row["examples"])
    assert result["log_prior"] == pytest.approx(row["log_prior"])
    assert result["log_likelihood"] == pytest.approx(row["log_likelihood"]["0.0"])
    impossible = run_json(capsys, "score", "--program", "ADD(2x2)", "--examples", "10/01")
    assert impossible["log_likelihood"] is None


def test_draw(capsys):
    result = run_json(capsys, "draw", "GROW(r,3)", "--grid", "2x3", "-n", 50)
    assert set(result["images"]) == {"###/...", ".../###"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["sample", "--examples", "10/0"], "row 2 has 1"),
        (["sample", "--examples", "10/01", "--noise", "nan"], "noise"),
        (["sample", "--examples", "10/01", "--seed", "-1"], "seed"),
        (["sample", "--examples", "10/01", "--threads", "0"], "threads"),
        (["sample", "--examples", "10/01", "--plot", "figure.bmp"], ".svg"),
        (["sample", "--examples", "10/01", "--out", "missing/result.json"], "does not exist"),
        (["sample", "--examples", "10/01", "--grammar", "missing.toml"], "no such file"),
        (["draw", "GROW(r,5) -> GROW(r,5)"], "draws no image"),
        (["draw", "GROW(r,2)", "--grid", "9"], "9x9, but the program model takes at most 8x8"),
        (["draw", "GROW(r,2)", "--grid", "33"], "from 2 to 32"),
        (["score", "--program", "GROW(r)", "--examples", "10/01"], "^^^^^^^"),
    ],
)
def test_bad_input_exits_2_with_its_cause(capsys, words, cause):
    code, out, err = run(capsys, *words)
    assert (code, out) == (2, "")
    assert cause in err


@pytest.mark.parametrize("command", COMMANDS)
def test_help(capsys, command):
    code, out, _ = run(capsys, command, "--help")
    assert code == 0
    assert f"gridmcmc {command}" in out
