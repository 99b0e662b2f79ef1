"""Finding out whether a model's free parameters are only the prior weights of its hypotheses.

If they are, each hypothesis's likelihood cannot change with them, and need be asked for only once.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.special import logsumexp

from gridmcmc.grid.images.image import Images
from gridmcmc.grid.models.model import Model, evidences
from gridmcmc.grid.models.parameters import LinearForm, Slopes
from gridmcmc.grid.models.settings import Settings
from gridmcmc.stats.arrays import Floats
from gridmcmc.stats.parameters import Declared, Scale, Values

_ROUNDING = 1e-9
_NO_WEIGHT = 1e-100


def probed_form(
    model: Model, sets: Sequence[Images], free: Declared, settings: Settings
) -> LinearForm | None:
    """None unless the evidence is the mean of fixed likelihoods under the normalised weights."""
    if len(free) < 2 or any(entry.least != 0 or entry.most < 1 for entry in free.values()):
        return None

    def logs_at(weights: Iterable[float]) -> Floats:
        changed = model.with_parameters(dict(zip(free, map(float, weights), strict=False)))
        found = evidences(changed, sets, settings)
        return np.array([np.nan if any(errors) else value for value, *errors in found])

    def agree(ours: Floats, theirs: Floats) -> bool:
        return np.allclose(ours, theirs, rtol=0, atol=_ROUNDING)

    # Two draws from the prior must differ, and their shares, added and scaled, give their mean.
    ends = Scale(free).values(np.random.default_rng(0).standard_normal((2, len(free))))
    at_ends, ends = np.array([*map(logs_at, ends)]), ends / ends.sum(1, keepdims=True)
    if agree(*at_ends) or not agree(logs_at(ends.sum(0) / 3), np.logaddexp(*at_ends) - np.log(2)):
        return None
    table = np.transpose([logs_at(row / 2 + _NO_WEIGHT) for row in np.eye(len(free))])
    if not agree(logsumexp(table + np.log(ends)[:, np.newaxis], axis=2), at_ends):
        return None

    def weigh(values: Values) -> tuple[Floats, Slopes]:
        if not values:  # the last column is the model as it came
            return np.append(np.zeros(len(free)), 1), lambda _: {}
        shares = np.array([*(values[name] for name in free), 0])
        shares /= shares.sum()

        def slopes(gradient: Floats) -> Values:
            return dict(zip(free, (gradient - shares * gradient.sum()).tolist(), strict=False))

        return shares, slopes

    return LinearForm.from_table(np.column_stack([table, logs_at([])]), weigh)
