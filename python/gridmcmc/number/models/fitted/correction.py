"""The neural part of a hybrid model: small networks that adjust the Bayesian log odds of a yes."""

from dataclasses import dataclass

import numpy as np

from gridmcmc.number.models.fitted.features import log_odds
from gridmcmc.stats.arrays import Floats


@dataclass(frozen=True, eq=False)
class Correction:
    """An ensemble, along the first axis, of networks with one hidden layer of rectified units."""

    hidden_weights: Floats  # networks, features, units
    hidden_biases: Floats  # networks, 1, units
    output_weights: Floats  # networks, units, 1

    def apply(self, answers: Floats, features: Floats) -> Floats:
        flat = features.reshape(-1, features.shape[-1])
        networks = zip(self.hidden_weights, self.hidden_biases, self.output_weights, strict=True)
        shifts = [np.maximum(flat @ weights + bias, 0) @ out for weights, bias, out in networks]
        corrected = log_odds(answers) + np.mean(shifts, axis=0).reshape(answers.shape)
        return np.asarray(1 / (1 + np.exp(-corrected.clip(-30, 30))))
