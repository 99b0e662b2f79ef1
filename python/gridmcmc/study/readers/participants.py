"""Telling who is who, so that each person counts once and is known only by a number."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from gridmcmc.errors import InputError, notify
from gridmcmc.options import Progress, checked_progress
from gridmcmc.study.arguments import require
from gridmcmc.study.readers.account import Account, Tally, counted
from gridmcmc.study.readers.entries import UNNAMED, Finder, prolific_id
from gridmcmc.study.readers.files import Source
from gridmcmc.study.readers.layout import Entry, Layout, truth

SAVED_TWICE = "the same participant's answer was saved twice"
ANSWERED_AGAIN = "the participant had answered this already, and the first answer is kept"
TOOK_PART_AGAIN = "the same Prolific participant took part again, and the first run is kept"

# Such numbers start afresh in each file, as they do in the tables that this package writes.
_SERIAL_NUMBER = re.compile(r"(\d{1,5})(\.0)?")
_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_ANSWERS_A_REPORT = 2000

Question = TypeVar("Question")
Answer = TypeVar("Answer")
Sitting = list[tuple[Entry, Question, Answer]]


def read_participants(
    source: Source,
    layout: Layout,
    parse: Callable[[Entry], tuple[Question, Answer] | str],
    keep_unfinished: bool,
    progress: Progress | None,
) -> tuple[list[dict[Question, Answer]], Account]:
    """Each participant's answers by question. `parse` gives an answer, or why it is left out."""
    tally = Tally()
    register: _Register[Question, Answer] = _Register(tally)
    require("keep_unfinished", keep_unfinished, bool, "True or False")
    simulated, seen, report = set(), 0, checked_progress(progress)

    def next_file(task: str, done: float, total: float) -> None:
        nonlocal seen
        seen = 0
        report(task, done, total)

    for entries in Finder(layout, tally, keep_unfinished).results(source, next_file):
        sittings: dict[str, Sitting[Question, Answer]] = {}
        for entry in entries:
            seen += 1
            if seen % _ANSWERS_A_REPORT == 0:
                report(f"Reading a large file, at answer {seen:,}", 0, 0)
            if isinstance(parsed := parse(entry), str):
                tally.leave_out(parsed, entry.place)
                continue
            sittings.setdefault(_code_of(entry), []).append((entry, *parsed))
            simulated.add(truth(entry.row, "simulated", False))
            if len(simulated) > 1:
                with entry.row.at("simulated"):
                    raise InputError("simulated and real answers are mixed. Read them separately.")
        for code, sitting in sittings.items():
            register.add(code, sitting)
    people = register.people
    account = tally.closed(layout.task.name, len(people), sum(map(len, people)), True in simulated)
    if not people:
        raise InputError(f"no answer can be used. Check the files and the options.\n{account}")
    if register.reused:
        notify(
            f"{counted(register.reused, 'participant number')} recurred in another file with other "
            "answers, and counted as new people. If they are the same people, put their rows in "
            "one file, or give them codes such as p1."
        )
    return people, account


def _code_of(entry: Entry) -> str:
    code = entry.code
    if _ROUNDED_NUMBER.fullmatch(code):
        with entry.at("participant"):
            raise InputError(
                "a spreadsheet has rounded this long code, so people cannot be told apart. "
                "Give the original export."
            )
    serial = _SERIAL_NUMBER.fullmatch(code)
    if serial:
        return str(int(serial[1]))
    return code.lower() if "@" in code else code


@dataclass
class _Register(Generic[Question, Answer]):
    tally: Tally
    people: list[dict[Question, Answer]] = field(default_factory=list)
    reused: int = 0
    _by_code: dict[str, list[dict[Question, Answer]]] = field(default_factory=dict)
    _first_runs: dict[str, str] = field(default_factory=dict)

    def add(self, code: str, sitting: Sitting[Question, Answer]) -> None:
        """Take in what one result holds under one code."""
        prolific = prolific_id(sitting[0][0].row)
        if prolific and self._first_runs.setdefault(prolific, code) != code:
            for entry, _, _ in sitting:
                self.tally.leave_out(TOOK_PART_AGAIN, entry.place)
            return
        answers = self._person(code, sitting)
        for entry, question, answer in sitting:
            if question not in answers:
                answers[question] = answer
            elif answers[question] == answer:
                self.tally.leave_out(SAVED_TWICE, entry.place)
            elif code.startswith(UNNAMED) and entry.question_column != entry.answer_column:
                with entry.row.at(entry.question_column):
                    raise InputError(
                        "this was answered before, and nothing tells participants apart. Add a "
                        "column named participant, or name it by --column participant=NAME."
                    )
            else:
                self.tally.leave_out(ANSWERED_AGAIN, entry.place)

    def _person(self, code: str, sitting: Sitting[Question, Answer]) -> dict[Question, Answer]:
        namesakes = self._by_code.setdefault(code, [])
        new = {question: answer for _, question, answer in reversed(sitting)}.items()
        for answers in namesakes:
            is_copy = new <= answers.items() or new >= answers.items()
            if is_copy or not _SERIAL_NUMBER.fullmatch(code):
                return answers
        self.reused += bool(namesakes)
        namesakes.append({})
        self.people.append(namesakes[-1])
        return namesakes[-1]
