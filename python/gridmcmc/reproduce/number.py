"""The figures and Table 3 of the number-game paper, retrained over several seeds."""

import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from gridmcmc.errors import InputError, Interrupted, Notice, located, notify
from gridmcmc.extras import require_torch
from gridmcmc.files import datasets
from gridmcmc.files.storage import PathLike
from gridmcmc.number.fitting.survey import read_survey
from gridmcmc.number.hypotheses.bitsets import Reals
from gridmcmc.number.models.prediction import predict
from gridmcmc.number.networks.agreement import SENSIBLE_SETS, mean_correlation
from gridmcmc.number.networks.observations import Observations, ground_truth, human_answers
from gridmcmc.number.networks.recipe import PAPER_DIMENSIONS, RECIPES, Recipe, checked_recipe
from gridmcmc.number.networks.training import NumberTraining, train_side_by_side
from gridmcmc.options import Progress, checked_progress, checked_seed, one_of, whole_number
from gridmcmc.reproduce.number_results import NumberReproduction, spreads
from gridmcmc.study.report.folder import FORMATS, Folder

DEFAULT_SEEDS = 10
# The paper's Table 3 as printed, by dimension. It is shown beside ours, and used for nothing else.
PUBLISHED = {
    "sensible": (3.564, 3.687, 3.671, 3.550, 3.662, 3.771),
    "nonsense": (3.643, 4.270, 4.767, 4.688, 5.088, 5.725),
}
_CORRELATED = {"prompts": SENSIBLE_SETS, "12": ((12,),), "12_16": ((12, 16),)}
_CORRELATED_LABELS = ("the 21 sensible prompts", "{12}", "{12, 16}")
_PICTURED_DIMENSION = 5

_Sweeps = list[list[NumberTraining]]  # by seed, then by dimension


def reproduce_number(
    out: PathLike,
    *,
    survey: PathLike | None = None,
    seeds: int = DEFAULT_SEEDS,
    seed: int = 0,
    steps: int | None = None,
    figure_format: str = "pdf",
    progress: Progress | None = None,
) -> NumberReproduction:
    """Write the number-game paper's figures and Table 3 to `out`, over any of those names.

    Args:
        survey: The paper's survey file. By default it is downloaded; failing that, Figure 2 and
            Table 3 are left out, with a Notice.
        seeds: How many times to train each network, with the seeds from `seed` upward.
        steps: By default the paper's 10,240.
        figure_format: "pdf", "svg" or "png".

    Raises:
        Interrupted: On Ctrl-C, with the files written so far as its `partial`.
    """
    started = time.perf_counter()
    recipe = checked_recipe("paper", widths=PAPER_DIMENSIONS, steps=steps)
    first = checked_seed(seed)
    all_seeds = range(first, first + whole_number("seeds", seeds, 1, 1000))
    figure_format = one_of("the figure format", figure_format, FORMATS)
    progress = checked_progress(progress)
    require_torch()
    notes = [
        f"Seeds: {all_seeds[0]} to {all_seeds[-1]}. Steps: {recipe.steps:,} (the paper takes "
        f"{RECIPES['paper'].steps:,}). Spread is the standard deviation over seeds.",
        "A loss is the mean of -ln f over all positive elements. Uniform guessing scores 3.401.",
    ]
    answers = _answers(survey, notes)
    folder = Folder(out, figure_format)
    try:
        truth = _train(recipe, ground_truth, all_seeds, "ground truth", progress)
        measures = _write_ground_truth(folder, truth, all_seeds)
        if answers:
            measures |= _write_table3(folder, truth, answers)
            human = _train(recipe, lambda _: answers["sensible"], all_seeds, "answers", progress)
            _write_predictions(folder, "figure2-human-12", (12,), human, "human answers")
            measures |= {f"human_{name}": row for name, row in _fit(human).items()}
        rows = [
            (name, dimension, run, value)
            for name, by_seed in measures.items()
            for run, row in zip(all_seeds, by_seed, strict=True)
            for dimension, value in zip(PAPER_DIMENSIONS, row, strict=True)
        ]
        folder.table("by-seed", ["measure", "dimension", "seed", "value"], rows)
        folder.notes(notes)
    except KeyboardInterrupt:
        raise Interrupted(tuple(folder.written)) from None
    return NumberReproduction(
        files=tuple(folder.written),
        measures={
            name: dict(zip(PAPER_DIMENSIONS, spreads(by_seed), strict=True))
            for name, by_seed in measures.items()
        },
        missing=() if answers else ("figure2-human-12", "table3-survey-loss"),
        notes=tuple(notes),
        seconds=time.perf_counter() - started,
    )


def _answers(survey: PathLike | None, notes: list[str]) -> dict[str, Observations]:
    if survey is None:
        try:
            survey = datasets.fetch("mao-survey")
        except InputError as error:
            notes.append(notify(f"Figure 2 and Table 3 need the survey, and are left out: {error}"))
            return {}
    whole = read_survey(survey)
    notes.append("The survey is by Jerry Mao and volunteers. Answers include their prompts.")
    with located(survey):
        return {
            "sensible": human_answers(whole.sensible),
            "nonsense": human_answers(whole.nonsense),
        }


def _train(
    recipe: Recipe, data: Callable[[int], Observations], seeds: range, what: str, progress: Progress
) -> _Sweeps:
    sweeps: _Sweeps = []

    def overall(task: str, done: float, total: float) -> None:
        progress(f"{task} on {what}", len(sweeps) * total + done, len(seeds) * total)

    for seed in seeds:
        sweeps.append(train_side_by_side(recipe, data(seed), seed, overall))
    return sweeps


def _each(sweeps: _Sweeps, measure: Callable[..., Any], *arguments: Any) -> Reals:
    """A measure of every network, as (seeds, dimensions, ...)."""
    return np.array([[measure(run.network, *arguments) for run in sweep] for sweep in sweeps])


def _fit(sweeps: _Sweeps) -> dict[str, Reals]:
    return {
        "training_loss": np.array([[run.loss for run in sweep] for sweep in sweeps]),
        **{f"r_{name}": _each(sweeps, mean_correlation, s) for name, s in _CORRELATED.items()},
    }


def _write_spreads(
    folder: Folder, name: str, header: Sequence[str], at: Sequence[int], series: Mapping[Any, Any]
) -> None:
    rows = [
        (label, place, *spread)
        for label, by_seed in series.items()
        if by_seed is not None
        for place, spread in zip(at, spreads(by_seed), strict=True)
    ]
    folder.table(name, [*header, "mean", "deviation"], rows)


def _write_ground_truth(folder: Folder, sweeps: _Sweeps, seeds: range) -> dict[str, Reals]:
    from gridmcmc.number.models.pictures import heat_maps
    from gridmcmc.reproduce.number_figures import by_dimension, learning_curves

    # Step 0 has no place on a logarithmic axis.
    steps = [step for step, _ in sweeps[0][0].curve[1:]]
    curves = np.array([[run.curve[1:] for run in sweep] for sweep in sweeps])[..., 1]
    losses = dict(zip(PAPER_DIMENSIONS, curves.swapaxes(0, 1), strict=True))
    name = "figure1a-learning-curves"
    folder.figure(name, learning_curves(steps, losses, "Trained on ground truth"))
    _write_spreads(folder, name, ["dimension", "step"], steps, losses)

    fit = _fit(sweeps)
    series = dict(zip(_CORRELATED_LABELS, (fit[f"r_{key}"] for key in _CORRELATED), strict=True))
    name = "figure1b-correlation"
    folder.figure(name, by_dimension(PAPER_DIMENSIONS, {"r with the Bayesian model": series}))
    _write_spreads(folder, name, ["examples", "dimension"], PAPER_DIMENSIONS, series)

    _write_predictions(folder, "figure1c-12", (12,), sweeps, "ground truth")
    _write_predictions(folder, "figure1d-12-16", (12, 16), sweeps, "ground truth")
    _write_predictions(folder, "figure4-1-5-13", (1, 5, 13), sweeps, "ground truth")

    # The axes of two seeds' embeddings have nothing to do with each other, so there is no mean.
    networks = [sweep[PAPER_DIMENSIONS.index(_PICTURED_DIMENSION)].network for sweep in sweeps]
    tables = [{"queries": network.queries, "keys": network.keys} for network in networks]
    title = f"Trained on ground truth, n = {_PICTURED_DIMENSION}, seed {seeds[0]}"
    folder.figure("figure3-embeddings", heat_maps(tables[0], "dimension", title))
    rows = [
        (seed, kind, number + 1, dimension + 1, value)
        for seed, pair in zip(seeds, tables, strict=True)
        for kind, table in pair.items()
        for (number, dimension), value in np.ndenumerate(table)
    ]
    folder.table("figure3-embeddings", ["seed", "table", "number", "dimension", "value"], rows)
    return fit


def _write_predictions(
    folder: Folder, name: str, examples: tuple[int, ...], sweeps: _Sweeps, trained_on: str
) -> None:
    from gridmcmc.reproduce.number_figures import prediction_bars

    f = _each(sweeps, lambda network: network._distributions([examples])[0])
    relative = f / f.max(axis=-1, keepdims=True)
    with warnings.catch_warnings(action="ignore", category=Notice):  # the figure itself says so
        bayesian = predict(examples, "mao", noise=0).probabilities
    rows: dict[str, Reals | None] = {
        "Bayesian model": None if bayesian is None else np.array([bayesian]),
        **{f"n = {n}": relative[:, index] for index, n in enumerate(PAPER_DIMENSIONS)},
    }
    title = f"D = {{{', '.join(map(str, examples))}}}, trained on {trained_on}"
    folder.figure(name, prediction_bars(examples, rows, title))
    _write_spreads(folder, name, ["model", "number"], range(1, f.shape[-1] + 1), rows)


def _write_table3(
    folder: Folder, sweeps: _Sweeps, answers: Mapping[str, Observations]
) -> dict[str, Reals]:
    from gridmcmc.reproduce.number_figures import by_dimension

    losses = {kind: _each(sweeps, data.loss) for kind, data in answers.items()}
    panels = {
        f"loss on the {kind} prompts": {"ours": ours, "published": np.array([PUBLISHED[kind]])}
        for kind, ours in losses.items()
    }
    folder.figure("table3-survey-loss", by_dimension(PAPER_DIMENSIONS, panels))
    rows = [
        (kind, dimension, *spread, published)
        for kind, ours in losses.items()
        for dimension, spread, published in zip(
            PAPER_DIMENSIONS, spreads(ours), PUBLISHED[kind], strict=True
        )
    ]
    header = ["prompts", "dimension", "mean", "deviation", "published"]
    folder.table("table3-survey-loss", header, rows)
    return {f"{kind}_loss": ours for kind, ours in losses.items()}
