"""A program that was written against a released version keeps working.

Each fixture is what `interface.py` printed under its version. Never make one again.
"""

import json

import pytest

import gridmcmc
import interface
from gridmcmc.cli import main
from gridmcmc.cli.number import answer_flags
from support import FIXTURES, run_json

VERSIONS = ["0.1.0", "0.2.0"]


def released(version, part):
    lines = (FIXTURES / f"interface-{version}.jsonl").read_text().splitlines()
    facts = {name: fact for kind, name, fact in map(json.loads, lines) if kind == part}
    assert facts
    return facts


def broken_parameters(before, now):
    """The parameters for which an old call would fail, or would mean something else."""
    names = [name for name, _, _ in now]
    for place, (name, kind, default) in enumerate(before):
        if name not in names:
            yield name
            continue
        _, new_kind, new_default = now[names.index(name)]
        has_moved = kind != "KEYWORD_ONLY" and (new_kind != kind or names.index(name) != place)
        is_changed = default not in (None, new_default) and name != "gridmcmc_version"
        if has_moved or is_changed:
            yield name
    known = [name for name, _, _ in before]
    for name, kind, default in now:
        if name not in known and default is None and not kind.startswith("VAR"):
            yield name


def accepts(now, before):
    is_looser = now["values"] == before["values"] or (before["values"], now["values"]) in [
        (None, "?"),
        ("+", "*"),
    ]
    return (
        is_looser
        and now["required"] <= before["required"]
        and (before["required"] or now["default"] == before["default"])
        and (now["choices"] is None or set(before["choices"] or [None]) <= set(now["choices"]))
    )


@pytest.mark.parametrize("version", VERSIONS)
def test_names_attributes_and_arguments_stay(version):
    before, now = released(version, "python"), interface.python_names()
    assert [name for name in before if name not in now] == []
    faults = [f"{name} {p}" for name in before for p in broken_parameters(before[name], now[name])]
    # See the test of that default.
    assert faults == ["gridmcmc.write_grid_experiment conditions"] * (version == "0.1.0")


@pytest.mark.parametrize("version", VERSIONS)
def test_commands_and_flags_stay(version):
    before, now = released(version, "flags"), interface.command_flags()
    faults = [name for name in before if name not in now or not accepts(now[name], before[name])]
    # These are declared differently now. The next two tests show that they act as they did.
    assert faults == [
        "number fit --model",
        "number evaluate --model",
        "experiment grid --conditions",
    ] * (version == "0.1.0")


@pytest.mark.parametrize("command", ["fit", "evaluate"])
def test_one_number_model_may_still_come_before_the_file_or_be_left_out(command):
    file = str(FIXTURES / "inputs" / "numbers" / "counts-r-write-table.tsv")
    for model, flags in {"fitted": [], "hybrid": ["--model", "hybrid"]}.items():
        words = ["number", command, *flags, file]
        assert answer_flags.read(main._parser(words).parse_args(words))[1] == model


def test_the_default_conditions_are_now_none_and_still_mean_both(tmp_path, capsys):
    trials, both = FIXTURES / "trials-v1.json", ["--conditions", "static", "rapid"]
    for name, flags in {"default": [], "both": both, "one": both[:2]}.items():
        run_json(capsys, "experiment", "grid", "--trials", trials, "--out", tmp_path / name, *flags)
    gridmcmc.write_grid_experiment(tmp_path / "python", trials)
    default, python, both, one = (
        {path.name: path.read_bytes() for path in (tmp_path / name).glob("*.*")}
        for name in ("default", "python", "both", "one")
    )
    assert default == python == both != one


@pytest.mark.slow
def test_json_keys_stay():
    now = interface.json_keys()
    before = [item for version in VERSIONS for item in released(version, "json").items()]
    lost = [(c, key) for c, keys in before for key in keys if key not in now[c]]
    # The keys of a learner's priors are results: the names of its leading hypotheses.
    assert [(command, key) for command, key in lost if ".priors." not in key] == []
