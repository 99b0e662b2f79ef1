"""Trials with bars under their queries, as in the grid paper's Figure 4."""

import math
from collections.abc import Mapping, Sequence

from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from gridmcmc.files.names import short
from gridmcmc.grid.images.sheet import IMAGE_PITCH, IMAGE_SIZE, Sheet
from gridmcmc.grid.trials.trial_set import Trial
from gridmcmc.study.comparison.labels import distinct_labels

# From the Okabe-Ito palette, which readers with colour blindness can tell apart.
_MODEL_COLOURS = {"program": "#0072b2", "chunk": "#e69f00", "patch": "#009e73", "pixel": "#cc79a7"}
_COLOURS = ("#222222", "#999999", "#d55e00", "#56b4e9", "#f0e442", *_MODEL_COLOURS.values())
_TARGET = "#b3261e"
_QUERY_PITCH = 0.66
# A trial has a row of images, and below it a row of bars for every seven series.
_SERIES_IN_A_ROW = 7
_TOP, _IMAGE_ROW, _BAR_ROW, _BAR_HEIGHT, _KEY_LINE = 0.55, 0.78, 0.8, 0.62, 0.105
_PAGE_HEIGHT = 10

# For each named series, such as a model or a group of people, its answer to each trial.
Series = Mapping[str, Sequence[Sequence[float] | None]]


def trials_on_a_page(series: int) -> int:
    """As many as fit on A4."""
    return int(_PAGE_HEIGHT // _trial_height(series))


def trial_bars(trials: Sequence[Trial], series: Series, caption: str = "") -> Figure:
    """A block for each trial. An answer is the probability of each query, or None for no answer."""
    labels, rows = distinct_labels(series, 32), _rows_of_colours(list(series))
    left = max(2.9, 0.7 + max(len(trial.examples) for trial in trials) * IMAGE_PITCH)
    ways, pitch = max(len(trial.queries) for trial in trials), _trial_height(len(series))
    sheet = Sheet(max(left + ways * _QUERY_PITCH + 0.1, 8), _TOP + len(trials) * pitch + 0.25)
    sheet.text("Examples", 0.2, 0.18, fontweight="bold")
    sheet.text("Queries, with the target in a red frame", left, 0.18, fontweight="bold")
    meaning = "Bars: the share of answers, or a model's probability, for the query above"
    sheet.text(meaning, left, 0.33, fontsize=7)
    for index, trial in enumerate(trials):
        top = _TOP + index * pitch
        sheet.rule(top - 0.09)
        _draw_images(sheet, trial, left, top)
        for number, colours in enumerate(rows):
            answers = {name: series[name][index] for name in colours}
            floor = top + _IMAGE_ROW + number * _BAR_ROW + _BAR_HEIGHT - 0.05
            _draw_key(sheet, answers, colours, labels, floor)
            _draw_bars(sheet, answers, colours, len(trial.queries), left, floor)
    sheet.text(caption, 0.2, _TOP + len(trials) * pitch + 0.05, fontsize=7, color="#555")
    return sheet.figure


def _trial_height(series: int) -> float:
    return _IMAGE_ROW + math.ceil(series / _SERIES_IN_A_ROW) * _BAR_ROW


def _rows_of_colours(names: list[str]) -> list[dict[str, str]]:
    """No two series in a row have the same colour."""
    size = math.ceil(len(names) / math.ceil(len(names) / _SERIES_IN_A_ROW))
    rows = []
    for row in (names[start : start + size] for start in range(0, len(names), size)):
        free = (colour for colour in _COLOURS if colour not in map(_MODEL_COLOURS.get, row))
        rows.append({name: _MODEL_COLOURS.get(name) or next(free) for name in row})
    return rows


def _draw_images(sheet: Sheet, trial: Trial, left: float, top: float) -> None:
    sheet.images(trial.examples, 0.2, top)
    sheet.text(f"Trial {short(trial.id, 36)}", 0.2, top + IMAGE_SIZE + 0.09, fontsize=7)
    for index, query in enumerate(trial.queries):
        sheet.image(query, left + index * _QUERY_PITCH, top)
    grid = trial.queries[0].grid
    height, width = (IMAGE_SIZE * side / max(grid) + 0.06 for side in grid)
    corner = (left + trial.target * _QUERY_PITCH - 0.03, top - 0.03)
    sheet.axes.add_artist(Rectangle(corner, width, height, fill=False, color=_TARGET, lw=1.2))


def _draw_key(
    sheet: Sheet,
    answers: Mapping[str, Sequence[float] | None],
    colours: Mapping[str, str],
    labels: Mapping[str, str],
    floor: float,
) -> None:
    for place, (name, answer) in enumerate(answers.items()):
        middle = floor - _BAR_HEIGHT + 0.03 + place * _KEY_LINE
        sheet.axes.add_artist(Rectangle((0.2, middle - 0.04), 0.08, 0.08, fc=colours[name], lw=0))
        sheet.text(labels[name] + " (no answer)" * (answer is None), 0.33, middle, fontsize=6.5)


def _draw_bars(
    sheet: Sheet,
    answers: Mapping[str, Sequence[float] | None],
    colours: Mapping[str, str],
    ways: int,
    left: float,
    floor: float,
) -> None:
    ends = [left - 0.05, left + (ways - 1) * _QUERY_PITCH + IMAGE_SIZE + 0.05]
    heights = (floor, floor - _BAR_HEIGHT)
    lines = [[(end, height) for end in ends] for height in heights]
    sheet.axes.add_collection(
        LineCollection(lines, colors=["#888", "#ddd"], linewidths=0.5, zorder=0), autolim=False
    )
    for level, height in enumerate(heights):
        sheet.text(str(level), left - 0.1, height, fontsize=6, ha="right")
    width = IMAGE_SIZE / len(answers)
    for place, (name, answer) in enumerate(answers.items()):
        bars = []
        for index, probability in enumerate(() if answer is None else answer):
            x, y = left + index * _QUERY_PITCH + place * width, floor - probability * _BAR_HEIGHT
            bars.append([(x, floor), (x, y), (x + width, y), (x + width, floor)])
        sheet.axes.add_collection(
            PolyCollection(bars, facecolors=colours[name], linewidths=0, label=name), autolim=False
        )
