"""A model with the noise and the way of answering that were fitted to people."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from operator import xor
from pathlib import Path
from typing import Any

import numpy as np

from gridmcmc.errors import InputError, brief
from gridmcmc.grid.images.boards import bits_of
from gridmcmc.grid.images.image import Grid, Image, Images
from gridmcmc.grid.models import accuracy, answers
from gridmcmc.grid.models.findings import Findings, LogEstimate
from gridmcmc.grid.models.model import Model, evidences, find
from gridmcmc.grid.models.registry import as_model
from gridmcmc.grid.models.settings import Settings, checked_noise
from gridmcmc.options import real_number

_SHIPPED = Path(__file__).with_name("fitted.toml")
JUDGMENTS = "judgments"
_LEAST_DOUBT = 1e-3


def unsure(membership: float) -> float:
    """Keeps a chance away from 0 and 1, so that a sharpness can scale its log odds."""
    return min(max(membership, _LEAST_DOUBT), 1 - _LEAST_DOUBT)


@dataclass(frozen=True, kw_only=True)
class FittedModel(Model):
    """What `fit` makes of a model. The model "fitted" is one, fitted to people's completions.

    Its evidence is that of `base` with its own noise, on top of which comes any that a call gives.
    In `complete`, a cell's log odds are multiplied by `sharpness` and shifted by `bias`, which
    gives the chance that a person answers ink. One that was fitted to judgments does the same to a
    membership.

    Attributes:
        base: The model with its fitted weights.
        noise: The chance that a cell flips. Images that are drawn have these flips.
        sharpness: Above 1, answers are more decided than the model.
        bias: Toward ink, in log odds.
        lapse: The chance that an answer is a guess.
        fitted_to: The task, the number of answers, and digests by which `compare` knows them.

    Example:
        >>> sorted(gridmcmc.load_model("fitted").fitted_to)
        ['answers', 'gridmcmc_version', 'simulated', 'task']
    """

    name = "fitted"
    sees_hidden_cells = True
    base: Any
    noise: float = 0.0
    sharpness: float = 1.0
    bias: float = 0.0
    lapse: float = 0.0
    fitted_to: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.fitted_to, Mapping):
            raise InputError(f"fitted_to is {brief(self.fitted_to)}, but must be a table.")
        checked = {
            "base": as_model(self.base),
            "noise": checked_noise(self.noise),
            "sharpness": real_number("sharpness", self.sharpness, 0, 1e6),
            "bias": real_number("bias", self.bias, -1e6, 1e6),
            "lapse": real_number("lapse", self.lapse, 0, 1),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        object.__setattr__(self, "always_exact", self.base.always_exact)

    @property
    def takes_non_members(self) -> bool:  # type: ignore[override]
        return bool(self.base.takes_non_members)

    def log_evidences(self, sets: Sequence[Images], settings: Settings) -> list[LogEstimate]:
        return evidences(self.base, sets, self._noisy(settings))

    def findings(self, examples: Images, settings: Settings) -> Findings:
        found = find(self.base, examples, self._noisy(settings))
        return replace(found, samples=self._flipped(found.samples, settings.seed), _draws=None)

    def draw_from(
        self, examples: Images, findings: Findings | None, count: int, settings: Settings
    ) -> Images:
        drawn = self.base.draw_from(examples, None, count, self._noisy(settings))
        return self._flipped(drawn, settings.seed)

    def draw_concepts(
        self, grid: Grid, count: int, images_each: int, seed: int
    ) -> list[tuple[str, Images]]:
        drawn = self.base.draw_concepts(grid, count, images_each, seed)
        named = answers.concepts(self.base.name, drawn, grid, count, images_each)
        flipped = iter(self._flipped(Images(x for _, images in named for x in images), seed))
        return [(name, Images(next(flipped) for _ in images)) for name, images in named]

    def success_rate(
        self,
        grid: Grid,
        examples: Images,
        findings: Findings | None,
        count: int,
        settings: Settings,
    ) -> float:
        return float(self.base.success_rate(grid, examples, None, count, self._noisy(settings)))

    def ink_chances(self, image: Any, examples: Images, settings: Settings) -> list[float] | None:
        chances = self.base.ink_chances(image, examples, self._noisy(settings))
        return None if chances is None else [accuracy.mapped(x, self._answer) for x in chances]

    def memberships(
        self, images: Images, examples: Images, findings: Findings | None, settings: Settings
    ) -> list[float]:
        base: Model = self.base
        chances = base.memberships(images, examples, None, self._noisy(settings))
        if self.fitted_to.get("task") != JUDGMENTS:
            return chances
        return [accuracy.mapped(chance, lambda x: self._answer(unsure(x))) for chance in chances]

    def _log_predictives(
        self, examples: Images, queries: Images, findings: Findings | None, settings: Settings
    ) -> list[LogEstimate] | None:
        base: Model = self.base
        return base._log_predictives(examples, queries, None, self._noisy(settings))

    def _chances_by_evidence(
        self, image: Image, examples: Images, settings: Settings, most: int | None = None
    ) -> list[float] | None:
        base: Model = self.base
        return base._chances_by_evidence(image, examples, self._noisy(settings), most)

    def _draw_fillings(
        self, image: Image, examples: Images, count: int, settings: Settings, seed: int
    ) -> list[Image]:
        base: Model = self.base
        return base._draw_fillings(image, examples, count, self._noisy(settings), seed)

    def _has_own_answers(self) -> bool:
        return (
            (self.sharpness, self.bias, self.lapse) != (1, 0, 0)
            or type(self).ink_chances is not FittedModel.ink_chances
            or self.base._has_own_answers()
        )

    def _first_ink_chance(self, image: Image, examples: Images, settings: Settings) -> float | None:
        if type(self).ink_chances is not FittedModel.ink_chances:
            return super()._first_ink_chance(image, examples, settings)
        chance = self.base._first_ink_chance(image, examples, self._noisy(settings))
        return None if chance is None else self._answer(chance)

    def _inner_models(self) -> Sequence[Model]:
        return [self.base]

    def _answer(self, chance: float) -> float:
        if 0 < chance < 1:
            log_odds = self.sharpness * math.log(chance / (1 - chance)) + self.bias
            chance = (1 + math.tanh(log_odds / 2)) / 2
        return (1 - self.lapse) * chance + self.lapse / 2

    def _noisy(self, settings: Settings) -> Settings:
        return replace(
            settings, noise=self.noise + settings.noise - 2 * self.noise * settings.noise
        )

    def _flipped(self, images: Images, seed: int) -> Images:
        if not images:
            return images
        grid, rng = images[0].grid, np.random.default_rng([seed, 1])
        flips = np.array([rng.random(len(images)) < self.noise for _ in np.ndindex(grid)])
        return Images.from_bits(grid, map(xor, images.bits, bits_of(flips.T.reshape(-1, *grid))))


@cache
def shipped() -> Model:
    return as_model(_SHIPPED)
