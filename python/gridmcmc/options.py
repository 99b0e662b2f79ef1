"""Checks on the options that many functions share."""

import numbers
import os
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import Any

import numpy as np

from gridmcmc.errors import InputError, brief, suggest

# Called now and then with what is being done, how much of it is done, and the most there can be.
# That is 0 where it is not known.
Progress = Callable[[str, float, float], None]


def no_progress(task: str, done: float, total: float) -> None:
    """The Progress that shows nothing."""


def whole_number(name: str, value: object, least: int, most: int) -> int:
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        number = int(value)
        if least <= number <= most:
            return number
    raise InputError(
        f"{name} is {brief(value)}, but must be a whole number from {least:,} to {most:,}."
    )


def real_number(name: str, value: object, least: float, most: float) -> float:
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if is_number and least <= value <= most:  # type: ignore[operator]
        return float(value)  # type: ignore[arg-type]
    raise InputError(f"{name} is {brief(value)}, but must be a number from {least:g} to {most:g}.")


def one_of(name: str, value: object, choices: Iterable[str]) -> str:
    """The choice that `value` names, in any letter case."""
    by_lower = {choice.lower(): choice for choice in choices}
    if isinstance(value, str) and value.lower() in by_lower:
        return by_lower[value.lower()]
    typed = value[:100] if isinstance(value, str) else ""
    raise InputError(f"{name} is {brief(value)}. {suggest(typed, by_lower.values())}")


def as_list(name: str, values: Any, most: int) -> list[Any]:
    """Reads no further than the limit, so an endless iterator is refused too."""
    is_list = isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping)
    # Iterating over a DataFrame gives its column labels.
    if not is_list or getattr(values, "ndim", 1) == 0 or hasattr(values, "iterrows"):
        raise InputError(f"{name} is {brief(values)}, but must be a list.")
    items = list(islice(values, most + 1))
    if len(items) > most:
        raise InputError(f"{name} has more than {most:,} entries, the limit. Give fewer.")
    return items


def one_or_more(value: object) -> list[Any]:
    """A single name, path or number stands for a list of one."""
    is_single = isinstance(value, str | bytes) or getattr(value, "ndim", 1) == 0
    return list(value) if isinstance(value, Iterable) and not is_single else [value]


def require(name: str, value: object, kind: type, what: str) -> None:
    if not isinstance(value, kind):
        raise InputError(f"{name} is {brief(value)}, but must be {what}.")


def switch(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} is {brief(value)}, but must be true or false.")
    return bool(value)


def checked_progress(progress: Progress | None) -> Progress:
    if progress is not None and not callable(progress):
        raise InputError(f"progress is {brief(progress)}. Give a function of (task, done, total).")
    return progress or no_progress


def checked_seed(seed: object) -> int:
    return whole_number("seed", seed, 0, 2**64 - 1)


def thread_count(threads: object) -> int:
    """`threads`, or for None the cores that this process may use."""
    if threads is not None:
        return whole_number("threads", threads, 1, 1024)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
