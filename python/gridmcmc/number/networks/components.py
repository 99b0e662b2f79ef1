"""Principal components of the paper's network.

Keys and queries mean nothing apart: any invertible map of one, undone in the other, leaves f as it
is, and so does adding one vector to all queries. So it is their centred product that is decomposed.
"""

from dataclasses import dataclass

import numpy as np

from gridmcmc.number.fitting.survey import PAPER_N
from gridmcmc.number.hypotheses.bitsets import Reals, example_counts
from gridmcmc.number.models.network import AttentionNetwork, NumberNetwork
from gridmcmc.number.networks.agreement import correlations
from gridmcmc.number.networks.observations import paper_concepts

_NEGLIGIBLE = 1e-6


@dataclass(frozen=True, kw_only=True)
class Component:
    """One term of <q_x, k_z>, as the product of a query and a key value.

    Attributes:
        share: Of the variance of the logits.
        queries: Its value for each of 1..N; likewise `keys`.
        correlations: Pearson's r of `queries` with membership in each of the paper's concepts.
    """

    share: float
    queries: tuple[float, ...]
    keys: tuple[float, ...]
    correlations: dict[str, float]


def principal_axes(network: NumberNetwork) -> AttentionNetwork:
    """The same function, with the components as its dimensions, the largest first."""
    product = (network.queries - network.queries.mean(axis=0)) @ network.keys.T
    left, sizes, right = np.linalg.svd(product)
    rank = max(1, int((sizes > _NEGLIGIBLE * sizes[0]).sum()))
    left, right = left[:, :rank], right[:rank].T
    # A component's sign is arbitrary; make its largest query value positive.
    scale = np.sqrt(sizes[:rank]) * np.sign(left[np.abs(left).argmax(axis=0), np.arange(rank)])
    return AttentionNetwork(keys=right * scale, queries=left * scale)


def components(axes: AttentionNetwork) -> list[Component]:
    """From a network on its principal axes."""
    known = paper_concepts() if axes.n == PAPER_N else {}
    membership: Reals = example_counts(list(known.values()), axes.n)
    variances = (axes.queries**2).sum(axis=0) * (axes.keys**2).sum(axis=0)
    return [
        Component(
            share=float(variance / (variances.sum() or 1)),
            queries=tuple(queries.tolist()),
            keys=tuple(keys.tolist()),
            correlations=dict(zip(known, correlations(queries, membership).tolist(), strict=True)),
        )
        for variance, queries, keys in zip(variances, axes.queries.T, axes.keys.T, strict=True)
    ]
