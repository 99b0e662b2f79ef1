"""The sheets of an .xlsx workbook, as rows of text."""

import datetime
import io
import warnings
from collections.abc import Iterator
from typing import Any

from gridmcmc.errors import InputError
from gridmcmc.files.text import plain_text

_MOST_UNPACKED_BYTES = 256 * 2**20
_MOST_CELLS = 10_000_000
_DAMAGED = "this is not an .xlsx workbook, or it is damaged. Save it again, as .xlsx or CSV."


def read_workbook(content: bytes) -> Iterator[tuple[str, Iterator[tuple[int, list[str]]]]]:
    """Each sheet's name and numbered rows."""
    import zipfile

    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise InputError(_DAMAGED) from None
    if unpacked > _MOST_UNPACKED_BYTES:
        raise InputError("the workbook unpacks to more than the limit of 256 MB. Split it.")
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except Exception:  # openpyxl raises many types for a bad file
        raise InputError(_DAMAGED) from None
    for sheet in book.worksheets:
        yield sheet.title, _rows(sheet)


def _rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # some programs write a wrong size, which would cut rows off
    cells = 0
    try:
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells += 1 + len(values)
            if cells > _MOST_CELLS:
                break
            yield number, [cell_text(value) for value in values]
    except Exception:
        raise InputError(_DAMAGED) from None
    if cells > _MOST_CELLS:
        raise InputError("a sheet has more than the limit of ten million cells. Split it.")


def cell_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        # A spreadsheet keeps only 15 digits. The exponent shows the readers that some were lost.
        return str(int(value)) if abs(value) < 1e15 else f"{value:.2E}"
    if isinstance(value, datetime.date):
        return value.isoformat()
    return plain_text(str(value)).strip()
