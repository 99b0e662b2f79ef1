"""The one way out for every table."""

import csv
import io
import math
import numbers
from collections.abc import Iterable, Sequence

from gridmcmc.storage import PathLike, write_atomically

_FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a CSV file whole or not at all. None and NaN become empty cells.

    Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers do not.
    """
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(map(_cell, header))
    for row in rows:
        if len(row) != len(header):
            raise ValueError(f"a row has {len(row)} cells under {len(header)} headings")
        writer.writerow(map(_cell, row))
    text = buffer.getvalue()
    # Excel needs the mark to see UTF-8; ASCII files are spared it, as some readers trip on it.
    write_atomically(path, text.encode("ascii" if text.isascii() else "utf-8-sig", "replace"))


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, numbers.Real):
        return "" if math.isnan(value) else str(value)
    text = str(value)
    risky = text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS)
    return f"'{text}" if risky else text
