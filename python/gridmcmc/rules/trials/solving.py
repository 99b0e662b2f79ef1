"""Solving all the problems of a table."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from gridmcmc.errors import located
from gridmcmc.rules.engine import Engine, Search
from gridmcmc.rules.trials.problem import Problem
from gridmcmc.rules.unrolling import Unrolled
from gridmcmc.stats.jobs import Check, side_by_side

_Result = TypeVar("_Result")


def solve_each(
    solve: Callable[[Engine, Problem, Search], _Result],
    unrolled: Unrolled,
    problems: Sequence[Problem],
    search: Search,
    task: str,
) -> Generator[_Result, None, None]:
    """Each gets an engine of its own, so that its result does not depend on the others."""

    def one(problem: Problem, check: Check) -> _Result:
        threads = max(search.threads // len(problems), 1)
        with located(f"the problem {problem.name}"):
            return solve(
                Engine(unrolled),
                problem,
                replace(search, threads=threads, progress=lambda *_: check()),
            )

    return side_by_side(one, problems, search.threads, partial(search.progress, task))
