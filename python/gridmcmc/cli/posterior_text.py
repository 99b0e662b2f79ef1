"""A posterior as text for a terminal."""

import math

from gridmcmc.cli.pictures import cell_table, side_by_side
from gridmcmc.grid.models.accuracy import BOUNDED, NEGLIGIBLE
from gridmcmc.grid.models.findings import Diagnostics
from gridmcmc.grid.models.scene.model import has_scenes
from gridmcmc.grid.posteriors.posterior import Posterior

_PICTURED_CONCEPTS = 3


def describe(posterior: Posterior) -> str:
    sections = [f"Examples\n{side_by_side(posterior.examples)}"]
    if posterior.non_members:
        sections.append(f"Non-members\n{side_by_side(posterior.non_members)}")
    if posterior.log_evidence == -math.inf:
        return "\n\n".join(
            [*sections, "No posterior: nothing was found that draws these examples."]
        )
    if posterior.models:
        sections.append(_models(posterior))
    if posterior.cell_probabilities:
        table = cell_table([[f"{p:.2f}" for p in row] for row in posterior.cell_probabilities])
        sections.append(f"The probability of ink in each cell\n{table}")
    else:
        sections.append(_concepts(posterior))
    if posterior.model.name == "program":
        rows = [f"  {_share(math.exp(p.log_posterior))}  {p.program}" for p in posterior.programs]
        sections.append("\n".join(["Best programs", *rows]))
    if any(posterior.slips.bits):
        sections.append(
            "Slips, according to the best program (+ stray ink, o missing ink)\n"
            + side_by_side(posterior.examples, posterior.slips)
        )
    if posterior.samples:
        sections.append(f"New images\n{side_by_side(posterior.samples)}")
    sections.append(_trust(posterior))
    return "\n\n".join(sections)


def _share(probability: float) -> str:
    return f"{probability:.4f}" if probability >= 1e-4 else f"{probability:.0e} "


def _models(posterior: Posterior) -> str:
    width = max(map(len, ["model", *posterior.models]))
    lines = ["Models", f"  {'model':{width}}  log evidence  probability  best concept"]
    for label, part in sorted(posterior.models.items(), key=lambda item: -item[1].log_evidence):
        best = part.best_concept or "(none draws the examples)"
        rough = "" if part.converged else "  (did NOT converge, or is only bounded)"
        lines.append(
            f"  {label:{width}}  {part.log_evidence:12.3f}  {part.probability:11.4f}  {best}{rough}"
        )
    return "\n".join(lines)


def _concepts(posterior: Posterior) -> str:
    merged = "draw the same images equally often"
    if has_scenes(posterior.model):
        merged = "differ only in what the examples do not support"
    lines = [f"Concepts (those that {merged} are listed as one)"]
    for rank, concept in enumerate(posterior.concepts):
        lines.append(f"  {_share(concept.mass)}  {concept.program}")
        if rank < _PICTURED_CONCEPTS and concept.pictures:
            lines.append(side_by_side(concept.pictures, indent=10))
    if posterior.unlisted_mass > 1e-9:
        lines.append(f"  {_share(posterior.unlisted_mass)}  in concepts that are not listed")
    return "\n".join(lines)


def _trust(posterior: Posterior) -> str:
    facts = posterior.diagnostics
    common = f"Noise {posterior.noise:g}, {posterior.seconds:.2f} s."
    gap = facts.log_evidence_gap or 0.0
    higher = f", and could be higher by up to {gap:.2g}" if gap >= NEGLIGIBLE else ""
    if posterior.method == BOUNDED:
        return (
            "NOT exact: a sum could not be finished, so a concept may have been missed.\n"
            f"Log evidence {posterior.log_evidence:.4f}{higher}. {common}"
        )
    if posterior.method == "exact":
        count = facts.programs_with_mass
        over = f", over the {count:,} programs that can draw the examples" if count else ""
        return f"Exact{over}.\nLog evidence {posterior.log_evidence:.4f}. {common}"
    verdict = "converged" if facts.converged or facts.stopped == BOUNDED else "did NOT converge"
    error = f"+/- {facts.log_evidence_error:.3f}{higher}"
    evidence = f"Log evidence {posterior.log_evidence:.3f} {error}."
    if has_scenes(posterior.model) and facts.converged and facts.chains is None:
        return f"The sizes of rules are estimated by MCMC.\n{evidence} {common}"
    if facts.chains is None:
        return f"The models that took MCMC {verdict}.\n{evidence} {common}"
    mixing = (
        "R-hat and ESS are undefined, as the score never varied"
        if facts.rhat is None or facts.ess is None
        else f"R-hat {facts.rhat:.3f}, ESS {facts.ess:,.0f}"
    )
    return (
        f"The {facts.chains} chains {verdict} in {facts.steps:,} steps: {mixing}, "
        f"template error {facts.template_error:.3f}.\n"
        f"{_basis(facts)}\n"
        f"{evidence} {common}"
    )


def _basis(facts: Diagnostics) -> str:
    """What the verdict rests on."""
    if facts.exact_help == "checked":
        return (
            "Checked against the exact posterior, whose log evidence is "
            f"{facts.log_evidence_floor:.3f}."
        )
    agreement = "Not checked against an exact posterior"
    if facts.converged:
        agreement += ": the chains agree, but all of them may have missed a concept"
    if facts.exact_help == "floor":
        return (
            f"{agreement}.\nThe log evidence is known to be {facts.log_evidence_floor:.3f} or more."
        )
    return f"{agreement}."
