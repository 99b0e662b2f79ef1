"""The grid commands under Ctrl-C, a full disk and little memory."""

import json

import pytest

from gridmcmc import Posterior, Stimuli, batch, build_trials, reproduce_grid
from processes import interrupt, run_limited
from support import FIXTURES, TWO_DIAGONALS

pytestmark = pytest.mark.slow

STIMULI = FIXTURES / "stimuli-v1.json"
SMALL = ["--stimuli", STIMULI, "--ways", 3, "--threads", 1]
ENDLESS = ["--noise", 0.02, "--tolerance", 0, "--max-steps", 10**9, "--threads", 1]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_ctrl_c_prints_and_saves_the_posterior_so_far():
    words = ["sample", "--examples", "110/000/011", *ENDLESS, "--out", "out.json", "--json"]
    code, out, _ = interrupt(*words, "--model", "chunk")
    assert code == 130
    assert json.loads(out)["diagnostics"]["stopped"] == "interrupted"
    assert Posterior.load("out.json").to_dict() == json.loads(out)


def test_ctrl_c_ends_a_trial_that_is_being_sampled():
    build_trials(STIMULI, ways=3).save("trials.json")
    code, out, _ = interrupt("classify", "--trials", "trials.json", *ENDLESS, "--json")
    assert (code, json.loads(out)["probabilities"]) == (130, [])


def test_ctrl_c_leaves_an_earlier_reproduction_whole(tmp_path):
    def stop(task, done, total):
        if task == "Inferring programs":
            raise KeyboardInterrupt

    (tmp_path / "trials.json").write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        reproduce_grid(tmp_path, stimuli=Stimuli.load(STIMULI), ways=3, progress=stop)
    assert contents(tmp_path) == {"trials.json": b"earlier"}


@pytest.mark.parametrize(
    ("words", "room"),
    [
        (
            ["sample", "--examples", *TWO_DIAGONALS, "--method", "exact", "--out", "trials.json"],
            500,
        ),
        (["trials", *SMALL, "--out", "trials.json"], 500),
        (["reproduce", "grid", *SMALL, "--out", "."], 5000),  # room for trials.json alone
    ],
    ids=["sample", "trials", "reproduce"],
)
def test_a_full_disk_leaves_earlier_results(tmp_path, words, room):
    (tmp_path / "trials.json").write_text("earlier")
    code, err = run_limited(*words, file_bytes=room)
    assert code == 2 and "could not be written" in err
    assert contents(tmp_path) == {"trials.json": b"earlier"}


def test_a_batch_resumes_after_a_full_disk(tmp_path):
    rows = "".join(f"{n >> 4:04b}/{n & 15:04b}\n" for n in range(100))
    (tmp_path / "in.csv").write_text("image\n" + rows)
    (tmp_path / "out.csv").write_text("earlier")
    words = ["batch", "in.csv", "--out", "out.csv", "--model", "pixel", "--threads", 1]
    code, err = run_limited(*words, file_bytes=100_000)
    assert code == 2 and "Check the disk's space" in err
    assert (tmp_path / "out.csv").read_text() == "earlier"
    summary = batch("in.csv", "out.csv", models="pixel")
    assert 0 < summary.resumed == 100 - summary.solved


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["draw", "ADD(1x1)", "-n", 10**6 + 1], "to 1,000,000"),
        (["sample", "--examples", "10/01", "--top", 10**9], "to 100,000"),
        (["sample", "--examples", "10/01", "--chains", 10**6], "to 64"),
        (["train", "--model", "pixel", "--gap", "--trials", 10**9], "to 100,000"),
        (["trials", "--ways", 21], "to 20"),
        (["trials", "--stimuli", "rows.csv"], "at most 1,000 concepts"),
        (["trials", "--stimuli", "huge"], "limit of 16 MB"),
        (["classify", "--trials", "huge"], "limit of 64 MB"),
        (["draw", "ADD(1x1)", "--grammar", "huge"], "limit of 1 MB"),
    ],
)
def test_limits_are_refused_with_little_memory(tmp_path, words, message):
    (tmp_path / "rows.csv").write_text("concept,image\n" + "a,10/01\n" * 24_001)
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(2**30)
    code, err = run_limited(*words, spare_megabytes=100)
    assert code == 2 and message in err
