"""How the time and memory of `sample` grow. Each point is a process of its own, on two threads."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import pytest

from gridmcmc import draw, infer
from support import DRAWN, POSTERIORS, TWO_DIAGONALS

CONCEPT = "GROW(dr,3) -> START -> GROW(dl,3)"


def sample(*words):
    """The result, the seconds from start to exit, and the peak memory in MB."""
    command = [
        sys.executable,
        "-m",
        "gridmcmc.sample",
        "--json",
        "--threads",
        "2",
        *map(str, words),
    ]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        # The child's own high-water mark: getrusage would count this process's memory too.
        status, peak = f"/proc/{child.pid}/status", 0.0
        os.set_blocking(child.stdout.fileno(), False)
        output = b""
        while child.poll() is None:
            output += child.stdout.read() or b""
            peak = max(peak, _peak_megabytes(status))
            time.sleep(0.005)
        output += child.stdout.read() or b""
    return json.loads(output), time.perf_counter() - started, peak


def _peak_megabytes(status):
    try:
        with open(status) as lines:  # noqa: PTH123
            return (
                max((int(x.split()[1]) for x in lines if x.startswith("VmHWM")), default=0) / 1024
            )
    except OSError:
        return 0.0


def measure(benchmark, report, *words):
    result, _, peak = benchmark.pedantic(sample, words)
    report(f"seconds ({result['diagnostics']['stopped']})", result["seconds"])
    report("MB", peak)


@pytest.mark.parametrize("count", [3, 10, 30])
@pytest.mark.parametrize("method", ["mcmc", "exact"])
def test_examples(benchmark, report, method, count):
    measure(benchmark, report, "--method", method, "--examples", *draw(CONCEPT, count))


@pytest.mark.parametrize("side", [6, 7, 8])
@pytest.mark.parametrize("method", ["mcmc", "exact"])
def test_grid(benchmark, report, method, side):
    measure(benchmark, report, "--method", method, "--examples", *draw(CONCEPT, 3, grid=side))


@pytest.mark.parametrize(
    ("method", "length"), [("mcmc", 6), ("mcmc", 7), ("mcmc", 8), ("exact", 6)]
)
def test_length(benchmark, report, tmp_path, method, length):
    (tmp_path / "grammar.toml").write_text(f"max_length = {length}")
    options = ["--method", method, "--grammar", tmp_path / "grammar.toml"]
    measure(benchmark, report, *options, "--examples", *draw(CONCEPT, 3))


@pytest.mark.parametrize("steps", [25_000_000, 250_000_000])
def test_steps(benchmark, report, steps):
    options = ["--tolerance", 0, "--max-steps", steps]
    measure(benchmark, report, *options, "--examples", *draw(CONCEPT, 3))


def test_whole_process(benchmark, report):
    runs = benchmark.pedantic(lambda: [sample("--examples", *TWO_DIAGONALS) for _ in range(7)])
    report("seconds beyond computing", median(whole - r["seconds"] for r, whole, _ in runs))


@pytest.mark.parametrize("method", ["mcmc", "exact"])
def test_two_threads(benchmark, report, method):
    def seconds(name, threads):
        return infer(POSTERIORS[name]["examples"], method=method, threads=threads).seconds

    def beside_another(name):
        with ThreadPoolExecutor(2) as pool:
            return sum(pool.map(seconds, [name, name], [1, 1])) / 2

    rows = benchmark.pedantic(
        lambda: [(seconds(name, 1), seconds(name, 2), beside_another(name)) for name in DRAWN * 3]
    )
    one, two, crowded = map(sum, zip(*rows, strict=True))
    report("times as fast as one", one / two)
    report("times as fast with nothing shared", 2 * one / crowded)
