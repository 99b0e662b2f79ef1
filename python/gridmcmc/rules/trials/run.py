"""From a table of trials to the predictions for each row."""

import time
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from gridmcmc.errors import Interrupted, notify
from gridmcmc.files.frames import TableSource
from gridmcmc.files.naming import ColumnNames
from gridmcmc.options import Progress, whole_number
from gridmcmc.rules.doubts import doubts_of, thoroughly
from gridmcmc.rules.engine import AUTO, Engine, Search
from gridmcmc.rules.features import LOGIC
from gridmcmc.rules.rule import Rule
from gridmcmc.rules.targets import make_target
from gridmcmc.rules.trials.answering import Answering
from gridmcmc.rules.trials.curves import Curves
from gridmcmc.rules.trials.learner import Learner, LearnerSource, as_learner
from gridmcmc.rules.trials.problem import Problem, memory
from gridmcmc.rules.trials.reading import read_trials
from gridmcmc.rules.trials.solving import solve_each
from gridmcmc.rules.unrolling import unroll
from gridmcmc.stats.arrays import Floats

TOLERANCE = 0.02
MAX_STEPS = 3_000_000


class _Learnt(NamedTuple):
    probabilities: Floats
    errors: Floats
    rules: tuple[Rule, ...]
    method: str
    doubts: list[str]


def learn_trials(
    table: TableSource,
    language: LearnerSource = LOGIC,
    *,
    noise: float | None = None,
    forgetting: float | None = None,
    columns: ColumnNames = None,
    top: int = 3,
    method: str = AUTO,
    tolerance: float = TOLERANCE,
    max_steps: int = MAX_STEPS,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Curves:
    """Predict each row of a table from the earlier trials of its problem.

    Args:
        table: A file or DataFrame with the columns `problem`, `trial`, `label` and any features.
            A row's item is the dictionary of its features, and its trial's items are its scene.
        language: "logic", "boolean", a `Language`, a `Learner`, or a file from `fit`.
        noise: The chance that a label is not the rule's answer. By default the learner's, or 0.05.
        forgetting: A label from k trials back counts k to the power of minus this. By default the
            learner's, or 0.
        columns: Other names of columns by their role, and under "ignore" those to pass over.
        top: How many rules to give for each problem.
        method: "exact", "mcmc", or "auto", which is exact where it can be.
        tolerance: The sampler stops once each chance has a standard error below this.
        max_steps: For each problem, it ends with the round in which it passes this many steps.
        seed: The same seed gives the same result on any number of threads.
        threads: By default, all cores.
        progress: Called now and then with (task, done, total).

    Returns:
        The `Curves`.

    Raises:
        Interrupted: On Ctrl-C, with the problems that were finished as its `partial`.

    Example:
        >>> import pandas
        >>> table = pandas.DataFrame({"colour": ["red", "blue"] * 2, "label": [1, 0] * 2})
        >>> curves = gridmcmc.rules.learn_trials(table)
        >>> print(curves.probabilities.round(1), curves.rules["1"][0])
        [0.5 0.2 1.  0. ] colour(x) = red
    """
    search = Search.checked(method, tolerance, max_steps, seed, threads, progress)
    top = whole_number("top", top, 1, 1000)
    trials = read_trials(table, columns)
    started = time.perf_counter()
    learner = as_learner(language, trials)
    if noise is not None:
        learner = replace(learner, noise=noise)
    if forgetting is not None:
        learner = replace(learner, forgetting=forgetting)
    done: dict[str, _Learnt] = {}

    def result() -> Curves:
        by_slot = np.full((2, trials.slots.max() + 1), np.nan)
        solved = np.hstack([learnt[:2] for learnt in done.values()])
        by_slot[:, : solved.shape[1]] = solved
        doubts = [f"Problem {name}: {doubt}" for name, x in done.items() for doubt in x.doubts]
        if len(doubts) > 1:
            notify(f"{doubts[0]} The result's notices have {len(doubts) - 1} more.")
        elif doubts:
            notify(doubts[0])
        return Curves(
            probabilities=by_slot[0, trials.slots],
            errors=by_slot[1, trials.slots],
            rules={name: learnt.rules for name, learnt in done.items()},
            methods={name: learnt.method for name, learnt in done.items()},
            features=tuple(trials.features),
            converged=not doubts,
            notices=tuple(doubts),
            simulated=trials.simulated,
            seconds=time.perf_counter() - started,
            _table=trials,
        )

    solve = partial(_learn, learner, top)
    try:
        with closing(
            solve_each(solve, unroll(learner.language), trials.problems, search, "learning")
        ) as found:
            for problem, learnt in zip(trials.problems, found, strict=True):
                done[problem.name] = learnt
    except KeyboardInterrupt:
        if not done:
            raise
        raise Interrupted(result()) from None
    return result()


def _learn(learner: Learner, top: int, engine: Engine, problem: Problem, search: Search) -> _Learnt:
    points = engine.points(problem.shown)
    targets = problem.targets(points, learner.noise, learner.base_rate, learner.forgetting)
    [labelled] = np.nonzero(problem.labels >= 0)
    labels = problem.labels[labelled] == 1
    targets[-1] = targets[-1]._replace(asked=points.places[labelled].tolist())
    weights = memory(problem.trial_count, learner.forgetting)[-1, problem.trials[labelled]]
    has_queries = len(set(points.places[labelled])) < len(points)
    doubt = partial(doubts_of, labels=labels, noise=learner.noise, weights=weights)
    last = found = thoroughly(
        partial(engine.solve, points, targets, rules=top * (not has_queries)), doubt, search
    )
    if has_queries:  # which would split the rules that agree on all the labels
        points = engine.points([problem.shown[place] for place in labelled])
        target = make_target(
            len(points),
            points.places,
            labels,
            learner.noise,
            points.places.tolist(),
            base_rate=learner.base_rate,
            weights=weights,
        )
        last = thoroughly(partial(engine.solve, points, [target], rules=top), doubt, search)
    beliefs, errors = found.chances[: len(problem.items)], found.errors[: len(problem.items)]
    answering = partial(Answering([problem]), values=learner._values)
    low, high = (answering((beliefs + side * errors).clip(0, 1))[0] for side in (-1, 1))
    chances = answering(beliefs)[0]
    rules = tuple(engine.rule(*entry) for entry in last.rules)
    return _Learnt(
        chances,
        np.maximum(high - chances, chances - low),
        rules,
        found.method,
        doubt(found) or doubt(last),
    )
