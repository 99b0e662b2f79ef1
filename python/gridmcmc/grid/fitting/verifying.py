"""How far a fit's log loss can be off, where the evidence behind it may not be exact."""

from functools import partial

import numpy as np

from gridmcmc.grid.fitting.observations import NO_SET
from gridmcmc.grid.fitting.utilities import Utilities
from gridmcmc.grid.models import accuracy
from gridmcmc.grid.models.findings import LogEstimate
from gridmcmc.grid.models.model import Model, own_models_in
from gridmcmc.stats.answering import Softmax
from gridmcmc.stats.answers import Answers
from gridmcmc.stats.arrays import Floats
from gridmcmc.stats.parameters import Values


def log_loss_errors(
    model: Model,
    source: Utilities,
    answers: Answers,
    answering: Softmax,
    values: Values,
    fitted_logs: Floats,
) -> tuple[float, float]:
    """The bound on the log loss, and the largest standard error of an evidence behind it.

    The sets are solved under the fitted model and at its noise, because the first bounds do not
    hold for other weights or another noise. A user's model always is, since only this shows whether
    a drawing got a probability above 1.
    """
    forms = source.evidence.forms if source.evidence else []
    is_cut_short = any(form.gap >= accuracy.NEGLIGIBLE for form in forms)
    if forms and not is_cut_short and not own_models_in(model):
        return 0.0, max(form.error for form in forms)
    own = {name: value for name, value in values.items() if name not in answering.parameters}
    found = {NO_SET: LogEstimate(0.0), **source.solve(own, range(len(source.sets)))}
    ratio = (
        partial(accuracy.log_conditional, model.name) if answering.is_open else accuracy.log_ratio
    )
    utilities = [
        ratio(found[joint], found[divisor])
        for joint, divisor in zip(source.joints, source.divisors, strict=True)
    ]
    error = max(estimate.standard_error for estimate in found.values())
    if not is_cut_short and not accuracy.error_bounds(utilities):
        return 0.0, error
    lows, highs = np.array([(utility.low, utility.high) for utility in utilities]).T
    limits = answering.limits(answers.menus, lows, highs, values)
    return max(abs(float((x[answers.option] - fitted_logs).mean())) for x in limits), error
