"""Grouping answers by participant, so that each counts once and is known only by a number."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from gridmcmc.errors import InputError, notify
from gridmcmc.options import Progress, checked_progress, real_number, require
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
_TIME = re.compile(r"\[?(-?\d+(?:(?:\.|,(?!\d{3}$))\d+)?(?:e[-+]?\d+)?)\]?", re.IGNORECASE)
_ANSWERS_A_REPORT = 2000

Question = TypeVar("Question")
Answer = TypeVar("Answer")
Sitting = list[tuple[Entry, Question, Answer]]


@dataclass(frozen=True)
class Exclusions:
    """Which answers the user wants left out."""

    keep_unfinished: bool = False
    min_rt: float | None = None
    max_rt: float | None = None

    def __post_init__(self) -> None:
        require("keep_unfinished", self.keep_unfinished, bool, "True or False")
        least = 0 if self.min_rt is None else real_number("min_rt", self.min_rt, 0, 1e12)
        if self.max_rt is not None:
            real_number("max_rt", self.max_rt, least, 1e12)

    def reason_by_time(self, entry: Entry) -> str:
        if self.min_rt is None and self.max_rt is None:
            return ""
        # PsychoPy writes [1.2] for a list of one, and a spreadsheet may write 1,2.
        if not (time := _TIME.fullmatch(entry.get("rt"))):
            with entry.at("rt"):
                raise InputError(
                    "this answer has no response time, which --min-rt and --max-rt need. Fill it "
                    "in, or name the column of times by --column rt=NAME."
                )
        rt = float(time[1].replace(",", "."))
        if self.min_rt is not None and rt < self.min_rt:
            return f"the response time is under {float(self.min_rt):g}"
        if self.max_rt is not None and rt > self.max_rt:
            return f"the response time is over {float(self.max_rt):g}"
        return ""


def read_participants(
    source: Source,
    layout: Layout,
    parse: Callable[[Entry], tuple[Question, Answer] | str],
    exclusions: Exclusions,
    progress: Progress | None,
) -> tuple[list[dict[Question, Answer]], Account]:
    """Each participant's answers by question. `parse` gives an answer, or why it is left out."""
    tally = Tally()
    register: _Register[Question, Answer] = _Register(tally)
    simulated, seen, report = set(), 0, checked_progress(progress)

    def next_file(task: str, done: float, total: float) -> None:
        nonlocal seen
        seen = 0
        report(task, done, total)

    for entries in Finder(layout, tally, exclusions.keep_unfinished).results(source, next_file):
        sittings: dict[str, Sitting[Question, Answer]] = {}
        for entry in entries:
            seen += 1
            if seen % _ANSWERS_A_REPORT == 0:
                report(f"Reading a large file, at answer {seen:,}", 0, 0)
            parsed = parse(entry)
            if not isinstance(parsed, str):
                parsed = exclusions.reason_by_time(entry) or parsed
            if isinstance(parsed, str):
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
    unfinished = [n for n, answers in enumerate(people) if id(answers) not in register.finished]
    account = tally.closed(layout.task.name, list(map(len, people)), unfinished, True in simulated)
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
    finished: set[int] = field(default_factory=set)  # the `id` of each such person's answers
    reused: int = 0
    _by_code: dict[str, list[dict[Question, Answer]]] = field(default_factory=dict)
    _first_runs: dict[str, str] = field(default_factory=dict)

    def add(self, code: str, sitting: Sitting[Question, Answer]) -> None:
        """Add the answers that one result has under one participant code."""
        prolific = prolific_id(sitting[0][0].row)
        if prolific and self._first_runs.setdefault(prolific, code) != code:
            for entry, _, _ in sitting:
                self.tally.leave_out(TOOK_PART_AGAIN, entry.place)
            return
        answers = self._person(code, sitting)
        if any(entry.finished for entry, _, _ in sitting):
            self.finished.add(id(answers))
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
