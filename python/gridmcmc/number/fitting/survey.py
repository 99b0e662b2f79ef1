"""Surveys in which people list further numbers of a concept, as in Mao's study."""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from gridmcmc.errors import InputError, brief, located
from gridmcmc.files.cells import said
from gridmcmc.files.columns import PARTICIPANT, SIMULATED
from gridmcmc.files.declared import read_declared
from gridmcmc.files.frames import TableSource, make_frame
from gridmcmc.files.schema import Schema
from gridmcmc.files.table import Table
from gridmcmc.number.hypotheses.bitsets import MAX_N
from gridmcmc.number.lists import parse_examples, parse_numbers
from gridmcmc.options import switch, whole_number

if TYPE_CHECKING:
    from pandas import DataFrame

PAPER_N = 30


@dataclass(frozen=True)
class Prompt:
    """A set of examples that people were shown. `PROMPTS` holds the 27 of Mao's survey.

    Attributes:
        examples: In rising order.
        room: The group of participants who saw it, or "" if that is not known.
        concept: What it was drawn from: None for a nonsense prompt, and "" if that is not known.
    """

    examples: tuple[int, ...]
    room: str = ""
    concept: str | None = ""


_SOURCES = {
    "even numbers": "A 12 18 26 28, A 4 10 20 28, B 2 14 16 30, C 6 8 22 24",
    "multiples of 3": "A 6 9 21 27, B 3 9 15 21, C 12 15 18 24",
    "multiples of 4": "A 4 12 16, B 8 24 28, C 4 8 20",
    "multiples of 5": "B 10 20 25, C 5 15 30",
    "numbers from 1 to 10": "A 4 5 6 9, A 1 2 3 7, C 1 5 6 8",
    "numbers from 11 to 20": "A 11 14 16 19, B 12 15 19 20, B 11 13 17 18",
    "numbers from 21 to 30": "B 22 25 27 29, C 21 23 28 30, C 22 24 26 29",
    None: "A 6 9 19, A 3 14 23, B 1 5 13, B 6 11 27, C 3 7 15, C 11 24 25",
}
# The 27 prompts of Mao's Table 2, room by room.
PROMPTS = tuple(
    Prompt(tuple(map(int, entry.split()[1:])), room, concept)
    for room in "ABC"
    for concept, entries in _SOURCES.items()
    for entry in entries.split(", ")
    if entry.startswith(room)
)

# A question ends in its examples: "This machine accepts: 12, 18, 26, 28". A time does not.
_QUESTION = re.compile(r".*(?:(?<!\d):|: ) *[{(\[]?(\d[\d ,;]*)[})\]]?[.?]?")


@dataclass(frozen=True)
class Answer:
    """The numbers that one participant gave for one prompt.

    Attributes:
        participant: Counted from 0, and never an identifier from the file.
        prompt: What was shown.
        numbers: What was listed.
    """

    participant: int
    prompt: Prompt
    numbers: frozenset[int]


@dataclass(frozen=True, repr=False)
class Survey:
    """Free lists of numbers, as `read_survey` returns them.

    Attributes:
        n: The largest number.
        answers: Each has a `participant`, counted from 0, a `prompt` and the `numbers` given.
    """

    n: int
    answers: tuple[Answer, ...]

    def __repr__(self) -> str:
        return f"<Survey: {len(self.answers):,} answers on 1..{self.n}>"

    def _table(self) -> tuple[list[str], list[list[object]]]:
        rows = []
        for answer in self.answers:
            sets = (answer.prompt.examples, answer.numbers)
            texts = (" ".join(map(str, sorted(numbers))) for numbers in sets)
            rows.append([answer.participant, answer.prompt.room, *texts, self.n])
        return ["participant", "room", "set", "answer", "n"], rows

    def to_frame(self) -> "DataFrame":
        """A pandas DataFrame with the columns participant, room, set, answer and n."""
        return make_frame(*self._table())

    @property
    def sensible(self) -> "Survey":
        """The answers to all but the paper's nonsense prompts."""
        return replace(self, answers=tuple(a for a in self.answers if a.prompt.concept is not None))

    @property
    def nonsense(self) -> "Survey":
        """The answers to the paper's six nonsense prompts."""
        return replace(self, answers=tuple(a for a in self.answers if a.prompt.concept is None))


def prompt_with(examples: tuple[int, ...]) -> Prompt:
    """The paper's prompt with these examples, if there is one."""
    ordered = tuple(sorted(examples))
    return next((prompt for prompt in PROMPTS if prompt.examples == ordered), Prompt(ordered))


def is_question(heading: str) -> bool:
    return bool(_QUESTION.fullmatch(heading))


SURVEY = Schema([], [PARTICIPANT, SIMULATED], is_question=is_question)


def read_survey(path: TableSource, *, unite: bool = True, n: int = PAPER_N) -> Survey:
    """Read a table with a row for each participant and a column for each prompt.

    Args:
        path: A file or a DataFrame. A prompt's heading ends in a colon and its examples. A notice
            names the columns that are passed over.
        unite: Add the prompt's examples to each answer, since few people repeat them.
        n: The largest number.

    Returns:
        The answers.

    Example:
        >>> from pathlib import Path
        >>> _ = Path("form.csv").write_text("This machine accepts: 4 12 16\\n8 20\\n24\\n")
        >>> gridmcmc.number.read_survey("form.csv")
        <Survey: 2 answers on 1..30>
    """
    unite, n = switch("unite", unite), whole_number("n", n, 2, MAX_N)
    expected = 'a question such as "This machine accepts: 4, 12, 16"'
    table, _ = read_declared(path, [replace(SURVEY, has_flag=False)], expected=expected)
    return survey_from(table, unite, n)


def survey_from(table: Table, unite: bool, n: int) -> Survey:
    prompts = {}
    for column in table.header:
        if question := _QUESTION.fullmatch(column):
            with located(f"{table.path}: the heading {brief(column)}"):
                prompts[column] = prompt_with(parse_examples(question[1], n))
    answers: list[Answer] = []
    people: dict[object, int] = {}
    for row, code in zip(table.rows, table.ids(PARTICIPANT), strict=True):
        participant = people.setdefault(code or row.number, len(people))
        for column, prompt in prompts.items():
            with row.at(column):
                numbers = frozenset(parse_numbers(said(row[column]), n))
            if numbers:
                answers.append(Answer(participant, prompt, numbers.union(prompt.examples * unite)))
    if not answers:
        raise InputError(f"{table.path}: no question has an answer. Check the export.")
    return Survey(n, tuple(answers))
