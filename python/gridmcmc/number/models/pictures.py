"""A network's tables as heat maps."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from gridmcmc.files.figures import new_figure
from gridmcmc.number.hypotheses.bitsets import Reals
from gridmcmc.number.models.network import NumberNetwork, SlotNetwork
from gridmcmc.number.networks.components import principal_axes


def heat_maps(tables: Mapping[str, Reals], column: str, title: str) -> Figure:
    """Each table is (n, columns), and has its own scale."""
    n, width = next(iter(tables.values())).shape
    figure = new_figure(len(tables) * max(2.8, 1.6 + 0.22 * min(width, 32)), 7, constrained=True)
    row = figure.subplots(1, len(tables), squeeze=False)[0]
    for axes, (name, table) in zip(row, tables.items(), strict=True):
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
        figure.colorbar(image, ax=axes, shrink=0.5)
    figure.suptitle(title, fontsize=10)
    return figure


def network_picture(network: NumberNetwork) -> Figure:
    """Its slots, or else its principal components."""
    title = network.name.capitalize()
    if isinstance(network, SlotNetwork):
        tables = {"distributions": network._slot_distributions().T, "keys": network.keys}
        return heat_maps(tables, "slot", title)
    axes = principal_axes(network)
    return heat_maps({"queries": axes.queries, "keys": axes.keys}, "principal component", title)
