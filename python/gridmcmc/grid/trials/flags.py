"""Finding the queries that may spoil a trial."""

import math
import warnings

import numpy as np

from gridmcmc.errors import InputError, Notice, brief, notify
from gridmcmc.grid.images.boards import to_corner
from gridmcmc.grid.images.image import Image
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
    shape, *shapes = to_corner(np.array([foil.bits, *concept.images.bits], np.uint64)).tolist()
    if shape in shapes:
        return "has the shape of an image of the concept"
    if program is not None and _can_draw(program, foil):
        return f"can be drawn by {program}"
    return None


def _can_draw(program: str, image: Image) -> bool:
    try:
        return score(program, [image]).log_likelihood > -math.inf
    except InputError as refusal:
        notify(f"Whether {program} can draw the foil {image} was not checked: {refusal}")
        return False
