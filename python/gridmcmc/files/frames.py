"""Tables to and from pandas, which is imported only when a DataFrame is made."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

from gridmcmc.files.storage import PathLike
from gridmcmc.files.workbook import cell_text

if TYPE_CHECKING:
    from pandas import DataFrame

TableSource: TypeAlias = "PathLike | DataFrame"
# A header and its rows, as `make_frame` and `write_csv` take them.
TableData = tuple[Sequence[str], Iterable[Sequence[object]]]


def make_frame(header: Sequence[str], rows: Iterable[Sequence[object]]) -> "DataFrame":
    """The table that `write_csv` would write from the same arguments."""
    import pandas

    return pandas.DataFrame([list(row) for row in rows], columns=list(header))


def is_frame(source: object) -> TypeGuard["DataFrame"]:
    # Whoever has a DataFrame has imported pandas.
    return isinstance(source, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def source_name(source: object) -> object:
    """What messages call a table."""
    return "the DataFrame" if is_frame(source) else source


def with_named_index(frame: "DataFrame") -> "DataFrame":
    """An index that has a name becomes a first column."""
    named = [name for name in frame.index.names if name not in (None, *frame.columns)]
    return (frame.reset_index(named) if named else frame).reset_index(drop=True)


def frame_records(frame: "DataFrame") -> Iterator[tuple[int, list[str]]]:
    """The headings, then the rows as text, numbered from 0 as in `iloc`. NaN is an empty cell."""
    frame = with_named_index(frame)
    yield -1, [_text(name) for name in frame.columns]
    for number, (values, missing) in enumerate(
        zip(frame.astype(object).to_numpy(), frame.isna().to_numpy(), strict=True)
    ):
        yield number, ["" if gap else _text(x) for x, gap in zip(values, missing, strict=True)]


def _is_missing(item: object) -> bool:
    return item is None or (isinstance(item, Real) and item != item)


def _text(value: Any) -> str:
    """A list in a cell is written as people would type it: 16 8 2, or 0 1/1 0 for rows."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(value, list | tuple | set | frozenset | range):
        return cell_text(value)
    parts = ["?" if _is_missing(item) else _text(item) for item in value]
    if any("/" in part for part in parts):
        return "\n".join(parts)
    has_rows = any(isinstance(item, Iterable) and not isinstance(item, str) for item in value)
    return ("/" if has_rows else " ").join(parts).strip()
