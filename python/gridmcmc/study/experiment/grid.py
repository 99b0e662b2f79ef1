"""The 9-way task as a browser experiment."""

import os
from collections.abc import Sequence
from pathlib import Path

from gridmcmc.errors import InputError, notify
from gridmcmc.files.storage import PathLike
from gridmcmc.grid.trials.builder import build_trials
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.options import one_of, real_number
from gridmcmc.study.arguments import as_trials, checked_per_participant, one_or_more
from gridmcmc.study.experiment.site import TRIALS_FILE, Experiment, Site

CONDITIONS = ("static", "rapid")
TITLE = "Patterns on a grid"
INTERVAL_MS = 72.0


def write_grid_experiment(
    out: PathLike,
    trials: TrialSet | PathLike | None = None,
    *,
    per_participant: int | None = None,
    conditions: Sequence[str] = CONDITIONS,
    interval_ms: float = INTERVAL_MS,
    title: str = TITLE,
    consent: PathLike | None = None,
    save: str = "download",
    redirect: str | None = None,
    jspsych: str = "cdn",
) -> Experiment:
    """Write the experiment into the folder `out`, with its trials as `trials.json`.

    Args:
        trials: A TrialSet or its file. By default, those of the built-in stimuli.
        per_participant: How many trials each person gets: by default 20, or all if there are fewer.
        conditions: Each person is assigned to one of these at random.
        interval_ms: The time between onsets in the rapid condition.
        consent: A plain text file, shown first with a button to agree.
        save: "download" or "jatos".
        redirect: Where to go once JATOS has confirmed the save.
        jspsych: "cdn" loads it from its pinned address; "npm" puts a copy in the folder.
    """
    site = Site(out, title, consent, save, redirect, jspsych)
    interval_ms = real_number("the interval in ms", interval_ms, 10, 5000)
    names = one_or_more(conditions)
    conditions = list(dict.fromkeys(one_of("a condition", name, CONDITIONS) for name in names))
    if not conditions:
        raise InputError("there is no condition. Give static, rapid or both.")
    trials = as_trials(build_trials() if trials is None else trials)
    per_participant = checked_per_participant(per_participant, trials)
    _check_none_is_lost(site.folder / TRIALS_FILE, trials)

    # The page is not told which query is the target.
    by_concept: dict[str, list[object]] = {}
    for trial in trials:
        by_concept.setdefault(trial.concept, []).append(
            {"id": trial.id, "examples": trial.examples.texts(), "queries": trial.queries.texts()}
        )
    design = {
        "concepts": list(by_concept.values()),
        "perParticipant": per_participant,
        "conditions": conditions,
        "intervalMs": interval_ms,
    }
    written = site.write("grid", design, trials)
    if flagged := sum(bool(trial.flags) for trial in trials):
        notify(
            f"{flagged} of the {len(trials)} trials have a duplicate or ambiguous query. "
            "`gridmcmc trials` lists them."
        )
    return Experiment(site.page, written, per_participant)


def _check_none_is_lost(record: Path, trials: TrialSet) -> None:
    if os.path.lexists(record) and {t.id for t in TrialSet.load(record)} - {t.id for t in trials}:
        raise InputError(
            f"{record} holds other trials, and answers to them cannot be read without it. "
            "Choose another folder, or move that file away."
        )
