"""How a table says which query of which trial was chosen."""

import re

from gridmcmc.errors import InputError, brief, notify
from gridmcmc.files.columns import Column
from gridmcmc.files.names import column_name
from gridmcmc.files.table import Row
from gridmcmc.grid.images.reading.text import parse_images
from gridmcmc.grid.trials.trial_set import Trial, TrialSet
from gridmcmc.options import whole_number

TRIAL = Column("trial_id", "trial_id trial", str)
CHOICE = Column("choice", "choice", str)

# PsychoPy writes num_3 for the keypad, ['3'] for a list of keys and ["image_3"] for a click.
# Forms write an option's label.
_NUMBER = re.compile(
    r"""\[?['"]?(?:(?:num|option|image|img|picture|choice|query|button)[ _]?)?"""
    r"""(\d{1,4})(?:[.,]0+)?(?:e\+0+)?['"]?\]?""",
    re.I,
)


class ChoiceReader:
    """Messages leave a cell's text out, since a wrong column may hold an identifier."""

    def __init__(self, trials: TrialSet, counted_from: int | None) -> None:
        if counted_from is not None:
            counted_from = whole_number("counted_from", counted_from, 0, 1)
        self._counted_from = counted_from
        self._trials = {column_name(t.id): t for t in trials} | {t.id: t for t in trials}
        self._assumed_from_zero: set[int] = set()

    def trial(self, text: str) -> Trial | None:
        return self._trials.get(text) or self._trials.get(column_name(text))

    def index(self, text: str, trial: Trial, heading: str, row: Row, is_own: bool = False) -> int:
        """The query's index, from its number or its image. Our own files count from 0."""
        number = _NUMBER.fullmatch(text)
        if not number:
            return _query_with(text, trial)
        first = 0 if is_own else self._counted_from
        if first is None and heading != CHOICE.role:
            raise InputError(
                "it is not known whether these choices count from 0 or from 1. Give the number of "
                "the first query, as --counted-from 0 or --counted-from 1."
            )
        if first is None and row.get("task") != "grid" and "simulated" not in row.table.header:
            self._assumed_from_zero.add(int(number[1]))
        first, ways = first or 0, len(trial.queries)
        if not 0 <= int(number[1]) - first < ways:
            raise InputError(
                f"the choice is {number[1]}, but counted from {first} the queries are {first} to "
                f"{first + ways - 1}. Correct it, or give --counted-from {1 - first}."
            )
        return int(number[1]) - first

    def check_counting(self) -> None:
        if self._assumed_from_zero and 0 not in self._assumed_from_zero:
            notify(
                "the column choice was read as counting from 0, but no choice is 0. Say how it "
                "counts with --counted-from 0 or 1."
            )


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def _query_with(cell: str, trial: Trial) -> int:
    try:
        [image] = parse_images(cell)
    except ValueError:
        raise InputError(
            "this is not the number or the image of one query. A spreadsheet may have made an "
            "image a number, or dropped its leading zeros. Correct or empty the cell, or name the "
            "right column by --column choice=NAME."
        ) from None
    queries = trial.queries
    if image not in queries:
        raise InputError(f"this image is not a query of the trial {brief(trial.id)}. Correct it.")
    if queries.count(image) > 1:
        raise InputError(
            f"several queries of the trial {brief(trial.id)} are this image. Give its number."
        )
    return queries.index(image)
