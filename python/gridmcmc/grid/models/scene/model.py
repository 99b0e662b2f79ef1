"""The scene model: a mixture of figures, stretched shapes and rules about objects."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from gridmcmc import _core
from gridmcmc.errors import InputError, brief
from gridmcmc.grid.images.boards import cells_of
from gridmcmc.grid.images.image import Grid, Image, Images, is_small
from gridmcmc.grid.models import accuracy
from gridmcmc.grid.models.core_calls import core_errors, observed
from gridmcmc.grid.models.drawing import child_seed, draw_by_shares
from gridmcmc.grid.models.figure.model import FigureModel
from gridmcmc.grid.models.figure.patterns_alone import LEFT_OUT, PatternsAlone
from gridmcmc.grid.models.findings import Concept, Findings, LogEstimate, ModelShare
from gridmcmc.grid.models.hidden_cells import filled_from
from gridmcmc.grid.models.mixture import Mixture
from gridmcmc.grid.models.model import PICTURES_PER_CONCEPT, SAMPLE_COUNT, Model, models_in
from gridmcmc.grid.models.parameters import LinearForm
from gridmcmc.grid.models.registry import as_model
from gridmcmc.grid.models.scene.naming import rule_name
from gridmcmc.grid.models.scene.own_words import checked_background, checked_primitives
from gridmcmc.grid.models.scene.tables import Tables, tables_for
from gridmcmc.grid.models.scene.typicality import DRAWS, typicality
from gridmcmc.grid.models.scene.weighed import Weighed, mean_of_runs, standard_error
from gridmcmc.grid.models.settings import Settings
from gridmcmc.options import one_of, real_number, require, whole_number
from gridmcmc.stats.arrays import Floats
from gridmcmc.stats.description import OWN_CLASS
from gridmcmc.stats.parameters import Parameter, Values

SHARES = {"figure": 1.0, "stretched": 10.0, "rules": 10.0}
# Each of the core's kinds of rule is this much of a part. The third is a shape in any orientation.
_KINDS = {"rules": [1.0, 0.0, 0.0], "stretched": [0.0, 0.6, 0.4]}
_MOST_CONCEPTS = 1000
# On a grid over 8x8, one run can settle on one way to fill the cells, and be sure of it.
_RUNS_OF_COMPLETION = 4

_Readings = tuple[list[int], Floats]  # the clean images behind an image, and their weights by group


@dataclass(frozen=True, kw_only=True)
class SceneModel(Model):
    """Concepts are those of the figure model, stretched shapes, and rules about objects.

    The size of a rule is estimated, so results come with standard errors.

    Attributes:
        primitives: More words for the rules: functions of one `SceneObject` or of two, as a list
            or by name. One of a single object may also give a whole number.
        background: A function that takes the list of an image's objects, and returns a weight. It
            multiplies the image's chance before any rule.
        figure: The `FigureModel` that is the first part. Over 8x8, only its patterns count.
        shares: Changes to the prior weights of "figure", "stretched" and "rules".
        effort: Multiplies the work of estimating sizes. More of it lowers the errors.

    Example:
        >>> examples = ["10001/00000/00100", "00100/10000/00011", "11001/00000/01000"]
        >>> posterior = gridmcmc.infer([*examples, "10000/10101/00001"], model="scene")
        >>> posterior.concepts[0].program
        'three objects'
    """

    name = "scene"
    sees_hidden_cells = True
    takes_non_members = True
    primitives: Any = field(default_factory=dict)
    background: Callable[..., Any] | None = None
    figure: Any = field(default_factory=FigureModel)
    shares: Mapping[str, float] = field(default_factory=dict)
    effort: int = 1

    def __post_init__(self) -> None:
        require("shares", self.shares, Mapping, 'a table, such as {"figure": 2}')
        shares = SHARES | {
            one_of("a key of shares", part, SHARES): real_number(
                f"the share of {part}", share, 0, 1e12
            )
            for part, share in self.shares.items()
        }
        if not shares["stretched"] + shares["rules"]:
            raise InputError('the shares leave only figures. Use the model "figure".')
        if not isinstance(figure := as_model(self.figure), FigureModel):
            raise InputError(f"figure is {brief(self.figure)}, but must be a figure model.")
        checked = {
            "primitives": checked_primitives(self.primitives),
            "background": checked_background(self.background),
            "figure": figure,
            "shares": shares,
            "effort": whole_number("effort", self.effort, 1, 64),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    def to_dict(self) -> dict[str, Any]:
        has_code = self.primitives or self.background
        return super().to_dict() | ({OWN_CLASS: type(self).__name__} if has_code else {})

    def log_evidences(self, sets: Sequence[Images], settings: Settings) -> list[LogEstimate]:
        is_lone = len(sets) == 1 and len(sets[0]) > 1  # then more may be asked of its posterior
        rules = (
            [self._learn(sets[0], settings).log_evidences()]
            if is_lone
            else self._of_rules(sets, settings)
        )
        rows = zip(self._of_figure(sets, settings), rules, sets, strict=True)
        error, priors = self._tables(sets[0][0].grid, settings).core.background_error, self._priors
        return [
            Weighed(figure, rules, priors).evidence(error * len(shown))
            for figure, rules, shown in rows
        ]

    def findings(self, examples: Images, settings: Settings) -> Findings:
        grid, tables = examples[0].grid, self._tables(examples[0].grid, settings)
        learnt = self._learn(examples, settings)
        figure = (
            self._figure_on(grid).findings(examples, settings)
            if self.shares["figure"]
            else accuracy.findings_of(LogEstimate(-math.inf))
        )
        weighed = Weighed(accuracy.evidence_of(figure), learnt.log_evidences(), self._priors)
        found = accuracy.findings_of(weighed.evidence(tables.core.background_error * len(examples)))
        if found.log_evidence == -math.inf:
            return found
        of_figure, *of_kinds = weighed.shares[:, -1].tolist()
        work = settings.seed, tables.threads(settings), settings.report_solving
        listed, pictures = learnt.best_rules(
            min(settings.top, _MOST_CONCEPTS), PICTURES_PER_CONCEPT, *work
        )
        concepts = [replace(concept, mass=of_figure * concept.mass) for concept in figure.concepts]
        names: dict[bool, str] = {}
        for rank, ((kind, facts), mass) in enumerate(listed):
            shown = Images.from_bits(
                grid, pictures[rank * PICTURES_PER_CONCEPT :][:PICTURES_PER_CONCEPT]
            )
            concepts.append(
                Concept(rule_name(tables.questions, facts), min(sum(of_kinds) * mass, 1), shown)
            )
            names.setdefault(kind > 0, concepts[-1].program)
        models = {"figure": ModelShare.of(figure, of_figure)}
        for part, kinds in _KINDS.items():
            share, evidence = (
                float(np.dot(of_kinds, np.sign(kinds))),
                _mixed(learnt.log_evidences(), kinds)[-1],
            )
            models[part] = ModelShare(share, float(evidence), names.get(part != "rules"), True)
        found = replace(
            found,
            concepts=tuple(sorted(concepts, key=lambda concept: -concept.mass)[: settings.top]),
            models={part: share for part, share in models.items() if self.shares[part]},
        )
        draws = self.draw_from(examples, found, DRAWS, settings)
        checked = replace(
            found.diagnostics, typicality=typicality(examples, draws, settings.noise, settings.seed)
        )
        return replace(found, samples=Images(draws[:SAMPLE_COUNT]), diagnostics=checked)

    def draw_from(
        self, examples: Images, findings: Findings | None, count: int, settings: Settings
    ) -> Images:
        learnt, weighed = self._posterior(examples, findings, settings)
        rng, grid = np.random.default_rng(settings.seed), examples[0].grid
        is_figure = rng.random(count) < weighed.shares[0, -1]
        bits, figures = np.zeros(count, object), int(is_figure.sum())
        if figures:
            bits[is_figure] = (
                self._figure_on(grid)
                .draw_from(examples, None, figures, replace(settings, seed=child_seed(rng)))
                .bits
            )
        with core_errors():
            work = self._tables(grid, settings).threads(settings), settings.report_solving
            bits[~is_figure] = learnt.draw(count - figures, child_seed(rng), *work)
        return Images.from_bits(grid, bits)

    def memberships(
        self, images: Images, examples: Images, findings: Findings | None, settings: Settings
    ) -> list[float]:
        learnt, weighed = self._posterior(examples, findings, settings)
        work = self._tables(examples[0].grid, settings).threads(settings), settings.report_solving
        return weighed.averaged(
            lambda: self._figure_on(images[0].grid).memberships(images, examples, None, settings),
            learnt.memberships(images.bits, *work),
        )

    def _chances_by_evidence(
        self, image: Image, examples: Images, settings: Settings, most: int | None = None
    ) -> list[float] | None:
        of_figure = cache(
            lambda: self._figure_on(image.grid).ink_chances(image, examples, settings)
        )
        is_hidden, runs = cells_of([image.hidden], image.grid)[0] > 0, []
        for weighed, (clean, weights) in self._readings(image, examples, settings):
            is_ink = cells_of(clean, image.grid)[:, is_hidden].T > 0
            chances = np.where(is_ink, 1 - settings.noise, settings.noise) @ weights
            runs.append(weighed.averaged(of_figure, chances))
        return [*map(mean_of_runs, zip(*runs, strict=True))] if runs else None

    def draw_concepts(
        self, grid: Grid, count: int, images_each: int, seed: int
    ) -> list[tuple[str, Images]]:
        drawn = self._mixture(self._figure_on(grid)).draw_concepts(grid, count, images_each, seed)
        return [(name.partition(": ")[2], images) for name, images in drawn]

    def parameters(self, grid: Grid) -> Mapping[str, Parameter]:
        return self._mixture(self._figure_on(grid)).parameters(grid)

    def with_parameters(self, values: Values) -> "SceneModel":
        changed = self._mixture(self.figure).with_parameters(values)
        return replace(self, figure=changed.models["figure"], shares=changed.weights)

    def linear_form(
        self, sets: Sequence[Images], free: Sequence[str], settings: Settings
    ) -> LinearForm | None:
        return self._mixture(self._figure_on(sets[0][0].grid)).linear_form(sets, free, settings)

    def _log_predictives(
        self, examples: Images, queries: Images, findings: Findings | None, settings: Settings
    ) -> list[LogEstimate] | None:
        learnt, given = self._posterior(examples, findings, settings)
        if given.log_total[-1] == -math.inf:
            return [LogEstimate(-math.inf)] * len(queries)
        tables = self._tables(examples[0].grid, settings)
        rules = learnt.log_evidences_with(
            observed(queries), tables.threads(settings), settings.report_solving
        )
        figures = self._of_figure([Images((*examples, query)) for query in queries], settings)
        return [
            Weighed(*pair, self._priors).evidence(tables.core.background_error, given)
            for pair in zip(figures, np.split(rules, len(queries)), strict=True)
        ]

    def _draw_fillings(
        self, image: Image, examples: Images, count: int, settings: Settings, seed: int
    ) -> list[Image]:
        def draw(readings: _Readings | None, times: int, stream: int) -> list[Image]:
            if readings is None:
                figure = self._figure_on(image.grid)
                return figure._draw_fillings(image, examples, times, settings, stream)
            (clean, weights), rng = readings, np.random.default_rng(stream)
            picks = rng.choice(len(clean), times, p=weights[:, -1] / weights[:, -1].sum())
            return [filled_from(image, clean[pick], settings.noise, rng) for pick in picks]

        runs = [*self._readings(image, examples, settings)]
        of_figure = sum(weighed.shares[0, -1] for weighed, _ in runs)
        of_rules = [(readings, weighed.shares[1:, -1].sum()) for weighed, readings in runs]
        return draw_by_shares([(None, of_figure), *of_rules], count, seed, draw)

    def _readings(
        self, image: Image, examples: Images, settings: Settings
    ) -> Iterator[tuple[Weighed, _Readings]]:
        """One for each run."""
        shown, seeds = Images((*examples, image)), [settings.seed]
        if examples and not is_small(image.grid):
            rng = np.random.default_rng(settings.seed)
            seeds = [child_seed(rng) for _ in range(_RUNS_OF_COMPLETION)]
        [figure] = self._of_figure([shown], settings)
        for seed in seeds:
            learnt = self._learn(shown, replace(settings, seed=seed), is_brief=not examples)
            weighed = Weighed(figure, learnt.log_evidences(), self._priors)
            if weighed.log_total[-1] > -math.inf:
                yield weighed, learnt.readings(_in_order(shown).index(image))

    def _notices(self, grid: Grid) -> list[str]:
        if is_small(grid) or not self.shares["figure"]:
            return []
        return [
            "On a grid over 8x8, the scene model has its rules, its stretched shapes and the "
            f"figure model's patterns. These kinds of figure are left out: {', '.join(LEFT_OUT)}."
        ]

    def _figure_on(self, grid: Grid) -> Model:
        figure: FigureModel = self.figure
        return figure if is_small(grid) else PatternsAlone(figure)

    def _mixture(self, figure: Model) -> Mixture:
        """The same model, but that its parts' errors would seem independent."""
        return Mixture(
            {"figure": figure, **{part: _Part(self, part) for part in _KINDS}}, self.shares
        )

    @property
    def _kind_weights(self) -> list[float]:
        weights = sum(self.shares[part] * np.array(kinds) for part, kinds in _KINDS.items())
        return [*map(float, np.asarray(weights) / sum(self.shares.values()))]

    def _tables(self, grid: Grid, settings: Settings) -> Tables:
        return tables_for(grid, self.primitives, self.background, settings)

    @property
    def _priors(self) -> list[float]:
        return [self.shares["figure"] / sum(self.shares.values()), *self._kind_weights]

    def _of_figure(self, sets: Sequence[Images], settings: Settings) -> list[LogEstimate]:
        return (
            self._figure_on(sets[0][0].grid).log_evidences(sets, settings)
            if self.shares["figure"]
            else [LogEstimate(-math.inf)] * len(sets)
        )

    def _of_rules(self, sets: Sequence[Images], settings: Settings) -> Floats:
        """By set, kind and group."""
        tables = self._tables(sets[0][0].grid, settings)
        shown = [observed(_in_order(images)) for images in sets]
        with core_errors():
            found = tables.core.log_evidences(
                shown, *self._lesson(settings), tables.threads(settings), settings.report_solving
            )
        return found.reshape(len(sets), len(self._kind_weights), -1)

    def _lesson(self, settings: Settings) -> tuple[list[int], float, list[float], int, int]:
        return (
            sorted(settings.non_members.bits),
            settings.noise,
            self._kind_weights,
            self.effort,
            settings.seed,
        )

    def _learn(
        self, examples: Images, settings: Settings, is_brief: bool = False
    ) -> _core.ScenePosterior:
        tables = self._tables(examples[0].grid, settings)
        lesson = observed(_in_order(examples)), *self._lesson(settings), is_brief
        if (last := tables.last) is None or last[0] != lesson:
            with core_errors():
                last = tables.last = (
                    lesson,
                    tables.core.learn(*lesson, tables.threads(settings), settings.report_solving),
                )
        return last[1]

    def _posterior(
        self, examples: Images, findings: Findings | None, settings: Settings
    ) -> tuple[_core.ScenePosterior, Weighed]:
        """The very one that the findings came from, if they know their seed."""
        learnt = self._learn(
            examples, replace(settings, seed=getattr(findings, "seed", settings.seed))
        )
        is_known = findings and (findings.diagnostics.log_evidence_gap or 0) < accuracy.NEGLIGIBLE
        known = findings.models.get("figure") if findings and is_known else None
        figure = (
            LogEstimate(known.log_evidence) if known else self._of_figure([examples], settings)[0]
        )
        return learnt, Weighed(figure, learnt.log_evidences(), self._priors)


def has_scenes(model: Model) -> bool:
    return any(isinstance(part, SceneModel) for part in models_in(model))


@dataclass(frozen=True)
class _Part(Model):
    """The stretched shapes or the rules, by themselves."""

    scene: SceneModel
    name: str

    def log_evidences(self, sets: Sequence[Images], settings: Settings) -> list[LogEstimate]:
        logs = (_mixed(kinds, _KINDS[self.name]) for kinds in self.scene._of_rules(sets, settings))
        return [LogEstimate(float(row[-1]), standard_error(row)) for row in logs]

    def draw_concepts(
        self, grid: Grid, count: int, images_each: int, seed: int
    ) -> list[tuple[str, Images]]:
        settings = Settings.checked(method="exact", noise=0)
        tables = self.scene._tables(grid, settings)
        with core_errors():
            described, bits = tables.core.draw_concepts(
                _KINDS[self.name], count, images_each, seed, tables.threads(settings)
            )
        return [
            (
                rule_name(tables.questions, facts),
                Images.from_bits(grid, bits[i * images_each : (i + 1) * images_each]),
            )
            for i, (_, facts) in enumerate(described)
        ]


def _mixed(by_kind: Floats, weights: Sequence[float]) -> Floats:
    with np.errstate(divide="ignore"):
        return np.asarray(np.logaddexp.reduce(by_kind + np.log(weights)[:, None]))


def _in_order(images: Images) -> list[Image]:
    """So that estimates do not depend on the order of the examples."""
    return sorted(images, key=lambda image: (image.hidden.bit_count(), image.bits, image.hidden))
