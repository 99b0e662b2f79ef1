"""From examples to a posterior over concepts."""

import math
import time
from dataclasses import replace

from gridmcmc.errors import Interrupted, notify
from gridmcmc.files.storage import PathLike
from gridmcmc.grid.images.image import Images, is_small
from gridmcmc.grid.images.reading.sources import ImageSource, read_images
from gridmcmc.grid.models import accuracy
from gridmcmc.grid.models.catalogue import ModelSource, as_model
from gridmcmc.grid.models.findings import Diagnostics, Findings
from gridmcmc.grid.models.model import Model, by_method, check_grid, checked_findings
from gridmcmc.grid.models.pixel import PixelModel
from gridmcmc.grid.models.program.grammar import Grammar
from gridmcmc.grid.models.program.model import GrammarModel
from gridmcmc.grid.models.settings import (
    DEFAULT_CHAINS,
    DEFAULT_MAX_STEPS,
    DEFAULT_TOLERANCE,
    DEFAULT_TOP,
    FALLBACK_NOISE,
    Settings,
    checked_method,
)
from gridmcmc.grid.posteriors.non_members import read_non_members
from gridmcmc.grid.posteriors.posterior import Posterior
from gridmcmc.grid.posteriors.rival import Rival
from gridmcmc.options import Progress

WORSE_THAN_CELLS = "worse than independent cells"
_LEAST_TYPICAL = 0.32
_MOST_ERROR = 1 / 64  # for each example, and each cell of the board that holds it


def infer(
    examples: ImageSource,
    *,
    non_members: ImageSource | None = None,
    model: ModelSource = "program",
    grammar: Grammar | PathLike | None = None,
    method: str = "mcmc",
    noise: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    top: int = DEFAULT_TOP,
    chains: int = DEFAULT_CHAINS,
    tolerance: float = DEFAULT_TOLERANCE,
    max_steps: int = DEFAULT_MAX_STEPS,
    exact_help: bool = True,
    progress: Progress | None = None,
) -> Posterior:
    """Infer the concept behind some example images.

    Args:
        examples: Anything that `read_images` takes. They set the size of the grid.
        non_members: Images that do not show the concept. Each rules out the concepts that can draw
            it, but that with the chance `noise` it is a slip.
        model: "program", "figure", "chunk", "patch", "pixel", "scene" or "fitted"; "all", which
            weighs the first five against each other; a model file; or a `Model`.
        grammar: The program model's prior: a Grammar, or a TOML file.
        method: "mcmc", "exact", or "auto": exact where that can be done, and MCMC elsewhere.
            Only the program and chunk models ever need MCMC.
        noise: The chance that a cell flips. None means 0, unless nothing draws the examples:
            then a Notice says so, and inference goes on with 0.02. If that takes long, another
            Notice says whether the scene model explains them far better.
        seed: The same seed gives the same result on any number of threads.
        threads: By default, all cores.
        top: How many concepts and programs to list.
        chains: Independent MCMC chains.
        tolerance: MCMC stops once the error of the template masses is below this.
        max_steps: MCMC stops here at the latest, with a Notice.
        exact_help: Where the exact method takes little work, it feeds and checks MCMC.
        progress: Called now and then with (task, done, total).

    Returns:
        The `Posterior`.

    Raises:
        InputError: For input that cannot be used.
        Interrupted: On Ctrl-C after a whole round of MCMC, with the posterior so far as its
            `partial`.

    Example:
        >>> posterior = gridmcmc.infer(["110/110/000", "000/011/011"])
        >>> posterior.concepts[0].program, posterior.diagnostics.converged
        ('ADD(2x2)', True)
    """
    images = read_images(examples, noun="example")
    model = as_model(model, grammar)
    check_grid(model, images[0].grid)
    method = checked_method(method)
    settings = Settings.checked(
        method="exact",
        noise=noise,
        seed=seed,
        threads=threads,
        top=top,
        chains=chains,
        tolerance=tolerance,
        max_steps=max_steps,
        exact_help=exact_help,
        progress=progress,
    )
    settings = replace(settings, non_members=read_non_members(non_members, images[0].grid, model))
    started = time.perf_counter()
    notices = [*map(notify, model._notices(images[0].grid))]

    def find(used: Settings) -> Findings:
        return checked_findings(model, model.findings(images, used), images, used)

    findings = by_method(model, method, settings, find)
    if findings.log_evidence == -math.inf and noise is None:
        notices.append(
            notify(
                f"{_no_evidence(findings, model.name, settings)} "
                f"Going on with noise {FALLBACK_NOISE}"
                f"{' and MCMC' if findings.method == 'exact' and not model.always_exact else ''}; "
                "give --noise to choose another level."
            )
        )
        settings = replace(settings, noise=FALLBACK_NOISE)
        watched = settings
        if isinstance(model, GrammarModel):
            watched = replace(settings, _between_rounds=Rival(images, settings, notices))
        findings = by_method(model, "mcmc", watched, find)
    if warning := _warning(findings, model.name, settings):
        notices.append(notify(warning))
    if (gap := findings.diagnostics.log_evidence_gap or 0.0) >= accuracy.NEGLIGIBLE:
        notices.append(notify(_unfinished(model.name, gap)))
    notices += map(notify, _doubts_of_rule(findings.diagnostics, images))
    if not findings.models and (shortfall := _shortfall(findings, model, images, settings)):
        notices.append(shortfall)
    posterior = Posterior(
        **vars(findings),
        examples=images,
        non_members=settings.non_members,
        model=model,
        noise=settings.noise,
        seed=settings.seed,
        notices=tuple(notices),
        seconds=time.perf_counter() - started,
    )
    if findings.diagnostics.stopped == "interrupted":
        raise Interrupted(posterior)
    return posterior


def _doubts_of_rule(facts: Diagnostics, examples: Images) -> list[str]:
    doubts = []
    if facts.typicality is not None and facts.typicality < _LEAST_TYPICAL:
        doubts.append(
            "The rule was probably not found: the examples look more like each other than like "
            f"the model's new images (typicality {facts.typicality:.2f}, where 0.5 is expected). "
            "The masses only compare the concepts that the model has. Give more examples, some "
            "non-members with --not, or a primitive of your own."
        )
    most_error = _MOST_ERROR * len(examples) * examples[0].grid.stride ** 2
    if facts.chains is None and (facts.log_evidence_error or 0) > most_error:
        doubts.append(
            f"The log evidence has an error of {facts.log_evidence_error:.1f}, so the concepts' "
            "masses are rough. Under the scene model, a higher `effort` lowers it."
        )
    return doubts


def _shortfall(findings: Findings, model: Model, images: Images, settings: Settings) -> str | None:
    """A remark on a result that is right, and so no warning."""
    if findings.log_evidence == -math.inf or isinstance(model, PixelModel):
        return None
    ink = sum(image.bits.bit_count() for image in images)
    seen = sum((image.grid.all_cells & ~image.hidden).bit_count() for image in images)
    # Cells that are coin flips, that share one unknown chance of ink, or that each have their own.
    baseline = max(
        -seen * math.log(2),
        math.lgamma(ink + 1) + math.lgamma(seen - ink + 1) - math.lgamma(seen + 2),
        PixelModel().log_evidences([images], settings)[0].value,
    )
    if findings.log_evidence >= baseline - 1e-9 * (1 - baseline):
        return None
    return (
        f"The {model.name} model explains these examples {WORSE_THAN_CELLS} do (log evidence "
        f"{findings.log_evidence:.1f} against {baseline:.1f}), so its concepts may mean little."
        + " Try --model all."
        * is_small(images[0].grid)
    )


def _no_evidence(findings: Findings, model: str, settings: Settings) -> str:
    noun = "program" if model == "program" else f"concept of the {model} model"
    shown = "these examples" + " and none of the non-members" * bool(settings.non_members)
    if findings.diagnostics.converged:
        return f"No {noun} can draw {shown}: their likelihood is zero."
    steps = f" in {findings.diagnostics.steps:,} steps" if findings.diagnostics.steps else ""
    return f"No {noun} that draws {shown} was found{steps}, though one may exist."


def _warning(findings: Findings, model: str, settings: Settings) -> str | None:
    if findings.log_evidence == -math.inf:
        advice = f"To allow for slips, try --noise {FALLBACK_NOISE}."
        return f"{_no_evidence(findings, model, settings)} {advice}"
    if findings.diagnostics.stopped == "cap":
        return (
            "The chains reached the cap on steps before they converged, so these figures are "
            f"rough ({_doubt(findings.diagnostics)}). "
            "Raise the cap with --max-steps or, without noise, try --method exact."
        )
    if findings.diagnostics.stopped == "interrupted":
        return "Interrupted before the chains converged. These figures are from their last round."
    return None


def _unfinished(model: str, gap: float) -> str:
    share = -math.expm1(-gap)
    missed = "nearly all" if share > 0.995 else f"{100 * share:.2g}%"
    return (
        f"{accuracy.not_exact(model, 'the log evidence', gap)} Concepts that it did not reach "
        f"could hold {missed} of the posterior."
    )


def _doubt(facts: Diagnostics) -> str:
    """What most speaks against a run that did not converge."""
    if facts.chains is None:
        return f"the log evidence has an error of {facts.log_evidence_error or 0:.3f}"
    if facts.lost_chains:
        return f"{facts.lost_chains} of {facts.chains} chains missed most of the mass"
    doubts = {"template error {:.3f}": facts.template_error or 0.0}
    if facts.exact_help != "checked":
        doubts["only one chain found {:.0%} of the mass"] = facts.lone_mass or 0.0
        doubts["{:.0%} of the mass was found late"] = facts.late_mass or 0.0
    return max(doubts, key=doubts.__getitem__).format(max(doubts.values()))
