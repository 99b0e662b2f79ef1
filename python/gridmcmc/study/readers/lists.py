"""Reading answers to the number task."""

import re
from dataclasses import dataclass, replace

from gridmcmc.errors import InputError
from gridmcmc.files.names import escaped
from gridmcmc.files.naming import ColumnNames
from gridmcmc.files.schema import Schema
from gridmcmc.number.columns import ANSWER, LARGEST_NUMBER, ONLY_MEMBERS, ROOM, SET
from gridmcmc.number.fitting.survey import Answer, Prompt, Survey, is_question, prompt_with
from gridmcmc.number.hypotheses.bitsets import MAX_N
from gridmcmc.number.lists import parse_examples, parse_numbers
from gridmcmc.options import Progress, whole_number
from gridmcmc.study.readers.account import Account
from gridmcmc.study.readers.entries import NO_ANSWER
from gridmcmc.study.readers.files import Source
from gridmcmc.study.readers.layout import Entry, Layout, Task
from gridmcmc.study.readers.participants import Exclusions, read_participants

NOT_A_LIST = "the answer is not a list of whole numbers, or a spreadsheet made a date of it"
_SURVEY_N = 30


def _examples_in(heading: str) -> str:
    return heading.rpartition(":")[2].rstrip(".?") if is_question(heading) else ""


_TASK = Task(
    name="number",
    schema=Schema([SET, ANSWER], [ROOM, LARGEST_NUMBER], ONLY_MEMBERS, unneeded="target"),
    question_in=_examples_in,
    is_question=lambda text: bool(re.fullmatch(r"\d[\d ,;]*", text)),
    expected="the columns set and answer, or a column for each prompt with a heading such as "
    '"This machine accepts: 4, 12, 16" (the grid task is read with --trials)',
)


@dataclass(frozen=True)
class Lists:
    """The answers as they were given, without their prompts' examples."""

    survey: Survey
    account: Account


def read_lists(
    paths: Source,
    *,
    columns: ColumnNames = None,
    n: int | None = None,
    exclusions: Exclusions | None = None,
    progress: Progress | None = None,
) -> Lists:
    """Read answers to the number task. The arguments are those of `tabulate_responses`."""
    parser = _Parser(None if n is None else whole_number("n", n, 2, MAX_N))
    layout = Layout.of(_TASK, columns)
    people, account = read_participants(
        paths, layout, parser.parse, exclusions or Exclusions(), progress
    )
    answers = tuple(
        Answer(participant, prompt, numbers)
        for participant, person in enumerate(people)
        for prompt, numbers in person.items()
    )
    return Lists(Survey(parser.n, answers), account)


class _Parser:
    """Messages leave a cell's text out, since people type anything, their addresses too."""

    def __init__(self, n: int | None) -> None:
        self._given = n
        self.n = n or 0

    def parse(self, entry: Entry) -> tuple[Prompt, frozenset[int]] | str:
        if "target" in entry.row.table.header:
            with entry.row.at("target"):
                raise InputError(
                    "these are judgments of single numbers, not lists. Give the table to "
                    "`gridmcmc number evaluate` as it is."
                )
        n = self._largest(entry)
        with entry.row.at(entry.question_column):
            try:
                prompt = prompt_with(parse_examples(entry.question, n))
            except InputError:
                raise InputError(
                    f"the examples are not whole numbers from 1 to {n}, or a spreadsheet made a "
                    "date of them. Write them with spaces between them, or give the largest "
                    "number as --n."
                ) from None
        try:
            numbers = frozenset(parse_numbers(entry.answer.removesuffix("."), 10**9))
        except InputError:
            return NOT_A_LIST
        if not numbers:
            return NO_ANSWER
        if max(numbers) > n:
            return f"the answer has a number above {n}, the largest (see --n)"
        return replace(prompt, room=escaped(entry.row[ROOM]) or prompt.room), numbers

    def _largest(self, entry: Entry) -> int:
        text = entry.row[LARGEST_NUMBER]
        with entry.row.at(LARGEST_NUMBER):
            if text and not (re.fullmatch(r"\d{1,5}", text) and 2 <= int(text) <= MAX_N):
                raise InputError(f"n must be the largest number, from 2 to {MAX_N:,}. Correct it.")
            n = int(text or self._given or _SURVEY_N)
            if self.n not in (0, n):
                raise InputError(
                    f"the largest number is {n} here, and {self.n} in other answers or in --n. "
                    "Read one study at a time."
                )
        self.n = n
        return n
