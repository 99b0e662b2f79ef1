"""From summaries of examples and queries to log P(query | examples) / P(query).

The exact ratio is the sum over concepts of P(concept | examples) P(query | concept) / P(query).
One term here has that form, over learnt concepts; a dot product stands for concepts too many to
list. Each score is known up to a constant of the examples, which cancels among the queries.
"""

from typing import NamedTuple

from torch import Tensor

# Keeps the mixture's products clear of subnormal numbers, which are slow.
_LEAST_LOG_WEIGHT = -25.0


class Summary(NamedTuple):
    """Examples or a query, ready to be compared: a vector, and log weights of latent concepts."""

    vector: Tensor
    log_weights: Tensor


def log_ratios(examples: Summary, queries: Summary) -> Tensor:
    """Every set of examples against every query: shape (..., sets, queries)."""
    posterior, _ = _scaled_weights(examples)
    likelihood, log_scale = _scaled_weights(queries)
    mixture = (posterior @ likelihood.mT).float().log() + log_scale.mT
    return mixture + (examples.vector @ queries.vector.mT).float()


def paired_log_ratios(examples: Summary, queries: Summary) -> Tensor:
    """The diagonal of `log_ratios`, as one column."""
    posterior, _ = _scaled_weights(examples)
    likelihood, log_scale = _scaled_weights(queries)
    mixture = (posterior * likelihood).sum(-1, keepdim=True).log() + log_scale
    return mixture + (examples.vector * queries.vector).sum(-1, keepdim=True)


def _scaled_weights(summary: Summary) -> tuple[Tensor, Tensor]:
    log_scale = summary.log_weights.detach().amax(-1, keepdim=True)
    return (summary.log_weights - log_scale).clamp(min=_LEAST_LOG_WEIGHT).exp(), log_scale
