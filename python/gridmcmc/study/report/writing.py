"""A comparison's folder: the report, with its tables and figures beside it."""

import io
import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gridmcmc.files.storage import PathLike, written_together
from gridmcmc.options import Progress, checked_progress, one_of
from gridmcmc.study.arguments import require
from gridmcmc.study.comparison import Comparison, group_label, observed_shares
from gridmcmc.study.intervals import MEASURES, StudyEstimate
from gridmcmc.study.metrics import hellinger
from gridmcmc.study.predictions import CEILING, Predictions, candidates
from gridmcmc.study.report.folder import FORMATS, Folder, paged
from gridmcmc.study.report.page import report_page
from gridmcmc.study.report.text import GUESSING, SIMULATED, notes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PREDICTIONS_FILE = "predictions.csv"
REPORT_FILE = "report.html"
# The names in the folder that a file of responses might have too.
PLAIN_NAMES = ("scores.csv", "fits.csv", "notes.txt", PREDICTIONS_FILE)

_TRIALS_PER_PAGE = 6
# A page of trials adds about half a megabyte.
_PAGES_IN_REPORT = 20
_ENDS = ("participants_low", "participants_high", "concepts_low", "concepts_high")


def write_report(
    comparison: Comparison,
    out: PathLike,
    *,
    figure_format: str = "svg",
    progress: Progress | None = None,
) -> tuple[Path, ...]:
    """Write report.html, CSV tables and figures to the folder `out`, over any of those names.

    Nothing is replaced until every file is ready, so a failure leaves an earlier report whole.

    Args:
        figure_format: Of the figures beside the report: "svg", "pdf" or "png".

    Returns:
        The files that were written.
    """
    require("comparison", comparison, Comparison, "from `compare_models`")
    figure_format = one_of("the figure format", figure_format, FORMATS)
    report = checked_progress(progress)
    pages = paged("all-trials", range(len(comparison.predictions.trials)), _TRIALS_PER_PAGE)
    with written_together(out) as draft:
        folder = Folder(draft, figure_format)
        comparison.predictions.save(draft / PREDICTIONS_FILE)
        _write_tables(folder, comparison)
        folder.notes([SIMULATED] * comparison.simulated + list(notes(comparison)))
        report("Drawing the scores", 0, 0)
        figures = {
            name: _save(folder, comparison, name, figure) for name, figure in _figures(comparison)
        }
        shown = []
        for done, (name, indices) in enumerate(pages):
            report("Drawing pages of trials", done, len(pages))
            page = _save(folder, comparison, name, _bars(comparison, indices))
            shown += [page] * (done < _PAGES_IN_REPORT)
        folder.text(REPORT_FILE, report_page(comparison, figures, shown, len(pages) - len(shown)))
    return tuple(Path(out, name) for name in [PREDICTIONS_FILE, *(p.name for p in folder.written)])


def _write_tables(folder: Folder, comparison: Comparison) -> None:
    def table(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        folder.table(name, ["simulated", *header], ((comparison.simulated, *row) for row in rows))

    gaps = ["minus_best", *(f"minus_best_{end}" for end in _ENDS)]
    header = ["condition", "model", "measure", "value", *_ENDS, *gaps]
    table("scores", header, _score_rows(comparison))
    table(
        "fits",
        ["condition", "model", "lapse", "temperature", "best"],
        (
            (condition, model, score.lapse, score.temperature, model == result.best)
            for condition, result in comparison.conditions.items()
            for model, score in result.scores.items()
        ),
    )
    both = {"table1-agreement": comparison.agreement, "table2-hellinger": comparison.hellinger}
    for name, pairs in both.items():
        table(name, ["first", "second", "mean", "trials"], ((*p, *m) for p, m in pairs.items()))
    groups = [group_label(comparison, name) for name in comparison.conditions]
    models = [f"model: {name}" for name in comparison.predictions.probabilities]
    header = ["trial_id", "concept", "choice", "image", "is_target", *groups, *models]
    table("figure4-trials", header, _trial_rows(comparison))


def _score_rows(comparison: Comparison) -> Iterator[Sequence[object]]:
    def cells(estimate: StudyEstimate) -> list[float | None]:
        intervals = (estimate.over_participants, estimate.over_concepts)
        return [estimate.value, *(end for ends in intervals for end in ends or (None, None))]

    for (condition, result), measure in itertools.product(comparison.conditions.items(), MEASURES):
        for model, score in result.scores.items():
            values = cells(getattr(score, measure)) + cells(score.minus_best[measure])
            yield (condition, model, measure, *values)
        ceiling = getattr(result.ceiling, measure, None)
        yield (condition, CEILING, measure, ceiling, *[None] * (2 * len(_ENDS) + 1))


def _trial_rows(comparison: Comparison) -> Iterator[Sequence[object]]:
    for index, trial in enumerate(comparison.predictions.trials):
        columns: list[Sequence[float] | None]
        columns = [result.counts[index] for result in comparison.conditions.values()]
        columns += [rows[index] for rows in comparison.predictions.probabilities.values()]
        for query, image in enumerate(trial.queries):
            values = [None if column is None else column[query] for column in columns]
            yield (trial.id, trial.concept, query, image, query == trial.target, *values)


def _figures(comparison: Comparison) -> Iterator[tuple[str, "Figure"]]:
    from gridmcmc.study.report.pair_table import pair_table
    from gridmcmc.study.report.scores_figure import score_figure

    title, caption = "Share of trials with the same top choice", _caption(comparison)
    yield "scores", score_figure(comparison)
    yield "table1-agreement", pair_table(comparison.agreement, title, caption)
    yield "table2-hellinger", pair_table(comparison.hellinger, "Mean Hellinger distance", caption)
    yield "figure4-trials", _bars(comparison, _most_disputed(comparison.predictions))


def _caption(comparison: Comparison) -> str:
    predictions = comparison.predictions
    return f"Read-out: {predictions.rule}. Noise: {predictions.noise:g}. {GUESSING}"


def _bars(comparison: Comparison, indices: Sequence[int]) -> "Figure":
    from gridmcmc.study.report.trial_bars import trial_bars

    everything = {**observed_shares(comparison), **comparison.predictions.probabilities}
    series = {name: [rows[i] for i in indices] for name, rows in everything.items()}
    trials = [comparison.predictions.trials[i] for i in indices]
    return trial_bars(trials, series, _caption(comparison))


def _most_disputed(predictions: Predictions) -> list[int]:
    models = candidates(predictions)
    dispute = np.zeros(len(predictions.trials))
    for first, second in itertools.combinations(predictions.probabilities, 2):
        dispute += hellinger(models[first], models[second])
    leading: dict[str, int] = {}
    for index in np.argsort(-dispute, kind="stable").tolist():
        leading.setdefault(predictions.trials[index].concept, index)
    return list(leading.values())[:_TRIALS_PER_PAGE]


def _save(folder: Folder, comparison: Comparison, name: str, figure: "Figure") -> bytes:
    """Write the figure, and return it as SVG for the page."""
    from gridmcmc.study.report.scores_figure import mark_simulated

    if comparison.simulated:
        mark_simulated(figure)
    path = folder.figure(name, figure)
    if folder.figure_format == "svg":
        return path.read_bytes()
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", metadata={"Date": None})
    return buffer.getvalue()
