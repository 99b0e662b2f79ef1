"""From examples to the probability of every number."""

import os
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from gridmcmc.errors import InputError, located
from gridmcmc.files.frames import is_frame
from gridmcmc.files.naming import ColumnNames
from gridmcmc.files.storage import PathLike
from gridmcmc.number.lists import Numbers, parse_examples, parse_non_members
from gridmcmc.number.models.catalogue import ModelSource, load_model
from gridmcmc.number.models.model import NumberModel, Problem, Request
from gridmcmc.number.models.results import Prediction, Predictions
from gridmcmc.number.set_files import MAX_SETS, read_sets
from gridmcmc.options import (
    Progress,
    as_list,
    checked_progress,
    real_number,
    thread_count,
    whole_number,
)

if TYPE_CHECKING:
    from pandas import DataFrame

DEFAULT_MODEL = "mixture"
DEFAULT_TOP = 5
_MOST_PROBABILITIES = 20_000_000
_MOST_HYPOTHESES_LISTED = 2_000_000
_SMALLEST_NOISE = 1e-100


def predict(
    examples: Numbers,
    model: ModelSource = DEFAULT_MODEL,
    *,
    non_members: Numbers = (),
    noise: float | None = None,
    n: int | None = None,
    top: int = DEFAULT_TOP,
) -> Prediction:
    """The probability that each number belongs to the concept behind the examples.

    Args:
        examples: Numbers, or text such as "16, 8, 2, 64". A repeat is a further observation.
        model: "mao", "tenenbaum", "mixture", "language", "fitted", "hybrid", a model, or its file.
        non_members: Numbers that are known not to belong. Noise does not apply to them.
        noise: The chance that an example is a random number. None means 0, unless no hypothesis
            holds the examples: then a Notice says so, and the answer uses 0.1.
        n: The largest number, if not the model's own.
        top: How many hypotheses to list.

    Returns:
        The probabilities, and the best hypotheses.

    Example:
        >>> gridmcmc.number.predict([4, 16]).hypotheses[0].name
        'powers of 4'
        >>> gridmcmc.number.predict([4, 16], non_members=[64]).hypotheses[0].name
        'numbers from 4 to 16'
    """
    request = Request(noise=checked_noise(noise), top=_checked_top(top))
    loaded = load_model(model, n)
    shown = parse_examples(examples, loaded.n)
    problem = Problem(shown, parse_non_members(non_members, shown, loaded.n))
    return _predict([problem], loaded, request)[0]


def predict_sets(
    sets: "PathLike | DataFrame | Iterable[Numbers]",
    model: ModelSource = DEFAULT_MODEL,
    *,
    non_members: Numbers | Iterable[Numbers] = (),
    columns: ColumnNames = None,
    noise: float | None = None,
    n: int | None = None,
    top: int = DEFAULT_TOP,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Predictions:
    """`predict` for many sets of examples.

    Args:
        sets: A list of sets, or a file or DataFrame with one set a row. A table's column `not` or
            `non_members` holds each set's non-members.
        model: As for `predict`.
        non_members: One flat list for all sets, or a list of lists with one for each set.
        columns: Other names of a table's columns, such as {"set": "shown"}, and under "ignore"
            those to pass over.
        noise: As for `predict`. All sets have one level, so if one needs the fallback, all get it.
        n: The largest number, if not the model's own.
        top: How many hypotheses to list for each set.
        threads: By default, all cores. They do not change the result.
        progress: Called now and then with (task, done, total).

    Returns:
        A list with a prediction for each set, which also has `to_frame()`.

    Example:
        >>> found = gridmcmc.number.predict_sets([[4, 8], [5, 10]], "mao", non_members=[[6], []])
        >>> [prediction.hypotheses[0].name for prediction in found]
        ['multiples of 4', 'multiples of 5']
    """
    request = Request(
        noise=checked_noise(noise),
        top=_checked_top(top),
        threads=thread_count(threads),
        progress=checked_progress(progress),
    )
    loaded = load_model(model, n)
    if isinstance(sets, str | os.PathLike) or is_frame(sets):
        problems = [Problem(*pair) for pair in read_sets(sets, loaded.n, columns)]
    else:
        problems = []
        for number, examples in enumerate(as_list("sets", sets, MAX_SETS), 1):
            with located(f"set {number}"):
                problems.append(Problem(parse_examples(examples, loaded.n)))
    most = min(MAX_SETS, _MOST_PROBABILITIES // loaded.n, _MOST_HYPOTHESES_LISTED // request.top)
    if not 0 < len(problems) <= most:
        raise InputError(
            f"there are {len(problems):,} sets. With n = {loaded.n:,} and top = {top:,}, "
            f"give 1 to {most:,} at a time."
        )
    return _predict(_with_non_members(problems, non_members, loaded.n), loaded, request)


def _with_non_members(problems: list[Problem], given: Numbers, n: int) -> list[Problem]:
    lists = [given] if isinstance(given, str) else as_list("non_members", given, MAX_SETS)
    if not lists:
        return problems
    if isinstance(given, str) or not any(isinstance(entry, Iterable) for entry in lists):
        lists = [parse_non_members(lists, (), n)] * len(problems)
    if len(lists) != len(problems):
        raise InputError(
            f"non_members has {len(lists):,} lists for {len(problems):,} sets. Give one list for "
            "each set, or one flat list of numbers for all."
        )
    joined = []
    for number, ((examples, own), more) in enumerate(zip(problems, lists, strict=True), 1):
        with located(f"set {number}"):
            excluded = {*own, *parse_non_members(more, examples, n)}
        joined.append(Problem(examples, tuple(sorted(excluded))))
    return joined


def _checked_top(top: int) -> int:
    return whole_number("top", top, 1, 1000)


def checked_noise(noise: float | None) -> float | None:
    if noise is not None and 0 < real_number("noise", noise, 0, 1) < _SMALLEST_NOISE:
        raise InputError(
            f"noise is {noise}, which is too small. Use 0, or {_SMALLEST_NOISE} or more."
        )
    return None if noise is None else float(noise)


def _predict(problems: list[Problem], model: NumberModel, request: Request) -> Predictions:
    if request.noise is not None and not model.takes_noise:
        raise InputError(f"the model {model.name} has no noise to set. Leave it out.")
    started = time.perf_counter()
    found, settings = model.predictions(problems, request), model.to_dict()
    seconds = (time.perf_counter() - started) / len(problems)
    return Predictions(replace(entry, seconds=seconds, settings=settings) for entry in found)
