"""The figures and Table 3 of the number-game paper, retrained over several seeds."""

import time
from collections.abc import Callable
from dataclasses import asdict

from gridmcmc import __version__
from gridmcmc.errors import InputError, Interrupted, located, notify
from gridmcmc.extras import require_torch
from gridmcmc.files import datasets
from gridmcmc.files.frames import TableSource, source_name
from gridmcmc.files.storage import PathLike, strict_json
from gridmcmc.number.fitting.survey import read_survey
from gridmcmc.number.networks.observations import Observations, ground_truth, human_answers
from gridmcmc.number.networks.recipe import PAPER_DIMENSIONS, RECIPES, Recipe, checked_recipe
from gridmcmc.number.networks.training import train_side_by_side
from gridmcmc.options import Progress, checked_progress, checked_seed, one_of, whole_number
from gridmcmc.reproduce.number_results import NumberReproduction, Sweeps, compute_findings, spreads
from gridmcmc.study.report.folder import FORMATS, Folder

DEFAULT_SEEDS = 10
_GROUND_TRUTH_BARS = {
    "figure1c-12": (12,),
    "figure1d-12-16": (12, 16),
    "figure4-1-5-13": (1, 5, 13),
}
_HUMAN_BARS = {"figure2-human-12": (12,)}


def reproduce_number(
    out: PathLike,
    *,
    survey: "TableSource | None" = None,
    seeds: int = DEFAULT_SEEDS,
    seed: int = 0,
    steps: int | None = None,
    figure_format: str = "pdf",
    progress: Progress | None = None,
) -> NumberReproduction:
    """Write the number-game paper's figures and Table 3. This needs torch.

    Args:
        out: The folder. Earlier files of the same names are replaced.
        survey: The paper's survey, as a file or DataFrame. By default it is downloaded; failing
            that, Figure 2 and Table 3 are left out, with a Notice.
        seeds: How many times to train each network.
        seed: The first of those seeds.
        steps: By default the paper's 10,240.
        figure_format: "pdf", "svg" or "png".
        progress: Called now and then with (task, done, total).

    Returns:
        The files, and each measure by dimension.

    Raises:
        Interrupted: On Ctrl-C, with the files written so far as its `partial`.

    Example:
        >>> result = gridmcmc.reproduce_number("results", seeds=2)  # doctest: +SKIP
        >>> result.measures["training_loss"][5].mean  # doctest: +SKIP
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
        from gridmcmc.reproduce import number_files as files

        sweeps = _train(recipe, ground_truth, all_seeds, "ground truth", progress)
        truth = compute_findings(sweeps, [*_GROUND_TRUTH_BARS.values()], answers)
        measures = dict(truth.by_seed)
        files.write_ground_truth(folder, truth, all_seeds)
        for name, examples in _GROUND_TRUTH_BARS.items():
            files.write_bars(folder, name, truth.bars[examples], "ground truth")
        if answers:
            files.write_table3(folder, truth)
            sweeps = _train(recipe, lambda _: answers["sensible"], all_seeds, "answers", progress)
            human = compute_findings(sweeps, [*_HUMAN_BARS.values()], {})
            measures |= {f"human_{name}": values for name, values in human.by_seed.items()}
            for name, examples in _HUMAN_BARS.items():
                files.write_bars(folder, name, human.bars[examples], "human answers")
        files.write_by_seed(folder, measures, all_seeds)
        folder.notes(
            [*notes, f"Made by gridmcmc {__version__}, with:", strict_json(asdict(recipe))]
        )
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
        settings=asdict(recipe),
    )


def _answers(survey: "TableSource | None", notes: list[str]) -> dict[str, Observations]:
    if survey is None:
        try:
            survey = datasets.fetch("mao-survey")
        except InputError as error:
            notes.append(notify(f"Figure 2 and Table 3 need the survey, and are left out: {error}"))
            return {}
    whole = read_survey(survey)
    notes.append("The survey is by Jerry Mao and volunteers. Answers include their prompts.")
    with located(source_name(survey)):
        return {
            "sensible": human_answers(whole.sensible),
            "nonsense": human_answers(whole.nonsense),
        }


def _train(
    recipe: Recipe, data: Callable[[int], Observations], seeds: range, what: str, progress: Progress
) -> Sweeps:
    sweeps: Sweeps = []

    def overall(task: str, done: float, total: float) -> None:
        progress(f"{task} on {what}", len(sweeps) * total + done, len(seeds) * total)

    for seed in seeds:
        sweeps.append(train_side_by_side(recipe, data(seed), seed, overall))
    return sweeps
