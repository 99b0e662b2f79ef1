"""Reading answers to the grid task."""

import re
from dataclasses import replace

from gridmcmc.errors import InputError, brief, notify
from gridmcmc.files.columns import CONDITION, Column
from gridmcmc.files.names import column_name
from gridmcmc.files.naming import ColumnNames
from gridmcmc.files.schema import Schema
from gridmcmc.files.storage import PathLike
from gridmcmc.grid.trials.choice_cells import CHOICE, TRIAL, ChoiceReader, is_number
from gridmcmc.grid.trials.trial_set import Trial, TrialSet
from gridmcmc.options import Progress
from gridmcmc.study.design.arguments import as_trials
from gridmcmc.study.design.choices import Choice, Choices
from gridmcmc.study.readers.account import Account, resumed_line
from gridmcmc.study.readers.files import Source
from gridmcmc.study.readers.layout import ConditionNames, Entry, Layout, Task
from gridmcmc.study.readers.participants import Exclusions, read_participants

UNKNOWN_TRIAL = "the trial is not among the trials given"

_POSITION = replace(CHOICE, role="position", names="")
_ORDER = Column("order", "order", str)
_EXPECTED = "the columns trial_id and choice, or a column for each trial with its id in the heading"
# How the ids of build_trials end: the number of the test image, and a digest.
_ID_END = re.compile(r"-\d+-[0-9a-f]{6}\b")


def read_choices(
    responses: Source,
    trials: TrialSet | PathLike,
    *,
    columns: ColumnNames = None,
    counted_from: int | None = None,
    condition: str | None = None,
    keep_unfinished: bool = False,
    leave_out_resumed: bool = False,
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
            condition, trial_id, choice, position, order or rt; or for a form, a trial's id. Under
            "ignore" are those to pass over.
        counted_from: The number of the first query, 0 or 1. It is needed for numbers in any column
            but one named choice, which by default counts from 0.
        condition: The condition of answers that name none. By default "all".
        keep_unfinished: Keep the answers of people who abandoned a run or a Qualtrics survey.
        leave_out_resumed: Leave out the first answer after a reload of the page, since its examples
            may have been seen again.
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
    exclusions = Exclusions(keep_unfinished, min_rt, max_rt, leave_out_resumed)
    choices, account = choices_with_account(
        responses, trials, columns, counted_from, condition, exclusions, progress
    )
    if account.resumed:
        notify(resumed_line(len(account.resumed)))
    return choices


def choices_with_account(
    responses: Source,
    trials: TrialSet | PathLike,
    columns: ColumnNames,
    counted_from: int | None,
    condition: str | None,
    exclusions: Exclusions,
    progress: Progress | None,
) -> tuple[Choices, Account]:
    parser = _Parser(as_trials(trials), counted_from, ConditionNames(condition))
    schema = Schema([TRIAL, CHOICE], [CONDITION, _ORDER, _POSITION])
    task = Task("grid", schema, parser.trial_in, parser.is_trial, _EXPECTED)
    layout = Layout.of(task, columns)
    if position := layout.naming.roles.get(_POSITION.role):
        if CHOICE.role in layout.naming.roles:
            raise InputError("columns are named for both the choice and its position. Name one.")
        roles = {**layout.naming.roles, CHOICE.role: position}
        layout = Layout(task, replace(layout.naming, roles=roles))
    people, account = read_participants(responses, layout, parser.parse, exclusions, progress)
    parser.reader.check_counting()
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
    def __init__(
        self, trials: TrialSet, counted_from: int | None, conditions: ConditionNames
    ) -> None:
        self.reader = ChoiceReader(trials, counted_from)
        names = [column_name(trial.id) for trial in trials]
        self._stems = {name[:-6] for name in names if _ID_END.search(name)}
        ids = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        self._any_id = re.compile(rf"(?<![\w-])({ids})(?![^\W_])")
        self._conditions = conditions
        self.ignored_order = False

    def is_trial(self, text: str) -> bool:
        return self.reader.trial(text) is not None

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
        trial = self.reader.trial(entry.question)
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
        return (self._conditions.of(entry.row, is_needed=True), trial.id), choice

    def _choice(self, entry: Entry, trial: Trial) -> int:
        row = entry.row
        index = self.reader.index(entry.answer, trial, entry.answer_column, row, entry.own)
        if not is_number(entry.answer):
            return index
        if row.table.has(_POSITION):
            return _order(entry, len(trial.queries))[index]
        self.ignored_order |= entry.answer_column != CHOICE.role and row.table.has(_ORDER)
        return index


def _order(entry: Entry, ways: int) -> list[int]:
    order = [int(word) for word in re.findall(r"\d{1,4}", entry.row.text(_ORDER))]
    for first in (0, 1):
        if sorted(order) == list(range(first, first + ways)):
            return [number - first for number in order]
    raise InputError(
        f"a position needs the row's order to list each of the {ways} queries once, as they were "
        "shown. Correct it, or name its column by --column order=NAME."
    )
