"""The most probable parameters, and how well the answers settle them.

Each parameter is fitted on a scale without limits (a logarithm or a logit), on which its prior is
normal around its starting value. Intervals come from the curvature at the peak.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy import optimize
from scipy.special import expit, logit

from gridmcmc.grid.fitting.evidence import NOISE, Evidence
from gridmcmc.grid.fitting.response import Response
from gridmcmc.grid.models.parameters import Floats, Parameter
from gridmcmc.stats.estimates import Estimate

PRIOR_SPREAD = 2.0
_MOST_STEPS = 200
_FARTHEST = 6.0  # prior spreads from the start
_DRAWS = 4000
_NUDGE = 1e-3


@dataclass(frozen=True, kw_only=True)
class FittedParameter(Estimate):
    """An `Estimate` of a parameter. A weight is given as its share of its group.

    Attributes:
        value: The fitted value, with the ends of its 95% interval as `low` and `high`.
        settled: False if the answers left over half of the prior's spread.

    Example:
        >>> gridmcmc.FittedParameter(0.2, 0.1, 0.4, settled=True).high
        0.4
    """

    settled: bool


class Estimator:
    """A point is a vector of distances from the start, in prior spreads."""

    def __init__(
        self,
        evidence: Evidence,
        response: Response,
        free: Mapping[str, Parameter],
        noise: float | None,
        tick: Callable[[], None],
    ) -> None:
        self._evidence, self._response, self._tick = evidence, response, tick
        self.free = {**free, **response.parameters}
        self._fixed = {} if noise is None else {NOISE: noise}
        rows = [(entry.value, entry.least, entry.most) for entry in self.free.values()]
        start, self._least, self._most = np.array(rows).T
        has_least, has_most = np.isfinite(self._least), np.isfinite(self._most)
        self._cases = [has_least & has_most, has_least, has_most]
        with np.errstate(all="ignore"):
            above, below = start - self._least, self._most - start
            scaled = [logit(above / (above + below)), np.log(above), -np.log(below)]
        self._start = np.select(self._cases, scaled, start)
        is_bounded = has_least | has_most
        self._spreads = PRIOR_SPREAD * np.where(is_bounded, 1, np.maximum(np.abs(start), 1))

    def values(self, point: Floats) -> dict[str, float]:
        return self._fixed | dict(zip(self.free, self._natural(point).tolist(), strict=True))

    def log_likelihoods(self, point: Floats) -> Floats:
        return self._response(self._evidence(self._of_model(point))[0], self.values(point))[0]

    def peak(self, weights: Floats) -> Floats:
        """Fitted to the answers whose weight is 1."""
        result = optimize.minimize(
            self._loss,
            np.zeros(len(self.free)),
            args=(weights,),
            jac=True,
            method="L-BFGS-B",
            bounds=[(-_FARTHEST, _FARTHEST)] * len(self.free),
            options={"maxiter": _MOST_STEPS, "maxcor": 40, "ftol": 1e-2 / max(weights.sum(), 1e5)},
        )
        return np.asarray(result.x)

    def estimates(self, point: Floats, weights: Floats, seed: int) -> dict[str, FittedParameter]:
        gradient = self._loss(point, weights)[1]
        nudged = [self._loss(point + step, weights)[1] for step in _NUDGE * np.eye(len(point))]
        curvature = (np.array(nudged) - gradient) / _NUDGE
        strengths, directions = np.linalg.eigh((curvature + curvature.T) / 2)
        noise = np.random.default_rng(seed).standard_normal((_DRAWS, len(point)))
        # The answers cannot make a direction less certain than the prior does.
        offsets = noise / np.sqrt(np.maximum(strengths, 1)) @ directions.T
        draws, spreads = self._natural(point + np.vstack([0 * point, offsets])), offsets.std(0)
        groups = np.array([entry.group or "" for entry in self.free.values()])
        for group in set(groups) - {""}:
            members = groups == group
            draws[:, members] /= draws[:, members].sum(1, keepdims=True)
            others = 1 - np.eye(members.sum())
            odds = np.log(draws[:, members]) - np.log(draws[:, members] @ others + 1e-300)
            spreads[members] = odds.std(0) / PRIOR_SPREAD / math.sqrt(1 + 1 / (members.sum() - 1))
        low, high = np.quantile(draws[1:], [0.025, 0.975], axis=0).tolist()
        return {
            name: FittedParameter(
                float(draws[0, i]), low[i], high[i], settled=bool(spreads[i] < 0.5)
            )
            for i, name in enumerate(self.free)
        }

    def _of_model(self, point: Floats) -> dict[str, float]:
        return {n: v for n, v in self.values(point).items() if n not in self._response.parameters}

    def _natural(self, point: Floats) -> Floats:
        scaled = self._start + self._spreads * point
        with np.errstate(all="ignore"):
            between = self._least + (self._most - self._least) * expit(scaled)
            options = [between, self._least + np.exp(scaled), self._most - np.exp(-scaled)]
        return np.asarray(np.select(self._cases, options, scaled))

    def _loss(self, point: Floats, weights: Floats) -> tuple[float, Floats]:
        self._tick()
        log_evidences, through_model = self._evidence(self._of_model(point))
        answers, through_response = self._response(log_evidences, self.values(point))
        by_set, slopes = through_response(weights)
        slopes = through_model(by_set) | {n: slopes[n] for n in self._response.parameters}
        stretch = (self._natural(point + 1e-6) - self._natural(point - 1e-6)) / 2e-6
        gradient = np.array([slopes.get(name, 0.0) for name in self.free]) * stretch
        return float(point @ point / 2 - weights @ answers), point - gradient
