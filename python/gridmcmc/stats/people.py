"""People who may each be of any of several kinds, such as the followers of different models."""

import numpy as np
from numpy.typing import NDArray

_FOLDS = 5
_EM_STEPS = 50


def held_out_population(log_likelihood: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each person's log likelihood under the shares of the kinds that fit the other folds.

    The argument is by person and kind.
    """
    people, kinds = log_likelihood.shape
    peak = log_likelihood.max(1)
    likelihood = np.exp(log_likelihood - peak[:, None])
    folds = np.arange(people) % _FOLDS
    is_training = folds != np.arange(_FOLDS)[:, None]
    shares = np.full((_FOLDS, kinds), 1 / kinds)
    for _ in range(_EM_STEPS):
        members = shares * ((is_training / (shares @ likelihood.T)) @ likelihood)
        members += 1 / kinds  # one more person, spread over all the kinds
        shares = members / members.sum(1, keepdims=True)
    held_out: NDArray[np.float64] = peak + np.log((shares[folds] * likelihood).sum(1))
    return held_out
