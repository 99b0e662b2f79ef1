"""The concepts that are not made of parts."""

from typing import NamedTuple

Factors = tuple[tuple[str, str], ...]  # each is a table of the prior's weights, and a name in it


class Ensemble(NamedTuple):
    """A concept that draws each image from one of the core's patterns, or of its free shapes."""

    name: str
    kind: str
    factors: Factors
    has_inverse: bool  # whether it also comes with ink and blank exchanged
    prior: float  # among the concepts with the same factors
    indices: list[int]
    weights: list[float]
