"""Whether a posterior's draws look like its examples, by measures that the model does not use."""

from functools import cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from gridmcmc.grid.images.boards import cells_of
from gridmcmc.grid.images.image import Images
from gridmcmc.stats.arrays import Floats, Integers

Cells = NDArray[Any]

DRAWS = 96
_FEWEST_EXAMPLES, _MOST_EXAMPLES = 3, 20
_SIDE = 8  # of the picture to which an image's box is scaled
_PLACES = 1 << np.arange(9).reshape(3, 3)


def typicality(examples: Images, draws: Images, noise: float, seed: int) -> float | None:
    """The chance that an example is nearer to a draw than to another example.

    It is about a half if both come from one concept. None if too few examples are whole.
    """
    whole = sorted(image.bits for image in examples if not image.hidden)
    if (count := min(len(whole), _MOST_EXAMPLES)) < _FEWEST_EXAMPLES:
        return None
    rng = np.random.default_rng(seed)
    picked = rng.choice(np.array(whole, np.uint64), count, replace=False)
    cells = cells_of(np.append(picked, np.array(draws.bits, np.uint64)), examples[0].grid) > 0
    cells[count:] ^= rng.random(cells[count:].shape) < noise
    distances = np.add(_by_outline(cells, count), _by_texture(cells, count)).round(9)
    to_examples = distances[:, :count][~np.eye(count, dtype=bool)].reshape(count, 1, -1)
    return float(np.mean(np.sign(to_examples - distances[:, count:, None]) + 1) / 2)


def _orientations(pictures: Cells) -> list[Cells]:
    return [np.rot90(x, turns, (-2, -1)) for x in (pictures, pictures.mT) for turns in range(4)]


def _by_outline(cells: Cells, count: int) -> Floats:
    """The share of cells that differ once both boxes have one size, in the best orientation."""

    def lines(has_ink: Any) -> Integers:
        first, end = has_ink.argmax(1), has_ink.shape[1] - has_ink[:, ::-1].argmax(1)
        return np.asarray(
            first[:, None] + np.outer(end - first, np.arange(_SIDE) + 0.5) / _SIDE, int
        )

    rows, columns = lines(cells.any(2)), lines(cells.any(1))
    scaled = cells[np.arange(len(cells))[:, None, None], rows[:, :, None], columns[:, None]]
    turned = np.array(_orientations(scaled[:count]))
    return np.asarray((turned[:, :, None] != scaled).mean((3, 4)).min(0))


def _by_texture(cells: Cells, count: int) -> Floats:
    """The squared Hellinger distance between two images' windows of 3x3, in any orientation."""
    windows = sliding_window_view(np.pad(cells, ((0, 0), (2, 2), (2, 2))), (3, 3), (1, 2))
    kinds = _window_kinds()[np.tensordot(windows, _PLACES)].reshape(len(cells), -1)
    counts = np.array([np.bincount(row, minlength=512)[1:] for row in kinds])
    roots = np.sqrt(counts / np.maximum(counts.sum(1, keepdims=True), 1))
    return np.asarray(np.square(roots[:count, None] - roots).sum(2) / 2)


@cache
def _window_kinds() -> Integers:
    windows = np.arange(512)[:, None, None] & _PLACES > 0
    return np.asarray(np.tensordot(_orientations(windows), _PLACES).min(0))
