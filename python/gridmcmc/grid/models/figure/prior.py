"""The figure model's prior: tables of named weights, none of them tied to a grid."""

from collections.abc import Mapping
from typing import Any

from gridmcmc.errors import InputError, brief
from gridmcmc.grid.models.figure.families import FAMILIES
from gridmcmc.grid.models.figure.free_shapes import FREE_SHAPES
from gridmcmc.grid.models.figure.patterns import INDEPENDENT, PATTERNS
from gridmcmc.options import one_of, real_number

Weights = dict[str, dict[str, float]]

RELATIONS = ("anywhere", "touching", "apart", "inside")  # in the core's order
OWN_FAMILY_WEIGHT = 3.0

DEFAULT_WEIGHTS: Weights = {
    "kinds": {
        "one part": 5,
        "copies": 3,
        "two parts": 3,
        "pattern": 3,
        "own shape": 2,
        "free shape": 3,
        INDEPENDENT: 1,
    },
    "families": {name: family.weight for name, family in FAMILIES.items()},
    "parameters": {"fixed": 1, "any": 1, "range": 1},
    "relations": dict.fromkeys(RELATIONS, 1.0),
    "copies": {"twice": 6, "mirrored": 0.15, "three times": 2},
    "patterns": {name: pattern.weight for name, pattern in PATTERNS.items()},
    "extents": {"whole grid": 2, "window": 1},
    "densities": {"any": 6, "sparse": 1, "half": 1, "dense": 1},
    "own_shapes": {"moved": 2, "turned": 1},
    "free_shapes": {name: kind.weight for name, kind in FREE_SHAPES.items()},
    "outlines": {"any": 1, "straight": 1},
    "areas": {"exact": 3, "range": 2, "any": 1},
    "colours": {"plain": 1, "exchanged": 0.1},
}


def full_weights(given: Any, own_families: Mapping[str, object]) -> Weights:
    """The defaults, with the given weights in their place."""
    weights = {
        table: {k: float(w) for k, w in row.items()} for table, row in DEFAULT_WEIGHTS.items()
    }
    weights["families"] |= dict.fromkeys(own_families, OWN_FAMILY_WEIGHT)
    for key, row in _table("weights", given).items():
        table = one_of("a table of weights", key, weights)
        for name, weight in _table(f"weights.{table}", row).items():
            known = (
                name
                if name in weights[table]
                else one_of(f"a key of {table}", name, weights[table])
            )
            weights[table][known] = real_number(f"{table}.{known}", weight, 0, 1e12)
    if not weights["parameters"]["fixed"] + weights["parameters"]["any"]:
        raise InputError("parameters.fixed and parameters.any are both 0. Give one some weight.")
    return weights


def _table(name: str, value: Any) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{name} is {brief(value)}, but must be a table.")
    return value
