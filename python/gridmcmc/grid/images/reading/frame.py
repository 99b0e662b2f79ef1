"""The part of a DataFrame that holds images."""

from typing import Any

from gridmcmc.errors import InputError
from gridmcmc.files.sheets import LABEL_HEADING, column_name
from gridmcmc.grid.images.reading.layout import GROUP_HEADINGS, IMAGE_HEADINGS, check_headings
from gridmcmc.grid.images.reading.text import is_word


def frame_contents(frame: Any, unwanted: str) -> Any:
    """The values of its columns of images, or else its cells without the columns of labels."""
    names = [column_name(str(name)) for name in frame.columns]
    columns = [frame.iloc[:, index] for index in range(len(names))]
    groups = {name: set(map(str, c)) for name, c in zip(names, columns, strict=True)}
    whole, kept = [], []
    for index, (name, column) in enumerate(zip(names, columns, strict=True)):
        if name in IMAGE_HEADINGS and name != unwanted and column.dtype.kind == "O":
            whole.append(index)
        elif not (
            name in (*IMAGE_HEADINGS, *GROUP_HEADINGS)
            or LABEL_HEADING.fullmatch(name)
            or all(isinstance(value, str) and is_word(value) for value in column)
        ):
            kept.append(index)
    check_headings([names[index] for index in whole or kept], groups)
    if whole:
        # Beside a longer column of queries, the examples end in missing values.
        part = frame.iloc[:, whole]
        return [*(part.dropna(how="all") if unwanted in names else part).to_numpy().ravel()]
    cells = frame.iloc[:, kept]
    missing = cells.isna()
    # pandas also makes NaN of blanks that were left empty, and of the gaps between images.
    is_gap = missing.all(axis=0).any() or missing.all(axis=1).any()
    if missing.any(axis=None) and (is_gap or not cells.isin([0, "0", "."]).any(axis=None)):
        raise InputError(
            "its missing values may be blank or hidden cells. Give "
            "frame.fillna(0) if they are blank, or frame.to_numpy(float) if they are hidden."
        )
    return cells.astype(object).where(~missing, None).to_numpy()
