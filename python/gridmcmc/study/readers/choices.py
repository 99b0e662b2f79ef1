"""Reading answers to the grid task."""

import re
from collections.abc import Mapping

from gridmcmc.errors import InputError, brief, notify
from gridmcmc.files.names import escaped
from gridmcmc.files.sheets import column_name
from gridmcmc.files.storage import PathLike
from gridmcmc.grid.images.reading.text import parse_images
from gridmcmc.grid.trials.trial_set import Trial, TrialSet
from gridmcmc.options import Progress, require, whole_number
from gridmcmc.study.design.arguments import as_trials
from gridmcmc.study.design.choices import Choice, Choices
from gridmcmc.study.readers.account import Account
from gridmcmc.study.readers.files import Source
from gridmcmc.study.readers.layout import Entry, Layout, Task
from gridmcmc.study.readers.participants import Exclusions, read_participants

UNKNOWN_TRIAL = "the trial is not among the trials given"
_ONE_CONDITION = "all"

_ROLES = {
    "trial_id": ("trial_id", "trial id", "trial"),
    "choice": ("choice",),
    "condition": ("condition",),
    "position": (),
    "order": ("order",),
}
_EXPECTED = "the columns trial_id and choice, or a column for each trial with its id in the heading"
# How the ids of build_trials end: the number of the test image, and a digest.
_ID_END = re.compile(r"-\d+-[0-9a-f]{6}\b")
# PsychoPy writes num_3 for the keypad, ['3'] for a list of keys and ["image_3"] for a click.
# Forms write an option's label.
_NUMBER = re.compile(
    r"""\[?['"]?(?:(?:num|option|image|img|picture|choice|query|button)[ _]?)?"""
    r"""(\d{1,4})(?:[.,]0+)?(?:e\+0+)?['"]?\]?""",
    re.I,
)


def read_choices(
    responses: Source,
    trials: TrialSet | PathLike,
    *,
    columns: Mapping[str, str] | None = None,
    counted_from: int | None = None,
    condition: str | None = None,
    keep_unfinished: bool = False,
    min_rt: float | None = None,
    max_rt: float | None = None,
    progress: Progress | None = None,
) -> Choices:
    """Read answers to the grid task, in any of the forms of docs/responses.md.

    Args:
        responses: Files, folders and zip archives; or a table in memory, as a pandas DataFrame or
            a dictionary for each row.
        trials: The trials that were shown, or their file.
        columns: Other names of columns, such as {"choice": "key_resp.keys"}. A key is participant,
            condition, trial_id, choice, position, order or rt; or for a form, a trial's id.
        counted_from: The number of the first query, 0 or 1. It is needed for numbers in any column
            but one named choice, which by default counts from 0.
        condition: The condition of answers that name none. By default "all".
        keep_unfinished: Keep the answers of people who abandoned a run or a Qualtrics survey.
        min_rt: Leave out faster answers. The unit is that of the column rt, which is milliseconds
            in the files of `experiment` and of jsPsych.
        max_rt: Leave out slower answers, in the same unit.
        progress: Called now and then with (task, done, total).

    Returns:
        The answers, ready for `compare_models`, and how many were left out for each reason.

    Example:
        >>> trials = gridmcmc.build_trials(infer_concepts=False)
        >>> rows = [
        ...     {"participant": "a", "trial_id": trials.trials[0].id, "choice": 0, "rt": 1400},
        ...     {"participant": "a", "trial_id": trials.trials[1].id, "choice": 3, "rt": 51},
        ... ]
        >>> gridmcmc.read_choices(rows, trials, min_rt=200).left_out
        {'the response time is under 200': 1}
    """
    exclusions = Exclusions(keep_unfinished, min_rt, max_rt)
    return choices_with_account(
        responses, trials, columns, counted_from, condition, exclusions, progress
    )[0]


def choices_with_account(
    responses: Source,
    trials: TrialSet | PathLike,
    columns: Mapping[str, str] | None,
    counted_from: int | None,
    condition: str | None,
    exclusions: Exclusions,
    progress: Progress | None,
) -> tuple[Choices, Account]:
    if counted_from is not None:
        counted_from = whole_number("counted_from", counted_from, 0, 1)
    if condition is not None:
        require("condition", condition, str, "a name")
    parser = _Parser(as_trials(trials), counted_from, condition)
    task = Task("grid", _ROLES, parser.trial_in, parser.is_trial, _EXPECTED)
    layout = Layout.of(task, columns)
    if {"choice", "position"} <= layout.renamed.keys():
        raise InputError("columns are named for both the choice and its position. Name one.")
    people, account = read_participants(responses, layout, parser.parse, exclusions, progress)
    if parser.assumed_from_zero and 0 not in parser.assumed_from_zero:
        notify(
            "the column choice was read as counting from 0, but no choice is 0. Say how it counts "
            "with --counted-from 0 or 1."
        )
    if parser.ignored_order:
        notify(
            "the table has a column named order, but its choices were read as indices of queries. "
            "If they are places on the screen, name their column by --column position=NAME."
        )
    answers = tuple(
        Choice(participant, group, trial, choice)
        for participant, person in enumerate(people)
        for (group, trial), choice in person.items()
    )
    return Choices(answers, account.simulated, account.left_out), account


class _Parser:
    def __init__(self, trials: TrialSet, counted_from: int | None, condition: str | None) -> None:
        self._exact = {trial.id: trial for trial in trials}
        self._trials = {column_name(trial.id): trial for trial in trials}
        self._stems = {name[:-6] for name in self._trials if _ID_END.search(name)}
        ids = "|".join(map(re.escape, sorted(self._trials, key=len, reverse=True)))
        self._any_id = re.compile(rf"(?<![\w-])({ids})(?![^\W_])")
        self._counted_from = counted_from
        self._condition = condition
        self._spellings: dict[str, str] = {}
        self.assumed_from_zero: set[int] = set()
        self.ignored_order = False

    def is_trial(self, text: str) -> bool:
        return column_name(text) in self._trials

    def trial_in(self, heading: str) -> str:
        """A heading's trial id, even one of another set, so that its answers are accounted for."""
        if self.is_trial(heading):
            return heading
        if known := self._any_id.search(heading):
            return known[1]
        end = _ID_END.search(heading)
        return re.split(r"[\s(\[]", heading[: end.end()])[-1] if end else ""

    def parse(self, entry: Entry) -> tuple[tuple[str, str], int] | str:
        name = column_name(entry.question)
        trial = self._exact.get(entry.question) or self._trials.get(name)
        if trial is None and name[:-6] in self._stems and _ID_END.search(name):
            with entry.row.at(entry.question_column):
                raise InputError(
                    f"the trial {brief(name)} had other images than the trial of that name here, "
                    "as with another seed. Give the experiment's trials.json as --trials."
                )
        if trial is None:
            return UNKNOWN_TRIAL
        with entry.row.at(entry.answer_column):
            choice = self._choice(entry, trial)
        return (self._condition_of(entry), trial.id), choice

    def _condition_of(self, entry: Entry) -> str:
        condition = entry.get("condition") or self._condition
        if not condition and entry.layout.column("condition", entry.row.table.header):
            with entry.at("condition"):
                raise InputError("the condition is missing. Fill it in, or give --condition.")
        condition = escaped(condition or _ONE_CONDITION)
        return self._spellings.setdefault(column_name(condition), condition)

    def _choice(self, entry: Entry, trial: Trial) -> int:
        """Messages leave the cell's text out, since a wrong column may hold an identifier."""
        number = _NUMBER.fullmatch(entry.answer)
        if not number:
            return _query_with(entry.answer, trial)
        first = self._first(entry, int(number[1]))
        index, ways = int(number[1]) - first, len(trial.queries)
        if not 0 <= index < ways:
            raise InputError(
                f"the choice is {number[1]}, but counted from {first} the queries are {first} to "
                f"{first + ways - 1}. Correct it, or give --counted-from {1 - first}."
            )
        if "position" in entry.layout.renamed:
            return _order(entry, ways)[index]
        if entry.answer_column != "choice" and "order" in entry.row.table.header:
            self.ignored_order = True
        return index

    def _first(self, entry: Entry, number: int) -> int:
        if entry.own:
            return 0
        if self._counted_from is not None:
            return self._counted_from
        if entry.answer_column != "choice":
            raise InputError(
                "it is not known whether these choices count from 0 or from 1. Give the number of "
                "the first query, as --counted-from 0 or --counted-from 1."
            )
        if entry.row.get("task") != "grid" and "simulated" not in entry.row.table.header:
            self.assumed_from_zero.add(number)
        return 0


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


def _order(entry: Entry, ways: int) -> list[int]:
    order = [int(word) for word in re.findall(r"\d{1,4}", entry.get("order"))]
    for first in (0, 1):
        if sorted(order) == list(range(first, first + ways)):
            return [number - first for number in order]
    raise InputError(
        f"a position needs the row's order to list each of the {ways} queries once, as they were "
        "shown. Correct it, or name its column by --column order=NAME."
    )
