"""Checks on the arguments that the functions of a study share."""

from collections.abc import Iterable, Sized
from typing import Any

from gridmcmc.errors import InputError, brief
from gridmcmc.files.storage import PathLike, checked_path
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.options import whole_number

PER_PARTICIPANT = 20


def as_trials(trials: TrialSet | PathLike) -> TrialSet:
    found = trials if isinstance(trials, TrialSet) else TrialSet.load(checked_path(trials))
    if not found:
        raise InputError("there are no trials. Make some with `gridmcmc trials`.")
    return found


def checked_per_participant(count: object, trials: Sized) -> int:
    if count is None:
        return min(PER_PARTICIPANT, len(trials))
    return whole_number("the number of trials a participant", count, 1, len(trials))


def one_or_more(value: object) -> list[Any]:
    """A single name, path or number stands for a list of one."""
    is_single = isinstance(value, str | bytes) or getattr(value, "ndim", 1) == 0
    return list(value) if isinstance(value, Iterable) and not is_single else [value]


def require(name: str, value: object, kind: type, what: str) -> None:
    if not isinstance(value, kind):
        raise InputError(f"{name} is {brief(value)}, but must be {what}.")
