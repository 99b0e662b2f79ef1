"""Everything that the number-game paper's figures show, computed before any is drawn."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gridmcmc import __version__
from gridmcmc.errors import Notice
from gridmcmc.files.frames import make_frame
from gridmcmc.number.models.prediction import predict
from gridmcmc.number.networks.agreement import SENSIBLE_SETS, mean_correlation
from gridmcmc.number.networks.observations import Observations
from gridmcmc.number.networks.recipe import PAPER_DIMENSIONS
from gridmcmc.number.networks.training import NumberTraining
from gridmcmc.stats.arrays import Floats

if TYPE_CHECKING:
    from pandas import DataFrame

PICTURED_DIMENSION = 5
# The sets on which networks are correlated with the Bayesian model, by the name of that measure.
_CORRELATED = {"r_prompts": SENSIBLE_SETS, "r_12": ((12,),), "r_12_16": ((12, 16),)}

Sweeps = list[list[NumberTraining]]  # by seed, then by dimension


class Spread(NamedTuple):
    """Over seeds. `deviation` is the standard deviation, or None for a single seed."""

    mean: float
    deviation: float | None


@dataclass(frozen=True, kw_only=True)
class NumberReproduction:
    """What `reproduce_number` wrote and found.

    Attributes:
        files: Everything that was written.
        measures: For each measure's name, its mean and deviation over seeds at each dimension.
        missing: The figures and tables that were left out for want of the survey.
        notes: How to read all this; also written to notes.txt.
        seconds: The time taken, drawing included.
        settings: The recipe of the networks.
        gridmcmc_version: The version that computed this.
    """

    files: tuple[Path, ...]
    measures: Mapping[str, Mapping[int, Spread]]
    missing: tuple[str, ...]
    notes: tuple[str, ...]
    seconds: float
    settings: Mapping[str, Any] = field(repr=False)
    gridmcmc_version: str = __version__

    def to_dict(self) -> dict[str, Any]:
        """What `gridmcmc reproduce number --json` prints."""
        measures = {
            name: [{"dimension": dimension, **value._asdict()} for dimension, value in row.items()]
            for name, row in self.measures.items()
        }
        return {**vars(self), "files": [str(path) for path in self.files], "measures": measures}

    def to_frame(self) -> "DataFrame":
        """The `measures`, with a row for each measure and dimension."""
        rows = [
            (name, dimension, *spread)
            for name, row in self.measures.items()
            for dimension, spread in row.items()
        ]
        return make_frame(["measure", "dimension", *Spread._fields], rows)


class Bars(NamedTuple):
    """Each model's answer to some examples, relative to its largest. None is no answer."""

    examples: tuple[int, ...]
    by_model: Mapping[str, Sequence[Spread] | None]


@dataclass(frozen=True, kw_only=True)
class NetworkFindings:
    """Of the networks that were trained on one kind of data."""

    by_seed: Mapping[str, Floats]  # for each measure, seeds by dimensions
    measures: Mapping[str, Sequence[Spread]]  # the same, summarized by dimension
    steps: Sequence[int]
    curves: Mapping[int, Sequence[Spread]]  # for each dimension, the loss after those steps
    bars: Mapping[tuple[int, ...], Bars]
    embeddings: Sequence[Mapping[str, Floats]]  # for each seed, at the pictured dimension


def compute_findings(
    sweeps: Sweeps, examples: Sequence[tuple[int, ...]], survey: Mapping[str, Observations]
) -> NetworkFindings:
    """There are bars for each of the `examples`, and a loss on each part of the `survey`."""
    by_seed = {
        "training_loss": np.array([[run.loss for run in sweep] for sweep in sweeps]),
        **{name: _each(sweeps, mean_correlation, sets) for name, sets in _CORRELATED.items()},
        **{f"{kind}_loss": _each(sweeps, answers.loss) for kind, answers in survey.items()},
    }
    # Step 0 has no place on a logarithmic axis.
    curves = np.array([[run.curve[1:] for run in sweep] for sweep in sweeps])[..., 1]
    # The axes of two seeds' embeddings have nothing to do with each other, so there is no mean.
    networks = [sweep[PAPER_DIMENSIONS.index(PICTURED_DIMENSION)].network for sweep in sweeps]
    return NetworkFindings(
        by_seed=by_seed,
        measures={name: spreads(values) for name, values in by_seed.items()},
        steps=[step for step, _ in sweeps[0][0].curve[1:]],
        curves=dict(zip(PAPER_DIMENSIONS, map(spreads, curves.swapaxes(0, 1)), strict=True)),
        bars={shown: _bars(sweeps, shown) for shown in examples},
        embeddings=[{"queries": network.queries, "keys": network.keys} for network in networks],
    )


def _bars(sweeps: Sweeps, examples: tuple[int, ...]) -> Bars:
    f = _each(sweeps, lambda network: network.probabilities(examples))
    relative = f / f.max(axis=-1, keepdims=True)
    with warnings.catch_warnings(action="ignore", category=Notice):  # the figure itself says so
        bayesian = predict(examples, "mao", noise=0).probabilities
    networks = {f"n = {n}": spreads(relative[:, i]) for i, n in enumerate(PAPER_DIMENSIONS)}
    exact = None if bayesian is None else spreads(np.array([bayesian]))
    return Bars(examples, {"Bayesian model": exact, **networks})


def _each(sweeps: Sweeps, measure: Callable[..., Any], *arguments: Any) -> Floats:
    """A measure of every network, as (seeds, dimensions, ...)."""
    return np.array([[measure(run.network, *arguments) for run in sweep] for sweep in sweeps])


def spreads(by_seed: Floats) -> list[Spread]:
    """One for each column of (seeds, columns)."""
    return [
        Spread(float(values.mean()), float(values.std(ddof=1)) if len(values) > 1 else None)
        for values in by_seed.T
    ]
