"""Writing the number-game paper's figures and tables from finished results."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gridmcmc.number.fitting.survey import PAPER_N
from gridmcmc.number.models.pictures import heat_maps
from gridmcmc.number.networks.recipe import PAPER_DIMENSIONS
from gridmcmc.reproduce.number_figures import by_dimension, learning_curves, prediction_bars
from gridmcmc.reproduce.number_results import PICTURED_DIMENSION, Bars, NetworkFindings, Spread
from gridmcmc.stats.arrays import Floats
from gridmcmc.study.report.folder import Folder

# The paper's Table 3 as printed, by dimension. It is shown beside ours, and used for nothing else.
PUBLISHED = {
    "sensible": (3.564, 3.687, 3.671, 3.550, 3.662, 3.771),
    "nonsense": (3.643, 4.270, 4.767, 4.688, 5.088, 5.725),
}
_CORRELATIONS = {"the 21 sensible prompts": "r_prompts", "{12}": "r_12", "{12, 16}": "r_12_16"}


def write_ground_truth(folder: Folder, findings: NetworkFindings, seeds: range) -> None:
    name = "figure1a-learning-curves"
    folder.figure(name, learning_curves(findings.steps, findings.curves, "Trained on ground truth"))
    _write_spreads(folder, name, ["dimension", "step"], findings.steps, findings.curves)

    series = {label: findings.measures[measure] for label, measure in _CORRELATIONS.items()}
    name = "figure1b-correlation"
    folder.figure(name, by_dimension(PAPER_DIMENSIONS, {"r with the Bayesian model": series}))
    _write_spreads(folder, name, ["examples", "dimension"], PAPER_DIMENSIONS, series)

    title = f"Trained on ground truth, n = {PICTURED_DIMENSION}, seed {seeds[0]}"
    folder.figure("figure3-embeddings", heat_maps(findings.embeddings[0], "dimension", title))
    rows = [
        (seed, kind, number + 1, dimension + 1, value)
        for seed, pair in zip(seeds, findings.embeddings, strict=True)
        for kind, table in pair.items()
        for (number, dimension), value in np.ndenumerate(table)
    ]
    folder.table("figure3-embeddings", ["seed", "table", "number", "dimension", "value"], rows)


def write_bars(folder: Folder, name: str, bars: Bars, trained_on: str) -> None:
    title = f"D = {{{', '.join(map(str, bars.examples))}}}, trained on {trained_on}"
    folder.figure(name, prediction_bars(*bars, title))
    _write_spreads(folder, name, ["model", "number"], range(1, PAPER_N + 1), bars.by_model)


def write_table3(folder: Folder, findings: NetworkFindings) -> None:
    ours = {kind: findings.measures[f"{kind}_loss"] for kind in PUBLISHED}
    panels = {
        f"loss on the {kind} prompts": {
            "ours": ours[kind],
            "published": [Spread(loss, None) for loss in theirs],
        }
        for kind, theirs in PUBLISHED.items()
    }
    folder.figure("table3-survey-loss", by_dimension(PAPER_DIMENSIONS, panels))
    rows = [
        (kind, dimension, *spread, published)
        for kind, theirs in PUBLISHED.items()
        for dimension, spread, published in zip(PAPER_DIMENSIONS, ours[kind], theirs, strict=True)
    ]
    header = ["prompts", "dimension", "mean", "deviation", "published"]
    folder.table("table3-survey-loss", header, rows)


def write_by_seed(folder: Folder, measures: Mapping[str, Floats], seeds: range) -> None:
    rows = [
        (name, dimension, seed, value)
        for name, by_seed in measures.items()
        for seed, row in zip(seeds, by_seed, strict=True)
        for dimension, value in zip(PAPER_DIMENSIONS, row, strict=True)
    ]
    folder.table("by-seed", ["measure", "dimension", "seed", "value"], rows)


def _write_spreads(
    folder: Folder,
    name: str,
    header: Sequence[str],
    at: Sequence[int],
    series: Mapping[Any, Sequence[Spread] | None],
) -> None:
    rows = [
        (label, place, *spread)
        for label, values in series.items()
        if values is not None
        for place, spread in zip(at, values, strict=True)
    ]
    folder.table(name, [*header, "mean", "deviation"], rows)
