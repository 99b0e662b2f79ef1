"""The figures and tables of the grid paper, as far as they need no people."""

import time
from pathlib import Path

from gridmcmc import __version__
from gridmcmc.files.storage import PathLike, checked_path, strict_json, written_together
from gridmcmc.grid.models.catalogue import MODEL_NAMES, as_model
from gridmcmc.grid.models.large_grids import refuse_large
from gridmcmc.grid.models.settings import checked_noise
from gridmcmc.grid.trials.builder import DEFAULT_WAYS, build_trials
from gridmcmc.grid.trials.classification import RULES
from gridmcmc.grid.trials.stimuli import Stimuli, as_stimuli, check_not_stimuli
from gridmcmc.options import Progress, checked_progress, one_of, thread_count
from gridmcmc.reproduce.grid_results import GridReproduction, compute_findings
from gridmcmc.study.report.folder import FORMATS, Folder

NO_PEOPLE = "There are no human columns: the paper's responses are not public."


def reproduce_grid(
    out: PathLike,
    *,
    stimuli: Stimuli | PathLike | None = None,
    ways: int = DEFAULT_WAYS,
    rule: str = "ratio",
    noise: float = 0.0,
    figure_format: str = "pdf",
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> GridReproduction:
    """Write the grid paper's figures and tables.

    The files arrive together at the end, so Ctrl-C or a full disk leaves the folder as it was.

    Args:
        out: The folder. Earlier files of the same names are replaced.
        stimuli: A Stimuli or a file of them. By default, the built-in set.
        ways: How many queries a trial has.
        rule: The read-out, "ratio" or "predictive".
        noise: For the trials. Above 0 every model answers every trial, but the program and chunk
            models need MCMC, which is far slower. The program table is always free of noise.
        figure_format: "pdf", "svg" or "png".
        seed: For the trials, the samples and MCMC.
        threads: By default, all cores. They do not change the result.
        progress: Called now and then with (task, done, total).

    Returns:
        The files, and the two tables of pairs.

    Example:
        >>> result = gridmcmc.reproduce_grid("results")  # doctest: +SKIP
        >>> result.hellinger["program", "pixel"].mean  # doctest: +SKIP
    """
    started = time.perf_counter()
    source, stimuli = stimuli, as_stimuli(stimuli)
    refuse_large(stimuli.concepts[0].learn[0].grid, "the program model", ", in `gridmcmc trials`")
    for name in ("stimuli.csv", "trials.json"):
        check_not_stimuli(checked_path(out) / name, source)
    noise, threads = checked_noise(noise), thread_count(threads)
    rule = one_of("rule", rule, RULES)
    figure_format = one_of("the figure format", figure_format, FORMATS)
    progress = checked_progress(progress)
    trials = build_trials(stimuli, ways=ways, seed=seed, progress=progress)
    method = f"Read-out: {rule}. Noise: {noise:g}. Seed: {seed}."
    notes = (
        stimuli.source,
        NO_PEOPLE,
        method,
        "Each pair is compared on the trials that both answer.",
    )
    models = {name: as_model(name).to_dict() for name in MODEL_NAMES}
    with written_together(out) as draft:
        from gridmcmc.reproduce.grid_files import write_findings

        folder = Folder(draft, figure_format)
        findings = compute_findings(stimuli, trials, rule, noise, seed, threads, progress)
        write_findings(folder, findings, notes, f"{method} {NO_PEOPLE}", progress)
        folder.notes(
            [*notes, f"Made by gridmcmc {__version__}, with:", *map(strict_json, models.values())]
        )
    return GridReproduction(
        files=tuple(Path(out, path.name) for path in folder.written),
        agreement=findings.agreement,
        hellinger=findings.hellinger,
        unanswered={
            model: tuple(e.trial.id for e in findings.answers if e.probabilities[model] is None)
            for model in MODEL_NAMES
        },
        notes=notes,
        seconds=time.perf_counter() - started,
        models=models,
    )
