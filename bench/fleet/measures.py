"""How soon each program comes near the true chances, and stays there."""

import math
import statistics
import time
import warnings
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import peer
from peer import Chain, Task

from gridmcmc import Notice, rules

REFERENCE_WITHIN, TRIALS_WITHIN, TRIALS_MEAN_WITHIN = 0.01, 0.02, 0.005
REPEATS = 5
SEEDS = (1, 2, 3)
LEAST_SECONDS = 3  # a short run can lie within its goal by luck
LADDERS = {"one chain": (1,), "tempering": (1, 2)}
FUNCTIONS = {"and": rules.AND, "or": rules.OR, "not": rules.NOT, "same": rules.SAME}

NOISE = 0.05
FEATURES = ["shape", "colour", "size"]
TOLERANCES = (0.08, 0.04, 0.02, 0.014, 0.01, 0.007, 0.005)
LONG_RUN = {"tolerance": 0.002, "max_steps": 10_000_000, "seed": 1000}


class Arrival(NamedTuple):
    """If it was not `reached`, the time is that of the whole run."""

    seconds: float
    reached: bool
    error: float  # at the end of the run


class Pair(NamedTuple):
    ours: Arrival
    fleet: Arrival


def arrival(times: list[float], errors: list[float], within: float) -> Arrival:
    first = max((i + 1 for i, error in enumerate(errors) if error > within), default=0)
    return Arrival(times[min(first, len(times) - 1)], first < len(times), errors[-1])


def run_fleet(
    program: Path,
    task: Task,
    ladder: list[Chain],
    seed: int,
    budget: float,
    truth: np.ndarray,
    goals: dict[Callable[[np.ndarray], float], float],
    is_plain: bool = False,
) -> tuple[list[Arrival], float]:
    """For each measure of the errors, when it fell within its goal. And the steps a second.

    A plain run estimates by its sample frequencies alone.
    """
    times, errors = [], {measure: [] for measure in goals}
    parts = [chain.asked for chain in ladder if chain.asked]
    with closing(peer.follow(program, task, ladder, seed, budget)) as reports:
        for report in reports:
            times.append(report.seconds)
            gaps = np.abs(report.chances[: 1 if is_plain else None] - truth)
            for measure, row in errors.items():
                # Hindsight picks the better estimate, for each trial and at each moment.
                best = [min(gaps[:, part], key=measure) for part in parts]
                row.append(float(measure(np.concatenate(best))))
            found = [arrival(times, errors[measure], goals[measure]) for measure in goals]
            if all(x.reached and report.seconds > max(2 * x.seconds, LEAST_SECONDS) for x in found):
                break
    return found, report.steps / report.seconds


def reference_language(case: dict[str, Any]) -> rules.Language:
    language = rules.Language()
    for production in case["grammar"]:
        add = partial(language.add, production["kind"], weight=production["weight"])
        if isinstance(function := production["function"], str):
            add(FUNCTIONS[function], *production["arguments"])
        else:
            add(lambda x, f=function: x[f[0]] == f[1], rules.ITEM, name=str(function))
    return language


def measure_reference(program: Path, case: dict[str, Any], budget: float) -> dict[str, Any]:
    items, queries = ([*map(tuple, case[key])] for key in ("items", "queries"))
    labels, noise, times = case["labels"], case["noise"], []
    for _ in range(1 + REPEATS):
        started = time.perf_counter()
        language = reference_language(case)
        chances = rules.learn(language, items, labels, noise, threads=1).predict(queries)
        times.append(time.perf_counter() - started)
    error = float(np.abs(chances - case["chances"]).max())
    ours = Arrival(statistics.median(times[1:]), error <= REFERENCE_WITHIN, error)

    rows = items + queries
    task = Task(language, rows, [[row] for row in rows], labels, noise)
    truth, asked = np.array([math.nan] * len(items) + case["chances"]), range(len(items), len(rows))

    def median_run(heats: tuple[int, ...], is_plain: bool = False) -> tuple[list[Arrival], float]:
        ladder = [Chain(len(items), asked if heat == 1 else range(0), heat) for heat in heats]
        setting = budget, truth, {np.max: REFERENCE_WITHIN}, is_plain
        return sorted(run_fleet(program, task, ladder, s, *setting) for s in SEEDS)[len(SEEDS) // 2]

    [best], speed, sampler = min((*median_run(heats), name) for name, heats in LADDERS.items())
    [plain], _ = median_run((1,), is_plain=True)
    return {
        "plain": Pair(ours, plain),
        "best": Pair(ours, best),
        "speed": speed,
        "sampler": sampler,
    }


def measure_trials(
    program: Path, table: pd.DataFrame, budget: float, swaps: bool
) -> dict[str, Any]:
    """The table holds one problem, in the order of its trials."""

    def learn(**settings: Any) -> tuple[float, rules.Curves]:
        started = time.perf_counter()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Notice)  # the errors are measured instead
            curves = rules.learn_trials(table, noise=NOISE, forgetting=0, threads=1, **settings)
        return time.perf_counter() - started, curves

    _, long_run = learn(**LONG_RUN)
    truth, goals = long_run.probabilities, {np.max: TRIALS_WITHIN, np.mean: TRIALS_MEAN_WITHIN}
    times, runs = zip(*(learn(tolerance=tolerance) for tolerance in TOLERANCES), strict=True)
    ours = [
        arrival(times, [float(measure(abs(run.probabilities - truth))) for run in runs], within)
        for measure, within in goals.items()
    ]

    items = table[FEATURES].to_dict("records")
    trials = [range(rows[0], rows[-1] + 1) for rows in table.groupby("trial").indices.values()]
    scenes = [items[trial.start : trial.stop] for trial in trials for _ in trial]
    task = Task(rules.logic(items), items, scenes, [*table["label"]], NOISE, swaps)
    ladder = [Chain(trial.start, trial) for trial in trials]
    fleet, speed = run_fleet(program, task, ladder, SEEDS[0], budget, truth, goals)
    largest, mean = map(Pair, ours, fleet)
    truth_error = float(long_run.errors.max())
    return {"largest": largest, "mean": mean, "speed": speed, "truth_error": truth_error}
