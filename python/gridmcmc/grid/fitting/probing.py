"""Finding out whether a model's free parameters are only the prior weights of its hypotheses.

If they are, each hypothesis's likelihood cannot change with them, and need be asked for only once.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import logsumexp

from gridmcmc.grid.images.image import Images
from gridmcmc.grid.models.model import Model, evidences
from gridmcmc.grid.models.parameters import LinearForm, Slopes
from gridmcmc.grid.models.settings import Settings
from gridmcmc.stats.arrays import Floats
from gridmcmc.stats.parameters import Declared, Values

_ROUNDING = 1e-9
_NO_WEIGHT = 1e-100


def probed_form(
    model: Model, sets: Sequence[Images], free: Declared, settings: Settings
) -> LinearForm | None:
    """None unless the evidence is the mean of fixed likelihoods under the normalised weights."""
    if len(free) < 2 or any(entry.least != 0 or entry.most < 1 for entry in free.values()):
        return None

    def logs_at(weights: Floats) -> Floats:
        changed = model.with_parameters(dict(zip(free, weights.tolist(), strict=True)))
        found = evidences(changed, sets, settings)
        return np.array([np.nan if any(errors) else value for value, *errors in found])

    def agree(ours: Floats, theirs: Floats) -> bool:
        return np.allclose(ours, theirs, rtol=0, atol=_ROUNDING)

    # This test stays among values that a fit might try, so no other model meets an extreme one.
    ends = np.random.default_rng(0).dirichlet([2] * len(free), 2)
    at_ends = np.array([logs_at(weights) for weights in ends])
    if not agree(logs_at(ends.sum(0) / 3), np.logaddexp(*at_ends) - np.log(2)):
        return None
    table = np.transpose([logs_at(row / 2 + _NO_WEIGHT) for row in np.eye(len(free))])
    if not agree(logsumexp(table + np.log(ends)[:, np.newaxis], axis=2), at_ends):
        return None

    def weigh(values: Values) -> tuple[Floats, Slopes]:
        shares = np.array([values.get(name, entry.value) for name, entry in free.items()])
        shares /= shares.sum()

        def slopes(gradient: Floats) -> Values:
            by_log = zip(free, (gradient - shares * gradient.sum()).tolist(), strict=True)
            return {name: slope for name, slope in by_log if name in values}

        return shares, slopes

    return LinearForm.from_table(table, weigh)
