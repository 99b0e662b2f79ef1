"""From a table of problems to a table of results."""

import os
import time
import uuid
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gridmcmc import __version__
from gridmcmc.errors import InputError, Interrupted, brief, notify
from gridmcmc.files.frames import make_frame
from gridmcmc.files.naming import ColumnNames
from gridmcmc.files.records import AsDict
from gridmcmc.files.storage import PathLike, check_writable, checked_path
from gridmcmc.files.write import write_csv
from gridmcmc.grid.batch.checkpoint import open_checkpoint
from gridmcmc.grid.batch.problems import ProblemSource, read_problems
from gridmcmc.grid.batch.solving import Solver
from gridmcmc.grid.batch.work import COLUMNS, Work
from gridmcmc.grid.batch.workers import dask_executor, run_jobs
from gridmcmc.grid.models.catalogue import ModelSources, as_models
from gridmcmc.grid.models.model import BeyondExact, Model, check_grid, own_models_in
from gridmcmc.grid.models.model_file import holds_own_model
from gridmcmc.grid.models.program.grammar import Grammar
from gridmcmc.grid.models.settings import (
    DEFAULT_MAX_STEPS,
    DEFAULT_TOLERANCE,
    EVIDENCE_MAX_STEPS,
    EVIDENCE_TOLERANCE,
    Settings,
    checked_method,
)
from gridmcmc.options import (
    Progress,
    checked_progress,
    thread_count,
    whole_number,
)
from gridmcmc.stats.registry import labelled

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, kw_only=True)
class Batch(AsDict):
    """How a batch went. Its results are in `to_frame()`, and in the file if there is one.

    The counts from `solved` on are of pairs of a problem and a model.

    Attributes:
        out: The file of results, or None.
        problems: How many there were.
        models: Their labels. `model_settings` has the settings of each.
        noise: The chance that a cell flips.
        solved: Computed by this run.
        resumed: Found in the checkpoint of an earlier run.
        repeats: Equal to a problem further up, whose result they share.
        failed: Those with the status "error", repeats included.
        unconverged: Those with the status "unconverged", repeats included.
        notices: The warnings about the results, and remarks on what could not be resumed.
        seconds: The time spent computing.
        gridmcmc_version: The version that ran it.
    """

    out: str | None
    problems: int
    models: tuple[str, ...]
    noise: float
    solved: int
    resumed: int
    repeats: int
    failed: int
    unconverged: int
    notices: tuple[str, ...] = ()
    seconds: float
    model_settings: Mapping[str, Mapping[str, Any]] = field(repr=False)
    gridmcmc_version: str = __version__
    _headings: Sequence[str] = field(repr=False)
    _rows: Sequence[Sequence[object]] = field(repr=False)  # only without a file

    def to_frame(self) -> "DataFrame":
        """The table of results. If there is a file of them, it is read from there."""
        if self.out is None:
            return make_frame([*self._headings, *COLUMNS], self._rows)
        import pandas

        texts = dict.fromkeys([*self._headings, "model", "gridmcmc_version"], str)
        return pandas.read_csv(self.out, dtype=texts, keep_default_na=False, na_values=[""])


def batch(
    problems: ProblemSource,
    out: PathLike | None = None,
    *,
    by: str | Sequence[str] | None = None,
    image_column: str = "image",
    columns: ColumnNames = None,
    models: ModelSources = "program",
    grammar: Grammar | PathLike | None = None,
    method: str | None = None,
    noise: float = 0.0,
    top: int = 1,
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    tolerance: float | None = None,
    max_steps: int | None = None,
    exact_help: bool = True,
    progress: Progress | None = None,
) -> Batch:
    """Solve each problem under each model, into one tidy table.

    With `out`, solutions are saved as they come in `out` + ".checkpoint", from which the same
    call resumes.

    Args:
        problems: A file or DataFrame with a row for each image, examples by name, or an array
            or .npy file with a problem for each image.
        out: The CSV file to write, if any.
        by: The columns that name a row's problem. By default "problem", and in a table without
            that column each row is a problem.
        image_column: The column of images.
        columns: Other names of columns by their role, and under "ignore" those to pass over.
        models: One or several names, files or models; as a dictionary, with labels.
        grammar: The program model's prior: a Grammar, or a TOML file.
        method: "exact" or "mcmc". By default "auto": exact wherever it can be.
        noise: The chance that a cell flips, in every problem.
        top: How many concepts to list for each. 0 gives the evidence alone, and is faster.
        seed: With a problem's images, it fixes that problem's result wherever it is solved.
        threads: By default, all cores.
        executor: Runs the work in place of the threads. It is not shut down.
        scheduler: In place of `executor`, the address of a Dask scheduler.
        tolerance: Where MCMC stops. By default as in `infer`, or for top=0 as in `classify`.
        max_steps: Where MCMC stops at the latest, with defaults from the same places.
        exact_help: Where the exact method takes little work, it feeds and checks MCMC.
        progress: Called now and then with (task, done, total).

    Returns:
        A `Batch`, with counts and `to_frame()`.

    Raises:
        InputError: For options or a file that cannot be used. A bad row fails only its problem.
        Interrupted: On Ctrl-C, with the counts so far as its `partial`. `out` is not written.

    Example:
        >>> problems = {"bars": ["110/000", "000/011"], "dots": ["100/000", "000/010"]}
        >>> gridmcmc.batch(problems, models="chunk").to_frame()["concept"].tolist()
        ['LINE(r,2)', 'LINE(r,1)']
    """
    top = whole_number("top", top, 0, 1000)
    usual = (
        (DEFAULT_TOLERANCE, DEFAULT_MAX_STEPS) if top else (EVIDENCE_TOLERANCE, EVIDENCE_MAX_STEPS)
    )
    settings = Settings.checked(
        method="exact",
        noise=noise,
        seed=seed,
        threads=1,
        top=max(top, 1),
        tolerance=usual[0] if tolerance is None else tolerance,
        max_steps=usual[1] if max_steps is None else max_steps,
        exact_help=exact_help,
    )
    method = checked_method(method)
    chosen = _models(models, grammar)
    if method == "exact" and settings.noise and not all(m.always_exact for m in chosen.values()):
        raise BeyondExact(
            "the program and chunk models have no exact method with noise. Leave --method out."
        )
    if executor is not None and scheduler is not None:
        raise InputError("both an executor and a scheduler were given. Leave one out.")
    if not isinstance(executor, Executor | None):
        raise InputError(f"executor is {brief(executor)}. Give a concurrent.futures.Executor.")
    threads = thread_count(threads)
    source = checked_path(problems) if isinstance(problems, str | os.PathLike) else problems
    headings, listed = read_problems(source, by, image_column, columns)
    if clashes := [heading for heading in headings if heading in COLUMNS]:
        raise InputError(f"the results have their own column {clashes[0]!r}. Rename the table's.")
    # Among problems that a model can take, one that is too large fails only by itself.
    if grids := [problem.images[0].grid for problem in listed if not problem.fault]:
        for model in chosen.values():
            check_grid(model, min(grids, key=max))
    if out is not None:
        _check_output(checked_path(out), source)
    started = time.perf_counter()
    counts: Counter[str] = Counter()
    rows: list[list[object]] = []
    notices: list[str] = []
    solvers = [
        Solver(label, model, method, top, settings, _identity(label, model, out, notices))
        for label, model in chosen.items()
    ]

    def summary() -> Batch:
        return Batch(
            out=None if out is None else os.fspath(out),
            problems=len(listed),
            models=tuple(solver.label for solver in solvers),
            model_settings={solver.label: solver.model.to_dict() for solver in solvers},
            noise=settings.noise,
            solved=counts["solved"],
            resumed=counts["resumed"],
            repeats=counts["repeats"],
            failed=counts["failed"],
            unconverged=counts["unconverged"],
            notices=tuple(notices),
            seconds=time.perf_counter() - started,
            _headings=headings,
            _rows=rows,
        )

    try:
        with ExitStack() as stack:
            on_stall: Callable[[], None] | None = None
            if scheduler is not None:
                executor, on_stall = stack.enter_context(dask_executor(scheduler))
            place = ":memory:" if out is None else f"{os.fspath(out)}.checkpoint"
            checkpoint = stack.enter_context(open_checkpoint(Path(place)))
            is_resuming = not checkpoint.is_empty()
            work = Work(listed, solvers, checkpoint, counts, checked_progress(progress))
            try:
                run_jobs(work.jobs(), executor, threads, work.save, work.report, on_stall)
            finally:
                rows += work.rows() if out is None else ()
            if out is not None:
                write_csv(out, [*headings, *COLUMNS], work.rows())
            notices += map(notify, work.count_faults())
            notices += (
                f"Nothing was resumed for the model {solver.label}: the checkpoint is from other "
                "problems, options, code or data."
                for solver in solvers
                if is_resuming and solver.identity and solver.label not in work.resumed_labels
            )
    except KeyboardInterrupt:
        raise Interrupted(summary()) from None
    return summary()


def _models(models: ModelSources, grammar: Grammar | PathLike | None) -> dict[str, Model]:
    given = labelled(models)
    chosen = as_models(models, grammar)
    if not chosen or len(chosen) < len(given):
        raise InputError(f"the models are {brief(models)}. Give at least one, and each only once.")
    return chosen


def _identity(label: str, model: Model, out: PathLike | None, notices: list[str]) -> str:
    """For a user's model, what is the same in another run only if the model surely is."""
    if not own_models_in(model) and not holds_own_model(model.to_dict()):
        return ""
    if out is not None:
        from gridmcmc.grid.batch.fingerprint import UncertainError, fingerprint

        try:
            return fingerprint(model)
        except UncertainError as reason:
            notices.append(
                notify(
                    f"Every run solves the model {label} again, since a change to it might go "
                    f"unseen: {reason}."
                )
            )
    return uuid.uuid4().hex


def _check_output(out: Path, problems: object) -> None:
    check_writable(out)
    if isinstance(problems, Path) and out.exists() and out.samefile(problems):
        raise InputError(f"{out} is the table of problems. Write the results to another file.")
    if out.suffix.lower() in (".xlsx", ".xls", ".json", ".tsv", ".parquet"):
        raise InputError(f"{out}: the results are CSV. Give a name that ends in .csv.")
