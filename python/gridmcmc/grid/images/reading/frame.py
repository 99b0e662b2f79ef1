"""The part of a DataFrame that holds images."""

from typing import Any

import numpy as np

from gridmcmc.errors import InputError
from gridmcmc.files.frames import frame_records, with_named_index
from gridmcmc.files.table import Table
from gridmcmc.grid.images.reading.block import Lean
from gridmcmc.grid.images.reading.columns import IMAGE
from gridmcmc.grid.images.reading.layout import grouping_column, lean_by_labels
from gridmcmc.grid.images.reading.selection import IMAGE_HEADINGS, Selector, is_label_heading
from gridmcmc.grid.images.reading.text import is_word


def frame_contents(frame: Any, selector: Selector) -> tuple[list[Any], Lean]:
    """The values of its columns of images, or else its blocks of cells without the labels."""
    width, frame = frame.shape[1], with_named_index(frame)
    records = frame_records(frame)
    table = Table.of_every_row(next(records)[1], records)
    labels = []
    for index, name in enumerate(table.header):
        column = frame.iloc[:, index]
        if index < frame.shape[1] - width:
            labels.append(index)
        elif name in IMAGE_HEADINGS:
            labels += [index] * (column.dtype.kind != "O")
        elif is_label_heading(name) or all(isinstance(x, str) and is_word(x) for x in column):
            labels.append(index)
    kept = selector.select(table, {*range(frame.shape[1])} - {*labels}, labels)
    cells = frame.iloc[[row.number for row in table.rows], kept]
    is_named = table.header[kept[0]] in IMAGE_HEADINGS if kept else False
    if is_named or IMAGE.holds(table.filled(*kept)):
        # Beside a longer column, the images end in missing values.
        is_gap = cells.isna().to_numpy() & (len(kept) > 1 or selector.unwanted in table.roles)
        return [[*cells.to_numpy()[~is_gap]]], Lean.LISTED if is_named else Lean.FLAT
    missing = cells.isna()
    # pandas also makes NaN of blanks that were left empty, and of the gaps between images.
    is_gap = missing.all(axis=0).any() or missing.all(axis=1).any()
    if missing.any(axis=None) and (is_gap or not cells.isin([0, "0", "."]).any(axis=None)):
        raise InputError(
            "its missing values may be blank or hidden cells. Give "
            "frame.fillna(0) if they are blank, or frame.to_numpy(float) if they are hidden."
        )
    described = {index: (table.header[index], table.filled(index)) for index in labels}
    values, ends = cells.astype(object).where(~missing, None).to_numpy(), []
    if (grouping := grouping_column(described)) is not None:
        names = [row.cells[grouping] for row in table.rows]
        ends = [end for end in range(1, len(names)) if names[end] != names[end - 1]]
    return np.split(values, ends), lean_by_labels(described)
