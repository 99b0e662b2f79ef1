"""The kinds of figure in the number-game paper. Spread is one standard deviation over seeds."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from gridmcmc.files.figures import new_figure
from gridmcmc.number.models.pictures import EXAMPLE_COLOUR, OTHER_COLOUR
from gridmcmc.reproduce.number_results import Spread
from gridmcmc.stats.arrays import Floats

SPREAD = "mean and standard deviation over seeds"


def _columns(spreads: Sequence[Spread]) -> tuple[Floats, Floats | None]:
    means, deviations = zip(*spreads, strict=True)
    return np.array(means), None if None in deviations else np.array(deviations)


def learning_curves(
    steps: Sequence[int], losses: Mapping[int, Sequence[Spread]], title: str
) -> Figure:
    """`losses` holds a curve for each dimension."""
    figure = new_figure(6.5, 4.2, constrained=True)
    axes = figure.subplots()
    colours = colormaps["viridis"](np.linspace(0, 0.9, len(losses)))
    for colour, (dimension, spreads) in zip(colours, losses.items(), strict=True):
        mean, deviation = _columns(spreads)
        axes.plot(steps, mean, color=colour, label=f"n = {dimension}")
        if deviation is not None:
            axes.fill_between(
                steps, mean - deviation, mean + deviation, color=colour, alpha=0.2, linewidth=0
            )
    axes.set(xscale="log", xlabel="steps", ylabel="training loss", title=f"{title}\n{SPREAD}")
    axes.legend(frameon=False, loc="upper right")
    return figure


def by_dimension(
    dimensions: Sequence[int], panels: Mapping[str, Mapping[str, Sequence[Spread]]]
) -> Figure:
    """A panel for each quantity, and in it a line for each series."""
    figure = new_figure(1.5 + 4.5 * len(panels), 4.2, constrained=True)
    row = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, (quantity, series) in zip(row, panels.items(), strict=True):
        for label, spreads in series.items():
            mean, deviation = _columns(spreads)
            axes.errorbar(dimensions, mean, deviation, marker="o", capsize=3, label=label)
        axes.set(xlabel="latent dimension", ylabel=quantity, xticks=dimensions)
        axes.legend(frameon=False)
    figure.suptitle(SPREAD.capitalize())
    return figure


def prediction_bars(
    examples: Sequence[int], rows: Mapping[str, Sequence[Spread] | None], title: str
) -> Figure:
    """A row of bars for each model. None is a model with no answer."""
    figure = new_figure(7, 0.9 + 0.95 * len(rows), constrained=True)
    column = figure.subplots(len(rows), sharex=True, squeeze=False)[:, 0]
    for axes, (label, spreads) in zip(column, rows.items(), strict=True):
        axes.set_title(label, fontsize=9, loc="left", pad=2)
        axes.set(ylim=(0, 1.2), yticks=[0, 1])
        axes.spines[["top", "right"]].set_visible(False)
        if spreads is None:
            axes.text(0.5, 0.4, "no answer: zero likelihood", ha="center", transform=axes.transAxes)
            continue
        numbers = range(1, len(spreads) + 1)
        mean, deviation = _columns(spreads)
        axes.bar(
            numbers,
            mean,
            yerr=deviation,
            color=[EXAMPLE_COLOUR if number in examples else OTHER_COLOUR for number in numbers],
            error_kw={"linewidth": 0.7},
        )
        axes.set_xticks(numbers)
        axes.tick_params(labelsize=8)
    column[-1].set_xlabel("number")
    figure.suptitle(f"{title}\nrelative to the largest; examples in red; {SPREAD}", fontsize=10)
    return figure
