"""The Bayesian number game in plain NumPy, with every hypothesis listed."""

import numpy as np
from scipy.special import logsumexp


def plain_space(name, n):
    """A 0/1 matrix of hypotheses by numbers, and their prior."""
    xs = range(1, n + 1)
    rules = [[x in {b**e for e in range(1, 15)} for x in xs] for b in range(2, 11)]
    rules += [[x % k == 0 for x in xs] for k in range(2, 13)] + [[x % 2 == 1 for x in xs]]
    rules += [[x > 1 and all(x % d for d in range(2, x)) for x in xs]]
    rules += [[x in {r**e for r in xs} for x in xs] for e in (2, 3)]
    if name == "mixture":
        rules += [[str(x).endswith(d) for x in xs] for d in "0123456789"]
        rules += [[d in str(x) for x in xs] for d in "0123456789"]
    rules = [rule for rule in rules if any(rule)]
    intervals = np.array([[a <= x <= b for x in xs] for a in xs for b in range(a, n + 1)])
    size = intervals.sum(axis=1)
    weights = size * np.exp(-size / 10) if name == "tenenbaum" else np.ones(len(size))
    prior = np.append(np.full(len(rules), 0.5 / len(rules)), 0.5 * weights / weights.sum())
    return np.vstack([rules, intervals]).astype(float), prior


def plain_scores(members, prior, sets, noise):
    """P(x in concept), the log evidence and the posterior, each with a row for every set."""
    n = members.shape[1]
    counts = np.array([np.bincount(examples, minlength=n + 1)[1:] for examples in sets], float)
    inside = counts @ members.T
    outside = counts.sum(axis=1, keepdims=True) - inside
    scores = np.log(prior) + inside * np.log((1 - noise) / members.sum(axis=1) + noise / n)
    scores = scores + outside * np.log(noise / n) if noise else np.where(outside, -np.inf, scores)
    evidence = logsumexp(scores, axis=1)
    posterior = np.exp(scores - evidence[:, np.newaxis])
    return posterior @ members, evidence, posterior
