"""Compile a model against a checkout of Fleet, and follow its estimates as it runs."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from grammar import BITS, Translation, as_bits

from gridmcmc import rules

HERE = Path(__file__).resolve().parent
# Fleet is built for this processor alone, which can only help it.
FLAGS = "-std=c++20 -fcoroutines -fwrapv -O3 -march=native -DNDEBUG -pthread -w"
BURN_IN_SHARE = 0.1
STEPS_BETWEEN_SWAPS = 10
FIRST_REPORT, GROWTH = 0.001, 1.05


class Chain(NamedTuple):
    seen: int  # how many rows, from the first
    asked: range
    temperature: float = 1


@dataclass(frozen=True)
class Task:
    """The lists go by row. `labels` may end before the others."""

    language: rules.Language
    items: list[Any]
    scenes: list[list[Any]]
    labels: list[bool]
    noise: float
    swaps: bool = True  # between neighbouring chains


class Report(NamedTuple):
    seconds: float
    steps: float
    chances: np.ndarray  # by estimate (frequencies, then renormalised) and row


def build_rules(checkout: Path, folder: Path, by_row: bool) -> Path:
    return build(checkout, folder, "rules", [f"-DBITS={BITS}", f"-DBY_ROW={by_row:d}"])


def build_programs(checkout: Path, folder: Path) -> Path:
    """With the parts of the core that give the prior and the likelihood."""
    core, joined = HERE.parents[1] / "cpp", folder / "core.cpp"
    parts = ["bitmap/kernels.cpp", "program/*.cpp", "exact/queries.cpp", "inference/target.cpp"]
    joined.write_text(
        "".join(f'#include "{path}"\n' for x in parts for path in sorted(core.glob(x)))
    )
    return build(checkout, folder, "programs", [f"-I{core}", str(joined)])


def build(checkout: Path, folder: Path, name: str, arguments: list[str]) -> Path:
    settings, program = checkout / "Fleet.mk", folder / name
    if not settings.is_file():
        raise SystemExit(f"{checkout} has no Fleet.mk. Name a checkout of Fleet with --fleet.")
    compiler = shlex.split(os.environ.get("CXX") or "g++")
    if not shutil.which(compiler[0]):
        raise SystemExit(f"There is no {compiler[0]}. Install g++, or name a compiler in $CXX.")
    folders = re.findall(r"-I\$\(FLEET_ROOT\)/(\S+)", settings.read_text())
    includes = [f"-I{checkout / part}" for part in folders] + ["-I/usr/include/eigen3"]
    command = [*compiler, *FLAGS.split(), *arguments, *includes, HERE / f"{name}.cpp"]
    if subprocess.run([*command, "-o", program], check=False).returncode:
        raise SystemExit("The model did not compile. Fleet needs C++20, and Eigen (libeigen3-dev).")
    return program


def reports(
    program: Path, lines: list[Any], budget: float
) -> Iterator[tuple[float, float, list[str]]]:
    """The seconds, the steps and the other words of each report.

    Fleet runs only while a report is awaited, and ends when the iterator is closed.
    """
    pipe = subprocess.PIPE
    with subprocess.Popen(program, stdin=pipe, stdout=pipe, text=True) as process:
        print(*lines, sep="\n", file=process.stdin)
        seconds = 0.0
        while seconds < budget:
            until = min(max(FIRST_REPORT, seconds * GROWTH), budget * 1.000001)
            print(until, file=process.stdin, flush=True)
            if not (words := process.stdout.readline().split()):
                raise SystemExit(f"Fleet ended with the status {process.wait()}.")
            seconds = float(words[0])
            yield seconds, float(words[1]), words[2:]


def follow(
    program: Path, task: Task, ladder: list[Chain], seed: int, budget: float
) -> Iterator[Report]:
    translation = Translation(task.language, task.items, task.scenes)
    productions = translation.lines()
    lines = [
        f"{seed} {STEPS_BETWEEN_SWAPS if len(ladder) > 1 else 100} {task.swaps:d}",
        f"{len(task.items)} {translation.slots} {task.noise} {as_bits(task.labels)}",
        len(productions),
        *productions,
        len(ladder),
        *(f"0{'1' * seen} {asked.start} {asked.stop} {heat}" for seen, asked, heat in ladder),
    ]
    times, counts = [0], [0]
    with closing(reports(program, lines, budget)) as each:
        for seconds, steps, sums in each:
            sampled, renormalised = np.array(sums, float).reshape(2, -1, 2)
            times.append(seconds)
            counts.append(sampled)
            burnt = counts[np.searchsorted(times, BURN_IN_SHARE * seconds) - 1]
            weights = np.array([sampled - burnt, renormalised])
            yield Report(seconds, steps, weights[..., 1] / weights.sum(-1).clip(1e-300))
