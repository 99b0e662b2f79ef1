"""Evidences and chances of ink where the exact posterior is out of reach."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gridmcmc import _core
from gridmcmc.errors import InputError
from gridmcmc.grid.images.image import Image, Images
from gridmcmc.grid.models.accuracy import Approximate
from gridmcmc.grid.models.core_calls import observed
from gridmcmc.grid.models.findings import Draws, LogEstimate
from gridmcmc.grid.models.hidden_cells import single_cells, with_cell
from gridmcmc.grid.models.program.language import Language
from gridmcmc.grid.models.program.mcmc import Run, run_chains
from gridmcmc.grid.models.settings import Settings

_SCREENING_STEPS = 600_000
_MOST_TERMS = 1 << 20
# The last grammar and grid that were asked for, since a table takes a second and tens of MB.
_image_priors: dict[str, _core.ImagePrior | None] = {}


def estimate_log_evidences(
    language: Language, sets: Sequence[Images], settings: Settings
) -> list[LogEstimate]:
    """Each set gets a run of its own, unless there is noise and a quicker way."""
    found: dict[Images, LogEstimate] = {}

    def report(*_: object) -> None:
        settings.progress("estimating evidence", len(found), len(sets))

    each = replace(settings, progress=report)
    alone = [images[0] for images in sets if len(images) == 1]
    for image, chance in zip(alone, _prior_chances(language, alone, each), strict=False):
        found[Images([image])] = LogEstimate(math.log(chance))
    for images in sets:
        if images in found:
            continue
        if settings.screening and settings.noise > 0 and len(images) > 1:
            alike = [other for other in sets if other[:-1] == images[:-1]]
            found.update(zip(alike, _by_prediction(language, alike, each), strict=True))
        else:
            steps = min(settings.max_steps, _SCREENING_STEPS if settings.screening else math.inf)
            found[images] = _evidence(_run(language, images, replace(each, max_steps=int(steps))))
    return [found[images] for images in sets]


def estimate_ink_chances(
    language: Language, image: Image, examples: Images, settings: Settings
) -> list[float] | None:
    """The chances under each program, averaged over the posterior given all that was seen."""
    inked = [with_cell(image, cell, True) for cell in single_cells(image.hidden)]
    if not examples and (chances := _prior_chances(language, [image, *inked], settings)):
        return [min(1.0, chance / chances[0]) for chance in chances[1:]]
    run = _run(language, Images((*examples, image)), settings)
    if run.summary is None:
        return None
    estimates = run.summary.log_predictives(
        observed(inked), observed([image]), settings.seed, settings.threads, settings.report_solving
    )
    found = [(min(1.0, math.exp(value)), error) for value, error in estimates]
    capped = int(not run.diagnostics.converged)
    return [Approximate(chance, (), chance * error, capped) for chance, error in found]


def estimate_memberships(
    language: Language, images: Images, examples: Images, draws: Draws | None, settings: Settings
) -> list[float]:
    """The share of each chain's programs that can draw an image."""
    capped = 0
    if draws is None:
        run = _run(language, examples, settings)
        if run.summary is None:
            raise InputError("MCMC found no program that draws the examples. Add some noise.")
        draws, capped = Draws(*run.summary.draws()), int(not run.diagnostics.converged)
    programs, places = np.unique(draws.programs, return_inverse=True)
    found: list[float] = []
    for image in images:
        settings.progress("judging", len(found), len(images))
        can_draw = np.greater(
            _core.bounded_likelihoods(
                language.core, programs.tolist(), image.bits, 0, _MOST_TERMS, 0
            ),
            0,
        )
        shares = can_draw[places.reshape(draws.programs.shape)].mean(1)
        error = math.hypot(shares.std(ddof=1) / math.sqrt(len(shares)), 1 / places.size)
        found.append(Approximate(float(shares.mean()), (), error, capped))
    return found


def _run(language: Language, images: Images, settings: Settings) -> Run:
    run = run_chains(language, images, settings.seeded_by(images), evidence_only=True)
    if run.diagnostics.stopped == "interrupted":
        raise KeyboardInterrupt
    return run


def _evidence(run: Run) -> LogEstimate:
    value = run.summary.log_evidence()[0] if run.summary else -math.inf
    facts = run.diagnostics
    return LogEstimate(value, facts.log_evidence_error or 0.0, capped=int(not facts.converged))


def _by_prediction(language: Language, sets: list[Images], settings: Settings) -> list[LogEstimate]:
    """For sets that differ only in their last image, from one posterior for the others."""
    run = _run(language, Images(sets[0][:-1]), settings)
    shared = _evidence(run)
    if run.summary is None:
        return [shared] * len(sets)
    last = observed(images[-1] for images in sets)
    return [
        LogEstimate(
            shared.value + value,
            math.hypot(shared.standard_error, error),
            capped=int(shared.capped or error > settings.tolerance or value == -math.inf),
        )
        for value, error in run.summary.log_predictives(
            last, [], settings.seed, settings.threads, settings.report_solving
        )
    ]


def _prior_chances(language: Language, images: list[Image], settings: Settings) -> list[float]:
    """Each image's evidence with noise, exactly; none if the grammar draws too many images."""
    if not (images and settings.noise > 0 and settings.exact_help) or settings.non_members:
        return []
    key = f"{language.grid} {language.grammar}"
    try:
        prior = _image_priors[key]
    except KeyError:
        _image_priors.clear()
        try:
            prior = _core.ImagePrior(language.core)
        except _core.TooLarge:
            prior = None
        _image_priors[key] = prior
    if prior is None:
        return []
    return prior.chances(
        observed(images), settings.noise, settings.threads, settings.report_solving
    )
