"""Reasons not to trust the sampler, in words."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gridmcmc.errors import Interrupted
from gridmcmc.rules.engine import Search, Solved
from gridmcmc.stats.arrays import Floats, Mask

_UNLIKELY = 1e-3


def not_settled(found: Solved) -> str:
    rhat = f", and R-hat is {found.rhat:.2f}" * (found.rhat > 1.05)
    return (
        f"The sampler had not settled after {found.steps:,} steps. Standard errors reach "
        f"{found.errors.max(initial=0):.2g} in a chance and {found.log_evidence_errors.max():.2g} "
        f"in the log evidence{rhat}. Allow more steps, or a larger tolerance."
    )


def doubts_of(
    found: Solved, labels: Mask, noise: float, weights: Floats | float = 1.0
) -> list[str]:
    """The last of the chances are those of the labelled items, once all the labels are known."""
    if not found.converged:
        return [not_settled(found)]
    # Chains that agree may all have missed a rule. Then the rules that they did find fit badly.
    misses = np.abs(found.chances[len(found.chances) - len(labels) :] - labels)
    wrong, count = float(np.sum(weights * misses)), float(np.sum(weights * np.ones(len(labels))))
    if found.is_exact or wrong <= max(noise * count, 1):
        return []
    from scipy.special import betainc

    if betainc(wrong, count - wrong + 1, noise) > _UNLIKELY:
        return []
    return [
        f"The rules that were found get about {misses.sum():.0f} of the {len(labels)} labels "
        f"wrong, where a noise of {noise:g} explains about {noise * len(labels):.0f}. The language "
        "may have no short rule for them, or the sampler missed it. Add primitives, raise the "
        "noise, or allow more steps."
    ]


def thoroughly(
    solve: Callable[[Search], Solved], doubts: Callable[[Solved], list[str]], search: Search
) -> Solved:
    """Spends all the steps after a bad fit, since a rule with no near misses is slow to find."""
    found = solve(search)
    if not (found.converged and doubts(found)):
        return found
    try:
        return solve(replace(search, least_steps=search.max_steps))
    except KeyboardInterrupt as stop:
        raise Interrupted(getattr(stop, "partial", found)) from None
