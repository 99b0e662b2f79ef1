"""Writing tables as CSV files."""

import csv
import io
import itertools
import math
import numbers
from collections.abc import Iterable, Sequence

from gridmcmc.files.names import escaped
from gridmcmc.files.storage import PathLike, write_atomically

_FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a CSV file whole or not at all. None and NaN become empty cells.

    Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers do not.
    Control characters are written as escapes, such as \\x1b.
    """
    writer = csv.writer(file := io.StringIO())
    for row in itertools.chain([header], rows):
        if len(row) != len(header):
            raise ValueError(f"a row has {len(row)} cells under {len(header)} headings")
        writer.writerow(map(_cell, row))
    text = file.getvalue()
    # Excel needs a byte-order mark to see UTF-8. Some programs trip on it, so ASCII gets none.
    write_atomically(path, text.encode("ascii" if text.isascii() else "utf-8-sig"))


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, numbers.Real):
        return "" if math.isnan(value) else str(value)
    text = escaped(str(value), keep="\t\n\r")
    risky = text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS)
    return f"'{text}" if risky else text
