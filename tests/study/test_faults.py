"""Wild arguments, damaged and huge files, full disks and Ctrl-C, for every step of a study."""

import inspect
import io
import json
import math
import signal
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gridmcmc
from gridmcmc import InputError, TrialSet
from gridmcmc.study.report import writing as comparison_report
from processes import SIGKILL, interrupt, run_limited
from support import FIXTURES, run

pytestmark = pytest.mark.filterwarnings("ignore::gridmcmc.Notice")

TRIALS_FILE, TABLE = FIXTURES / "trials-v1.json", FIXTURES / "predictions-v1.csv"
TRIALS = TrialSet.load(TRIALS_FILE)
SAMPLES = sorted((FIXTURES / "responses").glob("*-*"))
PLAIN = FIXTURES / "responses" / "grid-plain.csv"
COMPARE = ["compare", PLAIN, "--trials", TRIALS_FILE, "--predictions", TABLE, "--models"]
COMPARE += ["--hold-out", "concepts"]
WILD = [
    *[None, True, -1, 10**30, math.nan, "", "a\0b", "x" * 5000, "\udcff", b"x", object()],
    *[[], [None], [[1]], [{1j: 1}], {}, {1: 2}, {"choice": []}, {"m": [1, 2, 3]}, np.array(3)],
]


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


def archive_of(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def good_arguments():
    predictions = gridmcmc.predict_trials(TRIALS, models=[], own=TABLE)
    choices = gridmcmc.simulate_choices(predictions, "mine", participants=2)
    comparison = gridmcmc.compare_models(choices, predictions, resamples=100)
    return {
        "read_choices": {"responses": PLAIN, "trials": TRIALS},
        "tabulate_responses": {"paths": FIXTURES / "responses" / "number-plain.csv", "out": "t"},
        "predict_trials": {"trials": TRIALS, "models": ["pixel"], "threads": 1},
        "rank_trials": {"trials": TRIALS[:1], "models": ["pixel", "patch"], "threads": 1},
        "simulate_choices": {"predictions": predictions, "model": "mine", "participants": 2},
        "recover_models": {"predictions": predictions, "participants": 2, "studies": 1},
        "compare_models": {"choices": choices, "predictions": predictions, "resamples": 100},
        "search_foils": {"trials": TRIALS[:1], "models": ["pixel", "chunk"], "candidates": 1},
        "write_report": {"comparison": comparison, "out": "report"},
        "write_grid_experiment": {"out": "grid", "trials": TRIALS},
        "write_number_experiment": {"out": "number"},
    }


@pytest.mark.slow
def test_a_wild_argument_gives_a_result_or_a_message(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    faults = {}
    for name, good in good_arguments().items():
        function = getattr(gridmcmc, name)
        function(**good)
        for key, parameter in inspect.signature(function).parameters.items():
            for value in [value for value in WILD if value is not parameter.default]:
                try:
                    with suppress(InputError):
                        function(**good | {key: value})
                except Exception as error:
                    faults[name, key] = repr(value)[:20], repr(error)[:80]
    assert not faults, faults


PIECES = [b"", b",", b'"', b"\n", b"\0", b"\xff", b"[", b"{", b"}", b"-1", b"1e999", b"9" * 5000]
PIECES += [b"nan", b"null", b"choice", "²".encode(), b"\\ud800"]
EDITS = st.lists(
    st.tuples(st.integers(0, 999), st.integers(0, 12), st.sampled_from(PIECES)), max_size=4
)
KEYS = ["task", "participant", "trial_id", "choice", "condition", "set", "answer", "n", "room"]
KEYS += ["rows", "data", "format", "version", "simulated", "studyResults", "id", "workerType"]
WORDS = [TRIALS[0].id, "grid", "number", "gridmcmc-responses", "4 12", "Jatos", "\ud800"]
VALUES = st.recursive(
    st.none() | st.integers(-1, 3) | st.floats() | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=8,
)


def damaged(content, edits):
    for place, length, piece in edits:
        start = place * len(content) // 1000
        content = content[:start] + piece + content[start + length :]
    return content


def read_both_tasks(path):
    for options in {}, {"trials": TRIALS, "counted_from": 0}, {"trials": TRIALS, "counted_from": 1}:
        with suppress(InputError):
            account = gridmcmc.tabulate_responses(path, **options)
            assert 0 < account.participants <= account.answers


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "file.txt"


@given(st.sampled_from(SAMPLES), st.booleans(), EDITS)
def test_damaged_responses(scratch, sample, zipped, edits):
    content = archive_of({"data.txt": sample.read_bytes()}) if zipped else sample.read_bytes()
    scratch.write_bytes(damaged(content, edits))
    read_both_tasks(scratch)


@given(VALUES, VALUES)
def test_any_json_as_results_and_metadata(scratch, results, runs):
    metadata = json.dumps({"data": [{"studyResults": runs}]})
    scratch.write_bytes(archive_of({"data.txt": json.dumps(results), "metadata.json": metadata}))
    read_both_tasks(scratch)
    scratch.write_text(json.dumps(results))
    read_both_tasks(scratch)


@given(EDITS)
def test_damaged_predictions(scratch, edits):
    scratch.write_bytes(damaged(TABLE.read_bytes(), edits))
    with suppress(InputError):
        found = gridmcmc.predict_trials(TRIALS, models=[], own=scratch).probabilities
        assert all(sum(row) == pytest.approx(1) for rows in found.values() for row in rows if row)


def hiding_its_size(archive):
    """The directory says that the one member unpacks to 100 bytes."""
    at = archive.rindex(b"PK\x01\x02") + 24
    return archive[:at] + (100).to_bytes(4, "little") + archive[at + 4 :]


@pytest.mark.slow
def test_huge_and_nested_archives_are_refused_in_little_memory(tmp_path):
    bomb = archive_of({"a.csv": bytes(200 * 2**20)})
    cases = [
        (bomb, "64 MB a file"),
        (hiding_its_size(bomb), "damaged"),
        (archive_of(dict.fromkeys((f"{n}.csv" for n in range(9)), bytes(30 * 2**20))), "256 MB"),
        (archive_of({"inner.zip": bomb}), "another archive"),
        (archive_of({"inner.csv": bomb}), "inner.csv"),
        (archive_of({f"{n}.csv": "" for n in range(20_001)}), "20,000 files"),
        (archive_of({"a.csv": "x"}, zipfile.ZIP_BZIP2), "unusual compression"),
    ]
    for content, message in cases:
        (tmp_path / "a.zip").write_bytes(content)
        code, err = run_limited("responses", tmp_path / "a.zip", spare_megabytes=120)
        assert code == 2 and message in err, err


@pytest.mark.slow
def test_too_large_a_simulation_is_refused_in_little_memory(tmp_path):
    words = ["simulate", "--trials", TRIALS_FILE, "--out", tmp_path / "s.csv", "--model"]
    words += [*(f"c{n}=pixel" for n in range(20)), "--participants", 10_000]
    code, err = run_limited(*words, spare_megabytes=120)
    assert code == 2 and "the limit is 500,000" in err


@pytest.mark.slow
def test_a_full_disk_leaves_an_earlier_experiment_whole(capsys, tmp_path):
    assert run(capsys, "experiment", "number", "--out", tmp_path)[0] == 0
    (tmp_path / "screens.js").write_text("// reworded")
    before = contents(tmp_path)
    code, err = run_limited("experiment", "number", "--out", tmp_path, file_bytes=3000)
    assert code == 2 and "could not be written" in err and ".tmp" not in err
    assert contents(tmp_path) == before


def stop_drawing(comparison):
    raise KeyboardInterrupt


def test_ctrl_c_keeps_the_models_answers_and_an_earlier_report(capsys, tmp_path, monkeypatch):
    earlier = dict.fromkeys(["report.html", "scores.csv", "predictions.csv"], b"earlier")
    for name, content in earlier.items():
        (tmp_path / name).write_bytes(content)
    monkeypatch.setattr(comparison_report, "_figures", stop_drawing)
    code, _, err = run(capsys, *COMPARE, "--resamples", 100, "--out", tmp_path)
    kept = tmp_path / "unfinished-predictions.csv"
    assert code == 130 and f"--predictions {kept}" in err
    assert contents(tmp_path) == {**earlier, kept.name: kept.read_bytes()}
    assert list(gridmcmc.predict_trials(TRIALS, models=[], own=kept).probabilities) == ["mine"]


def test_a_python_caller_resumes_without_running_a_finished_model_again(tmp_path, monkeypatch):
    class Counted(gridmcmc.Model):
        name, _calls, _stops = "counted", 0, False

        def log_evidence(self, images, noise):
            self._calls += 1
            if self._stops:
                raise KeyboardInterrupt
            return -(float(np.sum(images)) ** 2)

    monkeypatch.setattr(comparison_report, "_figures", stop_drawing)
    choices, first, second = gridmcmc.read_choices(PLAIN, TRIALS), Counted(), Counted()
    options = {"models": {"first": first, "second": second}, "hold_out": "concepts"}
    second._stops = True
    with pytest.raises(KeyboardInterrupt):
        gridmcmc.run_comparison(choices, TRIALS, tmp_path, **options)
    kept, calls, second._stops = tmp_path / "unfinished-predictions.csv", first._calls, False
    with pytest.raises(KeyboardInterrupt):
        gridmcmc.run_comparison(choices, TRIALS, tmp_path, own=kept, resamples=100, **options)
    answers = gridmcmc.predict_trials(TRIALS, models=[], own=kept).probabilities
    assert first._calls == calls > 0
    assert np.allclose(answers["first"], answers["second"])


@pytest.mark.slow
@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (SIGKILL, -9)])
def test_a_signal_leaves_the_models_answers(tmp_path, sent, code):
    # With several people in a condition, resampling takes long, and the signal comes during it.
    rows = [f"{person},{trial.id},0" for person in "abc" for trial in TRIALS]
    (tmp_path / "answers.csv").write_text("\n".join(["participant,trial_id,choice", *rows]))
    words = ["compare", tmp_path / "answers.csv", *COMPARE[2:], "--resamples", 100_000]
    assert interrupt(*words, "--out", tmp_path / "out", sent=sent)[0] == code
    assert list(contents(tmp_path / "out")) == ["unfinished-predictions.csv"]


@pytest.mark.slow
def test_ctrl_c_prints_the_recovery_so_far(tmp_path):
    words = ["simulate", "--trials", TRIALS_FILE, "--recovery", "--models", "pixel", "--json"]
    code, out, _ = interrupt(*words, "--studies", 100_000, "--out", tmp_path / "matrix.csv")
    assert code == 130 and json.loads(out)["studies"] == 100_000
    assert not (tmp_path / "matrix.csv").exists()
