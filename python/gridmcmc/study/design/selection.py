"""Choices in trials, as the scores take them.

`compare_models` and `recover_models` both go through `folds_of`, `tally` and the same search, so a
recovery matrix is about the very rule that a comparison uses.
"""

from typing import NamedTuple

import numpy as np

from gridmcmc.errors import InputError
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.stats.answers import PARTICIPANT, Answers, Label, Menus
from gridmcmc.stats.arrays import Floats, Integers
from gridmcmc.stats.folds import FOLDS, deal

HOLD_OUTS = ("participants", "concepts")
CONCEPT = "concept"


class Study(NamedTuple):
    """Some answers. Each has its participant's number, its trial's index and its query's."""

    participant: Integers
    trial: Integers
    choice: Integers


def concept_indices(trials: TrialSet) -> Integers:
    return np.unique([trial.concept for trial in trials], return_inverse=True)[1]


def as_answers(study: Study, trials: TrialSet, hold_out: str) -> Answers:
    """A slot is a place in a table by trial and query."""
    ways = np.array([len(trial.queries) for trial in trials])
    menus = Menus.of(ways, np.flatnonzero(np.arange(ways.max()) < ways[:, None]))
    units = {PARTICIPANT: study.participant, CONCEPT: concept_indices(trials)[study.trial]}
    labels = {
        kind: Label.of(unit.tolist(), np.unique(unit).tolist()) for kind, unit in units.items()
    }
    held_out = hold_out.removesuffix("s")
    return Answers(
        menus=menus,
        option=menus.starts[study.trial] + study.choice,
        count=np.ones(len(study.choice)),
        item=study.trial,
        group=labels[held_out].codes,
        group_name=held_out,
        labels=labels,
    )


def folds_of(study: Study, concepts: Integers, hold_out: str) -> Integers:
    folds = deal(study.participant if hold_out == "participants" else concepts[study.trial])
    if not folds.any():
        other = HOLD_OUTS[1 - HOLD_OUTS.index(hold_out)]
        raise InputError(
            f"it takes two {hold_out} to fit on some and score on others, and there is one. "
            f"Add answers, or use --hold-out {other}."
        )
    return folds


def tally(study: Study, folds: Integers, shape: tuple[int, ...]) -> Floats:
    """Counts by fold, trial and query."""
    counts = np.zeros((FOLDS, *shape))
    np.add.at(counts, (folds, study.trial, study.choice), 1)
    return counts
