"""The table of results."""

from collections.abc import Iterator

from gridmcmc.grid.batch.problems import Problem
from gridmcmc.grid.batch.solving import Solution, Solver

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
