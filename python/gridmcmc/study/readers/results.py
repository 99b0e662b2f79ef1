"""The results in one file, each as a table. JATOS puts many in a file, in JSON or CSV."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from gridmcmc.errors import InputError, located
from gridmcmc.files.formats import text_or_workbook
from gridmcmc.files.names import column_name
from gridmcmc.files.sheets import read_sheets
from gridmcmc.files.storage import is_stored, opened
from gridmcmc.files.table import Table, find_table, sheets_of
from gridmcmc.files.text import parse_json_values
from gridmcmc.study.readers.files import File

_VERSION = 1
_MOST_CELLS = 10_000_000
_JSON_START = re.compile(r'\s*(\[\s*[\[\]{]|\{\s*["}])')
# jsPsych orders its columns as they first occur, so two participants' headers can differ.
_JSPSYCH_HEADER = re.compile(r'^(?=(?:"[^"\n]*",)*"trial_type"(?:,"[^"\n]*")*$)', re.MULTILINE)
_ROW_KEYS = ("rows", "trials", "data")


@dataclass(frozen=True)
class Result:
    table: Table
    place: str  # within its file: "" or such as "result 2, "
    own: bool = False  # whether it is in the format that `experiment` saves


def results_in(file: File, is_header: Callable[[list[str]], bool]) -> list[Result]:
    with located(file.name):
        if not isinstance(file.content, bytes):
            table, _ = find_table(file.name, sheets_of(file.content), is_header)
            return [Result(table, "")] if table else []
        content = text_or_workbook(file.content)
        text = content if isinstance(content, str) else ""
        if _JSON_START.match(text):
            return list(_json_results(file, parse_json_values(text)))
        parts: list[str | bytes] = [part for part in _JSPSYCH_HEADER.split(text) if part.strip()]
        if len(_JSPSYCH_HEADER.findall(text)) < 2:
            parts = [content]
        results = []
        for number, part in enumerate(parts, 1):
            name, place = _names(file, number, len(parts))
            try:
                table, _ = find_table(name, read_sheets(part), is_header)
            except InputError as error:
                raise InputError(f"{place}{error}") from None
            if table is not None:
                results.append(Result(table, place))
        return results


def _names(file: File, number: int, count: int) -> tuple[str, str]:
    return (f"{file.name}: result {number}", f"result {number}, ") if count > 1 else (file.name, "")


def _json_results(file: File, values: list[Any]) -> Iterator[Result]:
    batches: list[tuple[list[Any], bool]] = []
    loose = []  # rows that were appended one at a time
    for value in values:
        is_list = isinstance(value, list) and all(_rows_of(item) is not None for item in value)
        for item in value if is_list else [value]:
            if (rows := _rows_of(item)) is None:
                loose.append(item)
            else:
                batches.append((rows, is_stored(item, "responses")))
    if loose:
        batches.append((loose, False))
    for number, (rows, own) in enumerate(batches, 1):
        name, place = _names(file, number, len(batches))
        for row_number, row in enumerate(rows, 1):
            if not isinstance(row, dict):
                raise InputError(
                    f"{place}row {row_number} is not a JSON object. Give a list of objects, as "
                    "jsPsych saves."
                )
        if table := _as_table(name, rows):
            yield Result(table, place, own)


def _rows_of(value: Any) -> list[Any] | None:
    """The rows of a whole result, or None for what may be a single row."""
    if is_stored(value, "responses"):
        with opened(value, "responses", _VERSION) as stored:
            if not isinstance(stored["rows"], list):
                raise InputError("its rows are not a list")
            return stored["rows"]
    if isinstance(value, dict) and "trial_type" not in value:
        for key in _ROW_KEYS:
            rows = value.get(key)
            if isinstance(rows, list) and rows and isinstance(rows[0], dict):
                shared = {k: v for k, v in value.items() if isinstance(v, str | int)}
                return [shared | row if isinstance(row, dict) else row for row in rows]
    return value if isinstance(value, list) else None


def _as_table(name: str, rows: list[dict[str, Any]]) -> Table | None:
    keys = [key for key in dict.fromkeys(key for row in rows for key in row) if column_name(key)]
    if len(keys) * len(rows) > _MOST_CELLS:
        raise InputError("a result has more than the limit of ten million cells. Split it.")
    records = ((n, [_cell(row.get(key)) for key in keys]) for n, row in enumerate(rows, 1))
    return Table(name, (0, keys), records) if keys else None


def _cell(value: Any) -> str:
    """As jsPsych writes a value in CSV, so that both of its forms read alike."""
    if value is None:
        return ""
    return value.strip() if isinstance(value, str) else json.dumps(value)
