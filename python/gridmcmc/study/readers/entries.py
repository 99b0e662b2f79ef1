"""Finding the answers in a set of files, whichever way each table is laid out."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby

from gridmcmc.errors import InputError, brief, notify
from gridmcmc.files.table import Row, Table
from gridmcmc.options import Progress
from gridmcmc.study.readers import forms
from gridmcmc.study.readers.account import Tally, counted
from gridmcmc.study.readers.files import Source, files_in
from gridmcmc.study.readers.jatos import Run
from gridmcmc.study.readers.layout import Entry, Layout, as_code, said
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
# These begin the codes of people whom a file or a JATOS run does not name.
UNNAMED, _UNNAMED_RUN = "\0", "\1"


@dataclass
class Finder:
    layout: Layout
    tally: Tally
    keep_unfinished: bool

    def results(self, source: Source, progress: Progress) -> Iterator[Iterator[Entry]]:
        """The entries of each result in turn. The components of a JATOS run are one result."""
        passed_over = []
        numbered = enumerate(files_in(source, progress), 1)
        for _, group in groupby(numbered, lambda item: item[1].run or item[0]):
            files = [(number, file, results_in(file, self._is_header)) for number, file in group]
            run = files[0][1].run
            tables = [_with_prolific_id(r, run).table for _, _, results in files for r in results]
            code = self._code_of_run(tables) if run else ""
            found: list[Iterator[Entry]] = []
            for number, file, results in files:
                before = len(found)
                for result in results:
                    place = f"file {number}, {result.place}row "
                    if entries := self._entries(_with_prolific_id(result, run), place, code):
                        found.append(entries)
                if len(found) > before:
                    self.tally.files += 1
                elif file.named:
                    is_empty = isinstance(file.content, bytes) and not file.content.strip()
                    empty = "the file is empty, so " * is_empty
                    raise InputError(f"{file.name}: {empty}{self._nothing_found()}")
                else:
                    passed_over.append(number)
            if run is None:
                yield from found
            elif not run.reason_to_leave_out:
                yield chain.from_iterable(found)
            else:
                for entry in chain.from_iterable(found):
                    self.tally.leave_out(run.reason_to_leave_out, entry.place)
        self.tally.other_files = len(passed_over)
        if not self.tally.files:
            raise InputError(f"in {counted(len(passed_over), 'file')}, {self._nothing_found()}")
        if passed_over:
            notify(
                f"{counted(len(passed_over), 'file')} had no answers to the "
                f"{self.layout.task.name} task, the first being file {passed_over[0]} by name."
            )

    def _code_of_run(self, tables: Sequence[Table]) -> str:
        """The first code in any component, or else a digest of all that the run saved."""
        for table in tables:
            column = self.layout.column("participant", table.header)
            for row in table.rows if column else ():
                if code := as_code(row[column]):
                    return code
        return _UNNAMED_RUN + _digest([row.cells for table in tables for row in table.rows])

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

    def _entries(self, result: Result, place: str, run_code: str) -> Iterator[Entry] | None:
        layout = self.layout
        if result.own:  # other names are meant for other files
            kept = {r: c for r, c in layout.renamed.items() if r == "participant"}
            header = result.table.header
            layout = replace(layout, renamed={r: c for r, c in kept.items() if c in header})
        table, labels = forms.standardized(result.table, {*layout.renamed.values()})
        rows, result = table.rows, replace(result, table=table)
        if columns := layout.long_columns(table.header):
            entries = self._long(result, layout, columns, place, run_code)
        elif questions := forms.question_columns(table, labels, layout):
            entries = self._wide(table, questions, place)
        elif OTHER_TASK.keys() - {layout.task.name} & {row.get("task").lower() for row in rows}:
            return self._long(result, layout, None, place, run_code)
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
        layout: Layout,
        columns: tuple[str, str] | None,
        place: str,
        run_code: str,
    ) -> Iterator[Entry]:
        """A row for each answer. `columns` is None where all are answers to the other task."""
        rows = result.table.rows
        tasks = [row.get("task").lower() for row in rows]
        is_marked = bool(OTHER_TASK.keys() & tasks)
        code_column = layout.column("participant", result.table.header)
        codes = [as_code(row[code_column]) if code_column else "" for row in rows]
        if run_code and not result.own and len(set(codes) - {""}) < 2:
            codes = [run_code] * len(rows)
        codes = [code or prolific_id(row) for code, row in zip(codes, rows, strict=True)]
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
            elif reason := forms.reason_to_leave_out(row):
                self.tally.leave_out(reason, here)
            elif (
                not (finished := forms.is_finished(row, self.keep_unfinished))
                and not self.keep_unfinished
            ):
                is_survey = forms.is_qualtrics(result.table.header)
                self.tally.leave_out(forms.UNFINISHED if is_survey else forms.ABANDONED, here)
            elif not answer:
                self.tally.leave_out(NO_ANSWER, here)
            elif not code and len(named) > 1:
                with row.at(code_column or "prolific_pid"):
                    raise InputError("the participant is missing. Fill it in on every row.")
            else:
                cells = question, answer
                yield Entry(layout, row, here, *columns, *cells, code or sole, result.own, finished)

    def _wide(self, table: Table, questions: dict[int, str], place: str) -> Iterator[Entry]:
        """A row for each participant, and a column for each question."""
        alike: Counter[str] = Counter()
        code_column = self.layout.column("participant", table.header)
        if not code_column:
            table = forms.with_addresses_found(table)
        for row in table.rows:
            here = f"{place}{row.number}"
            answers = {position: said(row.cells[position]) for position in questions}
            if not any(answers.values()):
                self.tally.other_rows += 1
                continue
            reason = forms.reason_to_leave_out(row)
            finished = bool(reason) or forms.is_finished(row, self.keep_unfinished)
            if not (finished or self.keep_unfinished):
                reason = forms.UNFINISHED
            digest = _digest(row.cells)
            # Without a time, equal rows are different people who agree.
            alike[digest] += "timestamp" not in table.header
            code = (as_code(row[code_column]) if code_column else "") or forms.person_in(row)
            code = code or f"{UNNAMED}{digest} {alike[digest]}"
            for position, answer in answers.items():
                if answer and not reason:
                    column, cells = table.header[position], (questions[position], answer)
                    yield Entry(
                        self.layout, row, here, column, column, *cells, code, False, finished
                    )
                elif answer or not reason:
                    self.tally.leave_out(reason or EMPTY_CELL, here)


def _with_prolific_id(result: Result, run: Run | None) -> Result:
    """JATOS keeps the parameters of a run's link in its metadata, apart from the answers."""
    table = result.table
    if not (run and run.prolific_id) or "prolific_pid" in table.header:
        return result
    header = [*table.header, "prolific_pid"]
    return replace(result, table=table.changed(header, table.rows, run.prolific_id))


def _refuse_another_header(row: Row, columns: tuple[str, str]) -> None:
    """Tables that were joined end to end can have their columns in different orders."""
    if set(columns) <= {cell.lower() for cell in row.cells}:
        raise InputError(
            f"{row.table.path}: row {row.number} is the header of another table, with other "
            "columns. Give the tables as separate files."
        )


def prolific_id(row: Row) -> str:
    return as_code(row.get("prolific_pid"))


def _digest(cells: object) -> str:
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()
