"""Whether a round of the sampler can be trusted, and the errors to state for it."""

import math
from dataclasses import replace

from gridmcmc import _core
from gridmcmc.grid.models.findings import Diagnostics
from gridmcmc.grid.models.program.exact_help import ExactHelp

_MAX_RHAT = 1.01
_MAX_EVIDENCE_RHAT = 1.05
# In multiples of the tolerance. The chains cannot measure the mass that all of them have missed,
# so unless the result was checked, no error is stated below the first of these.
_LEAST_UNCHECKED_ERROR = 0.5
_MOST_LONE_MASS = 1
_MOST_LATE_MASS = 4


def judge(
    summary: _core.Summary,
    help_: ExactHelp | None,
    tolerance: float,
    evidence_only: bool,
    noisy: bool = False,
) -> Diagnostics:
    """With `evidence_only` the tolerance is for the evidence, and the templates do not count."""
    evidence, error = summary.log_evidence()
    facts = Diagnostics(
        rhat=_defined(summary.rhat()),
        ess=None if evidence_only else _defined(summary.effective_sample_size()),
        lost_chains=summary.lost_chains(),
        lone_mass=summary.lone_mass(),
        late_mass=summary.late_mass(),
        exact_help="none",
    )
    template_error = 0.0 if evidence_only else summary.template_error()
    if help_ is not None:
        facts = replace(
            facts,
            exact_help="checked" if help_.is_check else "floor",
            log_evidence_floor=help_.log_evidence_floor,
        )
        error = max(error, help_.log_evidence_floor - evidence)
    if help_ is not None and help_.is_check:
        error = max(error, evidence - help_.log_evidence_floor)
        if not evidence_only:
            template_error = max(template_error, help_.template_distance(summary))
    else:
        error = max(error, _LEAST_UNCHECKED_ERROR * tolerance)
        template_error = max(template_error, _LEAST_UNCHECKED_ERROR * tolerance)
    # R-hat is undefined where nothing varies; the chains then sit on equally good programs.
    has_mixed = (facts.rhat or 1) <= (_MAX_EVIDENCE_RHAT if evidence_only else _MAX_RHAT)
    # With noise every template has some mass. Their summed error is then mostly that of tiny
    # masses, so the tolerance is for each template by itself.
    is_diffuse = noisy and not evidence_only
    mass_error = summary.largest_template_error() if is_diffuse else template_error
    is_precise = mass_error < tolerance and error < (1 if evidence_only else 2) * tolerance
    converged = has_mixed and is_precise and has_found_the_modes(facts, tolerance)
    return replace(
        facts,
        converged=converged,
        stopped="converged" if converged else "cap",
        template_error=template_error,
        log_evidence_error=error,
    )


def has_found_the_modes(facts: Diagnostics, tolerance: float) -> bool:
    """Whether nothing suggests that more searching would change the result."""
    if facts.lost_chains != 0:
        return False
    return facts.exact_help == "checked" or (
        (facts.lone_mass or 0) < _MOST_LONE_MASS * tolerance
        and (facts.late_mass or 0) < _MOST_LATE_MASS * tolerance
    )


def _defined(value: float) -> float | None:
    return value if math.isfinite(value) else None
