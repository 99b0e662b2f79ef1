"""How far a fit's log loss can be off, where the evidence behind it may not be exact."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from gridmcmc.grid.fitting.evidence import NOISE
from gridmcmc.grid.fitting.observations import NO_SET, Observations
from gridmcmc.grid.fitting.response import Response
from gridmcmc.grid.images.image import Images
from gridmcmc.grid.models import accuracy
from gridmcmc.grid.models.findings import LogEstimate
from gridmcmc.grid.models.model import Model, by_method, evidences, own_models_in
from gridmcmc.grid.models.parameters import Floats, LinearForm, Values
from gridmcmc.grid.models.settings import AUTO, Settings


def log_loss_errors(
    model: Model,
    answers: Observations,
    sets: Sequence[Images],
    forms: Sequence[LinearForm],
    values: Values,
    fitted_logs: Floats,
    settings: Settings,
) -> tuple[float, float]:
    """The bound on the log loss, and the largest standard error of an evidence behind it.

    The sets are solved once more, under the fitted model and at its noise, because the first bounds
    do not hold for other weights or another noise. A user's model is solved again too, since only
    this shows whether a drawing got a probability above 1.
    """
    is_cut_short = any(form.gap >= accuracy.NEGLIGIBLE for form in forms)
    if forms and not is_cut_short and not own_models_in(model):
        return 0.0, 0.0
    found = {NO_SET: LogEstimate(0.0)}
    for grid in dict.fromkeys(images[0].grid for images in sets):
        some = {index: images for index, images in enumerate(sets) if images[0].grid == grid}
        solve = partial(evidences, model, [*some.values()])
        estimates = by_method(model, AUTO, replace(settings, noise=values[NOISE]), solve)
        found.update(zip(some, estimates, strict=True))
    ratio = (
        accuracy.log_ratio
        if answers.is_normalised
        else partial(accuracy.log_conditional, model.name)
    )
    utilities = [
        ratio(found[joint], found[divisor])
        for joint, divisor in zip(answers.joints, answers.divisors, strict=True)
    ]
    error = max(estimate.standard_error for estimate in found.values())
    if not is_cut_short and not accuracy.error_bounds(utilities):
        return 0.0, error
    lows, highs = np.array([(utility.low, utility.high) for utility in utilities]).T
    limits = Response(answers, values[NOISE] == 0).limits(lows, highs, values)
    return max(abs(float((limit - fitted_logs).mean())) for limit in limits), error
