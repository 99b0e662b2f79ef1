"""Grouping answers by participant, so that each counts once and is known only by a number."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from gridmcmc.errors import InputError, brief, notify
from gridmcmc.files.columns import SIMULATED
from gridmcmc.options import Progress, checked_progress, real_number, require
from gridmcmc.study.readers.account import Account, Tally, counted
from gridmcmc.study.readers.entries import UNNAMED, Finder
from gridmcmc.study.readers.files import Source
from gridmcmc.study.readers.layout import PROLIFIC, RESPONSE_TIME, RESUMED, Entry, Layout

SAVED_TWICE = "the same participant's answer was saved twice"
ANSWERED_AGAIN = "the participant had answered this already, and the first answer is kept"
TOOK_PART_AGAIN = "the same Prolific participant took part again, and the first run is kept"
AFTER_A_RELOAD = "it was given after a reload, so its examples may have been seen again"

# Such numbers start afresh in each file, as they do in the tables that this package writes.
_SERIAL_NUMBER = re.compile(r"(\d{1,5})(\.0)?")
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
    leave_out_resumed: bool = False

    def __post_init__(self) -> None:
        require("keep_unfinished", self.keep_unfinished, bool, "True or False")
        require("leave_out_resumed", self.leave_out_resumed, bool, "True or False")
        least = 0 if self.min_rt is None else real_number("min_rt", self.min_rt, 0, 1e12)
        if self.max_rt is not None:
            real_number("max_rt", self.max_rt, least, 1e12)

    def reason(self, entry: Entry) -> str:
        if self.leave_out_resumed and entry.row[RESUMED]:
            return AFTER_A_RELOAD
        if self.min_rt is None and self.max_rt is None:
            return ""
        # PsychoPy writes [1.2] for a list of one, and a spreadsheet may write 1,2.
        if not (time := _TIME.fullmatch(entry.row.text(RESPONSE_TIME))):
            with entry.row.at(RESPONSE_TIME):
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
                parsed = exclusions.reason(entry) or parsed
            if isinstance(parsed, str):
                tally.leave_out(parsed, entry.place)
                continue
            sittings.setdefault(entry.code, []).append((entry, *parsed))
            simulated.add(bool(entry.row[SIMULATED]))
            if len(simulated) > 1:
                with entry.row.at(SIMULATED):
                    raise InputError("simulated and real answers are mixed. Read them separately.")
        for code, sitting in sittings.items():
            register.add(code, sitting)
    people = register.people
    unfinished = [n for n, answers in enumerate(people) if id(answers) not in register.finished]
    answers = ((id(person), question) for person in people for question in person)
    resumed = [row for row, key in enumerate(answers) if key in register.resumed]
    account = tally.closed(
        layout.task.name, list(map(len, people)), unfinished, resumed, True in simulated
    )
    if not people:
        raise InputError(f"no answer can be used. Check the files and the options.\n{account}")
    if register.reused:
        notify(
            f"{counted(register.reused, 'participant number')} recurred in another file with other "
            "answers, and counted as new people. If they are the same people, put their rows in "
            "one file, or give them codes such as p1."
        )
    if register.told_apart:
        notify(register.told_apart)
    return people, account


@dataclass
class _Register(Generic[Question, Answer]):
    tally: Tally
    people: list[dict[Question, Answer]] = field(default_factory=list)
    finished: set[int] = field(default_factory=set)  # the `id` of each such person's answers
    reused: int = 0
    resumed: set[tuple[int, Question]] = field(default_factory=set)  # with that `id`
    told_apart: str = ""  # a notice of the first two answers that a passed-over column tells apart
    _by_code: dict[str, list[dict[Question, Answer]]] = field(default_factory=dict)
    _first_runs: dict[str, str] = field(default_factory=dict)

    def add(self, code: str, sitting: Sitting[Question, Answer]) -> None:
        """Add the answers that one result has under one participant code."""
        prolific = sitting[0][0].row[PROLIFIC]
        if prolific and self._first_runs.setdefault(prolific, code) != code:
            for entry, _, _ in sitting:
                self.tally.leave_out(TOOK_PART_AGAIN, entry.place)
            return
        answers = self._person(code, sitting)
        if any(entry.finished for entry, _, _ in sitting):
            self.finished.add(id(answers))
        firsts = {question: entry for entry, question, _ in reversed(sitting)}
        for entry, question, answer in sitting:
            if question not in answers:
                answers[question] = answer
                if entry.row[RESUMED]:
                    self.resumed.add((id(answers), question))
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
                self.told_apart = self.told_apart or _told_apart(firsts[question], entry)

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


def _told_apart(first: Entry, second: Entry) -> str:
    """Some platforms save each key that is pressed as a row, before the final answer."""
    table = second.row.table
    if second.question_column == second.answer_column:
        return ""
    differing = [i for i in table.unused if first.row.cells[i] != second.row.cells[i]]
    return (
        f"one participant's two answers to a question differ ({first.place} and {second.place}), "
        f"and the first is kept. The rows also differ in {brief(table.spelled(differing))}. If "
        "only some such rows are answers, remove the others."
    ) * bool(differing)
