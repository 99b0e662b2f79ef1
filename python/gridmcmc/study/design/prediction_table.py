"""Models' answers as a table, with a row for each query of each trial."""

import math
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

from gridmcmc import __version__
from gridmcmc.errors import InputError, brief, located
from gridmcmc.files.cells import said, verbatim
from gridmcmc.files.columns import Column
from gridmcmc.files.declared import read_declared
from gridmcmc.files.frames import TableSource, is_frame, source_name
from gridmcmc.files.schema import Schema
from gridmcmc.files.storage import checked_path, strict_json
from gridmcmc.files.table import Row
from gridmcmc.files.text import parse_json
from gridmcmc.grid.trials.choice_cells import CHOICE, TRIAL, ChoiceReader
from gridmcmc.grid.trials.trial_set import ID_DIGITS, Trial, TrialSet
from gridmcmc.options import one_or_more, real_number
from gridmcmc.stats.distances import ByTrial

HEADER = (
    *("model", "trial_id", "choice", "probability", "noise", "rule", "images"),
    *("gridmcmc_version", "model_settings"),
)
ERROR_BOUND = "error_bound"  # a last column, if any answer has one
Described = Mapping[str, Mapping[str, Any] | None]
# Enough for ten probabilities that were each rounded to two decimals.
_ROUNDING = 0.05


def prediction_rows(
    trials: TrialSet,
    models: Mapping[str, ByTrial],
    bounds: Mapping[str, ByTrial],
    settings: Described,
    noise: float,
    rule: str,
) -> Iterator[list[object]]:
    """A model's settings stand in its first row only."""
    for name, answers in models.items():
        described = settings.get(name) and strict_json(settings[name])
        errors = bounds.get(name, [None] * len(trials))
        for trial, answer, error in zip(trials, answers, errors, strict=True):
            shared = [noise, rule, _digest_text(trial), __version__]
            for query in range(len(trial.queries)):
                row = [name, trial.id, query, answer and answer[query], *shared, described]
                yield [*row, error and error[query]] if bounds else row
                described = None


def read_prediction_table(
    source: TableSource, trials: TrialSet, noise: float, rule: str
) -> tuple[dict[str, ByTrial], dict[str, ByTrial], Described]:
    """Each model's answers, any error bounds, and its settings.

    Without a `model` column, the one model takes the name of the file, or is called "own".
    """
    unnamed = "own" if is_frame(source) else checked_path(source).stem
    table, _ = read_declared(source, [_SCHEMA])
    settings: dict[str, Any] = {}
    reader = ChoiceReader(trials, 0)
    models: dict[str, dict[tuple[str, int], float | None]] = {}
    errors: dict[str, dict[str, list[float]]] = {}
    for row in table.rows:
        _check_settings(row, noise, rule)
        name = unicodedata.normalize("NFC", row[_MODEL] if table.has(_MODEL) else unnamed)
        cells = models.setdefault(name, {})
        if described := row[_SETTINGS]:
            settings[name] = described
        with row.at(TRIAL):
            if (trial := reader.trial(row.text(TRIAL))) is None:
                raise InputError(
                    f"no trial has the id {brief(row.text(TRIAL))}. Give the file of trials that "
                    "this table was made for."
                )
            _check_images(row, trial)
        with row.at(CHOICE):
            query, last = _number(row.text(CHOICE)), len(trial.queries) - 1
            if query not in range(last + 1):
                raise InputError(f"{query:g} is no query's index. Count them from 0 to {last}.")
            if (trial.id, int(query)) in cells:
                raise InputError("an earlier row has this model, trial and choice. Keep one.")
        cells[trial.id, int(query)] = row[_PROBABILITY]
        if bound := row[_BOUND]:
            of_model = errors.setdefault(name, {})
            of_model.setdefault(trial.id, [0.0] * len(trial.queries))[int(query)] = bound
    bounds: dict[str, ByTrial] = {
        name: tuple(tuple(rows.get(trial.id, ())) or None for trial in trials)
        for name, rows in errors.items()
    }
    answers: dict[str, ByTrial] = {}
    for name, cells in models.items():
        with located(f"{source_name(source)}: model {brief(name)}"):
            answers[name] = tuple(_answer(trial, cells) for trial in trials)
    return answers, bounds, settings


def checked_answer(trial: Trial, answer: object) -> tuple[float, ...] | None:
    """Probabilities that sum to 1, or None if there are none or all are zero."""
    if answer is None:
        return None
    with located(f"trial {brief(trial.id)}"):
        given = one_or_more(answer)
        if len(given) != len(trial.queries):
            raise InputError(
                f"there are {len(given)} probabilities for {len(trial.queries)} queries. "
                "Give one a query."
            )
        shares = [real_number("a probability", share, 0, 1) for share in given]
        total = math.fsum(shares)
        if total and abs(total - 1) > _ROUNDING:
            raise InputError(f"the probabilities sum to {total:.4g}. Make them sum to 1.")
    return tuple(share / total for share in shares) if total else None


def check_setting(name: str, given: object, wanted: object) -> None:
    if given != wanted:
        raise InputError(
            f"these answers have the {name} {brief(given)}, but the comparison has {wanted!r}. "
            f"All its models share one: change --{name}, or compute the answers again."
        )


def _digest_text(trial: Trial) -> str:
    return f"sha256:{trial.digest[:12]}"  # with letters, so no spreadsheet takes it for a number


def _check_images(row: Row, trial: Trial) -> None:
    """A table without a digest of its own goes by the one in the trial's id."""
    stated = row.text(_IMAGES).lower()
    stale = f"the images of trial {brief(trial.id)} were edited, so these answers are stale."
    fix = "Compute them again, or restore the trial."
    if stated and stated != _digest_text(trial):
        raise InputError(f"{stale} {fix}")
    if not stated and trial.was_edited:
        raise InputError(
            f"{stale} {fix} If they are for the new images, end the id in "
            f"{trial.digest[:ID_DIGITS]} in both files."
        )


def _check_settings(row: Row, noise: float, rule: str) -> None:
    if level := row.text(_NOISE):
        with row.at(_NOISE):
            check_setting("noise", _number(level), noise)
    if read_out := row.text(_RULE):
        with row.at(_RULE):
            check_setting("rule", read_out.lower(), rule)


def _answer(
    trial: Trial, cells: Mapping[tuple[str, int], float | None]
) -> tuple[float, ...] | None:
    shares = []
    for query in range(len(trial.queries)):
        if (trial.id, query) not in cells:
            raise InputError(
                f"trial {brief(trial.id)} has no row for choice {query}. Add one, and leave the "
                "probabilities empty if the model cannot answer the trial."
            )
        if (share := cells[trial.id, query]) is not None:
            shares.append(share)
    return checked_answer(trial, shares or None)


def _probability(text: str) -> float | None:
    if not text:
        return None
    value = _number(text[:-1]) / 100 if text.endswith("%") else _number(text)
    return real_number("the probability", value, 0, 1)


def _number(text: str) -> float:
    # No value here reaches a thousand, so a comma can only be a decimal mark.
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise InputError(f"{brief(text)} is not a number. Write one such as 0 or 0.25.") from None


def _settings(text: str) -> dict[str, Any] | None:
    described = parse_json(text) if text.startswith("{") or said(text) else None
    if described is not None and not isinstance(described, dict):
        raise InputError("this is not a JSON object. Empty the cell.")
    return described


_MODEL = Column("model", "model", str, verbatim)
_SETTINGS = Column("model_settings", "model_settings", _settings, verbatim)
_PROBABILITY, _BOUND = (Column(name, name, _probability) for name in ("probability", ERROR_BOUND))
_NOISE, _RULE, _IMAGES = (Column(name, name, str) for name in ("noise", "rule", "images"))
_SCHEMA = Schema(
    [TRIAL, CHOICE, _PROBABILITY],
    [_MODEL, _SETTINGS, _BOUND, _NOISE, _RULE, _IMAGES],
    has_flag=False,
)
