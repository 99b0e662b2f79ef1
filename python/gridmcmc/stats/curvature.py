"""How well the answers settle the parameters, by a normal approximation at the peak."""

import math
from collections.abc import Callable, Iterator
from statistics import NormalDist

import numpy as np

from gridmcmc.stats.arrays import Floats, Integers
from gridmcmc.stats.estimates import FittedParameter
from gridmcmc.stats.likelihood import Likelihood, Task
from gridmcmc.stats.parameters import Scale

_DRAWS = 4000
_SETTLED = 0.5  # of the prior's spread
_Z = NormalDist().inv_cdf(0.975)


def observed(likelihood: Likelihood, point: Floats, has_people: bool = False) -> Floats:
    """The precision, by the gradient's changes. With people, the last grouping is theirs."""
    blocks = of_people(likelihood, point) if has_people else np.empty((0, 0, 0))
    shared = len(point) - len(blocks) * blocks.shape[1]
    precision = np.zeros((len(point), len(point)))
    precision[:shared] = _changes(likelihood, point, np.eye(shared, len(point)))
    precision[shared:, :shared] = precision[:shared, shared:].T
    places = np.arange(shared, len(point)).reshape(blocks.shape[:2])
    precision[places[:, :, None], places[:, None]] = blocks
    return (precision + precision.T) / 2


def of_people(likelihood: Likelihood, point: Floats) -> Floats:
    """Each person's own precision. Nobody's departures touch another's, so all move at once."""
    people = likelihood.task.groupings[-1]
    width = len(people.names)
    size = people.cells * width
    directions = np.zeros((width, len(point)))
    directions[:, -size:] = np.tile(np.eye(width), people.cells)
    blocks = _changes(likelihood, point, directions)[:, -size:].reshape(width, -1, width)
    return (blocks.transpose(1, 0, 2) + blocks.transpose(1, 2, 0)) / 2


def expected(likelihood: Likelihood, point: Floats) -> Floats:
    """The precision by Fisher's information, which needs no second differences, but whole menus."""
    logs, step = likelihood.logs(point), likelihood.task.scale.step
    counts = np.exp(logs) * likelihood.menus.over(np.add, likelihood.counts)
    moved = np.array([likelihood.logs(point + row) for row in step * np.eye(len(point))])
    slopes = (moved - logs) / step * np.sqrt(counts)
    return np.asarray(slopes @ slopes.T + np.eye(len(point)))


def root_of_inverse(precision: Floats) -> Floats:
    """The answers cannot make a direction less certain than the prior does."""
    strengths, directions = np.linalg.eigh(precision)
    return np.asarray(directions / np.sqrt(np.maximum(strengths, 1))[..., None, :])


def estimates(
    task: Task,
    point: Floats,
    precision: Floats,
    cells: Integers,
    seed: int,
    as_taken: Callable[[Floats], Floats] | None = None,
) -> Iterator[dict[str, FittedParameter]]:
    """The parameters of each row of cells. Intervals are symmetric on the log or logit scale.

    `as_taken` gives the values that the model makes of some, if it normalises them, say.
    """
    scale, root, rng = task.scale, root_of_inverse(precision), np.random.default_rng(seed)
    to_coordinates, width = task.to_coordinates(cells), len(task.scale.names)
    for first in range(0, len(cells) * width, width):
        rows = to_coordinates[first : first + width]
        centre, moves = rows @ point, rows @ root
        values = scale.values(centre)
        if as_taken is not None:
            nudged = [as_taken(scale.values(centre + row)) for row in scale.step * np.eye(width)]
            centre = scale.coordinates(values := as_taken(values))
            moves = (scale.coordinates(np.array(nudged)) - centre).T / scale.step @ moves
        errors = np.linalg.norm(moves, axis=1)
        table = np.array([values, *scale.values(centre + np.outer([-_Z, _Z], errors)), errors])
        if any(entry.group for entry in scale.declared.values()):
            factor = moves.T if len(point) == width else np.linalg.qr(moves.T, mode="r")
            draws = scale.values(centre + rng.standard_normal((_DRAWS, width)) @ factor)
            _as_shares(table, scale, draws)
        yield {
            name: FittedParameter(value, low, high, settled=error < _SETTLED)
            for name, (value, low, high, error) in zip(scale.names, table.T.tolist(), strict=True)
        }


def _as_shares(table: Floats, scale: Scale, draws: Floats) -> None:
    """Put each weight's share of its group in the table of values, ends and errors."""
    groups = np.array([entry.group or "" for entry in scale.declared.values()])
    for group in set(groups) - {""}:
        members = groups == group
        count, shares = members.sum(), draws[:, members] / draws[:, members].sum(1, keepdims=True)
        odds = np.log(shares) - np.log(shares @ (1 - np.eye(count)) + 1e-300)
        table[0, members] /= table[0, members].sum()
        table[1:3, members] = np.quantile(shares, [0.025, 0.975], axis=0)
        prior = scale.spreads[members] * math.sqrt(count / max(count - 1, 1))
        table[3, members] = odds.std(0) / prior


def _changes(likelihood: Likelihood, point: Floats, directions: Floats) -> Floats:
    step = likelihood.task.scale.step
    nudged = [likelihood.loss(point + step * direction)[1] for direction in directions]
    return np.asarray((np.array(nudged) - likelihood.loss(point)[1]) / step)
