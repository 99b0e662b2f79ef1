"""Running the core's sampler until its answer can be trusted."""

import math
from dataclasses import dataclass, replace

from gridmcmc import _core
from gridmcmc.grid.images.image import Images
from gridmcmc.grid.models.core_calls import core_errors, observed
from gridmcmc.grid.models.findings import Diagnostics
from gridmcmc.grid.models.program.exact_help import ExactHelp, exact_help
from gridmcmc.grid.models.program.language import Language
from gridmcmc.grid.models.program.verdict import has_found_the_modes, judge
from gridmcmc.grid.models.settings import Settings

_FIRST_ROUND_STEPS_PER_CHAIN = 80_000
# Where the exact method cannot say whether any program draws the examples, the search ends here.
_MOST_STEPS_WITHOUT_A_START = 6_000_000
_GROWTH = 1.6  # of each round over the last
_SEARCH_SHARE = 0.8
# Once the modes are known, the error that is left needs samples and not searching.
_SETTLED_SEARCH_SHARE = 0.25
_STEPS_PER_START = 40
_MOST_STARTS = 400_000


@dataclass(frozen=True)
class Run:
    summary: _core.Summary | None  # None if no program that draws the examples was found
    diagnostics: Diagnostics


def run_chains(
    language: Language, examples: Images, settings: Settings, evidence_only: bool = False
) -> Run:
    """Run rounds of growing length. Ctrl-C ends the run with its last whole round, if any."""
    with core_errors():
        sampler = _core.Sampler(
            language.core,
            observed(examples),
            settings.noise,
            settings.chains,
            settings.seed,
            non_members=observed(settings.non_members),
        )
    help_ = exact_help(language, examples, settings)
    run = Run(None, Diagnostics(converged=False, stopped="cap", exact_help="none"))
    task = "sampling"

    def run_round(steps: int) -> _core.Summary | None:
        return _run_round(sampler, steps, help_, run.diagnostics, settings, task)

    try:
        for index, steps in enumerate(_round_lengths(settings)):
            if run.summary is not None and not evidence_only:
                [(program, _)] = run.summary.best_programs(1)
                best = language.text(program)
                task = f"sampling (best so far: {best})"
                if settings._between_rounds:
                    settings._between_rounds(sampler.cost(), run.summary.log_evidence()[0], best)
            summary = run_round(steps)
            if summary is None and help_ is None and index == 0 and settings.noise == 0:
                # To tell that nothing draws the examples is worth the exact method's whole budget.
                help_ = exact_help(language, examples, settings, budget=1)
                summary = run_round(steps) if help_ else None
            if summary is not None:
                facts = judge(summary, help_, settings.tolerance, evidence_only, settings.noise > 0)
                run = Run(summary, facts)
            elif _draws_nothing(help_):
                run = Run(None, Diagnostics(stopped="no program", exact_help="checked"))
            elif sampler.cost() > _MOST_STEPS_WITHOUT_A_START:
                break
            if run.diagnostics.converged:
                break
    except KeyboardInterrupt:
        if run.summary is None:
            raise
        run = Run(run.summary, replace(run.diagnostics, converged=False, stopped="interrupted"))
    return Run(run.summary, replace(run.diagnostics, chains=settings.chains, steps=sampler.steps()))


def _round_lengths(settings: Settings) -> list[int]:
    """They add up to the cap, and the last is the longest."""
    lengths: list[int] = []
    steps, left = _FIRST_ROUND_STEPS_PER_CHAIN * settings.chains, settings.max_steps
    while left >= (1 + _GROWTH) * steps:
        lengths.append(steps)
        steps, left = round(_GROWTH * steps), left - steps
    return [*lengths, left]


def _run_round(
    sampler: _core.Sampler,
    steps: int,
    help_: ExactHelp | None,
    so_far: Diagnostics,
    settings: Settings,
    task: str,
) -> _core.Summary | None:
    def report() -> None:
        settings.progress(task, min(sampler.cost(), settings.max_steps), settings.max_steps)

    if _draws_nothing(help_):
        return None
    report()
    count = max(min(steps // _STEPS_PER_START, _MOST_STARTS), settings.chains)
    starts = help_.starts(count, settings.seed + sampler.cost()) if help_ else []
    exact = help_.graph if help_ and help_.is_check else None
    is_settled = exact or has_found_the_modes(so_far, settings.tolerance)
    share = _SETTLED_SEARCH_SHARE if is_settled else _SEARCH_SHARE
    return sampler.run_round(steps, settings.threads, report, starts, share, exact)


def _draws_nothing(help_: ExactHelp | None) -> bool:
    return help_ is not None and help_.log_evidence_floor == -math.inf
