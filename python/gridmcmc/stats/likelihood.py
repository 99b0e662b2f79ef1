"""The likelihood of some answers under a model and a way of answering.

A *point* holds all that is fitted, each entry with a standard normal prior: a coordinate for each
parameter, and then, for each grouping, the departures of its cells from those.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gridmcmc.stats.answering import WayOfAnswering
from gridmcmc.stats.answers import Answers
from gridmcmc.stats.arrays import Floats, Integers, Mask, ranks, sum_by
from gridmcmc.stats.folds import HeldOut
from gridmcmc.stats.parameters import Scale
from gridmcmc.stats.predictors import Backward, Predictor

_SLACK = 0.01  # beyond a parameter's reach, for finite differences


class Grouping(NamedTuple):
    """Parameters that differ between cells, such as conditions."""

    cell: Integers  # of each answer
    cells: int
    names: Sequence[str]
    spread: float | Floats  # of a cell's departures, as a share of each parameter's prior


@dataclass(frozen=True)
class Task:
    answers: Answers
    predictor: Predictor
    answering: WayOfAnswering
    groupings: tuple[Grouping, ...] = ()
    # Where answers to one item are far from independent, a fit counts at most this many of them.
    most_per_item: float = math.inf
    tick: Callable[[], None] = lambda: None  # called at each step, and may raise to stop the fit

    @cached_property
    def scale(self) -> Scale:
        """The model's parameters, and then those of the way of answering."""
        own = self.predictor.scale
        return Scale({**own.declared, **self.answering.parameters}, own.step)

    @cached_property
    def parameter_at(self) -> Integers:
        """The parameter that each entry of a point belongs to."""
        tiled = [np.tile(self._places(g), g.cells) for g in self.groupings]
        return np.concatenate([np.arange(len(self.scale.names)), *tiled])

    def to_coordinates(self, cells: Integers) -> Any:
        """The sparse map from a point to the coordinates of these rows of cells, row after row.

        A row has a cell of each grouping, or -1 for no departure.
        """
        from scipy import sparse

        count, width = len(cells), len(self.scale.names)
        blocks = [sparse.kron(np.ones((count, 1)), sparse.eye_array(width))]
        for grouping, cell in zip(self.groupings, cells.T, strict=True):
            [rows] = np.nonzero(cell >= 0)
            ones = np.ones(len(rows)), (rows, cell[rows])
            places = sparse.eye_array(width, format="csc")[:, self._places(grouping)]
            members = sparse.coo_array(ones, (count, grouping.cells))
            blocks.append(sparse.kron(members, places * grouping.spread))
        return sparse.csr_array(sparse.hstack(blocks))

    def _places(self, grouping: Grouping) -> Integers:
        return np.array([self.scale.names.index(name) for name in grouping.names], int)


class Likelihood:
    """Of the answers that are `kept`. Each cell has its own copy of the menus that it answered."""

    def __init__(self, task: Task, kept: Mask | None = None) -> None:
        self.task, self._own = task, len(task.predictor.scale.names)
        kept = np.ones(len(task.answers.option), bool) if kept is None else kept
        answers = task.answers.where(kept)
        cells = np.array([g.cell[kept] for g in task.groupings], int).reshape(-1, kept.sum()).T
        cell = ranks(0 * answers.option, *cells.T)
        cells = cells[np.unique(cell, return_index=True)[1]]
        self._to_coordinates = task.to_coordinates(cells)
        self.menus, self.options = answers.menus.copied(answers.option, cell)
        of_menu = np.empty(len(self.menus.sizes), int)
        of_menu[self.menus.menu[self.options]] = cell
        self._cell, self._shape = of_menu[self.menus.menu], (len(cells), len(task.scale.names))

        most = task.most_per_item * (ranks(cell, answers.item).max() + 1)
        weights = answers.count * min(1, most / answers.count.sum())
        self.counts = sum_by(self.options, weights, len(self._cell))

        # Cells that differ only in how they answer share the model's predictions.
        of_model = [set(g.names) & set(task.predictor.scale.names) for g in task.groupings]
        part = ranks(np.zeros(len(cells), int), *cells.T[[*map(bool, of_model)]])
        order = np.argsort(part[self._cell], kind="stable")
        self._parts = np.split(order, np.bincount(part[self._cell]).cumsum()[:-1])
        self._predicted: tuple[bytes, Floats, list[Backward]] | None = None

    def logs(self, point: Floats) -> Floats:
        """Of each option."""
        return self._forward(point)[0]

    def scored(self, point: Floats) -> HeldOut:
        return HeldOut.of(self.menus, self.logs(point), self.options)

    def loss(self, point: Floats, through_model: bool = True) -> tuple[float, Floats]:
        """Minus the log posterior and its gradient, which may leave out the model's parameters."""
        logs, backward = self._forward(point)
        loss = float(point @ point / 2 - self.counts @ logs)
        return loss, point - self._to_coordinates.T @ backward(through_model).ravel()

    def _forward(self, point: Floats) -> tuple[Floats, Callable[[bool], Floats]]:
        self.task.tick()
        scale, cell = self.task.scale, self._cell
        summed = (self._to_coordinates @ point).reshape(self._shape)
        coordinates = summed.clip(-scale.reach - _SLACK, scale.reach + _SLACK)
        predictions, steps = self._predict(coordinates[:, : self._own])
        values, columns = scale.values(coordinates), range(self._own, self._shape[1])
        by_option = {scale.names[i]: values[cell if len(values) > 1 else 0, i] for i in columns}
        logs, through_answering = self.task.answering(self.menus, predictions, by_option)

        def backward(through_model: bool) -> Floats:
            by_prediction, slopes = through_answering(self.counts)
            gradient = np.zeros(self._shape)
            for i in columns:
                gradient[:, i] = sum_by(cell, slopes[scale.names[i]])
            gradient *= scale.slopes(values)
            if through_model:
                for part, step in zip(self._parts, steps, strict=True):
                    gradient[cell[part[0]], : self._own] = step(by_prediction[part])
            return np.asarray(gradient * (coordinates == summed))

        return logs, backward

    def _predict(self, coordinates: Floats) -> tuple[Floats, list[Backward]]:
        if self._predicted is None or self._predicted[0] != coordinates.tobytes():
            predictions, steps = np.empty(len(self._cell)), []
            for part in self._parts:
                own = coordinates[self._cell[part[0]]]
                predictions[part], step = self.task.predictor(own, self.menus.slots[part])
                steps.append(step)
            self._predicted = coordinates.tobytes(), predictions, steps
        return self._predicted[1:]
