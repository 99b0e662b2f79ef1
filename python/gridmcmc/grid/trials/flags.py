"""Finding the queries that may spoil a trial."""

import math
import warnings
from collections.abc import Iterable
from functools import lru_cache, reduce
from operator import or_

from gridmcmc.errors import InputError, Notice, brief, notify
from gridmcmc.grid.images.image import SMALL_SIDE, Grid, Image, is_small
from gridmcmc.grid.models.scoring import score
from gridmcmc.grid.posteriors.inference import infer
from gridmcmc.grid.posteriors.posterior import Posterior
from gridmcmc.grid.trials.stimuli_file import StimulusConcept
from gridmcmc.grid.trials.trial_set import Flag, Trial


def exact_posterior(concept: StimulusConcept, seed: int = 0, threads: int | None = 1) -> Posterior:
    """The noise-free program posterior of the examples; empty if the grammar cannot draw them."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", Notice)
        return infer(concept.learn, method="exact", noise=0, seed=seed, threads=threads, top=3)


def notify_of_large(grids: Iterable[Grid]) -> None:
    """Once for all the concepts that `best_program` passes over."""
    if large := [grid for grid in grids if not is_small(grid)]:
        notify(
            f"Foils of {large[0]} are checked against each concept's images only, since the "
            f"program model takes at most {SMALL_SIDE}x{SMALL_SIDE}."
        )


def best_program(concept: StimulusConcept) -> str | None:
    """The leading concept of the examples, if the grammar has one."""
    if not is_small(concept.learn[0].grid):
        return None
    try:
        found = exact_posterior(concept).concepts
    except InputError as refusal:
        notify(f"Foils of {brief(concept.name)} are checked against its images only: {refusal}")
        return None
    return found[0].program if found else None


def flags_of(trial: Trial, concept: StimulusConcept, program: str | None) -> tuple[Flag, ...]:
    """At most one flag a query."""
    flags = []
    for index, query in enumerate(trial.queries):
        twins = [i for i, other in enumerate(trial.queries) if other == query and i != index]
        if query in trial.examples:
            flags.append(Flag("duplicate", index, "is one of the examples"))
        elif index == trial.target:
            continue
        elif twins:
            twin = "the target" if trial.target in twins else "another foil"
            flags.append(Flag("duplicate", index, f"is the same image as {twin}"))
        elif reason := why_ambiguous(query, concept, program):
            flags.append(Flag("ambiguous", index, reason))
    return tuple(flags)


def why_ambiguous(foil: Image, concept: StimulusConcept, program: str | None) -> str | None:
    """Why this image could be taken for one of the concept, if it could."""
    if _shape(foil) in map(_shape, concept.images):
        return "has the shape of an image of the concept"
    if program is not None and _can_draw(program, foil):
        return f"can be drawn by {program}"
    return None


@lru_cache(maxsize=64)  # a concept's images meet every foil
def _shape(image: Image) -> int:
    """Its bits, moved up and left until the ink touches both edges."""
    if not image.bits:
        return 0
    stride = image.grid.stride
    rows = [image.bits >> row.start & (1 << stride) - 1 for row in image.grid.places()]
    top, columns = next(r for r, row in enumerate(rows) if row), reduce(or_, rows)
    return (image.bits >> stride * top) // (columns & -columns)


def _can_draw(program: str, image: Image) -> bool:
    try:
        return score(program, [image]).log_likelihood > -math.inf
    except InputError as refusal:
        notify(f"Whether {program} can draw the foil {image} was not checked: {refusal}")
        return False
