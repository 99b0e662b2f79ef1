"""Predictions as bars, and a network's tables as heat maps."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gridmcmc.files.figures import new_figure, save_figure
from gridmcmc.files.storage import PathLike
from gridmcmc.stats.arrays import Floats

EXAMPLE_COLOUR, OTHER_COLOUR = "tab:red", "tab:blue"


def saved(figure: Figure, path: PathLike | None) -> Figure:
    if path is not None:
        save_figure(figure, path)
    return figure


def probability_bars(
    chances: Sequence[float],
    examples: Collection[int],
    non_members: Collection[int],
    title: str,
    ax: Axes | None,
) -> Figure:
    """The examples are red, and a cross marks each non-member."""
    ax = ax or new_figure(7, 2.4, constrained=True).subplots()
    numbers = range(1, len(chances) + 1)
    ax.bar(
        numbers, chances, color=[EXAMPLE_COLOUR if x in examples else OTHER_COLOUR for x in numbers]
    )
    ax.plot(list(non_members), [0] * len(non_members), "kx", clip_on=False)
    ax.set(xlabel="number", ylabel="probability", xlim=(0, len(chances) + 1), ylim=(0, None))
    ax.set_title(title, parse_math=False)
    return ax.figure.figure


def heat_maps(
    tables: Mapping[str, Floats], column: str, title: str, ax: Axes | Sequence[Axes] | None = None
) -> Figure:
    """Each table is (n, columns), and has its own scale. One Axes gets only the first table."""
    n, width = next(iter(tables.values())).shape
    if ax is None:
        size = len(tables) * max(2.8, 1.6 + 0.22 * min(width, 32))
        figure = new_figure(size, 7, constrained=True)
        figure.suptitle(title, fontsize=10)
        ax = list(figure.subplots(1, len(tables), squeeze=False)[0])
    row = [ax] if isinstance(ax, Axes) else ax
    for axes, (name, table) in zip(row, tables.items(), strict=False):
        limit = float(np.abs(table).max()) or 1.0
        signed = table.min() < 0
        image = axes.imshow(
            table,
            cmap="RdBu_r" if signed else "Reds",
            vmin=-limit if signed else 0,
            vmax=limit,
            aspect="auto",
            interpolation="nearest",
            extent=(0.5, width + 0.5, n + 0.5, 0.5),
        )
        axes.set(title=name, xlabel=column, ylabel="number", yticks=range(1, n + 1, 1 + n // 50))
        axes.set_xticks(range(1, width + 1, 1 + width // 20))
        axes.tick_params(labelsize=8)
        axes.figure.colorbar(image, ax=axes, shrink=0.5)
    return row[0].figure.figure
