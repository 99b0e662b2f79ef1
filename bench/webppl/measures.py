"""One run of a sampler, reduced to the figures that are compared."""

import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from peer import run_chain

import gridmcmc

NOISE = 0.02
TARGET = 0.05
BURN_IN_SHARE = 0.25
FIRST_STEPS = 1000
# ArviZ is slow on millions of draws. WebPPL's chains stay correlated far beyond this thinning.
MOST_DRAWS = 50_000


@dataclass(frozen=True)
class Run:
    curve: list[tuple[float, float]]  # seconds, and the templates' total variation by then
    steps_per_second: float
    template_ess_per_second: float
    score_ess_per_second: float | None  # None where the score is not that of the program alone

    @property
    def seconds_to_target(self) -> float:
        """From when the error stays within the target; infinite if it does not end there."""
        since = math.inf
        for seconds, error in self.curve:
            since = min(since, seconds) if error <= TARGET else math.inf
        return since


def measure_webppl(form: str, case: dict[str, Any], budget: float, seed: int) -> Run:
    chain = run_chain(form, case["examples"], budget, seed)

    def kept(steps: int) -> slice:
        return slice(int(BURN_IN_SHARE * steps), steps)

    def error(steps: int) -> float:
        counts = np.bincount(chain.templates[kept(steps)], minlength=len(chain.names))
        return _error(dict(zip(chain.names, counts / counts.sum(), strict=True)), case)

    seconds, steps = chain.marks[-1]
    in_leading = chain.templates[kept(steps)] == chain.names.index(_leading(case))
    return Run(
        curve=[(then, error(taken)) for then, taken in chain.marks],
        steps_per_second=steps / seconds,
        template_ess_per_second=effective_samples(in_leading) / seconds,
        score_ess_per_second=(
            effective_samples(chain.scores[kept(steps)]) / seconds if form == "summed" else None
        ),
    )


def measure_gridmcmc(case: dict[str, Any], budget: float, seed: int) -> Run:
    """Independent calls of doubling length, while the budget lasts. Steps are from the longest.

    Effective samples are from a call that stops by default: longer ones keep too few draws.
    """
    curve: list[tuple[float, float]] = []
    seeds = np.random.default_rng(seed)

    def infer(**stopping: Any) -> gridmcmc.Posterior:
        seed = int(seeds.integers(2**32))
        with warnings.catch_warnings(action="ignore", category=gridmcmc.Notice):
            return gridmcmc.infer(
                case["examples"], noise=NOISE, threads=1, seed=seed, exact_help=False, **stopping
            )

    while not curve or sum(seconds for seconds, _ in curve) + 2 * curve[-1][0] <= budget:
        longest = infer(tolerance=0, max_steps=FIRST_STEPS * 2 ** len(curve))
        curve.append((longest.seconds, _error(dict(longest.templates), case)))

    usual = infer()
    draws = usual.to_arviz().posterior
    in_leading = draws["in_template"].reindex(template=[_leading(case)], fill_value=0)[..., 0]
    return Run(
        curve=sorted(curve),
        steps_per_second=(longest.diagnostics.steps or 0) / longest.seconds,
        template_ess_per_second=effective_samples(in_leading.values) / usual.seconds,
        score_ess_per_second=effective_samples(draws["log_score"].values) / usual.seconds,
    )


def effective_samples(draws: NDArray[Any]) -> float:
    """ArviZ's bulk figure for one chain, or for a chain a row. Constant chains have none."""
    import arviz

    chains = np.atleast_2d(draws)
    # Rounding keeps the order of a sum from telling equal scores apart.
    chains = chains[:, :: math.ceil(chains.shape[1] / MOST_DRAWS)].astype(float).round(9)
    if chains.shape[1] < 4 or not np.ptp(chains, axis=1).any():
        return 0.0
    return float(arviz.ess(chains))


def _leading(case: dict[str, Any]) -> str:
    return str(max(case["templates"], key=case["templates"].get))


def _error(masses: dict[str, float], case: dict[str, Any]) -> float:
    exact = case["templates"]
    return float(sum(abs(masses.get(name, 0) - exact.get(name, 0)) for name in masses | exact) / 2)
