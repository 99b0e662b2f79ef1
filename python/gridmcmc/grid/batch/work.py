"""Which pairs of a problem and a model remain to be solved, and what became of each."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from gridmcmc import __version__
from gridmcmc.files.storage import strict_json
from gridmcmc.grid.batch.checkpoint import Checkpoint
from gridmcmc.grid.batch.problems import Problem
from gridmcmc.grid.batch.solving import Solution, Solver
from gridmcmc.grid.batch.workers import Job
from gridmcmc.grid.models.accuracy import BOUNDED
from gridmcmc.grid.models.registry import changed_settings
from gridmcmc.options import Progress

COLUMNS = (
    *("model", "noise", "status", "examples", "method", "log_evidence", "log_evidence_error"),
    *("rank", "concept", "mass", "error", "gridmcmc_version", "model_settings"),
)


@dataclass
class Work:
    problems: list[Problem]
    solvers: list[Solver]
    checkpoint: Checkpoint
    counts: Counter[str]
    progress: Progress
    done: int = 0
    resumed_labels: set[str] = field(default_factory=set)

    def jobs(self) -> Iterator[Job]:
        for problem in self.problems:
            for solver in self.solvers:
                if not problem.fault:
                    key = solver.key(problem.images)
                    is_first = self.checkpoint.claim(key)
                    if is_first and self.checkpoint.solution(key) is None:
                        yield Job(key, solver, problem.images)
                        continue
                    self.counts["resumed" if is_first else "repeats"] += 1
                    self.resumed_labels.update([solver.label] * is_first)
                self.done += 1

    def save(self, key: str, outcome: Solution | str) -> None:
        self.checkpoint.save(key, outcome)
        self.counts["solved"] += isinstance(outcome, Solution)
        self.done += 1

    def report(self) -> None:
        self.progress("solving", self.done, len(self.problems) * len(self.solvers))

    def rows(self) -> Iterator[list[object]]:
        settings = {
            solver.label: strict_json(changed_settings(solver.model)) for solver in self.solvers
        }
        for problem, solver, outcome in self._outcomes():
            for row in _result_rows(problem, solver, outcome):
                yield [*row, __version__, settings[solver.label]]

    def count_faults(self) -> Iterator[str]:
        """Counts them, and yields what the user should be told."""
        first_failure, bounded = "", 0
        for _, _, outcome in self._outcomes():
            if isinstance(outcome, str):
                self.counts["failed"] += 1
                first_failure = first_failure or outcome
            else:
                self.counts["unconverged"] += not outcome.converged
                bounded += outcome.method == BOUNDED
        if first_failure:
            yield (
                f'{self.counts["failed"]:,} result(s) have the status "error". '
                f"The first: {first_failure}"
            )
        if bounded:
            yield (
                f'{bounded:,} result(s) are not exact, and have the status "unconverged": a sum '
                "could not be finished. Their log_evidence_error is the most that it could add."
            )
        if capped := self.counts["unconverged"] - bounded:
            yield (
                f'{capped:,} result(s) have the status "unconverged", and are rough. Raise the cap '
                "with --max-steps."
            )

    def _outcomes(self) -> Iterator[tuple[Problem, Solver, Solution | str]]:
        for problem in self.problems:
            for solver in self.solvers:
                if problem.fault:
                    yield problem, solver, problem.fault
                    continue
                key = solver.key(problem.images)
                if outcome := self.checkpoint.solution(key) or self.checkpoint.failure(key):
                    yield problem, solver, outcome


def _result_rows(
    problem: Problem, solver: Solver, outcome: Solution | str
) -> Iterator[list[object]]:
    """A row for each listed concept, and one row if there is none."""
    start = [*problem.name, solver.label, solver.settings.noise]
    if isinstance(outcome, str):
        yield [*start, "error", *[None] * 7, outcome]
        return
    start += ["ok" if outcome.converged else "unconverged", len(problem.images), outcome.method]
    start += [outcome.log_evidence, outcome.log_evidence_error]
    for rank, (concept, mass) in enumerate(outcome.concepts, 1):
        yield [*start, rank, concept, mass, None]
    if not outcome.concepts:
        yield [*start, None, None, None, None]
