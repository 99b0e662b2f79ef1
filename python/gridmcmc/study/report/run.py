"""A whole comparison, from the trials and the choices to the report."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gridmcmc.errors import InputError
from gridmcmc.files.storage import PathLike, check_writable, checked_path, make_folder
from gridmcmc.grid.models.catalogue import MODEL_NAMES, ModelSources
from gridmcmc.grid.models.program.grammar import Grammar
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.options import Progress, one_of
from gridmcmc.stats.variation_plan import Vary
from gridmcmc.study.comparison.conditions import all_answers, checked_studies
from gridmcmc.study.comparison.run import (
    DEFAULT_RESAMPLES,
    Comparison,
    checked_resamples,
    compare_models,
)
from gridmcmc.study.comparison.varying import checked_variation
from gridmcmc.study.design.arguments import as_trials
from gridmcmc.study.design.choices import Choices
from gridmcmc.study.design.predictions import OwnModels, require_a_model
from gridmcmc.study.design.selection import HOLD_OUTS
from gridmcmc.study.design.unfinished_predictions import (
    predict_or_keep,
    tell_how_to_resume,
    unfinished,
)
from gridmcmc.study.report.folder import FORMATS
from gridmcmc.study.report.writing import PREDICTIONS_FILE, REPORT_FILE, write_report


@dataclass(frozen=True, kw_only=True)
class Report:
    """A comparison, and the folder that it was written to.

    Attributes:
        comparison: What was found.
        page: The file to open in a browser.
        files: All the files that were written.
        seconds: The time spent on the models' answers and on scoring them.
    """

    comparison: Comparison
    page: Path
    files: tuple[Path, ...]
    seconds: float

    def to_dict(self) -> dict[str, Any]:
        """What `gridmcmc compare --json` prints."""
        files = [str(path) for path in self.files]
        return {**self.comparison.to_dict(), "files": files, "seconds": self.seconds}


def run_comparison(
    choices: Choices,
    trials: TrialSet | PathLike,
    out: PathLike,
    *,
    models: ModelSources = MODEL_NAMES,
    own: OwnModels = (),
    grammar: Grammar | PathLike | None = None,
    method: str | None = None,
    rule: str = "ratio",
    noise: float = 0.0,
    hold_out: str = "participants",
    resamples: int = DEFAULT_RESAMPLES,
    vary: Vary = None,
    figure_format: str = "svg",
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Report:
    """Run `predict_trials`, `compare_models` and `write_report`, as `gridmcmc compare` does.

    If it is stopped, the answers of the models that had finished are in the folder's
    `unfinished-predictions.csv`. To resume, call it again with that file as `own`.

    Args:
        choices: From `read_choices` or `simulate_choices`.
        trials: The trials that were shown, or their file.
        out: The folder for the report.
        models: Names, files or models; as a dictionary, with labels. By default, the paper's four.
        own: Answers that are at hand, as for `predict_trials`. Their models are not run.
        grammar: For the model that is labelled "program".
        method: "exact", "mcmc" or "network". By default, exact wherever that can be done.
        rule: "ratio" or "predictive", as for `classify`.
        noise: The chance that a cell flips, under every model.
        hold_out: What the five folds divide: "participants" or "concepts".
        resamples: For the intervals over participants of the top-choice agreement.
        vary: As for `compare_models`.
        figure_format: Of the figures beside the report: "svg", "pdf" or "png".
        seed: For MCMC, those intervals and the noise ceiling.
        threads: By default, all cores.
        progress: Called now and then with (task, done, total).

    Returns:
        The `Report`.

    Example:
        >>> trials = gridmcmc.build_trials(infer_concepts=False)[:1]
        >>> rows = [{"participant": p, "trial_id": trials[0].id, "choice": 0} for p in "ab"]
        >>> choices = gridmcmc.read_choices(rows, trials)
        >>> report = gridmcmc.run_comparison(choices, trials, "report", models=["pixel"])
        >>> report.page.name, report.comparison.conditions["all"].answers
        ('report.html', 2)
    """
    # Refuse now, rather than after the models have run.
    trials, hold_out = as_trials(trials), one_of("hold_out", hold_out, HOLD_OUTS)
    one_of("the figure format", figure_format, FORMATS)
    checked_resamples(resamples)
    checked_variation(
        vary, all_answers(checked_studies(choices, trials, hold_out), trials, hold_out)
    )
    is_new = not os.path.lexists(checked_path(out))
    check_writable(saved := make_folder(out) / PREDICTIONS_FILE)

    started = time.perf_counter()
    options = {"grammar": grammar, "method": method, "rule": rule, "noise": noise, "seed": seed}
    try:
        predictions = predict_or_keep(
            trials, saved, models=models, own=own, threads=threads, progress=progress, **options
        )
    except InputError:
        if is_new:  # a model that is refused leaves nothing behind
            with suppress(OSError):
                saved.parent.rmdir()
        raise
    require_a_model(predictions)
    predictions.save(unfinished(saved))
    try:
        comparison = compare_models(
            choices,
            predictions,
            hold_out=hold_out,
            resamples=resamples,
            vary=vary,
            seed=seed,
            progress=progress,
        )
        seconds = time.perf_counter() - started
        files = write_report(comparison, out, figure_format=figure_format, progress=progress)
    except KeyboardInterrupt:
        tell_how_to_resume(saved)
        raise
    unfinished(saved).unlink(missing_ok=True)
    return Report(comparison=comparison, page=Path(out, REPORT_FILE), files=files, seconds=seconds)
