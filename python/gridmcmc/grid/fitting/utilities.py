"""What a grid model gives the fit: each option's utility, for any parameters and noise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gridmcmc.grid.fitting.evidence import NOISE, by_grid, evidence_for
from gridmcmc.grid.fitting.judging import Judging
from gridmcmc.grid.fitting.observations import NO_SET, Observations
from gridmcmc.grid.fitting.remembering import remembering
from gridmcmc.grid.images.image import Images
from gridmcmc.grid.models.findings import LogEstimate
from gridmcmc.grid.models.fitted import JUDGMENTS
from gridmcmc.grid.models.model import Model, by_method, evidences, models_in
from gridmcmc.grid.models.settings import AUTO, Settings
from gridmcmc.stats.answering import IMPOSSIBLE
from gridmcmc.stats.arrays import Floats, Integers, sum_by
from gridmcmc.stats.parameters import Declared, Scale, Values
from gridmcmc.stats.predictors import Asked, Backward, Predictor


def sets_for(model: Model, data: Observations) -> tuple[list[Images], Integers, Integers]:
    """The sets to solve, and the places among them of each option's joint set and divisor.

    A wholly hidden image divides a drawing's evidence only where a concept can fail to draw.
    """
    parts = [part for part in models_in(model) if not part._inner_models()]
    if data.is_normalised or any(type(p).success_rate is not Model.success_rate for p in parts):
        return list(data.sets), np.array(data.joints), np.array(data.divisors)
    places: dict[Images, int] = {}
    divisors = set(data.divisors)
    shorter = [Images(s[:-1]) if index in divisors else s for s, index in data.sets.items()]
    renamed = np.array([places.setdefault(s, len(places)) if s else NO_SET for s in shorter])
    return list(places), renamed[data.joints], renamed[data.divisors]


class Utilities:
    """An option's utility is the log evidence of its joint set, less that of its divisor.

    `noise` is None if it is to be fitted.
    """

    def __init__(
        self,
        model: Model,
        data: Observations,
        free: Sequence[str],
        noise: float | None,
        settings: Settings,
    ) -> None:
        self.sets, self.joints, self.divisors = sets_for(model, data)
        if data.task == JUDGMENTS:
            model = Judging(model, model.name, model.always_exact)
        self._model, self._settings = remembering(model), settings
        self.fixed = {} if noise is None else {NOISE: noise}
        self.evidence = evidence_for(self._model, self.sets, free, noise, settings)

    def predictor(self, free: Declared) -> Predictor:
        return Asked(self.at, Scale(free)) if self.evidence is None else _Weighed(self, Scale(free))

    def at(self, values: Values, slots: Integers) -> Floats:
        if self.evidence is not None:
            return self.of(self.evidence({**self.fixed, **values})[0], slots)
        needed = np.setdiff1d([self.joints[slots], self.divisors[slots]], NO_SET)
        found, logs = self.solve(values, needed.tolist()), np.zeros(len(self.sets))
        logs[list(found)] = [max(estimate.value, IMPOSSIBLE) for estimate in found.values()]
        return self.of(logs, slots)

    def solve(self, values: Values, places: Sequence[int]) -> dict[int, LogEstimate]:
        """Ask the model itself about the sets in these places."""
        own = {**self.fixed, **values}
        settings = replace(self._settings, noise=own.pop(NOISE))
        model, found = self._model.with_parameters(own), dict[int, LogEstimate]()
        for some in by_grid(self.sets, places):
            solve = partial(evidences, model, [self.sets[place] for place in some])
            found |= dict(zip(some, by_method(model, AUTO, settings, solve), strict=True))
        return found

    def of(self, log_evidences: Floats, slots: Integers) -> Floats:
        padded = np.append(log_evidences, 0)
        joints, divisors = padded[self.joints[slots]], padded[self.divisors[slots]]
        return np.where(joints > IMPOSSIBLE / 2, joints - divisors, IMPOSSIBLE)


@dataclass(frozen=True)
class _Weighed:
    """For a model whose evidence is at hand for all weights, with its gradient."""

    utilities: Utilities
    scale: Scale
    is_costly = False

    def __call__(self, coordinates: Floats, slots: Integers) -> tuple[Floats, Backward]:
        source, scale = self.utilities, self.scale
        assert source.evidence is not None
        logs, through_evidence = source.evidence(source.fixed | scale.named(coordinates))

        def backward(gradient: Floats) -> Floats:
            size = len(logs) + 1
            by_joint, by_divisor = (
                sum_by(places[slots] % size, gradient, size)
                for places in (source.joints, source.divisors)
            )
            slopes = through_evidence((by_joint - by_divisor)[:-1])
            by_value = np.array([slopes.get(name, 0.0) for name in scale.names])
            return np.asarray(by_value * scale.slopes(scale.values(coordinates)))

        return source.of(logs, slots), backward
