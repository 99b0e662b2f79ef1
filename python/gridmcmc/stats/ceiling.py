"""What the true choice probabilities would score against so few answers."""

from dataclasses import dataclass

import numpy as np

from gridmcmc.stats.arrays import Floats
from gridmcmc.stats.distances import hellinger, shares_of, top_choice_agreement

LEAST_ANSWERS_A_TRIAL = 5

# Evenly spaced in the angle whose errors a binomial keeps constant.
_LEVELS = np.sin((np.arange(100) + 0.5) * np.pi / 200) ** 2
_EM_STEPS = 200
_DRAWS = 100


@dataclass(frozen=True)
class Ceiling:
    """What the true probabilities would score in each measure, on average.

    Attributes:
        log_likelihood: In nats an answer.
        hellinger: Their mean distance from the shares of answers.
        agreement: The share of trials on which their top query would be the most chosen.
    """

    log_likelihood: float
    hellinger: float
    agreement: float


def noise_ceiling(counts: Floats, uniform: Floats, rng: np.random.Generator) -> Ceiling | None:
    """The mean score of draws of the true probabilities, or None with too few answers.

    Taking the observed shares as the truth would flatter: they put zero on every query that nobody
    happened to choose. So the spread of true probabilities is learnt from all the trials together
    (nonparametric empirical Bayes), and each is drawn from its posterior. No model takes part.
    """
    answered = counts.sum(1) > 0
    counts, offered = counts[answered], uniform[answered] > 0
    if counts.sum(1).mean() < LEAST_ANSWERS_A_TRIAL:
        return None
    misses = counts.sum(1, keepdims=True) - counts
    cumulative = _posteriors(counts[offered], misses[offered]).cumsum(1)[:, :-1]
    truth, scores = np.zeros_like(counts), []
    for _ in range(_DRAWS):
        truth[offered] = _LEVELS[(cumulative < rng.random((len(cumulative), 1))).sum(1)]
        truth = shares_of(truth)
        log_likelihood = (counts[offered] * np.log(truth[offered])).sum() / counts.sum()
        measures = (metric(truth, counts).mean() for metric in (hellinger, top_choice_agreement))
        scores.append((log_likelihood, *measures))
    return Ceiling(*np.mean(scores, axis=0).tolist())


def _posteriors(hits: Floats, misses: Floats) -> Floats:
    """Each query's posterior over the levels, under the prior that EM fits to all of them."""
    pairs, kind, repeats = np.unique(
        np.c_[hits, misses], axis=0, return_inverse=True, return_counts=True
    )
    logs = pairs[:, :1] * np.log(_LEVELS) + pairs[:, 1:] * np.log1p(-_LEVELS)
    likelihood = np.exp(logs - logs.max(1, keepdims=True))
    posterior = shares_of(likelihood)
    for _ in range(_EM_STEPS):
        posterior = shares_of(likelihood * (repeats[:, None] * posterior).sum(0))
    return posterior[kind.ravel()]
