"""From a table of problems to a table of results."""

import os
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gridmcmc.errors import InputError, Interrupted, brief
from gridmcmc.files.storage import PathLike, check_writable, checked_path
from gridmcmc.files.write import write_csv
from gridmcmc.grid.batch.checkpoint import open_checkpoint
from gridmcmc.grid.batch.problems import read_problems
from gridmcmc.grid.batch.solving import Solver
from gridmcmc.grid.batch.work import COLUMNS, Work
from gridmcmc.grid.batch.workers import dask_executor, run_jobs
from gridmcmc.grid.images.reading.sources import ImageSource
from gridmcmc.grid.models.catalogue import as_model
from gridmcmc.grid.models.model import BeyondExact, Model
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


@dataclass(frozen=True, kw_only=True)
class Batch:
    """How a batch went. Its results are in the file `out`.

    The counts from `solved` on are of pairs of a problem and a model.

    Attributes:
        solved: Computed by this run.
        resumed: Found in the checkpoint of an earlier run.
        repeats: Equal to a problem further up, whose result they share.
        failed: Those with the status "error", repeats included.
        unconverged: Those with the status "unconverged", repeats included.
    """

    out: str
    problems: int
    models: tuple[str, ...]
    noise: float
    solved: int
    resumed: int
    repeats: int
    failed: int
    unconverged: int
    seconds: float

    def to_dict(self) -> dict[str, Any]:
        """What `gridmcmc batch --json` prints."""
        return dict(vars(self))


def batch(
    problems: PathLike | Mapping[str, ImageSource],
    out: PathLike,
    *,
    by: str | Sequence[str] | None = None,
    image_column: str = "image",
    models: str | Model | Sequence[str | Model] = "program",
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
    """Solve each problem under each model, and write one tidy CSV table.

    Solutions are saved as they come in `out` + ".checkpoint", from which the same call resumes.

    Args:
        problems: A table with a row for each image, or a mapping from names to examples.
        out: The CSV file to write.
        by: The columns that name a row's problem. By default "problem", and in a table without
            that column each row is a problem.
        image_column: The column of images.
        models: One or several, by name or with their own settings.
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

    Raises:
        InputError: For options or a file that cannot be used. A bad row fails only its problem.
        Interrupted: On Ctrl-C, with the counts so far as its `partial`. `out` is not written.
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
    solvers = [Solver(model, method, top, settings) for model in _models(models, grammar)]
    if method == "exact" and settings.noise and not all(s.model._always_exact for s in solvers):
        raise BeyondExact(
            "the program and chunk models have no exact method with noise. Leave --method out."
        )
    if executor is not None and scheduler is not None:
        raise InputError("both an executor and a scheduler were given. Leave one out.")
    if not isinstance(executor, Executor | None):
        raise InputError(f"executor is {brief(executor)}. Give a concurrent.futures.Executor.")
    threads = thread_count(threads)
    source = problems if isinstance(problems, Mapping) else checked_path(problems)
    headings, listed = read_problems(source, by, image_column)
    _check_output(checked_path(out), source, headings)
    started = time.perf_counter()
    counts: Counter[str] = Counter()

    def summary() -> Batch:
        return Batch(
            out=os.fspath(out),
            problems=len(listed),
            models=tuple(solver.model.name for solver in solvers),
            noise=settings.noise,
            solved=counts["solved"],
            resumed=counts["resumed"],
            repeats=counts["repeats"],
            failed=counts["failed"],
            unconverged=counts["unconverged"],
            seconds=time.perf_counter() - started,
        )

    try:
        with ExitStack() as stack:
            if scheduler is not None:
                executor = stack.enter_context(dask_executor(scheduler))
            checkpoint = stack.enter_context(open_checkpoint(Path(f"{os.fspath(out)}.checkpoint")))
            work = Work(listed, solvers, checkpoint, counts, checked_progress(progress))
            run_jobs(work.jobs(), executor, threads, work.save, work.report)
            write_csv(out, [*headings, *COLUMNS], work.rows())
            work.count_faults()
    except KeyboardInterrupt:
        raise Interrupted(summary()) from None
    return summary()


def _models(models: Any, grammar: Grammar | PathLike | None) -> list[Model]:
    given = models if isinstance(models, list | tuple) else [models]
    chosen = [as_model(model) for model in given]
    names = [model.name for model in chosen]
    if not names or len(set(names)) < len(names):
        raise InputError(f"the models are {names}. Give at least one, and each kind only once.")
    takes_grammar = "program" if "program" in names else names[0]  # as_model refuses any other
    return [as_model(model, grammar if model.name == takes_grammar else None) for model in chosen]


def _check_output(out: Path, problems: object, headings: list[str]) -> None:
    check_writable(out)
    if isinstance(problems, Path) and out.exists() and out.samefile(problems):
        raise InputError(f"{out} is the table of problems. Write the results to another file.")
    if out.suffix.lower() in (".xlsx", ".xls", ".json", ".tsv", ".parquet"):
        raise InputError(f"{out}: the results are CSV. Give a name that ends in .csv.")
    if clashes := [heading for heading in headings if heading in COLUMNS]:
        raise InputError(f"the results have their own column {clashes[0]!r}. Rename the table's.")
