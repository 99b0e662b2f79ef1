"""The log evidence of all the sets, with its gradient, as weights and noise change.

Each way does the costly work once. The table serves sets of one image on a tiny grid, where noise
is a linear map on all images. Other sets are solved at a few levels of noise, and interpolated.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any, Protocol

import numpy as np
from scipy import sparse
from scipy.interpolate import CubicSpline
from scipy.special import expit, logit

from gridmcmc.grid.images.image import Grid, Image, Images, is_small
from gridmcmc.grid.models.hidden_cells import single_cells
from gridmcmc.grid.models.model import Model, by_method, own_models_in
from gridmcmc.grid.models.parameters import LinearForm
from gridmcmc.grid.models.settings import AUTO, Settings
from gridmcmc.stats.answering import IMPOSSIBLE
from gridmcmc.stats.arrays import Floats, sum_by
from gridmcmc.stats.parameters import Values

NOISE = "noise"
LEAST_NOISE, MOST_NOISE = 0.001, 0.45

_NOISE_LEVELS = np.array([LEAST_NOISE, 0.005, 0.02, 0.06, 0.14, 0.28, MOST_NOISE])
# A user's weighted sum could be asked at any noise, so its interpolation must not show.
# A large grid needs these too, since the error grows with the cells.
_FINE_LEVELS = expit(np.linspace(logit(LEAST_NOISE), logit(MOST_NOISE), 14))
_MOST_TABLE_CELLS = 16
_FEWEST_SETS_FOR_A_TABLE = 100
_STEP = 1e-6

# From a gradient in the log evidences to that in the values.
Backward = Callable[[Floats], dict[str, float]]


class Evidence(Protocol):
    forms: list[LinearForm]  # that it rests on

    def __call__(self, values: Values) -> tuple[Floats, Backward]:
        """`values` has the free parameters, and the noise whether it is free or not."""


def is_tiny(sets: Sequence[Images]) -> bool:
    grid = sets[0][0].grid
    has_few_cells = grid.rows * grid.columns <= _MOST_TABLE_CELLS
    return has_few_cells and all(len(images) == 1 and images[0].grid == grid for images in sets)


def by_grid(sets: Sequence[Images], places: Iterable[int]) -> list[list[int]]:
    """These places among the sets, split by the size of their images."""
    found: dict[Grid, list[int]] = {}
    for place in places:
        found.setdefault(sets[place][0].grid, []).append(place)
    return list(found.values())


def evidence_for(
    model: Model,
    sets: Sequence[Images],
    free: Sequence[str],
    noise: float | None,
    settings: Settings,
) -> Evidence | None:
    """`noise` is None if it is to be fitted. Gives None for a model that is no weighted sum."""

    def form_of(images: Sequence[Images], level: float) -> LinearForm | None:
        solve = partial(model.linear_form, images, free)
        return by_method(model, AUTO, replace(settings, noise=level), solve)

    is_worth_it = len(sets) >= _FEWEST_SETS_FOR_A_TABLE or not model.always_exact
    # With a table, drawings and their divisor share the errors of any sum over draws, which cancel.
    has_divisor = any(images[0].hidden == images[0].grid.all_cells for images in sets)
    if is_tiny(sets) and (noise != 0 or has_divisor) and is_worth_it and not own_models_in(model):
        grid = sets[0][0].grid
        if form := form_of([Images([image]) for image in _all_images(grid)], 0):
            return _Table(form, sets)
    parts: list[tuple[list[int], Evidence]] = []
    is_own_sum = free and own_models_in(model)
    for indices in by_grid(sets, range(len(sets))):
        some, forms = [sets[index] for index in indices], []
        levels = _NOISE_LEVELS if is_small(some[0][0].grid) and not is_own_sum else _FINE_LEVELS
        for level in levels.tolist() if noise is None else [noise]:
            if (form := form_of(some, level)) is None:
                return None
            forms.append(form)
        parts.append((indices, _Interpolated(forms, levels)))
    return _Joined(parts, len(sets))


class _Joined:
    def __init__(self, parts: list[tuple[list[int], Evidence]], count: int) -> None:
        self._parts, self._count = parts, count
        self.forms = [form for _, evidence in parts for form in evidence.forms]

    def __call__(self, values: Values) -> tuple[Floats, Backward]:
        logs, steps = np.empty(self._count), []
        for indices, evidence in self._parts:
            logs[indices], step = evidence(values)
            steps.append((indices, step))
        return logs, lambda gradient: _added([step(gradient[indices]) for indices, step in steps])


def _added(slopes: Sequence[Mapping[str, float]]) -> dict[str, float]:
    names = dict.fromkeys(name for part in slopes for name in part)
    return {name: sum(part.get(name, 0.0) for part in slopes) for name in names}


def _weighed(form: LinearForm, values: Values) -> tuple[Floats, Backward]:
    """The form's sums by distinct row, and the way back from a gradient in those sums."""
    weights, slopes = form.weigh({name: v for name, v in values.items() if name != NOISE})

    def backward(gradient: Floats) -> dict[str, float]:
        by_log = slopes(weights * (gradient @ form.matrix))
        return {name: slope / values[name] for name, slope in by_log.items()}

    return form.matrix @ weights, backward


def _logs(chances: Floats, log_scales: Any = 0) -> tuple[Floats, Floats]:
    """Logarithms, and their derivatives."""
    is_possible = chances > 0
    safe = np.where(is_possible, chances, 1)
    return np.where(is_possible, np.log(safe) + log_scales, IMPOSSIBLE), is_possible / safe


class _Interpolated:
    def __init__(self, forms: list[LinearForm], levels: Floats) -> None:
        self.forms = forms
        self._spline = CubicSpline(logit(levels), np.eye(len(levels)))

    def __call__(self, values: Values) -> tuple[Floats, Backward]:
        noise, shares, slopes = values[NOISE], np.ones(1), np.zeros(1)
        if len(self.forms) > 1:
            shares = self._spline(logit(noise))
            slopes = self._spline(logit(noise), 1) / (noise * (1 - noise))
        rows, steps = [], []
        for form in self.forms:
            sums, step = _weighed(form, values)
            logs, derivatives = _logs(sums, form.log_scales)
            rows.append(logs[form.rows])
            steps.append((form, derivatives, step))

        def backward(gradient: Floats) -> dict[str, float]:
            parts = [
                step(share * derivatives * sum_by(form.rows, gradient, len(derivatives)))
                for share, (form, derivatives, step) in zip(shares, steps, strict=True)
            ]
            return {**_added(parts), NOISE: float(slopes @ np.array(rows) @ gradient)}

        return shares @ np.array(rows), backward


class _Table:
    def __init__(self, form: LinearForm, sets: Sequence[Images]) -> None:
        self._form, self._scales = form, np.exp(form.log_scales)
        self.forms = [form]
        cells = single_cells(sets[0][0].grid.all_cells)
        self._cells = len(cells)
        columns = []
        for [image] in sets:
            numbers = np.array([sum(1 << i for i, cell in enumerate(cells) if cell & image.bits)])
            for index in (i for i, cell in enumerate(cells) if cell & image.hidden):
                numbers = np.append(numbers, numbers + (1 << index))
            columns.append(numbers)
        ends = np.cumsum([0, *map(len, columns)])
        shape = len(sets), 2**self._cells
        self._completions = sparse.csr_array(
            (np.ones(ends[-1]), np.concatenate(columns), ends), shape
        )

    def _flipped(self, table: Floats, noise: float) -> Floats:
        flip = np.array([[1 - noise, noise], [noise, 1 - noise]])
        for done in range(0, self._cells, 4):  # four cells at a time, which then move to the front
            four = reduce(np.kron, [flip] * min(4, self._cells - done))
            table = four @ table.reshape(-1, len(four)).T
        return table.ravel()

    def __call__(self, values: Values) -> tuple[Floats, Backward]:
        noise, rows = values[NOISE], self._form.rows
        sums, step = _weighed(self._form, values)
        clean = (sums * self._scales)[rows]
        noisy = self._flipped(clean, noise)
        logs, derivatives = _logs(self._completions @ noisy)

        def backward(gradient: Floats) -> dict[str, float]:
            by_image = (gradient * derivatives) @ self._completions
            by_row = sum_by(rows, self._flipped(by_image, noise), len(sums)) * self._scales
            change = (self._flipped(clean, noise + _STEP) - self._flipped(clean, noise - _STEP)) / 2
            return {**step(by_row), NOISE: float(by_image @ change) / _STEP}

        return logs, backward


def _all_images(grid: Grid) -> list[Image]:
    """Bit i of an image's number is its cell i."""
    boards = [0]
    for cell in single_cells(grid.all_cells):
        boards += [bits | cell for bits in boards]
    return [Image(grid, bits) for bits in boards]
