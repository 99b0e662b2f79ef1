"""Reasons not to trust the sampler, in words."""

import numpy as np

from gridmcmc.rules.engine import Solved
from gridmcmc.stats.arrays import Floats, Mask

_UNLIKELY = 1e-3


def not_settled(found: Solved) -> str:
    rhat = f", and R-hat is {found.rhat:.2f}" * (found.rhat > 1.05)
    return (
        f"The sampler had not settled after {found.steps:,} steps. Standard errors reach "
        f"{found.errors.max(initial=0):.2g} in a chance and {found.log_evidence_errors.max():.2g} "
        f"in the log evidence{rhat}. Allow more steps, or a larger tolerance."
    )


def is_misfit(chances: Floats, labels: Mask, noise: float) -> list[str]:
    """Chains that agree may all have missed a rule. Then the rules that they did find fit badly."""
    from scipy.special import betainc

    wrong = float(np.abs(chances - labels).sum())
    if wrong < 1 or betainc(wrong, len(labels) - wrong + 1, noise) > _UNLIKELY:
        return []
    return [
        f"The rules that were found get about {wrong:.0f} of the {len(labels)} labels wrong, "
        f"where a noise of {noise:g} explains about {noise * len(labels):.0f}. The language may "
        "have no short rule for them, or the sampler missed it. Add primitives, raise the noise, "
        "or allow more steps."
    ]
