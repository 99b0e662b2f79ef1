import csv
import math
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import Executor, Future
from contextlib import closing
from pathlib import Path

import pytest

import gridmcmc
from gridmcmc import InputError, Interrupted, Notice
from gridmcmc.grid.batch.run import batch
from support import FIXTURES, NAMED, POSTERIORS, TWO_DIAGONALS, run, run_json

SMALL = {"lines": ["###/.../...", ".../###/..."], "dots": ["#../.../...", ".../.#./..."]}


class Inline(Executor):
    """Counts its jobs, and fails those whose numbers it is given."""

    def __init__(self, failing=()):
        self.count, self.failing = 0, failing

    def submit(self, function, *arguments):
        self.count += 1
        future = Future()
        if self.count in self.failing:
            future.set_exception(MemoryError("no room"))
        else:
            future.set_result(function(*arguments))
        return future


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(rows, header=("problem", "image")):
    with Path("in.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return "in.csv"


def results(path="out.csv"):
    with Path(path).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def numbered(count):
    return {str(n): "/".join(f"{n:016b}"[i : i + 4] for i in (0, 4, 8, 12)) for n in range(count)}


@pytest.mark.parametrize("top", [0, 1])
def test_evidence_is_that_of_the_reference(capsys, top):
    names = [*NAMED, "no-program"]
    rows = [(name, image) for name in names for image in POSTERIORS[name]["examples"]]
    rows.sort(key=lambda row: row[1])  # a problem's rows need not be together
    summary = run_json(capsys, "batch", table(rows), "--out", "out.csv", "--top", top)
    assert (summary["problems"], summary["solved"], summary["failed"]) == (4, 4, 0)
    found = {row["problem"]: row for row in results()}
    for name in names:
        expected = POSTERIORS[name]["log_evidence"] or -math.inf
        assert float(found[name]["log_evidence"]) == pytest.approx(expected, abs=1e-8)
        assert (found[name]["method"], found[name]["status"]) == ("exact", "ok")
        assert bool(found[name]["concept"]) == (top == 1 and name != "no-program")


def test_each_model_lists_the_concepts_of_infer():
    models = ["program", "chunk", "patch", "pixel"]
    batch(SMALL, "out.csv", models=models, top=3)
    for model in models:
        posterior = gridmcmc.infer(SMALL["lines"], model=model, method="exact", top=3)
        rows = [r for r in results() if (r["problem"], r["model"]) == ("lines", model)]
        assert [row["concept"] for row in rows] == [c.program for c in posterior.concepts]
        assert [float(r["mass"]) for r in rows] == pytest.approx(
            [c.mass for c in posterior.concepts]
        )


@pytest.mark.parametrize("top", [0, 1])
def test_mcmc_is_near_exact_and_follows_the_images_not_their_place(top):
    options = {"models": "chunk", "top": top}
    batch(SMALL, "exact.csv", **options)
    batch(SMALL, "out.csv", method="mcmc", threads=1, **options)
    turned = {name: images[::-1] for name, images in reversed(SMALL.items())}
    batch(turned, "turned.csv", method="mcmc", threads=2, **options)
    batch(SMALL, "seeded.csv", method="mcmc", seed=1, **options)
    assert results() == results("turned.csv")[::-1] != results("seeded.csv")
    for row, exact in zip(results(), results("exact.csv"), strict=True):
        gap = float(row["log_evidence"]) - float(exact["log_evidence"])
        assert row["method"] == "mcmc"
        assert abs(gap) < 6 * float(row["log_evidence_error"]) + 1e-6


def test_noise_takes_mcmc_only_where_it_must_and_a_cap_is_reported():
    with pytest.warns(Notice, match="1 result.*unconverged"):
        batch(
            {"a": TWO_DIAGONALS}, "out.csv", models=["program", "pixel"], noise=0.02, max_steps=2000
        )
    found = [(row["method"], row["status"], row["noise"]) for row in results()]
    assert found == [("mcmc", "unconverged", "0.02"), ("exact", "ok", "0.02")]


def test_equal_problems_are_solved_once():
    executor = Inline()
    problems = {"a": ["10/00", "11/00"], "b": ["##/..", "#./.."], "wider": ["100/000", "110/000"]}
    problems["thrice"] = ["10/00", "11/00", "11/00"]
    summary = batch(problems, "out.csv", models="pixel", executor=executor)
    assert (executor.count, summary.solved, summary.repeats) == (3, 3, 1)
    a, b, *others = (row["log_evidence"] for row in results())
    assert a == b and a not in others


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("1.001E+24", "into a number"),
        ("1000010000100001", "leading zeros"),  # whole as a 4x4 image
        ("10/11/2001", "into a date"),
        ("10-Jan", "into a date"),
        ("#NAME?", "for a formula"),
        ("", "empty"),
        ("010/1q1/010", "'q' is not a cell"),
        ("010/11/010", "row 2 has 2 cells"),
        ("11/01", "is 2x2, but that of row 2 is 3x3"),
        ("in.csv", "is not a cell"),
    ],
)
def test_a_bad_row_fails_only_its_problem(cell, cause):
    rows = [("bad", "010/111/010"), ("bad", cell), ("good", "1000001000001000001000001")]
    with pytest.warns(Notice, match="row 3"):
        summary = batch(table(rows), "out.csv", models="pixel")
    bad, good = results()
    assert (summary.failed, bad["status"], bad["log_evidence"], good["status"]) == (
        1,
        "error",
        "",
        "ok",
    )
    assert "row 3, column 'image'" in bad["error"] and cause in bad["error"]


def test_digits_are_doubted_only_where_the_column_shows_no_sign_of_being_text():
    rounded = "1000100010001000000000000"
    with pytest.warns(Notice, match="rounded"):
        batch(table([("a", rounded)]), "out.csv", models="pixel")
    rows = [("a", rounded), ("b", "0" + rounded[1:]), ("c", "111000000"), ("d", "000111000")]
    assert batch(table(rows), "out.csv", models="pixel").failed == 0


def test_columns_that_name_problems(capsys):
    rows = [("=Zoë", 1, "10/01"), ("=Zoë", 2, "10/01"), ("=Zoë", 1, "11/01"), ("", 1, "11/11")]
    words = ["batch", table(rows, ["Who", "Trial", "Grid"]), "--out", "out.csv"]
    words += ["--model", "pixel", "--image-column", "grid"]
    assert run(capsys, *words, "--by", "who", "Trial")[0] == 0
    found = [(row["who"], row["trial"], row["examples"]) for row in results()]
    assert found == [("'=Zoë", "1", "2"), ("'=Zoë", "2", "1"), ("", "1", "")]
    assert run(capsys, *words)[0] == 0
    assert [row["row"] for row in results()] == ["2", "3", "4", "5"]


def test_names_that_look_the_same_are_one_problem_and_near_ones_are_noted():
    rows = [("Zo\u00eb", "10/01"), ("Zoe\u0308", "11/01"), ("ZO\u00cb.", "11/11")]
    with pytest.warns(Notice, match="row 2 and row 4"):
        batch(table(rows), "out.csv", models="pixel")
    assert [row["examples"] for row in results()] == ["2", "1"]


def test_a_failed_job_is_marked_and_tried_again_by_the_next_run():
    with pytest.warns(Notice, match="MemoryError"):
        batch(numbered(3), "out.csv", models="pixel", executor=Inline(failing=[2]))
    assert [row["status"] for row in results()] == ["ok", "error", "ok"]
    again = batch(numbered(3), "out.csv", models="pixel")
    assert (again.solved, again.resumed, again.failed) == (1, 2, 0)


def test_an_interrupted_run_resumes_with_nothing_lost_or_repeated():
    def interrupt(task, done, total):
        if done == 7:
            raise KeyboardInterrupt

    executor = Inline()
    with pytest.raises(Interrupted) as stop:
        batch(numbered(20), "out.csv", models="pixel", executor=executor, progress=interrupt)
    assert stop.value.partial.solved == executor.count == 8
    assert batch(numbered(20), "out.csv", models="pixel", executor=executor).resumed == 8
    assert executor.count == 20
    batch(numbered(20), "whole.csv", models="pixel")
    assert results() == results("whole.csv")


@pytest.mark.parametrize("top", [0, 1])
def test_an_interruption_stops_the_samplers_on_worker_threads(top):
    calls = iter(range(2))

    def interrupt(task, done, total):
        if next(calls):
            raise KeyboardInterrupt

    endless = {"noise": 0.02, "tolerance": 0, "max_steps": 10**9}
    before = set(threading.enumerate())
    with pytest.raises(Interrupted):
        batch({"a": TWO_DIAGONALS}, "out.csv", top=top, progress=interrupt, **endless)
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize(
    "change",
    [{"noise": 0.1}, {"top": 0}, {"seed": 1}, {"models": gridmcmc.PixelModel(alpha=1)}],
)
def test_other_settings_reuse_nothing(change):
    batch(SMALL, "out.csv", models="pixel")
    assert batch(SMALL, "out.csv", **{"models": "pixel", **change}).resumed == 0


def test_a_checkpoint_of_version_1_resumes():
    shutil.copy(FIXTURES / "checkpoint-v1.sqlite", "out.csv.checkpoint")
    assert batch({"a": "10/00"}, "out.csv", models="pixel").resumed == 1
    assert float(results()[0]["log_evidence"]) == pytest.approx(4 * math.log(0.5))
    with closing(sqlite3.connect("out.csv.checkpoint")) as database, database:
        database.execute("UPDATE envelope SET version = 2")
    with pytest.raises(InputError, match="Upgrade"):
        batch(SMALL, "out.csv")


def test_answers_of_the_sampler_that_could_miss_a_mode_are_solved_again():
    def resumed():
        return batch({"a": "110/000"}, "out.csv", models="chunk", method="mcmc").resumed

    assert (resumed(), resumed()) == (0, 1)
    with closing(sqlite3.connect("out.csv.checkpoint")) as database, database:
        database.execute("UPDATE solutions SET key = replace(key, '/2', '')")
    assert resumed() == 0


def test_a_reader_that_leaves_early_does_not_cost_the_results(tmp_path):
    (tmp_path / "in.csv").write_text("problem,image\na,110/000\n")
    reader, writer = os.pipe()
    os.close(reader)
    words = [sys.executable, "-m", "gridmcmc", "batch", "in.csv", "--out", "out.csv"]
    done = subprocess.run([*words, "--model", "pixel"], stdout=writer, stderr=writer)
    os.close(writer)
    assert (done.returncode, len(results())) == (0, 1)


def test_a_checkpoint_that_is_foreign_or_in_use_is_left_alone(tmp_path):
    (tmp_path / "notes.csv.checkpoint").write_text("my notes")
    with pytest.raises(InputError, match="not a checkpoint"):
        batch(SMALL, "notes.csv")
    assert (tmp_path / "notes.csv.checkpoint").read_text() == "my notes"
    with pytest.raises(InputError, match="Another batch"):
        batch(SMALL, "out.csv", models="pixel", progress=lambda *_: batch(SMALL, "out.csv"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--out", "in.csv"], "table of problems"),
        (["--out", "out.xlsx"], "are CSV"),
        (["--by", "child"], "child"),
        (["--by", "model"], "their own column"),
        (["--model", "pixel", "pixel"], "only once"),
        (["--method", "exact", "--noise", "0.1"], "no exact method"),
        (["--top", "-1"], "from 0"),
        (["--scheduler", "tcp://127.0.0.1:8786"], 'pip install ".[cluster]"'),
    ],
)
def test_refusals_come_before_any_work(capsys, monkeypatch, tmp_path, words, message):
    monkeypatch.setitem(sys.modules, "distributed", None)
    path = table([("10/01", "x")], ["image", "model"])
    code, _, err = run(capsys, "batch", path, "--out", "out.csv", *words)
    assert code == 2 and message in err
    assert [file.name for file in tmp_path.iterdir()] == ["in.csv"]


def test_results_do_not_pile_up_in_memory():
    traced = {}

    def measure(task, done, total):
        if done in (100, 900):
            traced[done] = tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        batch(numbered(1000), "out.csv", models="pixel", top=0, threads=1, progress=measure)
    finally:
        tracemalloc.stop()
    assert traced[900] - traced[100] < 800 * 64  # a key alone takes 81 bytes


def test_the_command_loads_no_dask():
    code = "import sys, gridmcmc.cli.batch; sys.exit('dask' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_row_with_too_many_cells_spoils_only_its_problem(tmp_path):
    (tmp_path / "in.csv").write_text("problem,image\na,1,0/0,1\nb,10/01\n")
    with pytest.warns(Notice):
        batch(tmp_path / "in.csv", tmp_path / "out.csv", top=0)
    with (tmp_path / "out.csv").open() as file:
        first, second = csv.DictReader(file)
    assert (first["status"], second["status"]) == ("error", "ok")
    assert "row 2 has more cells" in first["error"]
