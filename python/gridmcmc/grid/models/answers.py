"""Checks on what a model's methods return, so that a fault is named where it arises."""

import math
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np

from gridmcmc.errors import InputError, brief, located
from gridmcmc.files.names import plain_name
from gridmcmc.grid.images.image import MAX_IMAGES, Grid, Images
from gridmcmc.grid.images.reading.sources import read_images
from gridmcmc.options import real_number

_ROUNDING = 1e-6


def read(source: Any) -> Images:
    return source if isinstance(source, Images) and source else read_images(source)


def log_evidence(model: str, value: Any, shown: Images) -> float:
    number = value[()] if isinstance(value, np.ndarray) else value
    if isinstance(number, numbers.Real) and not isinstance(number, bool) and number < math.inf:
        return float(number)
    raise InputError(
        f"the {model} model's log_evidence returned {brief(value)} for {brief(shown.texts())}. "
        "Return one number, the logarithm of a probability, with -inf for the impossible."
    )


def concept_masses(model: str, named: Any) -> dict[str, float]:
    with located(f"the {model} model's name_concepts"):
        if not isinstance(named, Mapping):
            raise InputError(f"it returned {brief(named)}. Return a dictionary of probabilities.")
        masses: dict[str, float] = {}
        for key, mass in named.items():
            name = plain_name(str(key))
            masses[name] = masses.get(name, 0) + real_number(brief(key), mass, 0, 1 + _ROUNDING)
        if (total := sum(masses.values())) > 1 + _ROUNDING:
            raise InputError(f"the probabilities sum to {total:.4g}. Normalise them.")
    return masses


def images(model: str, drawn: Any, grid: Grid, count: int) -> Images:
    with located(f"the images that the {model} model drew"):
        if not isinstance(drawn, Images):
            starts = range(0, count, MAX_IMAGES)
            parts = (
                [drawn[start : start + MAX_IMAGES] for start in starts] if starts[1:] else [drawn]
            )
            drawn = Images(image for part in parts for image in read_images(part, grid=grid))
        if len(drawn) != count or any(image.hidden or image.grid != grid for image in drawn):
            raise InputError(f"there are {len(drawn)}. Return {count} whole images of {grid}.")
    return Images(drawn)


def concepts(model: str, drawn: Any, grid: Grid, count: int, each: int) -> list[tuple[str, Images]]:
    pairs = list(drawn)
    if len(pairs) != count or any(not isinstance(p, tuple | list) or len(p) != 2 for p in pairs):
        raise InputError(
            f"the {model} model's draw_concepts returned {brief(drawn)}. Return {count} pairs "
            "of a name and its images."
        )
    return [(plain_name(str(name)), images(model, found, grid, each)) for name, found in pairs]
