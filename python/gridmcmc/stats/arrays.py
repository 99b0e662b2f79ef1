"""The arrays that scores are made of."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]

# Sums of log likelihoods that are closer than this differ only by rounding.
TIE = 1e-7


def sum_by(indices: NDArray[Any], terms: Floats, size: int = 0) -> Floats:
    return np.asarray(np.bincount(indices, terms, size), float)


def ranks(*columns: Integers) -> Integers:
    """Each row's place among the distinct rows, in order."""
    found = np.zeros(len(columns[0]), int)
    for column in columns:
        found = np.unique(found * (np.ptp(column) + 1) + column, return_inverse=True)[1]
    return found
