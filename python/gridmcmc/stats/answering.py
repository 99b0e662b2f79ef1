"""Ways of answering: from a model's predictions to the chance of each option.

All have a *sharpness*, the power to which the model's probabilities are raised, and a *lapse*, the
chance of an answer that owes nothing to the model. A temperature is 1 / sharpness.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from gridmcmc.stats.answers import Menus
from gridmcmc.stats.arrays import Floats
from gridmcmc.stats.parameters import Declared, Parameter

IMPOSSIBLE = -1e6  # stands for the logarithm of zero
SMALLEST_BELIEF = 1e-9
# Low enough to rule an option out, and high enough to keep the gradient of the sharpness in hand.
_LEAST_UTILITY = -2000.0

ByOption = Mapping[str, Any]  # for each parameter, one value or one for each option
# From how often each option was chosen to the slopes of the log likelihood, each by option: in the
# predictions, and in the parameters.
Backward = Callable[[Floats], tuple[Floats, dict[str, Floats]]]


class WayOfAnswering(Protocol):
    @property
    def parameters(self) -> Declared: ...

    def __call__(
        self, menus: Menus, predictions: Floats, values: ByOption
    ) -> tuple[Floats, Backward]:
        """The log probability of each option."""


def choice_chances(model: Floats, uniform: Floats, lapse: Any, sharpness: Any) -> Floats:
    """`Softmax` for a table of probabilities, whose last axis holds the options."""
    weights = (model / model.max(-1, keepdims=True)) ** sharpness
    return np.asarray((1 - lapse) * (weights / weights.sum(-1, keepdims=True)) + lapse * uniform)


def chance_of_yes(belief: Floats, lapse: Any, lapse_yes: Any, sharpness: Any) -> Floats:
    sharpened = np.maximum(belief, SMALLEST_BELIEF) ** sharpness
    return np.asarray((1 - lapse) * sharpened + lapse * lapse_yes)


@dataclass(frozen=True)
class Softmax:
    """Predictions are utilities, which are log probabilities up to a constant. A lapse is a guess.

    An *open* menu holds only what was answered, so its utility must be its log probability. The
    bias is toward the second option, in log odds.
    """

    is_open: bool = False
    has_bias: bool = False
    has_lapse: bool = True

    @property
    def parameters(self) -> Declared:
        return {
            **({} if self.is_open else {"sharpness": Parameter(1.0, 0)}),
            **({"bias": Parameter(0.0)} if self.has_bias else {}),
            **({"lapse": Parameter(0.1, 0, 1)} if self.has_lapse else {}),
        }

    def __call__(
        self, menus: Menus, predictions: Floats, values: ByOption
    ) -> tuple[Floats, Backward]:
        sharpness, lapse = values.get("sharpness", 1.0), values.get("lapse", 0.0)
        if self.is_open:  # a ratio of two approximations could pass 1
            utilities = np.minimum(predictions, 0)
        else:
            utilities = predictions - menus.over(np.maximum, predictions)
        is_live = (predictions > IMPOSSIBLE / 2) & (utilities > _LEAST_UTILITY)
        utilities = np.maximum(utilities, _LEAST_UTILITY)
        scores = self._scores(menus, utilities, values)
        followed = scores - self._log_totals(menus, scores)
        logs = _with_lapses(menus, followed, lapse)

        def backward(counts: Floats) -> tuple[Floats, dict[str, Floats]]:
            by_model = counts * np.exp(np.log1p(-lapse) + followed - logs)
            by_score = by_model
            if not self.is_open:
                by_score = by_model - np.exp(followed) * menus.over(np.add, by_model)
            slopes = {"sharpness": by_score * utilities, "bias": by_score * (menus.place == 1)}
            if self.has_lapse:
                slopes["lapse"] = (counts - by_model) / lapse - by_model / (1 - lapse)
            return sharpness * by_score * is_live, slopes

        return logs, backward

    def limits(
        self, menus: Menus, lows: Floats, highs: Floats, values: ByOption
    ) -> tuple[Floats, Floats]:
        """Bounds on each option's log probability, from bounds on the utilities."""
        lows, highs = (np.clip(ends, IMPOSSIBLE, -IMPOSSIBLE) for ends in (lows, highs))
        best = 0.0 if self.is_open else menus.over(np.maximum, lows)
        lows, highs = (
            self._scores(menus, np.maximum(ends - best, _LEAST_UTILITY), values)
            for ends in (lows, highs)
        )

        def logs(own: Floats, others: Floats) -> Floats:
            followed = np.minimum(own - self._log_totals(menus, others), 0)
            return _with_lapses(menus, followed, values.get("lapse", 0.0))

        return logs(lows, highs), logs(highs, lows)

    def _scores(self, menus: Menus, utilities: Floats, values: ByOption) -> Floats:
        bias = values.get("bias", 0.0) * (menus.place == 1)
        return np.asarray(values.get("sharpness", 1.0) * utilities + bias)

    def _log_totals(self, menus: Menus, scores: Floats) -> Floats | float:
        return 0.0 if self.is_open else menus.over(np.logaddexp, scores)


def _with_lapses(menus: Menus, followed: Floats, lapse: Any) -> Floats:
    with np.errstate(divide="ignore"):
        return np.asarray(np.logaddexp(np.log1p(-lapse) + followed, np.log(lapse) + menus.guesses))


class AsPredicted:
    """Predictions are chances of a yes, from a model that has its own way of answering."""

    @property
    def parameters(self) -> Declared:
        return {}

    def __call__(
        self, menus: Menus, predictions: Floats, values: ByOption
    ) -> tuple[Floats, Backward]:
        signed = predictions.clip(1e-12, 1 - 1e-12) - (menus.place == 0)
        return np.log(np.abs(signed)), lambda counts: (counts / signed, {})


@dataclass(frozen=True)
class YesOrNo:
    """Predictions are beliefs that something belongs. A lapse is a yes with the chance `lapse_yes`.

    A menu is a no and a yes, which share their slot. For free lists it holds all that could have
    been named, and the chances of a yes are normalised over it.
    """

    is_listing: bool = False

    @property
    def parameters(self) -> Declared:
        return {
            "lapse": Parameter(1 / (1 + np.exp(1.5)), 0, 1, spread=1),
            "lapse_yes": Parameter(1 / (1 + np.exp(1)), 0, 1, spread=1),
            "sharpness": Parameter(1.0, 0, spread=0.5),
        }

    def logs(self, menus: Menus, yes: Floats) -> Floats:
        """Each option's log probability, from the chance of a yes to its slot."""
        if self.is_listing:
            return np.log(yes / menus.over(np.add, yes))
        return np.log(np.where(menus.place == 1, yes, 1 - yes))

    def __call__(
        self, menus: Menus, predictions: Floats, values: ByOption
    ) -> tuple[Floats, Backward]:
        lapse, lapse_yes, sharpness = (values[n] for n in ("lapse", "lapse_yes", "sharpness"))
        belief = np.maximum(predictions, SMALLEST_BELIEF)
        sharpened = belief**sharpness
        yes = ((1 - lapse) * sharpened + lapse * lapse_yes).clip(1e-12, 1 - 1e-12)

        def backward(counts: Floats) -> tuple[Floats, dict[str, Floats]]:
            if self.is_listing:
                by_yes = counts / yes - menus.over(np.add, counts) / menus.over(np.add, yes)
            else:
                by_yes = counts / (yes - (menus.place == 0))
            by_power = by_yes * (1 - lapse) * sharpened
            return by_power * sharpness / belief, {
                "lapse": by_yes * (lapse_yes - sharpened),
                "lapse_yes": by_yes * lapse,
                "sharpness": by_power * np.log(belief),
            }

        return self.logs(menus, yes), backward
