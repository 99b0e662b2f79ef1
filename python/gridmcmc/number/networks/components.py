"""The principal components of the paper's network, set beside the paper's concepts."""

from dataclasses import dataclass

from gridmcmc.number.fitting.survey import PAPER_N
from gridmcmc.number.hypotheses.bitsets import example_counts
from gridmcmc.number.models.network import AttentionNetwork
from gridmcmc.number.networks.agreement import correlations
from gridmcmc.number.networks.observations import paper_concepts
from gridmcmc.stats.arrays import Floats


@dataclass(frozen=True, kw_only=True)
class Component:
    """One term of <q_x, k_z>, as the product of a query and a key value.

    Attributes:
        share: Of the variance of the logits.
        queries: Its query value for each of 1..N.
        keys: Its key value for each of 1..N.
        correlations: Pearson's r of `queries` with membership in each of the paper's concepts.
    """

    share: float
    queries: tuple[float, ...]
    keys: tuple[float, ...]
    correlations: dict[str, float]


def components(axes: AttentionNetwork) -> list[Component]:
    """From a network on its principal axes."""
    known = paper_concepts() if axes.n == PAPER_N else {}
    membership: Floats = example_counts(list(known.values()), axes.n)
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
