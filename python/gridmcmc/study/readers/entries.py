"""Finding the answers in a set of files, whichever way each table is laid out."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from gridmcmc.errors import InputError, brief, notify
from gridmcmc.files.table import Row
from gridmcmc.options import Progress
from gridmcmc.study.readers import forms, jatos
from gridmcmc.study.readers.account import Tally, counted
from gridmcmc.study.readers.files import Source, files_in
from gridmcmc.study.readers.layout import Entry, Layout, said
from gridmcmc.study.readers.results import Result, results_in

NO_ANSWER = "no answer was given"
EMPTY_CELL = "the question was skipped, or not shown"
UNMARKED = "the row's task is neither grid nor number"
# By the task that a row names.
OTHER_TASK = {
    "number": "an answer to the number task, which is read without --trials",
    "grid": "an answer to the grid task, which needs --trials",
    "grid-draw": "a drawing, which is read with --task draw",
    "grid-complete": "a completion, which is read with --task complete",
}
# Begins the code of someone whom a file does not name. No cell can hold it.
UNNAMED = "\0"


@dataclass
class Finder:
    layout: Layout
    tally: Tally
    keep_unfinished: bool

    def results(self, source: Source, progress: Progress) -> Iterator[Iterator[Entry]]:
        """The entries of each result in turn."""
        passed_over = []
        for number, file in enumerate(files_in(source, progress), 1):
            found = [
                entries
                for result in results_in(file, self._is_header)
                if (entries := self._entries(result, f"file {number}, {result.place}row "))
            ]
            if file.test_run:
                for entry in chain.from_iterable(found):
                    self.tally.leave_out(jatos.TEST_RUN, entry.place)
            else:
                yield from found
            self.tally.files += bool(found)
            if not found:
                passed_over.append(number)
            if not found and file.named:
                empty = "" if file.content.strip() else "the file is empty, so "
                raise InputError(f"{file.name}: {empty}{self._nothing_found()}")
        self.tally.other_files = len(passed_over)
        if not self.tally.files:
            raise InputError(f"in {counted(len(passed_over), 'file')}, {self._nothing_found()}")
        if passed_over:
            notify(
                f"{counted(len(passed_over), 'file')} had no answers to the "
                f"{self.layout.task.name} task, the first being file {passed_over[0]} by name."
            )

    def _nothing_found(self) -> str:
        named = [*self.layout.renamed.values(), *self.layout.questions]
        return (
            f"no answers were found. The {self.layout.task.name} task needs "
            f"{self.layout.task.expected}. Check that the export finished, and "
            + (f"has {', '.join(map(brief, named))}." if named else "give other names by --column.")
        )

    def _is_header(self, header: list[str]) -> bool:
        return (
            self.layout.long_columns(header) is not None
            or forms.is_qualtrics(header)
            or {"task", "participant"} <= set(header)
            or any(map(self.layout.question_in, header))
        )

    def _entries(self, result: Result, place: str) -> Iterator[Entry] | None:
        table, layout = result.table, self.layout
        if result.own:  # other names are meant for other files
            kept = {r: c for r, c in layout.renamed.items() if r == "participant"}
            layout = replace(layout, renamed={r: c for r, c in kept.items() if c in table.header})
        labels, rows = forms.split_headers(table)
        if columns := layout.long_columns(table.header):
            entries = self._long(result, rows, layout, columns, place)
        elif questions := forms.question_columns(table, labels, layout):
            entries = self._wide(rows, questions, place)
        elif OTHER_TASK.keys() - {layout.task.name} & {row.get("task").lower() for row in rows}:
            return self._long(result, rows, layout, None, place)
        else:
            self.tally.other_rows += len(rows)
            return None
        asked = [] if columns else [c for c in layout.questions if c not in labels]
        for column in [*layout.renamed.values(), *asked]:
            if column not in table.header:
                raise InputError(
                    f"{table.path}: there is no column {brief(column)}. Check --column."
                )
        return entries if rows else None

    def _long(
        self,
        result: Result,
        rows: Sequence[Row],
        layout: Layout,
        columns: tuple[str, str] | None,
        place: str,
    ) -> Iterator[Entry]:
        """A row for each answer. `columns` is None where all are answers to the other task."""
        tasks = [row.get("task").lower() for row in rows]
        is_marked = bool(OTHER_TASK.keys() & tasks)
        code_column = layout.column("participant", result.table.header)
        codes = [
            (said(row[code_column]) if code_column else "") or prolific_id(row) for row in rows
        ]
        named = set(codes) - {""}
        # jsPsych studies often note the participant on one row only.
        sole = min(named) if named else UNNAMED + _digest([row.cells for row in rows])
        for row, task, code in zip(rows, tasks, codes, strict=True):
            here = f"{place}{row.number}"
            if task in OTHER_TASK and task != layout.task.name:
                self.tally.leave_out(OTHER_TASK[task], here)
                continue
            if columns is None:
                self.tally.other_rows += 1
                continue
            _refuse_another_header(row, columns)
            question, answer = (said(row[column]) for column in columns)
            is_unmarked = is_marked and task not in OTHER_TASK
            if is_unmarked and question and answer:
                self.tally.leave_out(UNMARKED, here)
            elif is_unmarked or not (question or answer):
                self.tally.other_rows += 1
            elif not question and "trial_type" in result.table.header and not is_marked:
                self.tally.other_rows += 1  # a button pressed on jsPsych's instructions
            elif not question:
                self.tally.leave_out("the row does not say what was asked", here)
            elif reason := forms.reason_to_leave_out(row, self.keep_unfinished):
                self.tally.leave_out(reason, here)
            elif not answer:
                self.tally.leave_out(NO_ANSWER, here)
            elif not code and len(named) > 1:
                with row.at(code_column or "prolific_pid"):
                    raise InputError("the participant is missing. Fill it in on every row.")
            else:
                yield Entry(layout, row, here, *columns, question, answer, code or sole, result.own)

    def _wide(self, rows: Sequence[Row], questions: dict[int, str], place: str) -> Iterator[Entry]:
        """A row for each participant, and a column for each question."""
        alike: Counter[str] = Counter()
        for row in rows:
            header, here = row.table.header, f"{place}{row.number}"
            answers = {position: said(row.cells[position]) for position in questions}
            if not any(answers.values()):
                self.tally.other_rows += 1
                continue
            reason = forms.reason_to_leave_out(row, self.keep_unfinished)
            code_column = self.layout.column("participant", header)
            digest = _digest(row.cells)
            # Without a time, equal rows are different people who agree.
            alike[digest] += "timestamp" not in header
            code = (said(row[code_column]) if code_column else "") or forms.person_in(row)
            code = code or f"{UNNAMED}{digest} {alike[digest]}"
            for position, answer in answers.items():
                column = header[position]
                if answer and not reason:
                    question = questions[position]
                    yield Entry(self.layout, row, here, column, column, question, answer, code)
                elif answer or not reason:
                    self.tally.leave_out(reason or EMPTY_CELL, here)


def _refuse_another_header(row: Row, columns: tuple[str, str]) -> None:
    """Tables that were joined end to end can have their columns in different orders."""
    if set(columns) <= {cell.lower() for cell in row.cells}:
        raise InputError(
            f"{row.table.path}: row {row.number} is the header of another table, with other "
            "columns. Give the tables as separate files."
        )


def prolific_id(row: Row) -> str:
    code = said(row.get("prolific_pid"))
    return "" if forms.is_placeholder(code) else code


def _digest(cells: object) -> str:
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()
