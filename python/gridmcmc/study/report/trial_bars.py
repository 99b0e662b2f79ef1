"""Trials with bars under their queries, as in the grid paper's Figure 4."""

from collections.abc import Mapping, Sequence

from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from gridmcmc.files.names import short
from gridmcmc.grid.images.sheet import IMAGE_PITCH, IMAGE_SIZE, Sheet
from gridmcmc.grid.trials.trial_set import Trial

# From the Okabe-Ito palette, which readers with colour blindness can tell apart.
_MODEL_COLOURS = {"program": "#0072b2", "chunk": "#e69f00", "patch": "#009e73", "pixel": "#cc79a7"}
_OTHER_COLOURS = ("#222222", "#999999", "#d55e00", "#56b4e9", "#f0e442")
_TARGET = "#b3261e"
_BAR_HEIGHT = 0.55
_QUERY_PITCH = 0.66
_ROW = 1.4

# For each named series, such as a model or a group of people, its answer to each trial.
Series = Mapping[str, Sequence[Sequence[float] | None]]


def trial_bars(trials: Sequence[Trial], series: Series, caption: str = "") -> Figure:
    """A row for each trial. An answer is the probability of each query, or None for no answer."""
    others = [name for name in series if name not in _MODEL_COLOURS]
    colours = {
        name: _MODEL_COLOURS.get(name) or _OTHER_COLOURS[others.index(name) % len(_OTHER_COLOURS)]
        for name in series
    }
    queries_left = 0.7 + max(3, *(len(trial.examples) for trial in trials)) * IMAGE_PITCH
    ways = max(len(trial.queries) for trial in trials)
    keys = {name: 0.45 + 0.065 * len(short(name, 30)) for name in series}
    width = max(queries_left + ways * _QUERY_PITCH + 0.1, sum(keys.values()) + 0.9, 7)
    sheet = Sheet(width, 0.75 + len(trials) * _ROW)
    left = 0.2
    for name, colour in colours.items():
        sheet.axes.add_patch(Rectangle((left, 0.15), 0.14, 0.14, color=colour, linewidth=0))
        sheet.text(short(name, 30), left + 0.19, 0.225)
        left += keys[name]
    sheet.axes.add_patch(Rectangle((left, 0.15), 0.14, 0.14, fill=False, color=_TARGET))
    sheet.text("target", left + 0.19, 0.225)
    for index, trial in enumerate(trials):
        top = 0.52 + index * _ROW
        answers = {name: answers[index] for name, answers in series.items()}
        sheet.rule(top - 0.11)
        _draw_images(sheet, trial, queries_left, top)
        _draw_bars(sheet, answers, colours, len(trial.queries), queries_left, top)
    sheet.text(caption, 0.2, 0.57 + len(trials) * _ROW, fontsize=7, color="#555")
    return sheet.figure


def _draw_images(sheet: Sheet, trial: Trial, left: float, top: float) -> None:
    sheet.images(trial.examples, 0.2, top)
    sheet.text(short(trial.id, 32), 0.2, top + IMAGE_SIZE + 0.14, fontsize=7)
    for index, query in enumerate(trial.queries):
        sheet.image(query, left + index * _QUERY_PITCH, top)
    grid = trial.queries[0].grid
    height, width = (IMAGE_SIZE * side / max(grid) + 0.06 for side in grid)
    corner = (left + trial.target * _QUERY_PITCH - 0.03, top - 0.03)
    sheet.axes.add_patch(Rectangle(corner, width, height, fill=False, color=_TARGET, linewidth=1.2))


def _draw_bars(
    sheet: Sheet,
    answers: Mapping[str, Sequence[float] | None],
    colours: Mapping[str, str],
    ways: int,
    left: float,
    top: float,
) -> None:
    floor, width = top + IMAGE_SIZE + 0.12 + _BAR_HEIGHT, IMAGE_SIZE / max(len(answers), 1)
    ends = [left - 0.05, left + (ways - 1) * _QUERY_PITCH + IMAGE_SIZE + 0.05]
    for level, colour in ((0, "#888"), (1, "#ddd")):
        height = floor - level * _BAR_HEIGHT
        sheet.axes.plot(ends, [height, height], color=colour, linewidth=0.5, zorder=0)
        sheet.text(str(level), left - 0.1, height, fontsize=6, ha="right")
    for place, (name, answer) in enumerate(answers.items()):
        bars = []
        for index, probability in enumerate(() if answer is None else answer):
            x, y = left + index * _QUERY_PITCH + place * width, floor - probability * _BAR_HEIGHT
            bars.append([(x, floor), (x, y), (x + width, y), (x + width, floor)])
        sheet.axes.add_collection(
            PolyCollection(bars, facecolors=colours[name], linewidths=0, label=name), autolim=False
        )
    if silent := [name for name, answer in answers.items() if answer is None]:
        note = f"no answer: {', '.join(silent)}"
        sheet.text(note, 0.2, top + IMAGE_SIZE + 0.3, fontsize=7, color="#555")
