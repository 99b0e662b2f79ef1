"""The program and chunk models, whose concepts are the programs of a grammar."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, fields, replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from gridmcmc import _core
from gridmcmc.errors import located
from gridmcmc.grid.images.image import Grid, Image, Images
from gridmcmc.grid.models.core_calls import core_errors, observed
from gridmcmc.grid.models.findings import (
    Concept,
    Diagnostics,
    Draws,
    Findings,
    LogEstimate,
    ScoredProgram,
)
from gridmcmc.grid.models.hidden_cells import single_cells
from gridmcmc.grid.models.model import (
    PICTURES_PER_CONCEPT,
    SAMPLE_COUNT,
    BeyondExact,
    Model,
    check_grid,
)
from gridmcmc.grid.models.parameters import LinearForm
from gridmcmc.grid.models.program.estimates import (
    estimate_ink_chances,
    estimate_log_evidences,
    estimate_memberships,
)
from gridmcmc.grid.models.program.grammar import BEGIN, Grammar, as_grammar, checked_sizes
from gridmcmc.grid.models.program.language import Language
from gridmcmc.grid.models.program.linear import grammar_parameters, linear_form, with_weights
from gridmcmc.grid.models.program.mcmc import run_chains
from gridmcmc.grid.models.settings import Settings
from gridmcmc.options import one_of
from gridmcmc.stats.parameters import Parameter, Values

_MOST_CONCEPTS = 1000
_SETS_AT_ONCE = 256  # whose parses count against one limit
_FEWEST_PROGRAMS_TO_DRAW_FROM = 256


class GrammarModel(Model):
    """A model whose concepts are the programs of a grammar."""

    always_exact = False
    sees_hidden_cells = True
    takes_non_members = True

    def _language(self, grid: Grid) -> Language:
        raise NotImplementedError

    def _parts_for_small_grids(self) -> Sequence[Model]:
        return [self]

    def findings(self, examples: Images, settings: Settings) -> Findings:
        language = self._language(examples[0].grid)
        fit = _fit_exactly if settings.method == "exact" else _fit_by_sampling
        return fit(language, examples, settings)

    def log_evidences(self, sets: Sequence[Images], settings: Settings) -> list[LogEstimate]:
        language = self._language(sets[0][0].grid)
        if settings.method == "mcmc":
            return estimate_log_evidences(language, sets, settings)
        if settings.non_members:
            return [LogEstimate(exact_graph(language, s, settings).log_evidence()) for s in sets]
        values: list[float] = []
        for first in range(0, len(sets), _SETS_AT_ONCE):
            some = [*map(observed, sets[first : first + _SETS_AT_ONCE])]
            with _exact_limits(settings.noise):
                values += _core.exact_log_evidences(
                    language.core, some, settings.threads, settings.report_solving
                )
        return [LogEstimate(value) for value in values]

    def ink_chances(self, image: Image, examples: Images, settings: Settings) -> list[float] | None:
        language = self._language(image.grid)
        if settings.method == "mcmc":
            return estimate_ink_chances(language, image, examples, settings)
        if settings.non_members:
            return super().ink_chances(image, examples, settings)
        with _exact_limits(settings.noise):
            [chances] = _core.exact_ink_chances(
                language.core,
                observed(examples),
                observed([image]),
                settings.threads,
                settings.report_solving,
            )
        if not chances:
            return None
        return [min(1.0, chances[cell.bit_length() - 1]) for cell in single_cells(image.hidden)]

    def memberships(
        self, images: Images, examples: Images, findings: Findings | None, settings: Settings
    ) -> list[float]:
        if settings.method == "exact":
            return super().memberships(images, examples, findings, settings)
        draws = findings._draws if findings else None
        return estimate_memberships(
            self._language(examples[0].grid), images, examples, draws, settings
        )

    def draw_from(
        self, examples: Images, findings: Findings | None, count: int, settings: Settings
    ) -> Images:
        language = self._language(examples[0].grid)
        if findings is None and settings.method == "mcmc":
            findings = self.findings(examples, replace(settings, top=1))
        if findings is not None and findings._draws is not None:
            return _images(
                language, findings._draws.programs.ravel().tolist(), count, settings.seed
            )
        graph = exact_graph(language, examples, settings)
        return _images_from_graph(language, graph, count, settings.seed)

    def success_rate(
        self,
        grid: Grid,
        examples: Images,
        findings: Findings | None,
        count: int,
        settings: Settings,
    ) -> float:
        language, programs = self._language(grid), []
        if examples and findings is None and settings.method == "mcmc":
            findings = self.findings(examples, replace(settings, top=1))
        if findings is not None and findings._draws is not None:
            programs = findings._draws.programs.ravel().tolist()
        elif examples:
            programs = exact_graph(language, examples, settings).draw_programs(10_000, 0).tolist()
        return _core.success_rate(language.core, programs, count, settings.seed)

    def draw_concepts(
        self, grid: Grid, count: int, images_each: int, seed: int
    ) -> list[tuple[str, Images]]:
        language = self._language(grid)
        with core_errors():
            drawn = _core.draw_program_concepts(language.core, count, images_each, seed)
        return [
            (language.text(program), Images.from_bits(grid, boards)) for program, boards in drawn
        ]

    def linear_form(
        self, sets: Sequence[Images], free: Sequence[str], settings: Settings
    ) -> LinearForm | None:
        if not free:
            return super().linear_form(sets, free, settings)
        grid = sets[0][0].grid
        language = self._language(grid)

        def language_for(values: Values) -> Language:
            return cast(GrammarModel, self.with_parameters(values))._language(grid)

        def solve(images: Images, alone: Settings) -> _core.ProgramGraph | _core.Summary | None:
            if alone.method == "exact":
                return exact_graph(language, images, alone)
            run = run_chains(language, images, alone.seeded_by(images))
            verdicts.append(run.diagnostics.converged)
            return run.summary

        verdicts: list[bool] = []
        form = linear_form(language_for, solve, sets, free, settings)
        return form and replace(form, capped=verdicts.count(False))

    def draw_trials(self, grid: Grid, count: int, seed: int) -> NDArray[np.uint64]:
        with core_errors():
            return _core.draw_program_trials(self._language(grid).core, count, seed)


@dataclass(frozen=True)
class ProgramModel(GrammarModel):
    """Concepts are programs of GROW, JUMP, ADD, COPY and START.

    Attributes:
        grammar: The prior over programs: a `Grammar`, or its TOML file. By default, the paper's.

    Example:
        >>> model = gridmcmc.ProgramModel(gridmcmc.Grammar(max_length=2))
        >>> gridmcmc.infer(["110/110/000", "000/011/011"], model=model).concepts[0].program
        'ADD(2x2)'
    """

    name = "program"
    grammar: Grammar = field(default_factory=Grammar)

    def __post_init__(self) -> None:
        given = self.grammar
        with located("grammar") if isinstance(given, Mapping) else nullcontext():
            grammar = _from_table(given) if isinstance(given, Mapping) else as_grammar(given)
        object.__setattr__(self, "grammar", grammar)

    def _language(self, grid: Grid) -> Language:
        return Language(self.grammar, grid)

    def parameters(self, grid: Grid) -> Mapping[str, Parameter]:
        return grammar_parameters(self._language(grid))

    def with_parameters(self, values: Values) -> "ProgramModel":
        return replace(self, grammar=with_weights(self.grammar, values)) if values else self


@dataclass(frozen=True, kw_only=True)
class ChunkModel(GrammarModel):
    """Concepts are lists of lines, each placed by itself. LINE(r,1) is the dot.

    Attributes:
        sizes: The lengths that a line may have. By default, all that fit the grid.
        max_length: The most lines in a concept.
        length_decay: A concept of n lines has prior weight length_decay ** n.

    Example:
        >>> model = gridmcmc.ChunkModel(max_length=2)
        >>> gridmcmc.infer(["111/000/000", "000/000/111"], model=model).concepts[0].program
        'LINE(r,3)'
    """

    name = "chunk"
    sizes: Sequence[int] | None = None
    max_length: int = 5
    length_decay: float = 0.9

    def __post_init__(self) -> None:
        if self.sizes is not None:
            object.__setattr__(self, "sizes", checked_sizes("sizes", self.sizes))
        grammar = self._grammar()
        object.__setattr__(self, "max_length", grammar.max_length)
        object.__setattr__(self, "length_decay", grammar.length_decay)

    def _grammar(self) -> Grammar:
        return Grammar(
            successors={BEGIN: ["LINE"], "LINE": ["LINE"]},
            last=["LINE"],
            sizes={} if self.sizes is None else {"LINE": self.sizes},
            max_length=self.max_length,
            length_decay=self.length_decay,
        )

    def _language(self, grid: Grid) -> Language:
        check_grid(self, grid)
        return Language(self._grammar(), grid)

    def parameters(self, grid: Grid) -> Mapping[str, Parameter]:
        return {"length_decay": Parameter(self.length_decay, 0)}


def _from_table(table: Mapping[str, Any]) -> Grammar:
    keys = [entry.name for entry in fields(Grammar)]
    return Grammar(**{one_of("a key", key, keys): value for key, value in table.items()})


@contextmanager
def _exact_limits(noise: float) -> Iterator[None]:
    if noise > 0:
        raise BeyondExact("this model has no exact method with noise. Use MCMC: --method mcmc.")
    try:
        yield
    except _core.TooLarge as error:
        raise BeyondExact(
            f"this is too large for the exact method: {error}. Use MCMC: --method mcmc."
        ) from None


def exact_graph(language: Language, examples: Images, settings: Settings) -> _core.ProgramGraph:
    with _exact_limits(settings.noise):
        return _core.ProgramGraph(
            language.core,
            observed(examples),
            settings.threads,
            settings.report_solving,
            non_members=observed(settings.non_members),
        )


def _fit_exactly(language: Language, examples: Images, settings: Settings) -> Findings:
    graph = exact_graph(language, examples, settings)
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
    findings = Findings(method="mcmc", log_evidence=-math.inf, diagnostics=run.diagnostics)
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
    clean = _core.likeliest_clean_images(language.core, best, observed(examples), settings.noise)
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
            for program, mass in source.best_concepts(
                min(settings.top, _MOST_CONCEPTS), settings.report_solving
            )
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
