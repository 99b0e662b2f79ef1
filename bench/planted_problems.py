"""Count how often a model vouches for a wrong answer, on problems with a known concept.

python bench/planted_problems.py [PART...] [--first SEED] [--share 0.1]
"""

import argparse
import sys
import warnings
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from gridmcmc import InputError, Notice, classify, complete, draw, infer, score
from gridmcmc.grid.images.image import Image
from planted import plant
from planted_shapes import plant_shape
from support import total_variation

Facts = dict[str, bool]
BEYOND_EXACT = [(0.02, 5), (0.0, 7), (0.05, 5), (0.0, 8)]  # noise, and the most actions
ROUNDING = 1e-9
DIGITS = 5e-5  # by which an exact result may be off
FAULTS = ("converged and", "under the", "impossible", "inconsistent")


def against_exact(seed: int, exact_help: bool) -> Facts:
    examples = plant(seed).examples
    try:
        exact = infer(examples, method="exact", noise=0, top=1, threads=1)
    except InputError:
        return {"too large for the exact method": True}
    found = infer(examples, noise=0, seed=seed, threads=1, exact_help=exact_help)
    facts, gap = found.diagnostics, abs(found.log_evidence - exact.log_evidence)
    is_wrong = gap > 0.05 or total_variation(found.templates, exact.templates) > 0.02
    error = facts.log_evidence_error or 0.0
    return {
        "converged": facts.converged,
        "checked": facts.exact_help == "checked",
        "converged and wrong": facts.converged and is_wrong,
        "within two errors": gap <= 2 * error + ROUNDING,
        "within five errors": gap <= 5 * error + ROUNDING,
    }


def classifying(seed: int, exact_help: bool) -> Facts:
    """Both queries come from the planted program, so that neither probability is 0."""
    problem = plant(seed)
    queries = draw(problem.program, 2, grid=problem.examples[0].grid, seed=seed)
    solve = partial(classify, problem.examples, queries, noise=0, threads=1)
    try:
        exact = solve(method="exact")
    except InputError:
        return {"too large for the exact method": True}
    found = solve(method="mcmc", seed=seed, exact_help=exact_help)
    if found.probabilities is None:
        return {"unanswered": True}
    gaps = np.abs(np.subtract(found.probabilities, exact.probabilities)) - ROUNDING
    errors = np.array(found.standard_errors)
    return {
        "within two errors": bool(all(gaps <= 2 * errors)),
        "within five errors": bool(all(gaps <= 5 * errors)),
    }


def beyond_exact(seed: int) -> Facts:
    noise, max_length = BEYOND_EXACT[seed // 8 % len(BEYOND_EXACT)]
    problem = plant(seed, noise, max_length)
    options = {"grammar": problem.grammar, "noise": noise}
    planted = score(problem.program, problem.examples, **options)
    floor = planted.log_prior + planted.log_likelihood - 3 * planted.standard_error
    found = infer(problem.examples, seed=seed, threads=1, **options)
    facts = found.diagnostics
    is_under = found.log_evidence < floor - ROUNDING
    return {"converged": facts.converged, "converged and under": facts.converged and is_under}


def own_shape(seed: int) -> Facts:
    planted = plant_shape(seed)
    found = infer(planted.examples, model="figure", noise=planted.noise, top=1, threads=1)
    return {
        "under the planted share": found.log_evidence < planted.log_share() - ROUNDING,
        "exact": found.method == "exact",
        "gap over one nat": found.diagnostics.log_evidence_gap > 1,
    }


def from_own_shape(seed: int) -> Facts:
    """A hidden cell's chance must be the ratio of two predictives, and allow for the noise."""
    planted = plant_shape(seed)
    *examples, last = planted.examples
    cell = 1 << 8 * (seed % 5) + seed // 5 % 5
    asked = Image(last.grid, last.bits & ~cell, cell)
    either = [Image(last.grid, asked.bits | cell), Image(last.grid, asked.bits)]
    options = {"model": "figure", "noise": planted.noise, "threads": 1}
    inked, blank = infer(examples, top=1, **options).log_predictive(either, threads=1)
    chosen = classify(examples, either, rule="predictive", **options)
    filled = complete(asked, examples, **options).to_frame()
    chance, bound = filled["probability"][0], filled.get("error_bound", [0])[0] + DIGITS
    other_bound = (chosen.error_bounds or [0])[0] + DIGITS
    return {
        "exact": chosen.method == "exact" and "error_bound" not in filled,
        "impossible": np.logaddexp(inked.low, blank.low) > ROUNDING
        or abs(chance - 0.5) - bound > 0.5 - planted.noise,
        "inconsistent": abs(chance - chosen.probabilities[0]) > bound + other_bound,
    }


PARTS: dict[str, tuple[Callable[[int], Facts], int]] = {
    "defaults": (partial(against_exact, exact_help=True), 1000),
    "no-help": (partial(against_exact, exact_help=False), 1000),
    "classify": (partial(classifying, exact_help=True), 1000),
    "classify-no-help": (partial(classifying, exact_help=False), 200),
    "beyond-exact": (beyond_exact, 200),
    "shapes": (own_shape, 500),
    "from-shapes": (from_own_shape, 100),
}


def is_bad(fact: str, holds: bool) -> bool:
    return holds if fact.startswith(FAULTS) else fact == "within five errors" and not holds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--first", type=int, default=100_000, help="the first problem's seed")
    parser.add_argument("--share", type=float, default=1, help="of the usual number of problems")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    quiet = partial(warnings.simplefilter, "ignore", Notice)
    with ProcessPoolExecutor(options.workers, initializer=quiet) as pool:
        for part in options.parts:
            solve, count = PARTS[part]
            seeds = range(options.first, options.first + round(count * options.share))
            counts: Counter[str] = Counter()
            try:
                for seed, facts in zip(seeds, pool.map(solve, seeds), strict=True):
                    counts.update({"problems": 1} | {fact: int(x) for fact, x in facts.items()})
                    if any(is_bad(*item) for item in facts.items()):
                        print(f"{part}, seed {seed}: {facts}", file=sys.stderr)
            finally:  # also on Ctrl-C
                print(part, *(f"{n:>7} {fact}" for fact, n in counts.items()), sep="\n", flush=True)


if __name__ == "__main__":
    main()
