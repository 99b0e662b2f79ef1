"""The program model: a concept is a drawing program."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import ClassVar

from gridmcmc import _core
from gridmcmc.errors import InputError, notify
from gridmcmc.grid.findings import (
    Concept,
    Diagnostics,
    Draws,
    Findings,
    LogEstimate,
    ScoredProgram,
)
from gridmcmc.grid.grammar import Grammar
from gridmcmc.grid.image import Grid, Images
from gridmcmc.grid.language import Language, core_errors
from gridmcmc.grid.mcmc import run_chains
from gridmcmc.grid.model import PICTURES_PER_CONCEPT, SAMPLE_COUNT, Model
from gridmcmc.grid.settings import Settings

_MOST_CONCEPTS = 1000
_FEWEST_PROGRAMS_TO_DRAW_FROM = 256


class GrammarModel(Model):
    """A model whose concepts are the programs of a grammar."""

    def _language(self, grid: Grid) -> Language:
        raise NotImplementedError

    def _fit(self, examples: Images, settings: Settings) -> Findings:
        language = self._language(examples[0].grid)
        fit = _fit_exactly if settings.method == "exact" else _fit_by_sampling
        return fit(language, examples, settings)

    def _log_evidences(self, sets: Sequence[Images], settings: Settings) -> list[LogEstimate]:
        language = self._language(sets[0][0].grid)
        if settings.method == "exact":
            with _exact_limits(settings.noise):
                boards = [images.bits for images in sets]
                values = _core.exact_log_evidences(language.core, boards, settings.threads)
            return [LogEstimate(value) for value in values]
        estimates, capped = [], 0
        for index, images in enumerate(sets):
            settings.progress("estimating evidence", index, len(sets))
            own = replace(
                settings, seed=(settings.seed * 1009 + index) % 2**64, progress=lambda *_: None
            )
            run = run_chains(language, images, own)
            if run.stopped == "interrupted":
                raise KeyboardInterrupt
            capped += run.stopped == "cap"
            estimates.append(
                LogEstimate(*run.summary.log_evidence()) if run.summary else LogEstimate(-math.inf)
            )
        if capped:
            notify(
                f"{capped} of {len(sets)} runs of the sampler reached the cap before they "
                "converged. Mind the standard errors, or raise the cap with --max-steps."
            )
        return estimates

    def _draw_posterior(
        self, examples: Images, noise: float, findings: Findings, count: int, seed: int
    ) -> Images:
        language = self._language(examples[0].grid)
        if findings._draws is not None:
            return _images(language, findings._draws.programs.ravel().tolist(), count, seed)
        graph = _core.ProgramGraph(language.core, examples.bits, 1)
        return _images_from_graph(language, graph, count, seed)


@dataclass(frozen=True)
class ProgramModel(GrammarModel):
    """Concepts are programs of GROW, JUMP, ADD, COPY and START."""

    name: ClassVar[str] = "program"
    grammar: Grammar = field(default_factory=Grammar)

    def _language(self, grid: Grid) -> Language:
        return Language(self.grammar, grid)


@contextmanager
def _exact_limits(noise: float) -> Iterator[None]:
    if noise > 0:
        raise InputError("this model has no exact method with noise. Use MCMC: --method mcmc.")
    try:
        yield
    except _core.TooLarge as error:
        raise InputError(
            f"this is too large for the exact method: {error}. Use MCMC: --method mcmc."
        ) from None


def _fit_exactly(language: Language, examples: Images, settings: Settings) -> Findings:
    with _exact_limits(settings.noise):
        graph = _core.ProgramGraph(language.core, examples.bits, settings.threads)
    findings = Findings(
        method="exact",
        log_evidence=graph.log_evidence(),
        diagnostics=Diagnostics(programs_with_mass=round(graph.count_programs())),
    )
    if findings.log_evidence == -math.inf:
        return findings
    return replace(
        _with_rankings(findings, language, graph, settings),
        samples=_images_from_graph(language, graph, SAMPLE_COUNT, settings.seed),
    )


def _fit_by_sampling(language: Language, examples: Images, settings: Settings) -> Findings:
    run = run_chains(language, examples, settings)
    findings = Findings(method="mcmc", log_evidence=-math.inf, diagnostics=run.diagnostics())
    if run.summary is None:
        return findings
    draws = Draws(*run.summary.draws())
    findings = replace(
        _with_rankings(findings, language, run.summary, settings),
        log_evidence=run.summary.log_evidence()[0],
        samples=_images(language, draws.programs.ravel().tolist(), SAMPLE_COUNT, settings.seed),
        _draws=draws,
    )
    if settings.noise == 0:
        return findings
    best = language.parse(findings.programs[0].program)
    clean = _core.likeliest_clean_images(language.core, best, examples.bits, settings.noise)
    slips = (seen ^ meant for seen, meant in zip(examples.bits, clean, strict=True))
    return replace(findings, slips=Images.from_bits(language.grid, slips))


def _with_rankings(
    findings: Findings,
    language: Language,
    source: _core.ProgramGraph | _core.Summary,
    settings: Settings,
) -> Findings:
    return replace(
        findings,
        concepts=tuple(
            Concept(
                language.text(program),
                min(mass, 1.0),
                _images(language, [program], PICTURES_PER_CONCEPT, settings.seed ^ program),
            )
            for program, mass in source.best_concepts(min(settings.top, _MOST_CONCEPTS))
        ),
        programs=tuple(
            ScoredProgram(language.text(program), log_posterior)
            for program, log_posterior in source.best_programs(settings.top)
        ),
        templates={
            language.template(program): math.exp(log_mass)
            for program, log_mass in source.templates()
        },
    )


def _images(language: Language, programs: list[int], count: int, seed: int) -> Images:
    with core_errors():
        boards = _core.draw_images(language.core, programs, count, 0.0, seed)
    return Images.from_bits(language.grid, boards)


def _images_from_graph(
    language: Language, graph: _core.ProgramGraph, count: int, seed: int
) -> Images:
    # Images pick among these, so there are enough that few pick the same draw.
    programs = graph.draw_programs(min(max(10 * count, _FEWEST_PROGRAMS_TO_DRAW_FROM), 10**6), seed)
    return _images(language, programs.tolist(), count, (seed + 1) % 2**64)
