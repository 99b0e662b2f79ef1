"""Keeping the models' answers when work is stopped, since they are its slow part."""

from pathlib import Path
from typing import Any

from gridmcmc.errors import Interrupted, notify
from gridmcmc.files.storage import PathLike
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.study.design.predictions import Predictions, predict_trials


def unfinished(path: PathLike) -> Path:
    """Where a partial result is saved, so that an earlier file at `path` stays whole."""
    return Path(path).with_name(f"unfinished-{Path(path).name}")


def predict_or_keep(trials: TrialSet, path: PathLike | None, **options: Any) -> Predictions:
    """`predict_trials`. On Ctrl-C, the models that had finished are saved beside `path`."""
    try:
        return predict_trials(trials, **options)
    except Interrupted as interruption:
        if path is not None and interruption.partial.probabilities:
            interruption.partial.save(unfinished(path))
            tell_how_to_resume(path)
        raise


def tell_how_to_resume(path: PathLike) -> None:
    notify(
        "The answers of the models that had finished are saved. To resume, run again with "
        f"--predictions {unfinished(path)} as the only table (in Python, `own`)."
    )
