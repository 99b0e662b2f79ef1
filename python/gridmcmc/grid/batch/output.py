"""The table of results, written a row at a time."""

import csv
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from gridmcmc.errors import InputError
from gridmcmc.grid.batch.problems import Problem
from gridmcmc.grid.batch.solving import Solution, Solver
from gridmcmc.tables.write import _cell

COLUMNS = (
    *("model", "noise", "status", "examples", "method", "log_evidence", "log_evidence_error"),
    *("rank", "concept", "mass", "error"),
)


def result_rows(
    problem: Problem, solver: Solver, outcome: Solution | str
) -> Iterator[list[object]]:
    """A row for each listed concept, and one row if there is none."""
    start = [*problem.name, solver.model.name, solver.settings.noise]
    if isinstance(outcome, str):
        yield [*start, "error", *[None] * 7, outcome]
        return
    start += ["ok" if outcome.converged else "unconverged", len(problem.images), outcome.method]
    start += [outcome.log_evidence, outcome.log_evidence_error]
    for rank, (concept, mass) in enumerate(outcome.concepts, 1):
        yield [*start, rank, concept, mass, None]
    if not outcome.concepts:
        yield [*start, None, None, None, None]


def stream_csv(
    path: Path, header: Sequence[str], rows: Callable[[], Iterable[Sequence[object]]]
) -> None:
    """The file that write_csv would make, without holding it in memory. Reads `rows` twice."""
    is_ascii = "".join(header).isascii() and all(
        cell.isascii() for row in rows() for cell in row if isinstance(cell, str)
    )
    target = path.resolve()
    # The checkpoint's lock makes this name ours, and the next run replaces what a kill leaves.
    temporary = target.with_name(f".{target.name}.tmp")
    try:
        temporary.unlink(missing_ok=True)
        encoding = "ascii" if is_ascii else "utf-8-sig"
        with temporary.open("x", encoding=encoding, errors="replace", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(map(_cell, header))
            writer.writerows(map(_cell, row) for row in rows())
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise InputError(
            f"{path} could not be written ({error.strerror}). The solutions are kept: run again."
        ) from None
    finally:
        temporary.unlink(missing_ok=True)
