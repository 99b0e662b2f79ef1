"""A measure between every two of several series, as a shaded table."""

from collections.abc import Mapping

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from gridmcmc.grid.images.sheet import Sheet
from gridmcmc.stats.distances import Average
from gridmcmc.study.comparison.labels import distinct_labels

_HEIGHT = 0.45
_KEY_STEPS, _KEY_STEP = 11, 0.16
_MOST_NAMED_COLUMNS, _LONGEST_HEADING = 9, 13


def pair_table(pairs: Mapping[tuple[str, str], Average], title: str, caption: str) -> Figure:
    """Each pair is given once, and has a mean from 0 to 1."""
    names = list(dict.fromkeys(name for pair in pairs for name in pair))
    labels, headings, width = _labels(names)
    bottom = 0.7 + len(names) * _HEIGHT
    margin = max(0.9, 0.3 + 0.07 * max(map(len, labels)))
    height = bottom + 0.7 + 0.12 * caption.count("\n")
    sheet = Sheet(max(margin + 0.2 + len(names) * width, 5.6), height)
    sheet.text(title, 0.2, 0.22, fontweight="bold")
    for row, first in enumerate(names):
        top = 0.7 + row * _HEIGHT
        sheet.text(labels[row], 0.2, top + _HEIGHT / 2)
        sheet.text(headings[row], margin + (row + 0.5) * width, 0.63, ha="center", va="bottom")
        for column, second in enumerate(names):
            left = margin + column * width
            middle = left + width / 2
            entry = pairs.get((first, second)) or pairs.get((second, first))
            if entry is None or entry.mean is None:
                sheet.text("–", middle, top + _HEIGHT / 2, ha="center")
                continue
            _shade(sheet, entry.mean, left, top, width, _HEIGHT)
            sheet.text(f"{entry.mean:.2f}", middle, top + 0.17, ha="center", fontsize=10)
            sheet.text(f"{entry.trials} trials", middle, top + 0.34, ha="center", fontsize=6)
    _draw_key(sheet, bottom + 0.15)
    sheet.text(caption, 0.2, bottom + 0.47, fontsize=7, color="#555", va="top")
    return sheet.figure


def _labels(names: list[str]) -> tuple[list[str], list[str], float]:
    """Those of the rows and the columns, and a column's width. Long or many names get numbers."""
    parts = [name.split(": ", 1) for name in names]
    longest = max(len(part) for name in parts for part in name)
    if len(names) <= _MOST_NAMED_COLUMNS and longest <= _LONGEST_HEADING:
        return names, ["\n".join(name) for name in parts], 0.9
    numbers = [f"[{number}]" for number in range(1, len(names) + 1)]
    numbered = map(" ".join, zip(numbers, names, strict=True))
    return list(distinct_labels(numbered, 44).values()), numbers, 0.52


def _shade(
    sheet: Sheet, value: float, left: float, top: float, width: float, height: float
) -> None:
    colour = (0.34, 0.71, 0.91, value)
    sheet.axes.add_patch(Rectangle((left, top), width, height, fc=colour, ec="#e4e4e4", lw=0.5))


def _draw_key(sheet: Sheet, top: float) -> None:
    sheet.text("Shade:  0", 0.2, top + 0.08, fontsize=7)
    for step in range(_KEY_STEPS):
        _shade(sheet, step / (_KEY_STEPS - 1), 0.76 + step * _KEY_STEP, top, _KEY_STEP, 0.16)
    sheet.text("1", 0.82 + _KEY_STEPS * _KEY_STEP, top + 0.08, fontsize=7)
