"""Whether a posterior's draws look like its examples, by a measure that the model does not use."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gridmcmc.grid.images.boards import cells_of
from gridmcmc.grid.images.image import Images
from gridmcmc.stats.arrays import Integers

DRAWS = 96
_FEWEST_EXAMPLES, _MOST_EXAMPLES = 3, 20
_PLACES = 1 << np.arange(9).reshape(3, 3)


def typicality(examples: Images, draws: Images, noise: float, seed: int) -> float | None:
    """The chance that an example is odder than a draw, to someone who saw the other examples.

    An image is odd by each 3x3 window that it has and they all lack, or lacks and they all have.
    The chance is a half if all come from one concept. None if too few examples are whole.
    """
    whole = sorted(image.bits for image in examples if not image.hidden)
    if (count := min(len(whole), _MOST_EXAMPLES)) < _FEWEST_EXAMPLES:
        return None
    rng = np.random.default_rng(seed)
    picked = [whole[i] for i in rng.choice(len(whole), count, replace=False)]
    cells = cells_of(picked + draws.bits, examples[0].grid) > 0
    cells[count:] ^= rng.random(cells[count:].shape) < noise
    windows = sliding_window_view(np.pad(cells, ((0, 0), (1, 1), (1, 1))), (3, 3), (1, 2))
    kinds = _window_kinds()[np.tensordot(windows, _PLACES)].reshape(len(cells), -1)
    has = np.array([np.bincount(row, minlength=512)[1:] > 0 for row in kinds], int)
    others = has[:count].sum(0) - has[:count]
    oddness = (others == 0) @ has.T + (others == count - 1) @ (1 - has.T)
    return float(np.mean(np.sign(oddness.diagonal()[:, None] - oddness[:, count:]) + 1) / 2)


@cache
def _window_kinds() -> Integers:
    """For each window as a number, the least of its orientations."""
    windows = np.arange(512)[:, None, None] & _PLACES > 0
    turned = [np.rot90(x, turns, (1, 2)) for x in (windows, windows.mT) for turns in range(4)]
    return np.asarray(np.tensordot(turned, _PLACES).min(0))
