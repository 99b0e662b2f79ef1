"""The number commands with little memory, a full disk, or Ctrl-C."""

import signal

import numpy as np
import pytest

from gridmcmc.files.tensors import read_tensors, write_tensors
from gridmcmc.number import load_model
from processes import interrupt, run_limited
from support import FIXTURES

pytestmark = pytest.mark.slow

LISTS = "set,answer\n2 4,6\n3,9\n"


@pytest.mark.parametrize(
    ("words", "limit"),
    [
        ("predict 1 --n 1000000000", "10,000"),
        ("predict 1 --model language --n 10000", "300"),
        ("predict 1 --model many.toml", "100,000 hypotheses"),
        ("predict 1 --model wide.safetensors", "150"),
        ("predict --sets sets.txt --n 10000", "1 to 2,000"),
        ("predict --sets sets.txt --top 1000", "1 to 2,000"),
        ("fit answers.csv", "2,000 sets"),
    ],
)
def test_limits_are_refused_before_memory_is_taken(tmp_path, words, limit):
    family = f"[[family]]\nmultiples = {[1] * 60_000}\n"
    (tmp_path / "many.toml").write_text(f"n = 10000\n{family * 2}")
    (tmp_path / "sets.txt").write_text("1\n" * 20_000)
    rows = [f"{a} {b},1,yes" for a in range(1, 101) for b in range(1, a)]
    (tmp_path / "answers.csv").write_text("\n".join(["set,target,response", *rows]))
    description, tensors = read_tensors(FIXTURES / "fitted-model-v1.safetensors")
    tensors["bitsets"] = np.ones((len(tensors["bitsets"]), 157), np.uint64)
    write_tensors(tmp_path / "wide.safetensors", description | {"n": 10_000}, tensors)
    preload = "numba scipy.linalg" if "--sets" in words else "numpy"
    code, err = run_limited(
        "number", *words.split(), spare_megabytes=250, preload=preload, cwd=tmp_path
    )
    assert code == 2
    assert limit in err


def test_a_full_disk_leaves_the_earlier_model(tmp_path):
    (tmp_path / "lists.csv").write_text(LISTS)
    (tmp_path / "model.safetensors").write_text("earlier")
    words = ["number", "fit", "lists.csv", "--n", 20, "--out", "model.safetensors"]
    code, err = run_limited(*words, file_bytes=1000, cwd=tmp_path)
    assert (code, (tmp_path / "model.safetensors").read_text()) == (2, "earlier")
    assert "could not be written" in err


def test_ctrl_c_while_the_kernels_compile(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    (tmp_path / "sets.txt").write_text("1 2 3\n" * 50_000)
    code, out, _ = interrupt("number", "predict", "--sets", tmp_path / "sets.txt")
    assert (code, out) == (128 + signal.SIGINT, "")


def test_ctrl_c_in_training_leaves_a_network(tmp_path):
    out = tmp_path / "network.safetensors"
    code, _, err = interrupt("number", "train", "--out", out, "--steps", 10**7)
    assert code == 128 + signal.SIGINT
    assert "holds the first" in err
    assert load_model(out).n == 30
