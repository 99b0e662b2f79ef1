"""The figures and tables of the grid paper, as far as they need no people."""

import itertools
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gridmcmc.errors import brief, located
from gridmcmc.files.storage import PathLike, checked_path, written_together
from gridmcmc.grid.models.catalogue import MODEL_NAMES
from gridmcmc.grid.models.scoring import draw_concepts
from gridmcmc.grid.models.settings import checked_noise
from gridmcmc.grid.trials.builder import DEFAULT_WAYS, build_trials
from gridmcmc.grid.trials.classification import RULES
from gridmcmc.grid.trials.flags import exact_posterior
from gridmcmc.grid.trials.stimuli import Stimuli, as_stimuli, check_not_stimuli
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.options import Progress, checked_progress, one_of, thread_count
from gridmcmc.study.metrics import Average, Metric, average, hellinger, top_choice_agreement
from gridmcmc.study.ranking import RankedTrial, rank_trials
from gridmcmc.study.report.folder import FORMATS, Folder, paged

NO_PEOPLE = "There are no human columns: the paper's responses are not public."
_TRIALS_PER_PAGE = 6
_CONCEPTS_PER_PAGE = 20

Pairs = Mapping[tuple[str, str], Average]
_Series = dict[str, list[Sequence[float] | None]]


@dataclass(frozen=True, kw_only=True)
class GridReproduction:
    """What `reproduce_grid` wrote and found.

    Attributes:
        files: Everything that was written.
        agreement: For each pair of models, and each model and "target", the share of the same top
            choices and the number of trials that it is over.
        hellinger: Likewise the mean Hellinger distance, with "uniform" in place of "target".
        unanswered: For each model, the ids of the trials that it cannot answer.
        notes: How to read all this; also written to notes.txt.
    """

    files: tuple[Path, ...]
    agreement: Pairs
    hellinger: Pairs
    unanswered: Mapping[str, tuple[str, ...]]
    notes: tuple[str, ...]
    seconds: float

    def to_dict(self) -> dict[str, Any]:
        """What `gridmcmc reproduce grid --json` prints."""

        def records(pairs: Pairs) -> list[dict[str, Any]]:
            return [{"first": a, "second": b, **mean._asdict()} for (a, b), mean in pairs.items()]

        return {
            **vars(self),
            "files": [str(path) for path in self.files],
            "agreement": records(self.agreement),
            "hellinger": records(self.hellinger),
        }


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
    """Write the grid paper's figures and tables to the folder `out`, over any of those names.

    The files arrive together at the end, so Ctrl-C or a full disk leaves the folder as it was.

    Args:
        stimuli: A Stimuli or a file of them. By default, the built-in set.
        ways: How many queries a trial has.
        rule: The read-out, "ratio" or "predictive".
        noise: For the trials. Above 0 every model answers every trial, but the program and chunk
            models need MCMC, which is far slower. The program table is always free of noise.
        figure_format: "pdf", "svg" or "png".
        seed: For the trials, the samples and MCMC.
    """
    started = time.perf_counter()
    source, stimuli = stimuli, as_stimuli(stimuli)
    for name in ("stimuli.csv", "trials.json"):
        check_not_stimuli(checked_path(out) / name, source)
    noise, threads = checked_noise(noise), thread_count(threads)
    rule = one_of("rule", rule, RULES)
    figure_format = one_of("the figure format", figure_format, FORMATS)
    progress = checked_progress(progress)
    trials = build_trials(stimuli, ways=ways, seed=seed, progress=progress)
    with written_together(out) as draft:
        folder = Folder(draft, figure_format)
        trials.save(folder.path / "trials.json")
        folder.written.append(folder.path / "trials.json")
        _write_stimuli(folder, stimuli, seed)
        _write_programs(folder, stimuli, seed, threads, progress)
        ranked = rank_trials(
            trials, rule=rule, noise=noise, seed=seed, threads=threads, progress=progress
        )
        by_id = {entry.trial.id: entry for entry in ranked}
        entries = [by_id[trial.id] for trial in trials]
        method = f"Read-out: {rule}. Noise: {noise:g}. Seed: {seed}."
        notes = (
            stimuli.source,
            NO_PEOPLE,
            method,
            "Each pair is compared on the trials that both answer.",
        )
        agreement, distances = _write_comparisons(folder, trials, _series(entries), notes)
        _write_answers(folder, entries, ranked, f"{method} {NO_PEOPLE}", progress)
        folder.notes(notes)
    return GridReproduction(
        files=tuple(Path(out, path.name) for path in folder.written),
        agreement=agreement,
        hellinger=distances,
        unanswered={
            model: tuple(e.trial.id for e in entries if e.probabilities[model] is None)
            for model in MODEL_NAMES
        },
        notes=notes,
        seconds=time.perf_counter() - started,
    )


def _write_stimuli(folder: Folder, stimuli: Stimuli, seed: int) -> None:
    from gridmcmc.reproduce.galleries import sample_sheet, stimulus_sheet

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
    grid = stimuli.concepts[0].learn[0].grid
    samples = {model: draw_concepts(model, 6, 4, grid=grid, seed=seed) for model in MODEL_NAMES}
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


def _write_programs(
    folder: Folder, stimuli: Stimuli, seed: int, threads: int, progress: Progress
) -> None:
    from gridmcmc.reproduce.galleries import program_table

    posteriors = {}
    for done, concept in enumerate(stimuli):
        progress("Inferring programs", done, len(stimuli))
        with located(f"concept {brief(concept.name)}"):
            posteriors[concept.name] = exact_posterior(concept, seed, threads)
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


def _write_comparisons(
    folder: Folder, trials: TrialSet, series: _Series, notes: Sequence[str]
) -> tuple[Pairs, Pairs]:
    from gridmcmc.study.report.pair_table import pair_table

    def compare(name: str, title: str, metric: Metric, sides: _Series) -> Pairs:
        pairs = {
            (first, second): average(metric, sides[first], sides[second])
            for first, second in itertools.combinations(sides, 2)
        }
        folder.figure(name, pair_table(pairs, title, "\n".join(notes)))
        rows = [(*pair, *mean) for pair, mean in pairs.items()]
        folder.table(name, ["first", "second", "mean", "trials"], rows)
        return pairs

    target: _Series = {
        "target": [[float(i == t.target) for i in range(len(t.queries))] for t in trials]
    }
    uniform: _Series = {"uniform": [[1.0] * len(trial.queries) for trial in trials]}
    title = "Share of trials with the same top choice"
    return (
        compare("table1-agreement", title, top_choice_agreement, series | target),
        compare("table2-hellinger", "Mean Hellinger distance", hellinger, series | uniform),
    )


def _write_answers(
    folder: Folder,
    entries: Sequence[RankedTrial],
    ranked: Sequence[RankedTrial],
    caption: str,
    progress: Progress,
) -> None:
    from gridmcmc.study.report.trial_bars import trial_bars

    rows = []
    for entry in entries:
        trial, flags = entry.trial, {flag.query: flag.kind for flag in entry.trial.flags}
        for i, query in enumerate(trial.queries):
            facts = (trial.concept, i, trial.query_concepts[i], query, i == trial.target)
            shares = [None if p is None else p[i] for p in entry.probabilities.values()]
            rows.append((trial.id, *facts, flags.get(i), entry.disagreement, *shares))
    header = ["trial", "concept", "query", "query_concept", "image", "is_target", "flag"]
    folder.table("figure4-trials", [*header, "disagreement", *MODEL_NAMES], rows)

    leading: dict[str, RankedTrial] = {}
    for entry in ranked:
        leading.setdefault(entry.trial.concept, entry)
    pages = [("figure4-trials", list(leading.values())[:_TRIALS_PER_PAGE])]
    pages += paged("all-trials", entries, _TRIALS_PER_PAGE)
    for done, (name, page) in enumerate(pages):
        progress("Drawing trials", done, len(pages))
        folder.figure(name, trial_bars([entry.trial for entry in page], _series(page), caption))


def _series(entries: Sequence[RankedTrial]) -> _Series:
    return {model: [entry.probabilities[model] for entry in entries] for model in MODEL_NAMES}
