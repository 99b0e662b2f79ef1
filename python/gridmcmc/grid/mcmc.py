"""Running the core's sampler until its answer can be trusted."""

import math
from dataclasses import dataclass

from gridmcmc import _core
from gridmcmc.grid.findings import Diagnostics, LogEstimate
from gridmcmc.grid.image import Images
from gridmcmc.grid.language import Language, core_errors
from gridmcmc.grid.settings import Settings

_MAX_RHAT = 1.01
_MAX_EVIDENCE_RHAT = 1.05
_FIRST_ROUND_STEPS_PER_CHAIN = 80_000
# Where the exact method cannot say whether any program draws the examples, the search ends here.
_MOST_STEPS_WITHOUT_A_START = 6_000_000


@dataclass(frozen=True)
class Run:
    summary: _core.Summary | None  # None if no program that draws the examples was found
    stopped: str
    chains: int
    steps: int

    def diagnostics(self) -> Diagnostics:
        summary = self.summary
        return Diagnostics(
            converged=self.stopped in ("converged", "no program"),
            stopped=self.stopped,
            rhat=_defined(summary.rhat()) if summary else None,
            ess=_defined(summary.effective_sample_size()) if summary else None,
            template_error=summary.template_error() if summary else None,
            log_evidence_error=summary.log_evidence()[1] if summary else None,
            chains=self.chains,
            steps=self.steps,
        )


def run_chains(
    language: Language, examples: Images, settings: Settings, evidence_only: bool = False
) -> Run:
    """Run rounds of doubling length. Ctrl-C ends the run with its last whole round, if any."""
    with core_errors():
        sampler = _core.Sampler(
            language.core, examples.bits, settings.noise, settings.chains, settings.seed
        )

    def report() -> None:
        settings.progress("sampling", min(sampler.cost(), settings.max_steps), settings.max_steps)

    summary = None
    stopped = "cap"
    try:
        for index, steps in enumerate(_round_lengths(settings)):
            report()
            summary = sampler.run_round(steps, settings.threads, report)
            if summary is None and index == 0:
                starts = _exact_starts(language, examples, settings)
                if starts == []:
                    stopped = "no program"
                    break
                if starts:
                    sampler.offer(starts[0])
                    summary = sampler.run_round(steps, settings.threads, report)
            if summary is not None and _has_converged(summary, settings.tolerance, evidence_only):
                stopped = "converged"
                break
            if summary is None and sampler.cost() > _MOST_STEPS_WITHOUT_A_START:
                break
    except KeyboardInterrupt:
        if summary is None:
            raise
        stopped = "interrupted"
    return Run(summary, stopped, settings.chains, sampler.steps())


def estimate_log_evidence(language: Language, images: Images, settings: Settings) -> LogEstimate:
    run = run_chains(language, images, settings.seeded_by(images), evidence_only=True)
    if run.stopped == "interrupted":
        raise KeyboardInterrupt
    value, error = run.summary.log_evidence() if run.summary else (-math.inf, 0.0)
    return LogEstimate(value, error, capped=int(run.stopped == "cap"))


def _round_lengths(settings: Settings) -> list[int]:
    """They add up to the cap, and the last is the longest."""
    lengths: list[int] = []
    steps, left = _FIRST_ROUND_STEPS_PER_CHAIN * settings.chains, settings.max_steps
    while left >= 3 * steps:
        lengths.append(steps)
        steps, left = 2 * steps, left - steps
    return [*lengths, left]


def _has_converged(summary: _core.Summary, tolerance: float, evidence_only: bool) -> bool:
    if evidence_only:
        return summary.log_evidence()[1] < tolerance and not summary.rhat() > _MAX_EVIDENCE_RHAT
    # R-hat is NaN where nothing varies; the chains then sit on equally good programs. A chain that
    # has missed a mode within one template shows only in its estimate of the evidence.
    return (
        summary.template_error() < tolerance
        and summary.log_evidence()[1] < 2 * tolerance
        and not summary.rhat() > _MAX_RHAT
    )


def _exact_starts(language: Language, examples: Images, settings: Settings) -> list[int] | None:
    """One program that draws the examples; none if there is none; None if that is not known."""
    if settings.noise > 0:
        return None
    try:
        graph = _core.ProgramGraph(
            language.core, examples.bits, settings.threads, settings.report_solving
        )
    except _core.TooLarge:
        return None
    return [int(program) for program in graph.draw_programs(1, settings.seed)]


def _defined(value: float) -> float | None:
    return value if math.isfinite(value) else None
