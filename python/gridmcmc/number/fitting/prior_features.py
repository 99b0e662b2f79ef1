"""The hypotheses of a fitted model, and the features in which its log prior is linear."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse

from gridmcmc.number.hypotheses import bitsets
from gridmcmc.number.hypotheses.base_sets import BaseSet
from gridmcmc.number.hypotheses.bitsets import Bitsets
from gridmcmc.number.hypotheses.language import LOG_PRIOR_PER_COST, Language
from gridmcmc.number.models.fitted.learners import MAX_HYPOTHESES
from gridmcmc.stats.arrays import Floats

_MAX_COST = 8
# How far each kind of weight is expected to move the log prior, by the first word of its name.
_SPREADS = {
    "cost": 0.3,
    "size": 0.7,
    "operator": 1.5,
    "family": 1.5,
    "interval": 1.0,
    "base": 0.7,
    "itself": 0.7,
    "whole": 1.0,
}


@dataclass(frozen=True, eq=False)
class Design:
    n: int
    bitsets: Bitsets
    names: list[str]
    log_priors: Floats  # before any fitting
    features: sparse.csr_array  # hypotheses by features, each scaled by its spread


@lru_cache(maxsize=2)
def design_for(n: int) -> Design:
    language = Language(n, MAX_HYPOTHESES, _MAX_COST, all_base_sets=True)
    sizes = bitsets.sizes(language.bitsets)
    columns: dict[str, int] = {}
    entries = [
        (row, columns.setdefault(name, len(columns)), value * _SPREADS[name.split()[0]])
        for row in range(len(language))
        for name, value in _features(language, row, sizes[row] / n).items()
    ]
    rows, places, values = zip(*entries, strict=True)
    return Design(
        n,
        language.bitsets,
        list(language),
        LOG_PRIOR_PER_COST * language.costs.astype(np.float64),
        sparse.csr_array((values, (rows, places))),
    )


def _features(language: Language, row: int, share: float) -> dict[str, float]:
    parts = list(language.parts(row))
    role = "alone" if len(parts) == 1 else f"in {parts[0]}"
    names = Counter[str]()
    for part in parts:
        if isinstance(part, str):
            names[f"operator {part}"] += 1
            continue
        names.update([f"family {part.family}", f"family {part.family} {role}"])
        if part.family == "intervals":
            names.update(f"interval {trait}" for trait in _interval_traits(part, language.n, role))
        else:
            names[f"base {part.rule}"] += 1
    is_interval = role == "alone" and "family intervals" in names
    if language.costs[row] <= 5 or (role == "alone" and not is_interval):
        names[f"itself {language[row]}"] += 1
    kind = "interval" if is_interval else "rule"
    return {
        **names,
        "cost": float(language.costs[row]) - 5,
        f"size of {kind}": math.log(share) + 1.5,
        f"whole {kind} of about 2^{round(math.log2(share))}": 1,
    }


def _interval_traits(interval: BaseSet, n: int, role: str) -> list[str]:
    first, last = interval.rule.a, interval.rule.b
    start = "at 1" if first == 1 else f"with {first % 10}" if first % 10 < 2 else "anywhere"
    end = "at the top" if last == n else f"with {last % 10}" if last % 10 in (0, 9) else "anywhere"
    return [f"starts {start}", f"ends {end}", f"starts {start} and ends {end} {role}"]
