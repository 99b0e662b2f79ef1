"""The one way out for every table."""

import codecs
import csv
import itertools
import math
import numbers
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import SpooledTemporaryFile

from gridmcmc.files.storage import PathLike, atomic_file

_MOST_BYTES_IN_MEMORY = 2**20
_FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a CSV file whole or not at all. None and NaN become empty cells.

    Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers do not.
    """
    with (
        atomic_file(path) as file,
        # The rows are spooled, since the first bytes of the file depend on all of them.
        SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY, dir=str(Path(path).parent)) as spool,
    ):
        text = codecs.getwriter("utf-8")(spool, "replace")
        writer, is_ascii = csv.writer(text), True
        for row in itertools.chain([header], rows):
            if len(row) != len(header):
                raise ValueError(f"a row has {len(row)} cells under {len(header)} headings")
            cells = [_cell(value) for value in row]
            is_ascii = is_ascii and all(map(str.isascii, cells))
            writer.writerow(cells)
        # Excel needs the mark to see UTF-8; ASCII files are spared it, as some readers trip on it.
        file.write(b"" if is_ascii else codecs.BOM_UTF8)
        spool.seek(0)
        shutil.copyfileobj(spool, file)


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
