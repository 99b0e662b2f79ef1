"""Checks on the arguments that the functions of a study share."""

import itertools
from collections.abc import Iterable, Sized

from gridmcmc.errors import InputError
from gridmcmc.files.storage import PathLike, checked_path
from gridmcmc.grid.models.model import Model, check_grid
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.options import whole_number

PER_PARTICIPANT = 20


def as_trials(trials: TrialSet | PathLike) -> TrialSet:
    found = trials if isinstance(trials, TrialSet) else TrialSet.load(checked_path(trials))
    if not found:
        raise InputError("there are no trials. Make some with `gridmcmc trials`.")
    return found


def check_grids(models: Iterable[Model], trials: TrialSet) -> None:
    """Refuse before the first model runs, if a later one cannot take these trials."""
    for model, trial in itertools.product(models, trials):
        check_grid(model, trial.examples[0].grid)


def checked_per_participant(count: object, trials: Sized) -> int:
    if count is None:
        return min(PER_PARTICIPANT, len(trials))
    return whole_number("the number of trials a participant", count, 1, len(trials))
