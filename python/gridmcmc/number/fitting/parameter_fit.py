"""Fitting a model's own free parameters, together with the shared way of answering.

A parameter is the logistic function of a coordinate, stretched between its bounds. The coordinate
has a wide normal prior around the value that the model came with.
"""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from gridmcmc.errors import InputError, brief, located
from gridmcmc.number.fitting.losses import (
    ANSWERING_SIZE,
    AnswerLoss,
    answering_from,
    answers_by_set,
    clipped,
    log_chances,
)
from gridmcmc.number.fitting.responses import Responses
from gridmcmc.number.hypotheses.bitsets import Reals
from gridmcmc.number.models.fitted.response_model import ResponseModel, beliefs
from gridmcmc.number.models.model import NumberModel
from gridmcmc.options import as_list, real_number
from gridmcmc.stats.estimates import Estimate

MAX_PARAMETERS = 100
_SPREAD = 2.5  # of the prior on a coordinate
_REACH = 6.0  # how many such spreads a coordinate may move
_STEP = 1e-4
_ITERATIONS = 60
_MOST_SHARPNESS = 1e6
_Z = 1.96
_ANSWERING_NAMES = ("lapse", "lapse_yes", "sharpness")


class Coordinates:
    """Maps a vector with a standard normal prior to a copy of the model."""

    def __init__(self, model: NumberModel) -> None:
        self._model, declared = model, model.free_parameters
        with located(f"the model {model.name}"):
            if not isinstance(declared, Mapping) or len(declared) > MAX_PARAMETERS:
                raise InputError(
                    f"free_parameters is {brief(declared)}, but must map at most {MAX_PARAMETERS} "
                    'names to their bounds, as in {"width": (0.1, 50)}.'
                )
            values = model.parameters()
            rows = [_checked(name, bounds, values.get(name)) for name, bounds in declared.items()]
        self.names = list(declared)
        self._low, high, start = np.array(rows).reshape(-1, 3).T
        self._width = high - self._low
        self._centre = logit(((start - self._low) / self._width).clip(0.001, 0.999))

    def model(self, vector: Reals) -> NumberModel:
        values = self._low + self._width * expit(self._centre + _SPREAD * vector)
        changed = dict(zip(self.names, values.tolist(), strict=True))
        return self._model.with_parameters(changed) if changed else self._model


def _checked(name: str, bounds: object, value: object) -> tuple[float, float, float]:
    ends = as_list(f"the range of {name}", bounds, 2)
    if len(ends) != 2 or name in _ANSWERING_NAMES:
        raise InputError(
            f"the free parameter {name} needs a least and a greatest value, and a name other than "
            f"{', '.join(_ANSWERING_NAMES)}, which every fit has."
        )
    low = real_number(f"the least value of {name}", ends[0], -1e12, 1e12)
    high = real_number(f"the greatest value of {name}", ends[1], np.nextafter(low, 1e13), 1e13)
    return low, high, real_number(name, value, low, high)


class ParameterFit:
    """`check` is called before each costly step, and may raise to abandon the fit."""

    def __init__(self, model: NumberModel, responses: Responses, check: Callable[[], None]) -> None:
        self._coordinates, self._responses, self._check = Coordinates(model), responses, check
        self._loss = AnswerLoss(responses)
        self._own = np.zeros(len(self._coordinates.names))
        if len(self._own):
            self._own = minimize(
                self._profile,
                self._own,
                jac=True,
                method="L-BFGS-B",
                bounds=[(-_REACH, _REACH)] * len(self._own),
                options={"maxiter": _ITERATIONS, "ftol": 1e-7},
            ).x
        self._belief = self._beliefs(self._own)
        self._answering = self._best_answering(self._belief)
        self.model = self._model_at(self._own, self._answering)

    def intervals(self) -> dict[str, Estimate]:
        """From a normal approximation to the posterior, by Fisher's information."""
        data, belief = self._responses, self._belief

        def scores(vector: Reals, beliefs: Reals) -> Reals:
            answers = clipped(answering_from(vector).answers(data.sets, beliefs))
            return np.array(log_chances(data, answers))

        centre = scores(self._answering, belief)
        if data.kind == "lists":
            expected = np.exp(centre) * (data.counts > 0) * answers_by_set(data)[:, np.newaxis]
        else:
            expected = np.exp(centre) * data.counts
        moved = [scores(self._answering, nearby) for nearby in self._nearby_beliefs(self._own)]
        moved += [scores(self._answering + step, belief) for step in _STEP * np.eye(ANSWERING_SIZE)]
        slopes = np.array([((m - centre) * np.sqrt(expected)).ravel() for m in moved]) / _STEP
        precision = self._loss.weight * slopes @ slopes.T + np.eye(len(slopes))
        covariance = np.linalg.inv(precision)

        point, values = np.append(self._own, self._answering), _flat(self.model)
        steps = _STEP * np.eye(len(point))
        nearby = [
            _flat(self._model_at(*np.split(point + step, [len(self._own)]))) for step in steps
        ]
        found = {}
        for name, value in values.items():
            # Each interval is symmetric on the logit scale, and so stays within the bounds.
            usual = (0, _MOST_SHARPNESS if name.startswith("sharpness") else 1)
            low, high = self.model.base.free_parameters.get(name, usual)
            shares = (np.array([value, *(other[name] for other in nearby)]) - low) / (high - low)
            here, *there = logit(shares.clip(1e-15, 1 - 1e-15))
            gradient = (np.array(there) - here) / _STEP
            half = _Z * np.sqrt(gradient @ covariance @ gradient)
            ends = low + (high - low) * expit(here + np.array([-half, half]))
            found[name] = Estimate(value, *ends.tolist())
        return found

    def _model_at(self, own: Reals, answering: Reals) -> ResponseModel:
        base = self._coordinates.model(own)
        return ResponseModel(base.name, base.n, base, answering_from(answering))

    def _beliefs(self, own: Reals) -> Reals:
        self._check()
        model = self._coordinates.model(own)
        return beliefs(model, model.probability_table(self._responses.sets))

    def _nearby_beliefs(self, own: Reals) -> Iterator[Reals]:
        return (self._beliefs(own + step) for step in _STEP * np.eye(len(own)))

    def _best_answering(self, belief: Reals) -> Reals:
        def penalised(vector: Reals) -> tuple[float, Reals]:
            self._check()
            loss, gradient, _ = self._loss(vector, belief)
            return loss + 0.5 * float(vector @ vector), gradient + vector

        return minimize(penalised, np.zeros(ANSWERING_SIZE), jac=True, method="L-BFGS-B").x

    def _profile(self, own: Reals) -> tuple[float, Reals]:
        """The loss with the best way of answering, which is cheap to find, and its gradient."""
        belief = self._beliefs(own)
        answering = self._best_answering(belief)
        loss, _, by_belief = self._loss(answering, belief)
        slopes = [
            np.vdot(by_belief, nearby - belief) / _STEP for nearby in self._nearby_beliefs(own)
        ]
        return loss + 0.5 * float(own @ own + answering @ answering), np.array(slopes) + own


def _flat(model: ResponseModel) -> dict[str, float]:
    """The parameters one by one: `lapse_2` is the lapse after two examples."""
    flat = model.parameters()
    for name in _ANSWERING_NAMES:
        by_size = flat.pop(name)
        flat |= {f"{name}_{size}": value for size, value in enumerate(by_size, 1)}
    return flat
