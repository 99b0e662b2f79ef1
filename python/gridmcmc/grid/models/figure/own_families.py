"""Families of shapes that users add."""

import inspect
import itertools
import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gridmcmc.errors import InputError, brief, located
from gridmcmc.files.names import stored_text
from gridmcmc.grid.images.image import MAX_SIDE, SMALL_SIDE
from gridmcmc.grid.models.figure.families import CHOICE, FORM, SIZE, Family, at, picture_of
from gridmcmc.grid.models.stamps import checked_picture, stamp_bits
from gridmcmc.options import as_list, switch

_MOST_PARAMETERS = 4
_MOST_SHAPES = 1000
_MOST_SIMPLE_SHAPES = 24


@dataclass(frozen=True)
class ShapeFamily:
    """Shapes for the figure model, as a function of named parameters or as pictures.

    A concept fixes each parameter or leaves it `any`, and likewise the orientation.

    Attributes:
        shapes: A function of the parameters that returns cells as (row, column) pairs, a NumPy
            array of 0 and 1, a picture such as "##/#.", or None for no shape. Or a list of
            pictures. It is kept as a picture for each combination of values.
        parameters: Up to four, each with its values. By default, the function's default arguments
            list them. A concept may hold whole numbers to a range, as it does sizes.
        simple: Whether its shapes may be the second of two parts, which costs time. By default
            they may if there are at most 24.

    Example:
        >>> def comb(teeth=range(2, 5)):
        ...     return [(0, c) for c in range(2 * teeth - 1)] + [(1, 2 * t) for t in range(teeth)]
        >>> gridmcmc.ShapeFamily(comb).shapes[:2]
        ('###/#.#', '#####/#.#.#')
    """

    shapes: Any
    parameters: Mapping[str, Any] = field(default_factory=dict)
    simple: bool | None = None

    def __post_init__(self) -> None:
        parameters = _checked_parameters(self.parameters) or _checked_parameters(
            _defaults(self.shapes)
        )
        combinations = list(itertools.product(*parameters.values()))
        if callable(self.shapes):
            calls = [dict(zip(parameters, values, strict=True)) for values in combinations]
            pictures = [_picture(self.shapes(**call), call) for call in calls]
        else:
            given = [self.shapes] if isinstance(self.shapes, str) else self.shapes
            listed = as_list("shapes", given, _MOST_SHAPES)
            pictures = [_picture(shape, f"shape {n}") for n, shape in enumerate(listed, 1)]
        if parameters and len(pictures) != len(combinations):
            raise InputError(
                f"there are {len(pictures)} shapes for {len(combinations)} combinations of values. "
                'Give one for each, or "" for none, with the last parameter changing fastest.'
            )
        if not any(pictures):
            raise InputError("the family has no shape that fits 8x8 cells. Give at least one.")
        simple = len(pictures) <= _MOST_SIMPLE_SHAPES if self.simple is None else self.simple
        object.__setattr__(self, "shapes", tuple(pictures))
        object.__setattr__(self, "parameters", parameters)
        object.__setattr__(self, "simple", switch("simple", simple))

    def _family(self) -> Family:
        labels = self.parameters or ({FORM: self.shapes} if self.shapes[1:] else {})
        kinds = {name: SIZE if _are_sizes(values) else CHOICE for name, values in labels.items()}
        codes = [
            labels[name] if kinds[name] == SIZE else range(len(labels[name])) for name in kinds
        ]
        shapes = [stamp_bits(picture, MAX_SIDE) for picture in self.shapes]
        rows = list(zip(itertools.product(*codes), shapes, strict=True))
        return Family(kinds, lambda _: rows, bool(self.simple), labels=labels)


def as_family(given: Any) -> ShapeFamily:
    if not isinstance(given, Mapping):
        return given if isinstance(given, ShapeFamily) else ShapeFamily(given)
    if "shapes" not in given or not set(given) <= {"shapes", "parameters", "simple"}:
        raise InputError(
            f"the keys are {brief(list(given))}. Give shapes, and optionally parameters and simple."
        )
    return ShapeFamily(**given)


def _are_sizes(values: tuple[Any, ...]) -> bool:
    return all(type(value) is int and 0 < value < 1000 for value in values)


def _defaults(shapes: Any) -> dict[str, Any]:
    found = inspect.signature(shapes).parameters if callable(shapes) else {}
    if bare := [name for name, entry in found.items() if entry.default is entry.empty]:
        raise InputError(
            f"the parameter {bare[0]} has no values. List them as its default, as in "
            f"{bare[0]}=range(2, 6), or give them as `parameters`."
        )
    return {name: entry.default for name, entry in found.items()}


def _checked_parameters(given: Any) -> dict[str, tuple[Any, ...]]:
    if not isinstance(given, Mapping) or len(given) > _MOST_PARAMETERS:
        raise InputError(f"parameters is {brief(given)}. Give up to four, each with its values.")
    parameters = {}
    for name, listed in given.items():
        values = [x.item() if isinstance(x, np.generic) else x for x in as_list(name, listed, 100)]
        if not all(isinstance(x, str | int | float) for x in values) or len({*values}) < len(
            values
        ):
            raise InputError(f"{name} is {brief(listed)}. Give different numbers or words.")
        parameters[stored_text(name)] = tuple(
            stored_text(x) if isinstance(x, str) else x for x in values
        )
    if math.prod(map(len, parameters.values())) > _MOST_SHAPES:
        raise InputError(f"a family has at most {_MOST_SHAPES:,} shapes. Give fewer values.")
    return parameters


def _picture(shape: Any, place: object) -> str:
    """Empty for no shape, or for cells that reach beyond the largest grid."""
    with located(str(place)):
        if shape is None or isinstance(shape, str):
            return checked_picture("the shape", shape) if shape else ""
        cells = np.argwhere(shape) if isinstance(shape, np.ndarray) and shape.ndim == 2 else shape
        pairs = [tuple(as_list("a cell", cell, 100)) for cell in as_list("the shape", cells, 10**4)]
        if not all(len(p) == 2 and all(isinstance(x, numbers.Integral) for x in p) for p in pairs):
            raise InputError(f"the shape is {brief(shape)}. Give its cells as (row, column) pairs.")
    if not pairs or np.ptp(pairs, axis=0).max() >= SMALL_SIDE:
        return ""
    cornered = np.unique(pairs - np.min(pairs, axis=0), axis=0).tolist()
    return picture_of(sum(at(row, column) for row, column in cornered), MAX_SIDE)
