"""A comparison's folder: the report, with its tables and figures beside it."""

import io
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gridmcmc.files.outputs import remove_result
from gridmcmc.files.storage import PathLike, envelope, strict_json, written_together
from gridmcmc.options import Progress, checked_progress, one_of, require
from gridmcmc.stats.distances import hellinger
from gridmcmc.stats.variation import variation_table
from gridmcmc.study.comparison.condition_result import ConditionResult
from gridmcmc.study.comparison.labels import distinct_labels
from gridmcmc.study.comparison.run import Comparison, groups_of, observed_shares, table_of
from gridmcmc.study.design.predictions import Predictions, candidates
from gridmcmc.study.report.folder import FORMATS, Folder, paged
from gridmcmc.study.report.page import report_page
from gridmcmc.study.report.text import GUESSING, SIMULATED, model_notes, notes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PREDICTIONS_FILE = "predictions.csv"
REPORT_FILE = "report.html"
# The names in the folder that a file of responses might have too.
PLAIN_NAMES = (
    *("scores.csv", "fits.csv", "participant-scores.csv", "varied.csv"),
    *("notes.txt", "models.json", PREDICTIONS_FILE),
)

_TABLE_FILES = {
    "scores": "scores",
    "fits": "fits",
    "participants": "participant-scores",
    "agreement": "table1-agreement",
    "hellinger": "table2-hellinger",
    "trials": "figure4-trials",
}
# A page of trials adds a few hundred kilobytes, or some megabytes if its images are large.
_PAGES_IN_REPORT, _BYTES_IN_REPORT = 20, 20_000_000


def write_report(
    comparison: Comparison,
    out: PathLike,
    *,
    figure_format: str = "svg",
    progress: Progress | None = None,
) -> tuple[Path, ...]:
    """Write report.html, with CSV tables and figures beside it.

    Files of the same names are replaced, but only once all the new ones are ready.

    Args:
        comparison: From `compare_models`.
        out: The folder to write to.
        figure_format: Of the figures beside the report: "svg", "pdf" or "png".
        progress: Called now and then with (task, done, total).

    Returns:
        The files that were written.

    Example:
        >>> trials = gridmcmc.build_trials(infer_concepts=False)[:1]
        >>> predictions = gridmcmc.predict_trials(trials, models=["pixel"])
        >>> choices = gridmcmc.simulate_choices(predictions, "pixel", participants=2)
        >>> comparison = gridmcmc.compare_models(choices, predictions, resamples=100)
        >>> gridmcmc.write_report(comparison, "report")[-1].name
        'report.html'
    """
    require("comparison", comparison, Comparison, "from `compare_models`")
    figure_format = one_of("the figure format", figure_format, FORMATS)
    report, predictions = checked_progress(progress), comparison.predictions
    pages = paged("all-trials", range(len(predictions.trials)), _trials_on_a_page(comparison))
    with written_together(out) as draft:
        folder = Folder(draft, figure_format)
        predictions.save(draft / PREDICTIONS_FILE)
        for table, name in _TABLE_FILES.items():
            folder.table(name, *table_of(comparison, table))
        if comparison.variations:
            folder.table("varied", *variation_table(comparison.variations))
        folder.notes(
            [*[SIMULATED] * comparison.simulated, *notes(comparison), *model_notes(predictions)]
        )
        folder.text("models.json", _record_of_models(comparison))
        report("Drawing the scores", 0, 0)
        figures = {name: [_save(folder, name, figure)] for name, figure in _figures(comparison)}
        figures["scores"] = _scores_in_pages(comparison) or figures["scores"]
        figures["all-trials"], size = [], 0
        for done, (name, indices) in enumerate(pages):
            report("Drawing pages of trials", done, len(pages))
            page = _save(folder, name, _bars(comparison, indices))
            figures["all-trials"] += [page] * (done < _PAGES_IN_REPORT and size < _BYTES_IN_REPORT)
            size += len(page)
        more = len(pages) - len(figures["all-trials"])
        folder.text(REPORT_FILE, report_page(comparison, figures, more))
    if not comparison.variations:
        remove_result(Path(out, "varied.csv"), "settled")
    return tuple(Path(out, name) for name in [PREDICTIONS_FILE, *(p.name for p in folder.written)])


def _record_of_models(comparison: Comparison) -> str:
    predictions = comparison.predictions
    record = {
        **envelope("report-models", 1),
        "gridmcmc_version": comparison.gridmcmc_version,
        "rule": predictions.rule,
        "noise": predictions.noise,
        "methods": predictions.methods,
        "model_settings": predictions.settings,
    }
    return strict_json(record, indent=1) + "\n"


def _figures(comparison: Comparison) -> Iterator[tuple[str, "Figure"]]:
    from gridmcmc.study.comparison.scores_figure import score_figure
    from gridmcmc.study.report.pair_table import pair_table

    tables = {
        "table1-agreement": (comparison.agreement, "Share of trials with the same top choice"),
        "table2-hellinger": (comparison.hellinger, "Mean Hellinger distance (0 is identical)"),
    }
    yield "scores", _marked(comparison, score_figure(_headed_groups(comparison)))
    for name, (pairs, title) in tables.items():
        yield name, _marked(comparison, pair_table(pairs, title, _caption(comparison)))
    disputed = _most_disputed(comparison.predictions)[: _trials_on_a_page(comparison)]
    yield "figure4-trials", _bars(comparison, disputed)


def _headed_groups(comparison: Comparison) -> dict[str, ConditionResult]:
    groups = groups_of(comparison)
    return {label: groups[name] for name, label in distinct_labels(groups, 100).items()}


def _scores_in_pages(comparison: Comparison) -> list[bytes]:
    """The figure of the scores in parts, if it is too tall to be printed whole."""
    from gridmcmc.study.comparison.scores_figure import conditions_on_a_page, score_figure

    size = conditions_on_a_page(len(comparison.predictions.probabilities))
    parts = paged("", list(_headed_groups(comparison).items()), size)
    if len(parts) == 1:
        return []
    return [_as_svg(_marked(comparison, score_figure(dict(part)))) for _, part in parts]


def _trials_on_a_page(comparison: Comparison) -> int:
    from gridmcmc.study.report.trial_bars import trials_on_a_page

    return trials_on_a_page(len(comparison.conditions) + len(comparison.predictions.probabilities))


def _caption(comparison: Comparison) -> str:
    predictions = comparison.predictions
    return f"Rule: {predictions.rule}. Noise: {predictions.noise:g}. {GUESSING}"


def _bars(comparison: Comparison, indices: Sequence[int]) -> "Figure":
    from gridmcmc.study.report.trial_bars import trial_bars

    everything = {**observed_shares(comparison), **comparison.predictions.probabilities}
    series = {name: [rows[i] for i in indices] for name, rows in everything.items()}
    trials = [comparison.predictions.trials[i] for i in indices]
    return _marked(comparison, trial_bars(trials, series, _caption(comparison)))


def _most_disputed(predictions: Predictions) -> list[int]:
    models = candidates(predictions)
    dispute = np.zeros(len(predictions.trials))
    for first, second in itertools.combinations(predictions.probabilities, 2):
        dispute += hellinger(models[first], models[second])
    leading: dict[str, int] = {}
    for index in np.argsort(-dispute, kind="stable").tolist():
        leading.setdefault(predictions.trials[index].concept, index)
    return list(leading.values())


def _marked(comparison: Comparison, figure: "Figure") -> "Figure":
    from gridmcmc.study.comparison.scores_figure import add_banner

    if comparison.simulated:
        add_banner(figure, SIMULATED)
    return figure


def _save(folder: Folder, name: str, figure: "Figure") -> bytes:
    """Write the figure, and return it as SVG for the page."""
    path = folder.figure(name, figure)
    return path.read_bytes() if folder.figure_format == "svg" else _as_svg(figure)


def _as_svg(figure: "Figure") -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", metadata={"Date": None})
    return buffer.getvalue()
