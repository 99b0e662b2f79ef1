"""A model whose concept comes from one of several others."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridmcmc.errors import InputError, brief, notify
from gridmcmc.grid.images.image import Grid, Image, Images
from gridmcmc.grid.models import accuracy, answers
from gridmcmc.grid.models.drawing import draw_by_shares
from gridmcmc.grid.models.findings import Concept, Findings, LogEstimate, ModelShare
from gridmcmc.grid.models.hidden_cells import LOST_COMPLETION
from gridmcmc.grid.models.model import (
    SAMPLE_COUNT,
    MissingMethod,
    Model,
    at_best,
    by_method,
    check_grid,
    evidences,
    find,
)
from gridmcmc.grid.models.parameters import LinearForm, Slopes, weights_of
from gridmcmc.grid.models.registry import as_models
from gridmcmc.grid.models.settings import AUTO, Settings
from gridmcmc.options import as_list, one_of, real_number
from gridmcmc.stats.arrays import Floats
from gridmcmc.stats.parameters import Parameter, Values

_SHARES = "shares"


@dataclass(frozen=True)
class Mixture(Model):
    """One of several models is picked, and all the images come from one of its concepts.

    Attributes:
        models: Names, files or models; as a dictionary, with labels of your choosing.
        weights: Their prior weights, as a list or by label. By default they are equal.

    Example:
        >>> both = gridmcmc.Mixture(["chunk", "pixel"], weights=[1, 3])
        >>> posterior = gridmcmc.infer(["111/000/000", "000/000/111"], model=both, method="exact")
        >>> posterior.models["chunk"].probability > 0.99
        True
    """

    name = "mixture"
    sees_hidden_cells = True
    models: Any
    weights: Any = None

    def __post_init__(self) -> None:
        models, given = as_models(self.models), self.weights
        if not models:
            raise InputError("the mixture has no model. Give at least one.")
        if isinstance(given, Mapping):
            named = {one_of("a weight's label", label, models): w for label, w in given.items()}
            given = [named.get(label, 1) for label in models]
        listed = [1] * len(models) if given is None else as_list("weights", given, 1000)
        weights = [real_number("a model's weight", weight, 0, 1e12) for weight in listed]
        if len(weights) != len(models) or not any(weights):
            raise InputError(
                f"the weights are {brief(self.weights)}. Give one for each of the {len(models)} "
                "models, and not all 0."
            )
        object.__setattr__(self, "models", models)
        object.__setattr__(self, "weights", dict(zip(models, weights, strict=True)))
        object.__setattr__(self, "always_exact", all(m.always_exact for m in models.values()))

    @property
    def takes_non_members(self) -> bool:  # type: ignore[override]
        return all(model.takes_non_members for model in self._parts().values())

    def log_evidences(self, sets: Sequence[Images], settings: Settings) -> list[LogEstimate]:
        parts = self._parts_on(sets[0][0].grid).values()
        columns = [_evidences(model, sets, settings) for model in parts]
        return [self._weigh(row)[0] for row in zip(*columns, strict=True)]

    def findings(self, examples: Images, settings: Settings) -> Findings:
        found = {
            label: by_method(model, settings.method, settings, partial(_find, model, examples))
            for label, model in self._parts_on(examples[0].grid).items()
        }
        if any(part.diagnostics.stopped == "interrupted" for part in found.values()):
            raise KeyboardInterrupt
        total, shares = self._weigh([*map(accuracy.evidence_of, found.values())])
        concepts = [
            replace(concept, program=f"{label}: {concept.program}", mass=share * concept.mass)
            for (label, part), share in zip(found.items(), shares.tolist(), strict=True)
            for concept in part.concepts
        ]
        return replace(
            accuracy.findings_of(total, any(part.method == "mcmc" for part in found.values())),
            concepts=tuple(sorted(concepts, key=lambda concept: -concept.mass)[: settings.top]),
            samples=self._samples(examples, found, shares, settings),
            models={
                label: ModelShare.of(part, share)
                for (label, part), share in zip(found.items(), shares.tolist(), strict=True)
            },
        )

    def draw_from(
        self, examples: Images, findings: Findings | None, count: int, settings: Settings
    ) -> Images:
        shares = self._posterior(examples, findings, settings)
        return self._draw(examples, {}, shares, count, settings)

    def memberships(
        self, images: Images, examples: Images, findings: Findings | None, settings: Settings
    ) -> list[float]:
        def ask(model: Model, used: Settings) -> list[float]:
            return model.memberships(images, examples, None, used)

        return self._averaged(ask, examples, settings) or [0.0] * len(images)

    def draw_concepts(
        self, grid: Grid, count: int, images_each: int, seed: int
    ) -> list[tuple[str, Images]]:
        settings = Settings.checked(method="exact", noise=0, seed=seed)
        kept = self._kept(grid, Images(), {}, self._prior(), images_each, settings)

        def draw(label: str, times: int, stream: int) -> list[tuple[str, Images]]:
            found = self.models[label].draw_concepts(grid, times, images_each, stream)
            named = answers.concepts(label, found, grid, times, images_each)
            return [(f"{label}: {name}", images) for name, images in named]

        return draw_by_shares(zip(self._parts(), kept, strict=True), count, seed, draw)

    def success_rate(
        self,
        grid: Grid,
        examples: Images,
        findings: Findings | None,
        count: int,
        settings: Settings,
    ) -> float:
        shares = self._posterior(examples, findings, settings) if examples else self._prior()
        return float(self._kept(grid, examples, {}, shares, count, settings).sum())

    def parameters(self, grid: Grid) -> Mapping[str, Parameter]:
        found = weights_of(_SHARES, self.weights)
        for label, model in self._parts().items():
            for name, entry in model.parameters(grid).items():
                found[f"{label}.{name}"] = replace(
                    entry, group=entry.group and f"{label}.{entry.group}"
                )
        return found

    def with_parameters(self, values: Values) -> "Mixture":
        models = {
            label: m.with_parameters(_under(label, values)) for label, m in self.models.items()
        }
        return Mixture(models, self.weights | _under(_SHARES, values))

    def linear_form(
        self, sets: Sequence[Images], free: Sequence[str], settings: Settings
    ) -> LinearForm | None:
        from scipy import sparse

        forms = {}
        for label, model in self._parts_on(sets[0][0].grid).items():
            solve = partial(model.linear_form, sets, [*_under(label, dict.fromkeys(free, 0.0))])
            if (form := by_method(model, settings.method, settings, solve)) is None:
                return None
            forms[label] = form
        scales = np.max([form.log_scales[form.rows] for form in forms.values()], axis=0)
        blocks = [
            f.matrix[f.rows] * np.exp(f.log_scales[f.rows] - scales)[:, None]
            for f in forms.values()
        ]
        ends = np.cumsum([block.shape[1] for block in blocks])[:-1]

        def weigh(values: Values) -> tuple[Floats, Slopes]:
            shares = np.array(
                [values.get(f"{_SHARES}.{label}", self.weights[label]) for label in forms]
            )
            shares /= shares.sum()
            parts = [form.weigh(_under(label, values)) for label, form in forms.items()]

            def slopes(gradient: Floats) -> Values:
                found = {}
                for label, share, (_, inner), own in zip(
                    forms, shares, parts, np.split(gradient, ends), strict=True
                ):
                    found[f"{_SHARES}.{label}"] = own.sum() - share * gradient.sum()
                    found |= {f"{label}.{name}": slope for name, slope in inner(own).items()}
                return {name: slope for name, slope in found.items() if name in values}

            return np.concatenate([s * w for s, (w, _) in zip(shares, parts, strict=True)]), slopes

        return LinearForm(
            sparse.hstack(blocks, format="csr"),
            scales,
            np.arange(len(sets)),
            weigh,
            max(form.gap for form in forms.values()),
            sum(form.capped for form in forms.values()),
            max(form.error for form in forms.values()),
        )

    def _chances_by_evidence(
        self, image: Image, examples: Images, settings: Settings, most: int | None = None
    ) -> list[float] | None:
        def ask(model: Model, used: Settings) -> list[float] | None:
            chances = model._chances_by_evidence(image, examples, used, most)
            return chances and chances[:most]

        return self._averaged(ask, Images((*examples, image)), settings)

    def _draw_fillings(
        self, image: Image, examples: Images, count: int, settings: Settings, seed: int
    ) -> list[Image]:
        def draw(model: Model, times: int, stream: int) -> list[Image]:
            return model._draw_fillings(image, examples, times, settings, stream)

        shares = at_best(self, settings, partial(self._posterior, Images((*examples, image)), None))
        if not shares.any():
            raise InputError(LOST_COMPLETION)
        return draw_by_shares(zip(self._parts().values(), shares, strict=True), count, seed, draw)

    def _log_predictives(
        self, examples: Images, queries: Images, findings: Findings | None, settings: Settings
    ) -> list[LogEstimate] | None:
        parts = [*self._parts_on(examples[0].grid).values()]
        known = [model._log_predictives(examples, queries, None, settings) for model in parts]
        if not any(known):
            return None
        given = [_evidences(model, [examples], settings)[0] for model in parts]
        sets = [Images((*examples, query)) for query in queries]
        columns = [
            own or _evidences(model, sets, settings)
            for model, own in zip(parts, known, strict=True)
        ]
        is_ratio, log_weights = [*map(bool, known)], np.log(self._prior())
        rows = zip(*columns, strict=True)
        return [accuracy.log_predictive(row, is_ratio, given, log_weights) for row in rows]

    def _averaged(
        self,
        ask: Callable[[Model, Settings], list[float] | None],
        shown: Images,
        settings: Settings,
    ) -> list[float] | None:
        """The parts' chances, by their shares after these images. None if no part can draw them."""
        found, columns = [], []
        for model in self._parts_on(shown[0].grid).values():
            [evidence], chances = _evidences(model, [shown], settings), None
            if evidence.value > -math.inf:
                chances = by_method(model, settings.method, settings, partial(ask, model))
                if chances is None:  # one run of MCMC found what the next did not
                    evidence = LogEstimate(-math.inf, capped=1)
            found.append(evidence)
            columns.append(chances or [])
        if all(evidence.value == -math.inf for evidence in found):
            return None
        rows = itertools.zip_longest(*columns, fillvalue=0.0)
        return [accuracy.mean(row, found, np.log(self._prior())) for row in rows]

    def _inner_models(self) -> Sequence[Model]:
        return list(self.models.values())

    def _parts_for_small_grids(self) -> Sequence[Model]:
        return [part for model in self._parts().values() for part in model._parts_for_small_grids()]

    def _posterior(
        self, examples: Images, findings: Findings | None, settings: Settings
    ) -> NDArray[np.float64]:
        if findings is not None:
            return np.array([findings.models[label].probability for label in self._parts()])
        parts = self._parts_on(examples[0].grid).values()
        return self._weigh([_evidences(model, [examples], settings)[0] for model in parts])[1]

    def _kept(
        self,
        grid: Grid,
        examples: Images,
        found: Mapping[str, Findings],
        shares: NDArray[np.float64],
        count: int,
        settings: Settings,
    ) -> NDArray[np.float64]:
        """Each part's share, less the concepts that fail to draw and so are drawn again."""
        kept = shares.copy()
        for index, (label, model) in enumerate(self._parts_on(grid).items()):
            if shares[index] > accuracy.NEGLIGIBLE_SHARE:
                rate = partial(model.success_rate, grid, examples, found.get(label), count)
                kept[index] *= by_method(model, AUTO, settings, rate)
        return kept

    def _parts(self) -> dict[str, Model]:
        return {label: model for label, model in self.models.items() if self.weights[label]}

    def _parts_on(self, grid: Grid) -> dict[str, Model]:
        """No part begins its work if another is going to refuse the grid."""
        check_grid(self, grid)
        return self._parts()

    def _prior(self) -> NDArray[np.float64]:
        weights = np.array([self.weights[label] for label in self._parts()])
        return np.asarray(weights / weights.sum())

    def _weigh(self, parts: Sequence[LogEstimate]) -> tuple[LogEstimate, NDArray[np.float64]]:
        """The mixture's evidence, and each part's share of it."""
        return accuracy.log_sum(parts, np.log(self._prior()))

    def _samples(
        self,
        examples: Images,
        found: Mapping[str, Findings],
        shares: NDArray[np.float64],
        settings: Settings,
    ) -> Images:
        try:
            return self._draw(examples, found, shares, SAMPLE_COUNT * bool(shares.any()), settings)
        except MissingMethod as missing:
            notify(f"There are no new images, because {missing}")
            return Images()

    def _draw(
        self,
        examples: Images,
        found: Mapping[str, Findings],
        shares: NDArray[np.float64],
        count: int,
        settings: Settings,
    ) -> Images:
        if not count:
            return Images()
        kept = self._kept(examples[0].grid, examples, found, shares, 1, settings)

        def draw(label: str, times: int, seed: int) -> Images:
            model: Model = self.models[label]
            solve = partial(model.draw_from, examples, found.get(label), times)
            return by_method(model, AUTO, replace(settings, seed=seed), solve)

        return Images(
            draw_by_shares(zip(self._parts(), kept, strict=True), count, settings.seed, draw)
        )


def _under(label: str, values: Values) -> dict[str, float]:
    prefix = f"{label}."
    return {name.removeprefix(prefix): v for name, v in values.items() if name.startswith(prefix)}


def _evidences(model: Model, sets: Sequence[Images], settings: Settings) -> list[LogEstimate]:
    return by_method(model, settings.method, settings, partial(evidences, model, sets))


def _find(model: Model, examples: Images, settings: Settings) -> Findings:
    found = find(model, examples, settings)
    if found.concepts or found.log_evidence == -math.inf:
        return found
    return replace(found, concepts=(Concept("any of its concepts", 1.0, Images()),))
