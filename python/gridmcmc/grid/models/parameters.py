"""A model's evidence as a sum with weights, so that a fit solves each set of images once."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridmcmc.grid.images.boards import cells_of
from gridmcmc.grid.images.image import SMALL_SIDE, Image, Images
from gridmcmc.stats.arrays import Floats
from gridmcmc.stats.parameters import Parameter, Values

# From the gradient in the components' log weights to that in the parameters' logarithms.
Slopes = Callable[[Floats], Values]

_STEP = 1e-5


def weights_of(group: str, weights: Values, is_optional: bool = False) -> dict[str, Parameter]:
    """A weight of 0 has removed something, and stays. A weight by itself has nothing to fit."""
    live = {f"{group}.{name}": weight for name, weight in weights.items() if weight > 0}
    if len(live) < 2:
        return {}
    return {name: Parameter(w, 0, group=group, is_optional=is_optional) for name, w in live.items()}


@dataclass(frozen=True)
class LinearForm:
    """The evidence of some sets as a sum over components, of which only the weights are fitted.

    P(set i) is exp(log_scales[j]) * (matrix @ weights)[j], where j is rows[i].
    `gap` and `error` are the largest of any set's, and `capped` counts runs, as in `LogEstimate`.
    """

    matrix: Any  # a SciPy sparse array
    log_scales: Floats
    rows: NDArray[np.intp]
    weigh: Callable[[Values], tuple[Floats, Slopes]]
    gap: float = 0.0
    capped: int = 0
    error: float = 0.0

    @classmethod
    def from_logs(
        cls,
        logs: Floats,
        columns: Any,
        ends: Any,
        width: int,
        weigh: Callable[[Values], tuple[Floats, Slopes]],
    ) -> "LinearForm":
        """From the logarithms of the entries, row after row."""
        from scipy import sparse

        counts = np.diff(ends)
        scales = np.full(len(counts), -1e300)
        np.maximum.at(scales, np.repeat(np.arange(len(counts)), counts), logs)
        entries = np.exp(logs - np.repeat(scales, counts))
        matrix = sparse.csr_array((entries, columns, ends), (len(counts), width))
        matrix.eliminate_zeros()
        return cls(matrix, scales, np.arange(len(counts)), weigh)

    @classmethod
    def from_table(
        cls, logs: Floats, weigh: Callable[[Values], tuple[Floats, Slopes]]
    ) -> "LinearForm":
        count, width = logs.shape
        columns, ends = np.tile(np.arange(width), count), np.arange(count + 1) * width
        return cls.from_logs(logs.ravel(), columns, ends, width, weigh)

    @classmethod
    def constant(cls, log_evidences: Sequence[float]) -> "LinearForm":
        return cls.from_table(
            np.array(log_evidences)[:, None], lambda _: (np.ones(1), lambda _: {})
        )


def by_differences(
    log_weights: Callable[[Values], Floats],
) -> Callable[[Values], tuple[Floats, Slopes]]:
    """For weights that are cheap to compute."""

    def weigh(values: Values) -> tuple[Floats, Slopes]:
        here = log_weights(values)

        def slopes(gradient: Floats) -> Values:
            nudged = {name: {**values, name: v * math.exp(_STEP)} for name, v in values.items()}
            return {
                name: float(gradient @ (log_weights(v) - here)) / _STEP
                for name, v in nudged.items()
            }

        return np.exp(here), slopes

    return weigh


def once_for_mirror_images(
    sets: Sequence[Images],
    solve: Callable[[Sequence[Images]], LinearForm],
    by_diagonal: bool = False,
) -> LinearForm:
    """For a model that gives a single whole image the evidence of its mirror images.

    The mirrors are upright and level, or else the falling diagonal of a square grid.
    """
    if any(len(images) > 1 or images[0].hidden for images in sets):
        return solve(sets)
    grid = sets[0][0].grid
    cells = cells_of(np.array([images[0].bits for images in sets], np.uint64), grid) > 0
    places = np.uint64(1) << np.arange(SMALL_SIDE**2, dtype=np.uint64).reshape(
        SMALL_SIDE, SMALL_SIDE
    )
    places = places[: grid.rows, : grid.columns]
    views = [cells[:, ::down, ::right] for down in (1, -1) for right in (1, -1)]
    if by_diagonal:
        views = [cells, cells.swapaxes(1, 2)] if grid.rows == grid.columns else [cells]
    mirrored = [(view * places).sum((1, 2)) for view in views]
    distinct, rows = np.unique(np.min(mirrored, axis=0), return_inverse=True)
    form = solve([Images([Image(grid, bits)]) for bits in distinct.tolist()])
    return replace(form, rows=form.rows[rows])
