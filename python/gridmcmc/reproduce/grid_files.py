"""Writing the grid paper's figures and tables from finished results."""

from collections.abc import Mapping, Sequence

from gridmcmc.grid.models.catalogue import MODEL_NAMES
from gridmcmc.grid.posteriors.posterior import Posterior
from gridmcmc.grid.trials.stimuli import Stimuli
from gridmcmc.options import Progress
from gridmcmc.reproduce.galleries import program_table, sample_sheet, stimulus_sheet
from gridmcmc.reproduce.grid_results import GridFindings, by_model
from gridmcmc.stats.distances import PAIR_COLUMNS
from gridmcmc.study.report.folder import Folder, paged
from gridmcmc.study.report.pair_table import pair_table
from gridmcmc.study.report.trial_bars import trial_bars

_TRIALS_PER_PAGE = 6
_CONCEPTS_PER_PAGE = 20


def write_findings(
    folder: Folder, findings: GridFindings, notes: Sequence[str], caption: str, progress: Progress
) -> None:
    """`notes` go under the two tables of pairs, and `caption` under the trials."""
    findings.trials.save(folder.path / "trials.json")
    folder.written.append(folder.path / "trials.json")
    _write_stimuli(folder, findings)
    _write_programs(folder, findings.posteriors)
    for name, title, pairs in (
        ("table1-agreement", "Share of trials with the same top choice", findings.agreement),
        ("table2-hellinger", "Mean Hellinger distance", findings.hellinger),
    ):
        folder.figure(name, pair_table(pairs, title, "\n".join(notes)))
        folder.table(name, PAIR_COLUMNS, [(*pair, *mean) for pair, mean in pairs.items()])
    _write_answers(folder, findings, caption, progress)


def _write_stimuli(folder: Folder, findings: GridFindings) -> None:
    stimuli, samples = findings.stimuli, findings.samples
    for name, concepts in paged("stimuli", stimuli.concepts, _CONCEPTS_PER_PAGE):
        folder.figure(name, stimulus_sheet(Stimuli(tuple(concepts), stimuli.source)))
    folder.table(
        "stimuli",
        ["concept", "role", "image"],
        [
            (concept.name, role, image)
            for concept in stimuli
            for role, images in (("learn", concept.learn), ("test", concept.test))
            for image in images
        ],
    )
    folder.figure("samples", sample_sheet(samples))
    folder.table(
        "samples",
        ["model", "concept", "description", "image"],
        [
            (model, number, description, image)
            for model, drawn in samples.items()
            for number, (description, images) in enumerate(drawn, 1)
            for image in images
        ],
    )


def _write_programs(folder: Folder, posteriors: Mapping[str, Posterior]) -> None:
    for name, page in paged("table3-programs", list(posteriors.items()), _CONCEPTS_PER_PAGE):
        folder.figure(name, program_table(dict(page)))
    rows: list[Sequence[object]] = []
    for name, posterior in posteriors.items():
        if not posterior.programs:
            rows.append((name, *[None] * 6))
            continue
        best = posterior.concepts[0]
        shared = (best.program, best.mass, " ".join(posterior.samples.texts()))
        for rank, found in enumerate(posterior.programs, 1):
            rows.append((name, rank, found.program, found.log_posterior, *shared))
    header = ["concept", "rank", "program", "log_posterior", "leading_concept", "mass", "samples"]
    folder.table("table3-programs", header, rows)


def _write_answers(
    folder: Folder, findings: GridFindings, caption: str, progress: Progress
) -> None:
    rows = []
    for entry in findings.answers:
        trial, flags = entry.trial, {flag.query: flag.kind for flag in entry.trial.flags}
        for i, query in enumerate(trial.queries):
            facts = (trial.concept, i, trial.query_concepts[i], query, i == trial.target)
            shares = [None if p is None else p[i] for p in entry.probabilities.values()]
            rows.append((trial.id, *facts, flags.get(i), entry.disagreement, *shares))
    header = ["trial", "concept", "query", "query_concept", "image", "is_target", "flag"]
    folder.table("figure4-trials", [*header, "disagreement", *MODEL_NAMES], rows)

    pages = [("figure4-trials", list(findings.most_telling[:_TRIALS_PER_PAGE]))]
    pages += paged("all-trials", findings.answers, _TRIALS_PER_PAGE)
    for done, (name, page) in enumerate(pages):
        progress("Drawing trials", done, len(pages))
        folder.figure(name, trial_bars([entry.trial for entry in page], by_model(page), caption))
