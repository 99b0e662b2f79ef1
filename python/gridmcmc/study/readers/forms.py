"""Tables with a row for each participant, as Google Forms and Qualtrics export them."""

import re
from collections.abc import Sequence

from gridmcmc.files.sheets import column_name
from gridmcmc.files.table import Row, Table
from gridmcmc.study.readers.layout import Layout, said, truth

PREVIEW = "a preview or test of the survey"
SPAM = "Qualtrics marked it as spam"
UNFINISHED = "the survey was not finished"

# Qualtrics's names of columns, and what its second header row calls them.
_LABELS = {"responseid": "response id", "startdate": "start date", "status": "response type"}
_PREVIEW_CODES, _SPAM_CODES = ("1", "2", "17"), ("8", "9", "12", "40")
_PERSON_COLUMNS = (
    *("prolific_pid", "email address", "email", "username", "recipientemail", "recipient email"),
    *("responseid", "response id"),
)
# Columns that repeat a question's text, and hold something other than its answer.
_ABOUT_A_QUESTION = re.compile(
    r"(\[(score|feedback)\]|display order.*|(first|last) click|page submit|click count|_do(_\d+)?)$"
)


def is_qualtrics(header: Sequence[str]) -> bool:
    return any(name in header for name in ("responseid", "response id")) or (
        "startdate" in header and "finished" in header
    )


def split_headers(table: Table) -> tuple[list[str], list[Row]]:
    """The text of each column's question, if a second header row gives it, and the real rows."""

    def is_import_ids(row: Row) -> bool:
        return any(re.match(r"""\{["']ImportId["']""", cell) for cell in row.cells)

    def is_labels(row: Row) -> bool:
        return any(column_name(row.get(name)) == label for name, label in _LABELS.items())

    rows, labels = table.rows, [""] * len(table.header)
    if rows and (is_labels(rows[0]) or (len(rows) > 1 and is_import_ids(rows[1]))):
        labels = [column_name(cell) for cell in rows[0].cells]
        rows = [row for row in rows if row.cells != rows[0].cells]
    return labels, [row for row in rows if not is_import_ids(row)]


def question_columns(table: Table, labels: Sequence[str], layout: Layout) -> dict[int, str]:
    """By position, since two branches of a form can ask one question under one heading."""
    questions = {}
    for position, headings in enumerate(zip(table.header, labels, strict=True)):
        if not any(map(_ABOUT_A_QUESTION.search, headings)):
            questions[position] = layout.question_in(headings[0]) or layout.question_in(headings[1])
    return {position: question for position, question in questions.items() if question}


def person_in(row: Row) -> str:
    cells = (said(row.get(name)) for name in _PERSON_COLUMNS)
    return next((cell for cell in cells if cell and not is_placeholder(cell)), "")


def is_placeholder(code: str) -> bool:
    """Such as {{%PROLIFIC_PID%}}, which a link that was opened by hand leaves unfilled."""
    return "{" in code


def reason_to_leave_out(row: Row, keep_unfinished: bool) -> str:
    if not is_qualtrics(row.table.header):
        return ""
    status = (row.get("status") or row.get("response type")).lower().removesuffix(".0")
    channel = (row.get("distributionchannel") or row.get("distribution channel")).lower()
    if status in _PREVIEW_CODES or re.search("preview|test", f"{status} {channel}"):
        return PREVIEW
    if status in _SPAM_CODES or "spam" in status:
        return SPAM
    return "" if keep_unfinished or truth(row, "finished", True) else UNFINISHED
