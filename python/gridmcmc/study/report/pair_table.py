"""A measure between every two of several series, as a shaded table."""

from collections.abc import Mapping

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from gridmcmc.files.names import short
from gridmcmc.grid.images.sheet import Sheet
from gridmcmc.study.metrics import Average

_WIDTH = 0.9
_HEIGHT = 0.45


def pair_table(pairs: Mapping[tuple[str, str], Average], title: str, caption: str) -> Figure:
    """Each pair is given once, and has a mean from 0 to 1."""
    names = list(dict.fromkeys(name for pair in pairs for name in pair))
    bottom = 0.7 + len(names) * _HEIGHT
    margin = max(0.9, 0.3 + 0.07 * max(len(short(name, 30)) for name in names))
    height = bottom + 0.35 + 0.12 * caption.count("\n")
    sheet = Sheet(max(margin + 0.2 + len(names) * _WIDTH, 5.6), height)
    sheet.text(title, 0.2, 0.22, fontweight="bold")
    for row, first in enumerate(names):
        top = 0.7 + row * _HEIGHT
        sheet.text(short(first, 30), 0.2, top + _HEIGHT / 2)
        heading = "\n".join(short(part, 13) for part in first.split(": ", 1))
        sheet.text(heading, margin + (row + 0.5) * _WIDTH, 0.63, ha="center", va="bottom")
        for column, second in enumerate(names):
            left = margin + column * _WIDTH
            middle = left + _WIDTH / 2
            entry = pairs.get((first, second)) or pairs.get((second, first))
            if entry is None or entry.mean is None:
                sheet.text("–", middle, top + _HEIGHT / 2, ha="center")
                continue
            shade = (0.34, 0.71, 0.91, entry.mean)
            sheet.axes.add_patch(Rectangle((left, top), _WIDTH, _HEIGHT, fc=shade, ec="white"))
            sheet.text(f"{entry.mean:.2f}", middle, top + 0.17, ha="center", fontsize=10)
            sheet.text(f"{entry.trials} trials", middle, top + 0.34, ha="center", fontsize=6)
    sheet.text(caption, 0.2, bottom + 0.12, fontsize=7, color="#555", va="top")
    return sheet.figure
