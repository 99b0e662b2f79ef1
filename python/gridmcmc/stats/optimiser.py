"""The most probable parameters. For a likelihood with several peaks there is `grid_search`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gridmcmc.stats.arrays import Floats, Mask
from gridmcmc.stats.folds import HeldOut
from gridmcmc.stats.likelihood import Likelihood, Task

Loss = Callable[[Floats], tuple[float, Floats]]

_MOST_STEPS = 200
_CLOSE = 0.1  # to the peak, in standard errors


def peak(
    likelihood: Likelihood, start: Floats | None = None, guide: Floats | None = None
) -> Floats:
    """A `guide`, which is a root of the posterior's rough covariance, saves most of the steps."""
    task = likelihood.task
    reach = task.scale.reach[task.parameter_at]
    point = np.zeros(len(reach)) if start is None else start.clip(-reach, reach)
    ftol = 1e-2 / max(float(likelihood.counts.sum()), 1e5)
    if guide is not None:

        def guided(moves: Floats) -> tuple[float, Floats]:
            value, gradient = likelihood.loss(point + guide @ moves)
            return value, gradient @ guide

        return np.asarray(
            point + guide @ _minimise(guided, 0 * point, reach + np.inf, ftol=ftol, gtol=_CLOSE)
        )
    if not task.predictor.is_costly:
        return _minimise(likelihood.loss, point, reach, ftol=ftol)

    # For each value of the model's parameters, the best way of answering is cheap to find.
    own = task.parameter_at < len(task.predictor.scale.names)
    best = np.inf

    def answering(of_model: Floats) -> Floats:
        tried = point.copy()
        tried[own] = of_model

        def loss(rest: Floats) -> tuple[float, Floats]:
            tried[~own] = rest
            value, gradient = likelihood.loss(tried, through_model=False)
            return value, gradient[~own]

        tried[~own] = _minimise(loss, point[~own], reach[~own], ftol=1e-10)
        return tried

    def profile(of_model: Floats) -> tuple[float, Floats]:
        nonlocal point, best
        tried = answering(of_model)
        value, gradient = likelihood.loss(tried)
        if value < best:
            point, best = tried, value
        return value, gradient[own]

    if not own.any():
        return answering(point[own])
    _minimise(profile, point[own], reach[own], ftol=ftol)
    return point


def predict(task: Task, is_held: Mask, guide: Floats | None = None) -> HeldOut:
    """Fit to the other answers, and score these."""
    return Likelihood(task, is_held).scored(peak(Likelihood(task, ~is_held), guide=guide))


def early_stop(likelihood: Likelihood, steps: int) -> Floats:
    """For a model with so many parameters that the peak is too far to go."""
    start = np.zeros(len(likelihood.task.parameter_at))
    return _minimise(likelihood.loss, start, start + np.inf, maxiter=steps, maxcor=20)


def _minimise(loss: Loss, start: Floats, reach: Floats, **options: Any) -> Floats:
    from scipy import optimize

    if not len(start):
        return start
    chosen: Any = {"maxiter": _MOST_STEPS, "maxcor": 40} | options
    bounds = optimize.Bounds(-reach, reach)
    found = optimize.minimize(
        loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=chosen
    )
    return np.asarray(found.x)
