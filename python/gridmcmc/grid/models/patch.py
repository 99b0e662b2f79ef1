"""The patch model: a concept is a few square sizes, whose cells are inked at random."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from gridmcmc import _core
from gridmcmc.grid.images.image import Grid, Images
from gridmcmc.grid.models.core_calls import core_errors, observed
from gridmcmc.grid.models.findings import Concept, Diagnostics, Findings, LogEstimate, ScoredProgram
from gridmcmc.grid.models.model import PICTURES_PER_CONCEPT, SAMPLE_COUNT, Model, check_grid
from gridmcmc.grid.models.parameters import LinearForm, by_differences, once_for_mirror_images
from gridmcmc.grid.models.program.grammar import Grammar, checked_sizes
from gridmcmc.grid.models.settings import Settings
from gridmcmc.options import real_number
from gridmcmc.stats.arrays import Floats
from gridmcmc.stats.parameters import Parameter, Values


@dataclass(frozen=True, kw_only=True)
class PatchModel(Model):
    """Concepts are lists of squares, each placed by itself. Inference is always exact.

    Attributes:
        sizes: The sides that a patch may have.
        max_length: The most patches in a concept.
        length_decay: A concept of n patches has prior weight length_decay ** n.
        ink_chance: The mean of the Beta from which a cell's probability is drawn for each image.

    Example:
        >>> model = gridmcmc.PatchModel(sizes=[2], max_length=1)
        >>> gridmcmc.infer("110/100/000", model=model).concepts[0].program
        'PATCH(2x2)'
    """

    name = "patch"
    sees_hidden_cells = True
    takes_non_members = True
    sizes: Sequence[int] = (1, 2, 3)
    max_length: int = 5
    length_decay: float = 0.9
    ink_chance: float = 0.5

    def __post_init__(self) -> None:
        lengths = self._lengths()
        object.__setattr__(self, "sizes", checked_sizes("sizes", self.sizes))
        object.__setattr__(self, "max_length", lengths.max_length)
        object.__setattr__(self, "length_decay", lengths.length_decay)
        object.__setattr__(self, "ink_chance", real_number("ink_chance", self.ink_chance, 0.01, 1))

    def _lengths(self) -> Grammar:
        """The program model's prior over lengths is this model's too."""
        return Grammar(max_length=self.max_length, length_decay=self.length_decay)

    def _parts_for_small_grids(self) -> Sequence[Model]:
        return [self]

    def _on(self, grid: Grid) -> _core.PatchModel:
        check_grid(self, grid)
        with core_errors():
            weights = self._lengths()._weights_by_length()
            return _core.PatchModel(*grid, self.sizes, weights, self.ink_chance)

    def findings(self, examples: Images, settings: Settings) -> Findings:
        grid = examples[0].grid
        core = self._on(grid)
        [scores] = _log_scores(core, [examples], settings)
        evidence = float(np.logaddexp.reduce(scores))
        findings = Findings(method="exact", log_evidence=evidence, diagnostics=Diagnostics())
        if evidence == -math.inf:
            return findings
        sides = [entry[0] for entry in core.concepts()]
        ranked = [int(i) for i in np.argsort(-scores, kind="stable") if scores[i] > -math.inf]
        programs = [ScoredProgram(_text(sides[i]), float(scores[i] - evidence)) for i in ranked]
        templates: dict[str, float] = {}
        for index, program in zip(ranked, programs, strict=True):
            name = " ".join(["PATCH"] * len(sides[index]))
            templates[name] = templates.get(name, 0.0) + math.exp(program.log_posterior)
        concepts = []
        for index, program in zip(ranked[: settings.top], programs, strict=False):
            boards = core.draw_images([index], PICTURES_PER_CONCEPT, settings.seed ^ index)
            mass = math.exp(program.log_posterior)
            concepts.append(Concept(program.program, mass, Images.from_bits(grid, boards)))
        return replace(
            findings,
            concepts=tuple(concepts),
            programs=tuple(programs[: settings.top]),
            templates=dict(sorted(templates.items(), key=lambda item: -item[1])),
            samples=Images.from_bits(grid, _draw(core, scores, SAMPLE_COUNT, settings.seed)),
        )

    def log_evidences(self, sets: Sequence[Images], settings: Settings) -> list[LogEstimate]:
        scores = _log_scores(self._on(sets[0][0].grid), sets, settings)
        return [LogEstimate(float(np.logaddexp.reduce(row))) for row in scores]

    def draw_from(
        self, examples: Images, findings: Findings | None, count: int, settings: Settings
    ) -> Images:
        core = self._on(examples[0].grid)
        [scores] = _log_scores(core, [examples], settings)
        return Images.from_bits(examples[0].grid, _draw(core, scores, count, settings.seed))

    def draw_concepts(
        self, grid: Grid, count: int, images_each: int, seed: int
    ) -> list[tuple[str, Images]]:
        core = self._on(grid)
        texts = [_text(sides) for sides, _ in core.concepts()]
        return [
            (texts[i], Images.from_bits(grid, boards))
            for i, boards in core.draw_concepts(count, images_each, seed)
        ]

    def parameters(self, grid: Grid) -> Mapping[str, Parameter]:
        found = {"length_decay": Parameter(self.length_decay, 0)}
        if 0.01 < self.ink_chance < 1:
            found["ink_chance"] = Parameter(self.ink_chance, 0.01, 1, is_optional=True)
        return found

    def linear_form(
        self, sets: Sequence[Images], free: Sequence[str], settings: Settings
    ) -> LinearForm | None:
        if "ink_chance" in free:
            return None
        core = self._on(sets[0][0].grid)
        lengths, start = np.array([(len(sides), prior) for sides, prior in core.concepts()]).T
        is_live = start > -np.inf
        lengths, start = lengths[is_live], start[is_live]

        def log_priors(values: Values) -> Floats:
            change = math.log(values.get("length_decay", self.length_decay) / self.length_decay)
            return np.asarray(
                start + change * lengths - np.logaddexp.reduce(start + change * lengths)
            )

        def solve(some: Sequence[Images]) -> LinearForm:
            logs = np.array(_log_scores(core, some, settings))[:, is_live] - start
            return LinearForm.from_table(logs, by_differences(log_priors))

        return once_for_mirror_images(sets, solve)

    def draw_trials(self, grid: Grid, count: int, seed: int) -> NDArray[np.uint64]:
        return self._on(grid).draw_trials(count, seed)


def _text(sides: list[int]) -> str:
    return " -> ".join(f"PATCH({side}x{side})" for side in sides)


def _log_scores(
    core: _core.PatchModel, sets: Sequence[Images], settings: Settings
) -> list[NDArray[np.float64]]:
    """For each set, log prior + log likelihood of every concept."""
    boards = list({board: None for images in sets for board in observed(images)})
    with core_errors(), np.errstate(divide="ignore"):
        table = core.likelihoods(boards, settings.noise, settings.threads, settings.report_solving)
        rows = dict(zip(boards, np.log(table), strict=True))
    prior = np.array([log_prior for _, log_prior in core.concepts()])
    if settings.non_members:
        drawing = core.likelihoods(
            observed(settings.non_members), 0, settings.threads, settings.report_solving
        )
        with np.errstate(divide="ignore"):
            prior += np.log(
                np.where(np.greater(drawing, 0), settings.noise, 1 - settings.noise)
            ).sum(0)
    return [prior + sum(rows[board] for board in sorted(observed(images))) for images in sets]


def _draw(
    core: _core.PatchModel, scores: NDArray[np.float64], count: int, seed: int
) -> NDArray[np.uint64]:
    weights = np.exp(scores - scores.max())
    chosen = np.random.default_rng(seed).choice(len(scores), count, p=weights / weights.sum())
    return core.draw_images(chosen.tolist(), 1, seed)
