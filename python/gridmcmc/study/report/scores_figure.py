"""The models' scores with their intervals, and the banner of simulated figures."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gridmcmc.files.figures import new_figure
from gridmcmc.files.names import short
from gridmcmc.study.comparison import Comparison, ConditionResult, group_label
from gridmcmc.study.intervals import MEASURES
from gridmcmc.study.report.text import READINGS, SIMULATED, TITLES

_PARTICIPANTS, _CONCEPTS, _CEILING = "#0072b2", "#e69f00", "#555"
_BANNER = 0.4
_WIDTH, _PANEL, _PITCH = 9.4, 2.3, 2.55


def score_figure(comparison: Comparison) -> Figure:
    """A row of panels for each condition, and a column for each measure."""
    panel = 0.26 * (len(comparison.predictions.probabilities) + 1)
    height = 0.85 + len(comparison.conditions) * (panel + 0.6)
    figure = new_figure(_WIDTH, height)
    for row, (condition, result) in enumerate(comparison.conditions.items()):
        bottom = height - 0.8 - panel - row * (panel + 0.6)
        label = short(group_label(comparison, condition), 60)
        place = (0.2 / _WIDTH, (bottom + panel + 0.1) / height)
        figure.text(*place, label, fontsize=9, fontweight="bold", parse_math=False)
        for column, measure in enumerate(MEASURES):
            left = (1.7 + column * _PITCH) / _WIDTH
            axes = figure.add_axes((left, bottom / height, _PANEL / _WIDTH, panel / height))
            _draw_panel(axes, result, measure)
            axes.tick_params(labelleft=column == 0, labelsize=8)
            if row == 0:
                axes.set_title(f"{TITLES[measure]}\n({READINGS[measure]})", fontsize=9, pad=24)
    keys = [
        Line2D([], [], color=_PARTICIPANTS, label="95% interval over participants"),
        Line2D([], [], color=_CONCEPTS, label="95% interval over concepts"),
        Line2D([], [], color=_CEILING, linestyle="--", label="noise ceiling"),
    ]
    figure.legend(handles=keys, loc="lower center", ncols=3, fontsize=8, frameon=False)
    return figure


def _draw_panel(axes: Axes, result: ConditionResult, measure: str) -> None:
    for place, score in enumerate(result.scores.values()):
        estimate = getattr(score, measure)
        for ends, shift, colour in (
            (estimate.over_participants, -0.13, _PARTICIPANTS),
            (estimate.over_concepts, 0.13, _CONCEPTS),
        ):
            if ends is not None:
                axes.plot(ends, [place + shift] * 2, color=colour, linewidth=2)
        axes.plot(estimate.value, place, "|", color="black", markersize=11)
    if result.ceiling is not None:
        axes.axvline(getattr(result.ceiling, measure), color=_CEILING, linestyle="--", linewidth=1)
    names = [short(name, 22) for name in result.scores]
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.spines[["top", "right"]].set_visible(False)


def mark_simulated(figure: Figure) -> None:
    """Make the figure taller, and put a banner in the new space above it."""
    width, height = figure.get_size_inches()
    scale = height / (height + _BANNER)
    figure.set_size_inches(width, height + _BANNER)
    for axes in figure.axes:
        box = axes.get_position()
        axes.set_position((box.x0, box.y0 * scale, box.width, box.height * scale))
    for text in figure.texts:
        text.set_y(text.get_position()[1] * scale)
    style = {"facecolor": "#b3261e", "linewidth": 0}
    figure.text(
        0.5, (1 + scale) / 2, SIMULATED, ha="center", va="center", color="white", bbox=style
    ).set_fontweight("bold")
