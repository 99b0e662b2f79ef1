"""What networks learn from and are scored on: examples, and the numbers that go with them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gridmcmc.errors import InputError
from gridmcmc.number.fitting.survey import PAPER_N, Survey
from gridmcmc.number.models.named_spaces import named_space
from gridmcmc.number.models.network import NumberNetwork
from gridmcmc.stats.arrays import Floats

_GROUND_TRUTH_ROWS = 1024
# The paper's Table 1 shows three examples of its two concepts below this size, and else four.
_SMALL_CONCEPT = 10


@dataclass(frozen=True, eq=False)
class Observations:
    """Rows of examples and positive elements. Rows with equal examples share one evaluation.

    Attributes:
        sets: The distinct sets of examples.
        cells: For each positive element, its place in a flat table of (sets, n).
        rows: For each positive element, the row that it came from, in rising order.
    """

    n: int
    sets: tuple[tuple[int, ...], ...]
    cells: NDArray[np.intp]
    rows: NDArray[np.intp]

    @classmethod
    def of(cls, rows: Iterable[tuple[Iterable[int], Collection[int]]], n: int) -> "Observations":
        places: dict[tuple[int, ...], int] = {}
        cells, origins = [], []
        for row, (examples, numbers) in enumerate(pair for pair in rows if pair[1]):
            place = places.setdefault(tuple(sorted(examples)), len(places))
            cells += [place * n + number - 1 for number in numbers]
            origins += [row] * len(numbers)
        if not cells:
            raise InputError("there is no answer to learn from or to score. Give the whole survey.")
        return cls(n, tuple(places), np.array(cells), np.array(origins))

    @property
    def row_count(self) -> int:
        return int(self.rows[-1]) + 1

    def targets(self, batch: NDArray[np.int64] | None = None) -> Floats:
        """Each cell's share of the positive elements, in all rows or in a batch of row numbers."""
        repeats = None if batch is None else np.bincount(batch, None, self.row_count)[self.rows]
        counts = np.bincount(self.cells, repeats, len(self.sets) * self.n)
        return np.asarray(counts / counts.sum()).reshape(-1, self.n)

    def loss(self, network: NumberNetwork) -> float:
        """The paper's loss: the mean of -ln f over all positive elements."""
        return -float(np.vdot(self.targets(), network._log_distributions(self.sets)))


def paper_concepts() -> dict[str, tuple[int, ...]]:
    return {concept.name: concept.members for concept in named_space("mao").hypotheses()}


def ground_truth(seed: int) -> Observations:
    """Draws spread evenly over the paper's concepts. The target is the whole concept."""
    generator = np.random.default_rng([seed, 0])
    concepts = list(paper_concepts().values())
    rows = []
    for row in range(_GROUND_TRUTH_ROWS):
        concept = concepts[row % len(concepts)]
        size = 3 if len(concept) < _SMALL_CONCEPT else 4
        rows.append((generator.choice(concept, size, replace=False).tolist(), concept))
    return Observations.of(rows, PAPER_N)


def human_answers(survey: Survey) -> Observations:
    return Observations.of(
        ((answer.prompt.examples, answer.numbers) for answer in survey.answers), survey.n
    )
