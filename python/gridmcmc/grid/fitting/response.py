"""From log evidences to the log probability of each answer."""

from collections.abc import Callable

import numpy as np

from gridmcmc.grid.fitting.evidence import IMPOSSIBLE
from gridmcmc.grid.fitting.observations import COMPLETIONS, Observations
from gridmcmc.grid.models.parameters import Floats, Parameter, Values, sum_by

# Low enough to rule an option out, and high enough to keep the gradient of the sharpness in hand.
_LEAST_UTILITY = -2000.0


class Response:
    """An option's log odds are sharpness * utility, plus a bias toward ink. A lapse is a guess."""

    def __init__(self, data: Observations, noise_is_zero: bool) -> None:
        self._joints, self._divisors = np.array(data.joints), np.array(data.divisors)
        self._starts, self._options = np.array(data.starts), np.array(data.options)
        sizes = np.diff(self._starts, append=len(self._joints))
        self._menus = np.repeat(np.arange(len(sizes)), sizes)
        self._is_normalised = data.is_normalised
        self._is_ink = (np.arange(len(self._joints)) % 2) * (data.task == COMPLETIONS)
        self.log_guesses = -np.array(data.log_sizes)[self._menus[self._options]]
        self.parameters = {"sharpness": Parameter(1.0, 0)} if data.is_normalised else {}
        if data.task == COMPLETIONS:
            self.parameters["bias"] = Parameter(0.0)
        # With two options, noise and sharpness already do what a lapse would.
        if data.task != COMPLETIONS or noise_is_zero:
            self.parameters["lapse"] = Parameter(0.1, 0, 1)

    def __call__(
        self, log_evidences: Floats, values: Values
    ) -> tuple[Floats, Callable[[Floats], tuple[Floats, dict[str, float]]]]:
        """Each answer's log probability, and the gradient of any weighted sum of them."""
        sharpness, lapse = values.get("sharpness", 1.0), values.get("lapse", 0.0)
        padded = np.append(log_evidences, 0)
        is_possible = padded[self._joints] > IMPOSSIBLE / 2
        utilities = np.where(is_possible, padded[self._joints] - padded[self._divisors], IMPOSSIBLE)
        if self._is_normalised:
            utilities -= np.maximum.reduceat(utilities, self._starts)[self._menus]
        else:  # a ratio of two approximations could pass 1
            utilities = np.minimum(utilities, 0)
        is_live = is_possible & (utilities > _LEAST_UTILITY)
        utilities = np.maximum(utilities, _LEAST_UTILITY)
        logs = sharpness * utilities + values.get("bias", 0.0) * self._is_ink
        if self._is_normalised:
            logs -= np.logaddexp.reduceat(logs, self._starts)[self._menus]
        followed, answers = self._with_lapses(logs, lapse)

        def backward(weights: Floats) -> tuple[Floats, dict[str, float]]:
            shares = weights * np.exp(followed - answers)
            by_option = sum_by(self._options, shares, len(logs))
            if self._is_normalised:
                by_option -= np.exp(logs) * np.add.reduceat(by_option, self._starts)[self._menus]
            slopes = {
                "sharpness": float(by_option @ utilities),
                "bias": float(by_option @ self._is_ink),
            }
            if lapse:
                slopes["lapse"] = (weights - shares).sum() / lapse - shares.sum() / (1 - lapse)
            live, size = sharpness * by_option * is_live, len(padded)
            by_set = sum_by(self._joints, live, size) - sum_by(self._divisors % size, live, size)
            return by_set[:-1], slopes

        return answers, backward

    def limits(self, lows: Floats, highs: Floats, values: Values) -> tuple[Floats, Floats]:
        """Bounds on each answer's log probability, from bounds on the options' utilities."""
        sharpness, lapse = values.get("sharpness", 1.0), values.get("lapse", 0.0)
        shift = values.get("bias", 0.0) * self._is_ink
        lows, highs = (np.clip(ends, IMPOSSIBLE, -IMPOSSIBLE) for ends in (lows, highs))
        if self._is_normalised:
            best = np.maximum.reduceat(lows, self._starts)[self._menus]
            lows, highs = lows - best, highs - best
        lows, highs = (sharpness * np.maximum(x, _LEAST_UTILITY) + shift for x in (lows, highs))

        def answers(own: Floats, others: Floats) -> Floats:
            if self._is_normalised:
                own = own - np.logaddexp.reduceat(others, self._starts)[self._menus]
            return self._with_lapses(np.minimum(own, 0), lapse)[1]

        return answers(lows, highs), answers(highs, lows)

    def _with_lapses(self, logs: Floats, lapse: float) -> tuple[Floats, Floats]:
        """For each answer, the log probability of giving it without a lapse, and in all."""
        followed = np.log1p(-lapse) + logs[self._options]
        if not lapse:
            return followed, followed
        return followed, np.logaddexp(followed, np.log(lapse) + self.log_guesses)
