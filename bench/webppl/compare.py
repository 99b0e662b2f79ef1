"""Measure gridmcmc beside two WebPPL forms of the program model, one thread at a time.

Prints the tables, and writes them with a figure of error against time and every run's figures.
"""

import argparse
import json
import math
import sys
from dataclasses import asdict
from pathlib import Path

import peer
import report
from measures import BURN_IN_SHARE, NOISE, measure_gridmcmc, measure_webppl

from gridmcmc.files.storage import strict_json, write_atomically

CASES = ("two-diagonals", "two-squares", "zigzag-twice")
REFERENCE = peer.HERE.parents[1] / "tests" / "reference" / "grid.json"


def measure(budget: float, seeds: int) -> report.Results:
    posteriors = json.loads(REFERENCE.read_text())["posteriors"]
    measure_gridmcmc(posteriors[CASES[0]], 0, seed=0)  # so that no timed call loads anything
    results: report.Results = {}
    for name in CASES:
        case = posteriors[name]
        print(f"{name}: gridmcmc", file=sys.stderr)
        runs = {"gridmcmc": [measure_gridmcmc(case, budget, s) for s in range(seeds)]}
        for form in peer.FORMS:
            print(f"{name}: WebPPL, {form}", file=sys.stderr)
            runs[form] = [measure_webppl(form, case, budget, s + 1) for s in range(seeds)]
        results[name] = runs
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--budget", type=float, default=20, help="seconds for each run")
    parser.add_argument("--seeds", type=int, default=3, help="runs of each sampler on each case")
    parser.add_argument("--out", type=Path, required=True, help="the folder to write to")
    arguments = parser.parse_args()
    budget, seeds, out = arguments.budget, arguments.seeds, arguments.out
    if not (0 < budget < math.inf and seeds > 0):
        parser.error("--budget and --seeds must be positive numbers")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"--out: cannot make the folder {out}: {error.strerror}")

    peer.install()
    results = measure(budget, seeds)
    text = (
        f"Noise {NOISE}, one thread. Medians over {seeds} runs of {budget:g} s each. For WebPPL, "
        f"the first {BURN_IN_SHARE:.0%} of the steps so far are burn-in. "
        "Effective samples mean little where the last error is large.\n\n"
        f"{report.tables(results)}\n"
    )
    print(text, end="")
    write_atomically(out / "webppl.md", text)
    every_run = [
        {"case": case, "sampler": sampler, **asdict(run)}
        for case, by_sampler in results.items()
        for sampler, runs in by_sampler.items()
        for run in runs
    ]
    write_atomically(out / "webppl.json", strict_json({"runs": every_run}) + "\n")
    report.plot(results, out / "webppl.svg")


if __name__ == "__main__":
    main()
