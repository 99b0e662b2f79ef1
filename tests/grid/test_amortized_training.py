import signal

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode

from gridmcmc import InputError, Notice
from gridmcmc.errors import Interrupted
from gridmcmc.grid.models.catalogue import as_model
from gridmcmc.grid.networks.muon import Muon
from gridmcmc.grid.networks.network_file import read_network
from gridmcmc.grid.networks.recipe import Recipe
from gridmcmc.grid.networks.streams import held_out_trials, training_trials
from gridmcmc.grid.networks.training import train_network
from gridmcmc.grid.trials.amortization_gap import amortization_gap
from gridmcmc.number import train_number_network
from support import run, run_json

TINY = {"grid": 2, "steps": 3}


def at_step(step, action):
    return lambda task, done, total: done == step and action()


def ctrl_c():
    signal.raise_signal(signal.SIGINT)


@pytest.mark.slow
@pytest.mark.parametrize("architecture", ["paper", "deep"])
def test_a_run_resumed_after_ctrl_c_equals_an_unbroken_one(tmp_path, architecture):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    options = {**TINY, "architecture": architecture}
    train_network("chunk", whole, **options)
    with pytest.raises(Interrupted) as stop:
        train_network("chunk", broken, progress=at_step(2, ctrl_c), **options)
    assert stop.value.partial.steps_done == read_network(broken).steps_done == 2
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert train_network("chunk", broken, resume=True, **options).steps_done == 3
    assert broken.read_bytes() == whole.read_bytes()


def test_a_crash_leaves_the_last_checkpoint_which_answers_with_a_notice(tmp_path, monkeypatch):
    monkeypatch.setattr("gridmcmc.grid.networks.training._CHECKPOINT_SECONDS", 0)
    out = tmp_path / "out"
    with pytest.raises(ZeroDivisionError):
        train_network("pixel", out, progress=at_step(2, lambda: 1 / 0), **TINY)
    with pytest.warns(Notice, match="only 1 of its 3 steps"):
        amortization_gap("pixel", out, grid=2, trials=2)


def test_the_seed_alone_decides_the_weights(tmp_path):
    before = torch.get_num_threads()
    try:
        for name, seed, threads in [("first", 1, 1), ("again", 1, 2), ("other", 2, 1)]:
            torch.set_num_threads(threads)
            state = torch.manual_seed(threads).get_state()
            train_network("pixel", tmp_path / name, seed=seed, **TINY)
            assert torch.get_num_threads() == threads
            assert torch.equal(torch.get_rng_state(), state)
    finally:
        torch.set_num_threads(before)
    assert (tmp_path / "first").read_bytes() == (tmp_path / "again").read_bytes()
    first, other = (read_network(tmp_path / name).weights for name in ("first", "other"))
    assert not np.array_equal(first["first.weight"], other["first.weight"])


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_bfloat16_is_used_only_when_asked_for(tmp_path, precision):
    made = set()

    class Watch(TorchFunctionMode):
        def __torch_function__(self, func, types, args=(), kwargs=None):
            result = func(*args, **(kwargs or {}))
            made.add(getattr(result, "dtype", None))
            return result

    with Watch():
        train_network("pixel", tmp_path / "out", grid=2, steps=1, precision=precision)
    assert (torch.bfloat16 in made) == (precision == "bfloat16")


@pytest.mark.parametrize("shape", [(6, 20), (20, 6)])
def test_muon_steps_as_pytorchs_own_does(shape):
    generator = torch.Generator().manual_seed(0)
    start = torch.randn(shape, generator=generator)
    ours, theirs = start.clone(), start.clone()
    muon = Muon([ours], momentum=0.9, weight_decay=0.1, dtype=torch.float32)
    reference = torch.optim.Muon([theirs], lr=0.02, momentum=0.9, weight_decay=0.1)
    for _ in range(4):
        ours.grad = theirs.grad = torch.randn(shape, generator=generator)
        muon.step(0.02)
        reference.step()
    # PyTorch's computes in bfloat16, which has under three digits.
    assert (ours - theirs).norm() < 0.03 * (theirs - start).norm()


@pytest.mark.slow
@pytest.mark.parametrize(
    "train",
    [
        lambda out, **options: train_network("pixel", out, resume=True, **TINY, **options),
        lambda out, **options: train_number_network(out, steps=2, **options),
    ],
)
def test_a_second_run_on_one_output_is_refused(tmp_path, train):
    out, refusals = tmp_path / "out.safetensors", []

    def start_another(task, done, total):
        with pytest.raises(InputError, match="another run is training") as caught:
            train(out)
        refusals.append(caught)

    train(out, progress=start_another)
    assert refusals
    assert list(tmp_path.iterdir()) == [out]


def test_trials_are_never_repeated_and_do_not_depend_on_where_a_run_began():
    recipe = Recipe.checked(
        model="pixel", grid=5, architecture="paper", steps=70, seed=0, precision="float32"
    )
    steps = np.array(list(training_trials(as_model(recipe.model), recipe, 0)))
    assert len(steps) == 70
    for first in (3, 64, 66):
        assert np.array_equal(
            list(training_trials(as_model(recipe.model), recipe, first)), steps[first:]
        )
    trials = np.concatenate([*steps, held_out_trials("pixel", recipe.grid, 1000, seed=0)])
    assert len({trial.tobytes() for trial in trials}) == len(trials)


@pytest.mark.slow
def test_the_command_trains_a_network_toward_the_exact_answers(tmp_path, capsys):
    model = ["train", "--model", "pixel", "--grid", "2x3"]
    gaps = {}
    for steps in (1, 150):
        out = tmp_path / f"{steps}.safetensors"
        assert run_json(capsys, *model, "--out", out, "--steps", steps)["trials"] == 512 * steps
        gaps[steps] = run_json(capsys, *model, "--gap", "--network", out, "--trials", 300)["kl"]
    assert gaps[150]["value"] < gaps[1]["value"] / 50


def test_an_existing_file_is_never_lost(tmp_path):
    out, notes = tmp_path / "out", tmp_path / "notes.txt"
    train_network("pixel", out, resume=True, **TINY)
    notes.write_text("my notes")
    content = out.read_bytes()
    with pytest.raises(InputError, match=r"exists\. Add --resume"):
        train_network("pixel", out, **TINY)
    with pytest.raises(InputError, match="begun with --seed 0, not 5"):
        train_network("pixel", out, resume=True, seed=5, **TINY)
    with pytest.raises(InputError, match="cannot be read as safetensors"):
        train_network("pixel", notes, resume=True, **TINY)
    assert train_network("pixel", out, resume=True, **TINY).steps_done == 3
    assert (out.read_bytes(), notes.read_text()) == (content, "my notes")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--device", "cuda:99"], "the device 'cuda:99' cannot be used"),
        (["--device", "gpu"], "the device 'gpu' cannot be used"),
        (["--device", "meta"], "the device 'meta' cannot be used"),
        (["--steps", "0"], "steps is 0"),
        (["--architecture", "depe"], "Did you mean deep?"),
        (["--grid", "9"], "9x9, but a network takes at most 8x8"),
        (["--trials", "10"], "--trials goes only with --gap"),
        (["--gap"], "not allowed with"),
    ],
)
def test_bad_options_are_refused_before_any_file_is_written(tmp_path, capsys, words, message):
    code, _, err = run(capsys, "train", "--model", "pixel", "--out", tmp_path / "out", *words)
    assert code == 2
    assert message in err
    assert not list(tmp_path.iterdir())
