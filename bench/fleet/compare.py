"""Time gridmcmc beside Fleet, on one thread, with the same models and data."""

import argparse
import json
import math
import os
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import grids
import measures
import pandas as pd
import peer
from measures import Arrival, Pair

from gridmcmc.files.storage import write_atomically

REFERENCE = peer.HERE.parents[1] / "tests" / "reference" / "rules.json"
COLUMNS = ["problem", "trial", *measures.FEATURES, "label"]
PROBLEMS = slice(0, 110, 11)  # in the order of the file, whatever their results

PARTS = ("reference", "trials", "programs")

Results = dict[str, dict[str, Any]]


def read_problems(path: Path) -> dict[str, pd.DataFrame]:
    try:
        table = pd.read_csv(path, usecols=COLUMNS)
    except (OSError, ValueError) as error:
        raise SystemExit(f"--data: cannot read {path}: {error}") from None
    problems = [*table.groupby("problem", sort=False)][PROBLEMS]
    return {name: rows.sort_values("trial", kind="stable") for name, rows in problems}


def figure(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}"


def timed(arrival: Arrival) -> str:
    seconds = figure(arrival.seconds)
    return seconds if arrival.reached else f"> {seconds} (error {arrival.error:.3f})"


def ratio(pair: Pair) -> tuple[float, bool]:
    """A value, and whether it is more than a lower bound."""
    ours, fleet = pair
    return ours.reached * fleet.seconds / ours.seconds, ours.reached and fleet.reached


def median(values: list[tuple[float, bool]]) -> str:
    low = statistics.median(value for value, _ in values)
    high = statistics.median(value if is_known else math.inf for value, is_known in values)
    return "> " * (high > low) + figure(low)


def table(results: Results, measure: str, **notes: dict[str, str]) -> str:
    pairs = {name: result[measure] for name, result in results.items()}
    rows = [["", "gridmcmc, s", "Fleet, s", "ratio", "Fleet's steps a second", *notes]]
    rows.append(["---"] * len(rows[0]))
    for name, pair in pairs.items():
        cells = [*map(timed, pair), median([ratio(pair)]), figure(results[name]["speed"])]
        rows.append([name, *cells, *(column[name] for column in notes.values())])
    columns = [[pair[side][:2] for pair in pairs.values()] for side in (0, 1)]
    columns += [[*map(ratio, pairs.values())], [(x["speed"], True) for x in results.values()]]
    rows.append(["median", *map(median, columns), *[""] * len(notes)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def measure_all(measure: Any, program: Path, cases: dict[str, Any], budget: float) -> Results:
    results = {}
    for name, case in cases.items():
        print(name, file=sys.stderr)
        results[name] = measure(program, case, budget)
    return results


def reference(program: Path, budget: float) -> str:
    cases = json.loads(REFERENCE.read_text())
    results = measure_all(measures.measure_reference, program, cases, budget)
    notes = {
        "Fleet's sampler": {name: x["sampler"] for name, x in results.items()},
        "gridmcmc's error": {name: f"{x['best'].ours.error:.0e}" for name, x in results.items()},
    }
    return (
        f"Time until every chance stays within {measures.REFERENCE_WITHIN} of the reference. "
        f"Medians of {measures.REPEATS} runs of gridmcmc, and of {len(measures.SEEDS)} runs of "
        f"Fleet. First one chain and its sample frequencies.\n\n{table(results, 'plain')}\n\n"
        f"Then Fleet's better sampler and estimate.\n\n{table(results, 'best', **notes)}"
    )


def trials(program: Path, problems: dict[str, pd.DataFrame], budget: float, swaps: bool) -> str:
    results = measure_all(partial(measures.measure_trials, swaps=swaps), program, problems, budget)
    errors = {name: f"{x['truth_error']:.4f}" for name, x in results.items()}
    notes = {"the long run's largest standard error": errors}
    return (
        f"Fleet has a chain for each trial, {'with' if swaps else 'without'} swaps. "
        f"Time until every row of all trials stays within {measures.TRIALS_WITHIN} of a long run "
        f"of gridmcmc.\n\n{table(results, 'largest', **notes)}\n\n"
        f"Time until the mean difference over the rows stays within {measures.TRIALS_MEAN_WITHIN}."
        f"\n\n{table(results, 'mean')}"
    )


def programs(program: Path, budget: float) -> str:
    cases = json.loads(REFERENCE.with_name("grid.json").read_text())["posteriors"]
    results = measure_all(grids.measure_grid, program, {x: cases[x] for x in grids.CASES}, budget)
    return (
        f"The program model at noise {grids.NOISE}. Time until the template masses stay within "
        f"{grids.WITHIN} of a long run's. Medians of {len(grids.SEEDS)} runs. First Fleet's sample "
        f"frequencies.\n\n{table(results, 'plain')}\n\n"
        f"Then its better estimate.\n\n{table(results, 'best')}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--fleet", type=Path, required=True, metavar="CHECKOUT", help="the folder with Fleet.mk")
    add("--data", type=Path, help="set-concepts.csv; by default in the folder $GRIDMCMC_DATA")
    add("--budget", type=float, default=90, help="the most seconds for one run of Fleet")
    add("--part", choices=PARTS, help="by default all")
    add("--bit-vectors", action="store_true", help="let Fleet run a rule on all rows at once")
    add("--swaps", action="store_true", help="let the chains of neighbouring trials swap rules")
    add("--out", type=Path, help="a folder to write fleet.md to")
    arguments = parser.parse_args()
    budget, data, out = arguments.budget, arguments.data, arguments.out
    parts = [arguments.part] if arguments.part else PARTS
    if not 0 < budget < math.inf:
        parser.error("--budget must be a positive number")
    if "trials" in parts:
        if not data and not os.environ.get("GRIDMCMC_DATA"):
            parser.error("the trials need set-concepts.csv: give --data, or set $GRIDMCMC_DATA")
        problems = read_problems(data or Path(os.environ["GRIDMCMC_DATA"], "set-concepts.csv"))
    try:
        if out:
            out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"--out: cannot make the folder {out}: {error.strerror}")

    way = "on all rows at once" if arguments.bit_vectors else "on each row in turn"
    sections = [f'One thread. Fleet runs a rule {way}, for up to {budget:g} s. ">" is a bound.']
    with tempfile.TemporaryDirectory() as folder:
        if arguments.part != "programs":
            program = peer.build_rules(arguments.fleet, Path(folder), not arguments.bit_vectors)
        if "reference" in parts:
            sections.append(reference(program, budget))
        if "trials" in parts:
            sections.append(trials(program, problems, budget, arguments.swaps))
        if "programs" in parts:
            sections.append(programs(peer.build_programs(arguments.fleet, Path(folder)), budget))
    text = "\n\n".join(sections) + "\n"
    print(text, end="")
    if out:
        write_atomically(out / "fleet.md", text)


if __name__ == "__main__":
    main()
