"""The neural part of a hybrid model: small networks that adjust the Bayesian log odds of a yes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gridmcmc.number.hypotheses.bitsets import Reals


@dataclass(frozen=True, eq=False)
class Correction:
    """An ensemble, along the first axis, of networks with one hidden layer of rectified units."""

    hidden_weights: Reals  # networks, features, units
    hidden_biases: Reals  # networks, 1, units
    output_weights: Reals  # networks, units, 1

    def apply(self, answers: Reals, features: Reals) -> Reals:
        flat = features.reshape(-1, features.shape[-1])
        networks = zip(self.hidden_weights, self.hidden_biases, self.output_weights, strict=True)
        shifts = [np.maximum(flat @ weights + bias, 0) @ out for weights, bias, out in networks]
        corrected = log_odds(answers) + np.mean(shifts, axis=0).reshape(answers.shape)
        return np.asarray(1 / (1 + np.exp(-corrected.clip(-30, 30))))


def log_odds(chances: Reals) -> Reals:
    chances = chances.clip(1e-3, 1 - 1e-3)
    return np.asarray(np.log(chances / (1 - chances)))


def cell_features(sets: Sequence[Sequence[int]], answers: Reals, beliefs: Reals) -> Reals:
    """Sets by numbers by features, each of about unit size.

    Stored networks depend on these: changing them needs a new version of the model file.
    """
    n = answers.shape[1]
    x = np.arange(1, n + 1)
    divisors = (x[:, np.newaxis] % x == 0).sum(axis=1)
    digits = np.array([[str(d) in str(value) for d in range(10)] for value in x], dtype=float)
    first_digit = np.array([int(str(value)[0]) for value in x])
    traits = np.array(
        [*(x % k == 0 for k in (2, 3, 4, 5, 10, 11)), divisors == 2, divisors % 2 == 1, x < 10],
        dtype=float,
    ).T
    gap = np.abs(x[:, np.newaxis] - x)
    relations = np.array(  # relations by examples by targets
        [
            *(gap % k == 0 for k in (2, 3, 5, 10)),
            x % x[:, np.newaxis] == 0,
            x[:, np.newaxis] % x == 0,
            np.gcd.outer(x, x) > 2,
            digits @ digits.T > 0,
            first_digit[:, np.newaxis] == first_digit,
            gap == 0,
            np.exp(-gap / 3),
            np.exp(-gap / 15),
            x > x[:, np.newaxis],
        ],
        dtype=float,
    )
    rows = []
    for examples, answer, belief in zip(sets, answers, beliefs.transpose(1, 0, 2), strict=True):
        seen = np.array(examples) - 1
        related, shared = relations[:, seen], traits[seen]
        common = math.gcd(*examples)
        by_target = [
            log_odds(answer) / 2,
            *belief,
            *related.mean(axis=1),
            *related.max(axis=1),
            *related.min(axis=1),
            *traits.T,
            *(traits * shared.mean(axis=0)).T,
            *(traits * shared.min(axis=0)).T,
            (x % common == 0) * (common > 2),
            x / n,
        ]
        whole_set = [*np.eye(4)[min(len(seen), 4) - 1], *shared.min(axis=0)[:2], answer.mean()]
        rows.append(np.column_stack([*by_target, np.tile(whole_set, (n, 1))]))
    return np.array(rows)
