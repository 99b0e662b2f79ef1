"""The models' scores with their intervals, and the banner of simulated figures."""

from collections.abc import Mapping

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gridmcmc.files.figures import axes_to_draw_on, finish_plot, new_figure
from gridmcmc.files.names import short
from gridmcmc.files.storage import PathLike
from gridmcmc.study.comparison.condition_result import ConditionResult
from gridmcmc.study.comparison.labels import distinct_labels
from gridmcmc.study.comparison.measures import MEASURES, READINGS, TITLES

_PARTICIPANTS, _CONCEPTS, _CEILING = "#0072b2", "#e69f00", "#555"
_BANNER = 0.4
_WIDTH, _PANEL, _PITCH = 9.4, 2.3, 2.55
_ROW, _GAP = 0.26, 0.6
_PAGE_HEIGHT = 11.5  # at this width, what fits on A4


def conditions_on_a_page(models: int) -> int:
    return int(_PAGE_HEIGHT // (_ROW * (models + 1) + _GAP))


def score_figure(groups: Mapping[str, ConditionResult]) -> Figure:
    """A row of panels for each group, and a column for each measure."""
    panel = _ROW * len(next(iter(groups.values())).scores)
    height = 0.85 + len(groups) * (panel + _GAP)
    figure = new_figure(_WIDTH, height)
    for row, (label, result) in enumerate(groups.items()):
        bottom = height - 0.8 - panel - row * (panel + _GAP)
        place = (0.2 / _WIDTH, (bottom + panel + 0.1) / height)
        figure.text(*place, label, fontsize=9, fontweight="bold", parse_math=False)
        for column, measure in enumerate(MEASURES):
            left = (1.7 + column * _PITCH) / _WIDTH
            axes = figure.add_axes((left, bottom / height, _PANEL / _WIDTH, panel / height))
            _draw_panel(axes, result, measure)
            axes.tick_params(labelleft=column == 0, labelsize=8)
            if row == 0:
                axes.set_title(f"{TITLES[measure]}\n({READINGS[measure]})", fontsize=9, pad=24)
    figure.legend(handles=_keys(), loc="lower center", ncols=3, fontsize=8, frameon=False)
    return figure


def plot_scores(
    result: ConditionResult, label: str, measure: str, path: PathLike | None, ax: Axes | None
) -> Figure:
    axes = axes_to_draw_on(ax, 6, 1.4 + 0.3 * len(result.scores))
    _draw_panel(axes, result, measure)
    axes.set_title(short(label, 45), parse_math=False)
    axes.set_xlabel(f"{TITLES[measure]} ({READINGS[measure]})")
    axes.legend(handles=_keys(), fontsize=7)
    return finish_plot(axes, path)


def _keys() -> list[Line2D]:
    return [
        Line2D([], [], color=_PARTICIPANTS, label="95% interval over participants"),
        Line2D([], [], color=_CONCEPTS, label="95% interval over concepts"),
        Line2D([], [], color=_CEILING, linestyle="--", label="noise ceiling"),
    ]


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
    names = list(distinct_labels(result.scores, 22).values())
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.spines[["top", "right"]].set_visible(False)


def add_banner(figure: Figure, words: str) -> None:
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
        0.5, (1 + scale) / 2, words, ha="center", va="center", color="white", bbox=style
    ).set_fontweight("bold")
