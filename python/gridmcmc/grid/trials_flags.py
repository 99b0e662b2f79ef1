"""Finding the queries that may spoil a trial."""

import math
import warnings

from gridmcmc.errors import InputError, Interrupted, Notice, brief, notify
from gridmcmc.grid.image import MAX_SIDE, Image
from gridmcmc.grid.inference import infer
from gridmcmc.grid.posterior import Posterior
from gridmcmc.grid.scoring import score
from gridmcmc.grid.stimuli_file import StimulusConcept
from gridmcmc.grid.trials import Flag, Trial

_FIRST_COLUMN = sum(1 << MAX_SIDE * row for row in range(MAX_SIDE))
_FIRST_ROW = 2**MAX_SIDE - 1


def exact_posterior(concept: StimulusConcept, seed: int = 0, threads: int | None = 1) -> Posterior:
    """The noise-free program posterior of the examples; empty if the grammar cannot draw them."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", Notice)
        try:
            return infer(concept.learn, method="exact", noise=0, seed=seed, threads=threads, top=3)
        except Interrupted:
            raise KeyboardInterrupt from None


def best_program(concept: StimulusConcept) -> str | None:
    """The leading concept of the examples, if the grammar has one."""
    try:
        found = exact_posterior(concept).concepts
    except InputError as refusal:
        notify(f"Foils of {brief(concept.name)} are checked against its images only: {refusal}")
        return None
    return found[0].program if found else None


def flags_of(trial: Trial, concept: StimulusConcept, program: str | None) -> tuple[Flag, ...]:
    """At most one flag a query."""
    shapes = set(map(_shape, concept.images))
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
        elif _shape(query) in shapes:
            flags.append(Flag("ambiguous", index, "has the shape of an image of the concept"))
        elif program is not None and _can_draw(program, query):
            flags.append(Flag("ambiguous", index, f"can be drawn by {program}"))
    return tuple(flags)


def _can_draw(program: str, image: Image) -> bool:
    try:
        return score(program, [image]).log_likelihood > -math.inf
    except InputError as refusal:
        notify(f"Whether {program} can draw the foil {image} was not checked: {refusal}")
        return False


def _shape(image: Image) -> int:
    """The ink, moved to the top left corner."""
    bits = image.bits
    while bits and not bits & _FIRST_ROW:
        bits >>= MAX_SIDE
    while bits and not bits & _FIRST_COLUMN:
        bits >>= 1
    return bits
