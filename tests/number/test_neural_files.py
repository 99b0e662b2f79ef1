"""Stored networks, and `number train`."""

import json
import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy

from gridmcmc.errors import InputError
from gridmcmc.number.fitting.survey import read_survey
from gridmcmc.number.models.network_file import load_network
from gridmcmc.number.networks.observations import human_answers
from support import FIXTURES, run, run_json, shared_data

PAPER = FIXTURES / "number-network-paper-v1.safetensors"
TABLE = np.ones((30, 2), np.float32)


def stored(tables=None, **changes):
    description = {"format": "gridmcmc-number-network", "version": 1, "architecture": "paper"}
    metadata = {"gridmcmc": json.dumps(description | changes)}
    return safetensors.numpy.save({"keys": TABLE, "queries": TABLE} | (tables or {}), metadata)


def test_version_1_opens_without_torch():
    script = (
        "import sys; from gridmcmc.number.models.network_file import load_network\n"
        "f = load_network(sys.argv[1])._distributions([[11, 14, 16, 19]])[0]\n"
        "print(f[10:20].sum() > 0.9, 'torch' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script, PAPER], capture_output=True, text=True)
    assert done.stdout.split() == ["True", "False"], done.stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "cannot be read as safetensors"),
        (stored()[:-5], "cannot be read as safetensors"),
        (safetensors.numpy.save({"keys": TABLE}), "not a stored gridmcmc number-network"),
        (stored(format="gridmcmc-network"), "not a stored gridmcmc number-network"),
        (stored(version=2), "Upgrade"),
        (stored(architecture="deep"), "architecture"),
        (stored({"bias": TABLE}), "no other"),
        (stored({"keys": TABLE[:5]}), r"keys are \(5, 2\)"),
        (stored({"keys": TABLE * np.nan}), "finite"),
        (stored({"keys": TABLE.astype(int)}), "32-bit"),
        (stored(dict.fromkeys(["keys", "queries"], np.tile(TABLE, (4, 1)))), "largest number"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, content, message):
    (tmp_path / "bad.safetensors").write_bytes(content)
    with pytest.raises(InputError, match=f"bad.safetensors: .*{message}"):
        load_network(tmp_path / "bad.safetensors")


@pytest.mark.parametrize("unite", [True, False])
def test_train_on_human_answers(capsys, tmp_path, unite):
    survey, out = shared_data("mao-survey.csv"), tmp_path / "human.safetensors"
    words = ["--survey", survey, "--steps", 300, "--learning-rate", 0.05, "--width", 3]
    result = run_json(capsys, "number", "train", "--out", out, *words, *["--no-unite"][unite:])
    network = load_network(out)
    assert (network.n, network.width) == (30, 3)
    answers = human_answers(read_survey(survey, unite=unite).sensible)
    assert result["loss"] == pytest.approx(answers.loss(network), abs=1e-5)
    assert result["loss"] < np.log(30) - 0.3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--width", 0], "width is 0"),
        (["--steps", 0], "steps is 0"),
        (["--learning-rate", "nan"], "learning rate"),
        (["--seed", -1], "seed is -1"),
        (["--no-unite"], "only with --survey"),
        (["--survey", "absent.csv"], "absent.csv"),
        (["--out", "network.pt"], "must end in .safetensors"),
        (["--out", "absent/network.safetensors"], "does not exist"),
    ],
)
def test_train_refuses_bad_options_and_writes_nothing(
    capsys, tmp_path, monkeypatch, words, message
):
    monkeypatch.chdir(tmp_path)
    code, _, err = run(capsys, "number", "train", "--out", "n.safetensors", *words)
    assert (code, list(tmp_path.iterdir())) == (2, [])
    assert message in err
