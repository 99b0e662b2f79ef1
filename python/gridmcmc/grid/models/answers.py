"""Checks on what a model's methods return, so that a fault is named where it arises."""

import math
import numbers
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from gridmcmc.errors import InputError, brief, located
from gridmcmc.files.names import plain_name
from gridmcmc.grid.images.image import MAX_IMAGES, Grid, Image, Images
from gridmcmc.grid.images.reading.sources import read_images
from gridmcmc.grid.models.accuracy import ROUNDING, approximate, is_above_zero
from gridmcmc.grid.models.findings import LogEstimate
from gridmcmc.grid.models.hidden_cells import single_cells
from gridmcmc.options import real_number


def read(source: Any) -> Images:
    return source if isinstance(source, Images) and source else read_images(source)


def log_evidence(
    model: str, found: LogEstimate, shown: Images, ask: Callable[[Images], float]
) -> LogEstimate:
    """A value that is above zero only by rounding or by its errors becomes zero.

    A probability whose logarithm was forgotten can be as small as any rounding. But a model that is
    certain of some images rules out all others, so `ask` is used to try another set.
    """
    if type(found.value) is float and found.value <= 0:
        return found
    number: Any = found.value[()] if isinstance(found.value, np.ndarray) else found.value
    if isinstance(number, numbers.Real) and not isinstance(number, bool) and number < math.inf:
        checked = found._replace(value=float(number))
        if checked.value <= 0:
            return checked
        if not is_above_zero(approximate(checked), ROUNDING):
            other = _with_one_flip(shown)
            if other is None or ask(other) < 0:
                return found._replace(value=0.0)
    raise InputError(
        f"the {model} model's log_evidence returned {brief(found.value)} for "
        f"{brief(shown.texts())}. Return one number, the logarithm of a probability: 0 or less, "
        "with -inf for the impossible."
    )


def _with_one_flip(shown: Images) -> Images | None:
    """None if no cell was seen."""
    for index, image in enumerate(shown):
        if seen := single_cells(image.grid.all_cells & ~image.hidden):
            flipped = Image(image.grid, image.bits ^ seen[0], image.hidden)
            return Images((*shown[:index], flipped, *shown[index + 1 :]))
    return None


def ink_chances(model: str, chances: Sequence[float] | None) -> list[float] | None:
    if chances is None:
        return None
    with located(f"the {model} model's ink_chances"):
        for chance in chances:
            real_number("a chance of ink", chance, 0, 1)
    return list(chances)


def concept_masses(model: str, named: Any) -> dict[str, float]:
    with located(f"the {model} model's name_concepts"):
        if not isinstance(named, Mapping):
            raise InputError(f"it returned {brief(named)}. Return a dictionary of probabilities.")
        masses: dict[str, float] = {}
        for key, mass in named.items():
            name = plain_name(str(key))
            masses[name] = masses.get(name, 0) + real_number(brief(key), mass, 0, 1 + ROUNDING)
        if (total := sum(masses.values())) > 1 + ROUNDING:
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
