"""Real processes, really killed. The cluster listens on the loopback interface only."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor

import pytest

import gridmcmc
from gridmcmc.grid.batch.run import batch
from gridmcmc.grid.batch.solving import Solver, _AbandonedError
from gridmcmc.grid.models.settings import Settings
from processes import SIGKILL
from support import run_json

pytestmark = pytest.mark.slow

COUNT = 60


@pytest.fixture(scope="module")
def problems(tmp_path_factory):
    """A table of distinct problems, and the results that threads give for it."""
    folder = tmp_path_factory.mktemp("batch")
    drawn = gridmcmc.draw("GROW(r,any) -> START -> GROW(d,any)", 1000, grid=4).texts()
    images = list(dict.fromkeys(drawn))[: COUNT + 1]
    rows = [f"{n},{image}\n" for n in range(COUNT) for image in images[n : n + 2]]
    (folder / "in.csv").write_text("problem,image\n" + "".join(rows))
    assert batch(folder / "in.csv", folder / "out.csv", top=0).solved == COUNT
    return folder / "in.csv", (folder / "out.csv").read_text()


@pytest.fixture(scope="module")
def cluster():
    import distributed

    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


def killer(victim):
    """A progress callback that kills one process after five results."""
    victims = [victim]

    def progress(task, done, total):
        if done >= 5 and victims:
            os.kill(victims.pop()(), SIGKILL)

    return progress


def test_dask_gives_the_mcmc_results_of_threads(cluster, tmp_path, capsys):
    import distributed

    (tmp_path / "in.csv").write_text("image\n110/000/011\n111/010/010\n")
    words = ["batch", tmp_path / "in.csv", "--noise", 0.05, "--model", "chunk", "patch", "pixel"]
    run_json(capsys, *words, "--out", tmp_path / "threads.csv")
    with distributed.get_task_stream(cluster) as stream:
        run_json(
            capsys, *words, "--out", tmp_path / "dask.csv", "--scheduler", cluster.scheduler.address
        )
    assert len(stream.data) == 6
    assert (tmp_path / "dask.csv").read_text() == (tmp_path / "threads.csv").read_text()


def test_a_killed_dask_worker_loses_nothing(cluster, problems, tmp_path):
    before = set(cluster.run(os.getpid).values())
    progress = killer(lambda: min(before))
    out = tmp_path / "out.csv"
    summary = batch(problems[0], out, scheduler=cluster.scheduler.address, progress=progress, top=0)
    assert min(before) not in cluster.run(os.getpid).values()
    assert (summary.solved, out.read_text()) == (COUNT, problems[1])


def test_threads_take_over_from_a_broken_process_pool(problems, tmp_path):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        worker = pool.submit(os.getpid).result()
        with pytest.warns(gridmcmc.Notice, match="local threads"):
            summary = batch(
                problems[0],
                tmp_path / "out.csv",
                executor=pool,
                top=0,
                progress=killer(lambda: worker),
            )
    assert (summary.solved, (tmp_path / "out.csv").read_text()) == (COUNT, problems[1])


@pytest.mark.parametrize(("sent", "code"), [(SIGKILL, -9), (signal.SIGINT, 130)])
@pytest.mark.posix
def test_a_killed_run_resumes(problems, tmp_path, sent, code):
    out, log = tmp_path / "out.csv", tmp_path / "out.csv.checkpoint-wal"
    words = ["batch", problems[0], "--out", out, "--threads", "1", "--top", "0"]
    with subprocess.Popen([sys.executable, "-m", "gridmcmc", *words]) as process:
        while process.poll() is None and not (log.exists() and log.stat().st_size > 60_000):
            time.sleep(0.005)
        process.send_signal(sent)
    assert process.returncode == code and not out.exists()
    summary = batch(problems[0], out, top=0)
    assert 5 <= summary.resumed == COUNT - summary.solved < COUNT
    assert out.read_text() == problems[1]


@pytest.mark.parametrize("top", [0, 1])
def test_a_worker_abandons_an_exact_solution_halfway(top):
    images = gridmcmc.draw("ADD(3x3) -> START -> ADD(3x3)", 50, grid=8, noise=0.1)
    settings = Settings.checked(method="exact", noise=0.1, threads=1)
    stop = threading.Event()
    stop.set()
    with pytest.raises(_AbandonedError):
        Solver("patch", gridmcmc.PatchModel(), "exact", top, settings).solve(images, stop)


def test_a_cluster_that_has_lost_its_last_worker_says_so_and_goes_on_with_the_next(problems):
    import distributed

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=1, processes=True, **options) as local,
        pytest.warns(gridmcmc.Notice, match="lost its last worker") as notices,
    ):
        sizes = [1, 0]

        def progress(task, done, total):
            if len(sizes) == 2 or (sizes and any("last worker" in str(n.message) for n in notices)):
                local.scale(sizes.pop())

        summary = batch(
            problems[0],
            scheduler=local.scheduler_address,
            progress=progress,
            noise=0.02,
            top=0,
            models="figure",
        )
    assert summary.solved == COUNT
