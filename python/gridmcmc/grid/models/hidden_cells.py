"""Sums over the cells that were not seen, for a model that has no faster way."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from gridmcmc.errors import InputError, notify
from gridmcmc.grid.images.image import Image, Images
from gridmcmc.grid.models.findings import LogEstimate
from gridmcmc.grid.models.settings import Settings

MOST_LISTED_CELLS = 16

Evidences = Callable[[Sequence[Images], Settings], list[LogEstimate]]


def single_cells(bits: int) -> list[int]:
    """Row by row."""
    return [1 << place for place in range(bits.bit_length()) if bits >> place & 1]


def with_cell(image: Image, cell: int, is_ink: bool) -> Image:
    return Image(image.grid, image.bits | cell * is_ink, image.hidden & ~cell)


def completions(images: Images, model: str) -> Iterator[Images]:
    if (count := sum(image.hidden.bit_count() for image in images)) > MOST_LISTED_CELLS:
        raise InputError(
            f"{count} cells are hidden, and the {model} model is shown each completion in turn, "
            f"which allows {MOST_LISTED_CELLS}. Hide fewer, or let the model sum over them itself "
            "and set its sees_hidden_cells to True."
        )

    def wholes(image: Image) -> list[Image]:
        inks = itertools.product(*((0, cell) for cell in single_cells(image.hidden)))
        return [Image(image.grid, image.bits + sum(ink)) for ink in inks]

    return map(Images, itertools.product(*map(wholes, images)))


def ink_chances(
    evidences: Evidences,
    image: Image,
    examples: Images,
    settings: Settings,
) -> list[float] | None:
    """From the evidence with each cell inked and blank."""
    cells = single_cells(image.hidden)

    def estimate(queries: list[Image]) -> list[float]:
        found = evidences([Images((*examples, query)) for query in queries], settings)
        if rough := [estimate.standard_error for estimate in found if estimate.capped]:
            notify(f"Some log evidences are rough, with standard errors up to {max(rough):.2f}.")
        return [estimate.value for estimate in found]

    inked = [with_cell(image, cell, True) for cell in cells]
    if settings.method == "exact" or not cells:
        total, *ink = estimate([image, *inked])
        totals = [total] * max(len(cells), 1)
    else:  # a ratio of two estimates could pass 1
        both = estimate(inked + [with_cell(image, cell, False) for cell in cells])
        ink = both[: len(cells)]
        totals = np.logaddexp(ink, both[len(cells) :]).tolist()
    if -math.inf in totals:
        return None
    return [min(1.0, math.exp(part - whole)) for part, whole in zip(ink, totals, strict=False)]
