"""The posterior over a hypothesis space, for a batch of example sets.

A hypothesis's likelihood depends only on its size and on how many examples it holds. Listed
hypotheses are scored one by one. Intervals are never listed: those with one start and one count of
examples are a run of sizes, whose weight is a difference of two running sums.

A hypothesis that holds a known non-member has no weight. The non-members cut 1..n into stretches,
and the intervals of each stretch are summed as if it were the whole range. Its `fences` are the
places of its examples, between 0 and its length plus one.
"""

import math

import numpy as np

from gridmcmc.number.hypotheses.bitsets import Bitsets
from gridmcmc.number.jit import entry_kernel, kernel
from gridmcmc.stats.arrays import Floats, Integers

_NEGLIGIBLE = -700.0  # a log weight this far below the best would underflow


@kernel
def _log_likelihood(inside: int, total: int, log_inside: float, log_outside: float) -> float:
    return inside * log_inside + ((total - inside) * log_outside if inside < total else 0.0)


@kernel
def _offer(log_weights: Floats, ids: Integers, log_weight: float, hypothesis: int) -> None:
    """Keep the best few in order. The caller has seen that this one beats the last."""
    place = len(log_weights) - 1
    while place > 0 and log_weights[place - 1] < log_weight:
        log_weights[place], ids[place] = log_weights[place - 1], ids[place - 1]
        place -= 1
    log_weights[place], ids[place] = log_weight, hypothesis


@kernel
def _add_listed(bitsets: Bitsets, log_weights: Floats, peak: float, mass: Floats) -> float:
    total = 0.0
    for h in range(len(bitsets)):
        if log_weights[h] - peak < _NEGLIGIBLE:
            continue
        weight = math.exp(log_weights[h] - peak)
        total += weight
        for word in range(bitsets.shape[1]):
            bits, first = bitsets[h, word], 64 * word
            if bits:
                for bit in range(min(64, len(mass) - first)):
                    mass[first + bit] += weight * np.int64(bits >> np.uint64(bit) & np.uint64(1))
    return total


@kernel
def _interval_weights(
    fences: Integers,
    inside: int,
    total: int,
    prior: Floats,
    log_inside: Floats,
    log_outside: float,
    row: Floats,
) -> None:
    """The log weight by size of an interval with `inside` examples; none if it is too short."""
    shortest = 1 if inside == 0 else len(row)
    for first in range(1, len(fences) - inside if inside else 0):
        shortest = min(shortest, fences[first + inside - 1] - fences[first] + 1)
    row[:shortest] = -np.inf
    for size in range(shortest, len(row)):
        row[size] = prior[size] + _log_likelihood(inside, total, log_inside[size], log_outside)


@kernel
def _add_intervals(fences: Integers, inside: int, row: Floats, peak: float, steps: Floats) -> float:
    """Add each interval's weight to `steps` at its first number, and take it off after its last."""
    n, total = len(row) - 1, 0.0
    longer = np.zeros(n + 2)  # summed from the long end, where the terms are small
    for size in range(n, 0, -1):
        gap = row[size] - peak
        longer[size] = longer[size + 1] + (math.exp(gap) if gap > _NEGLIGIBLE else 0.0)
    if longer[1] == 0:
        return 0.0
    for before in range(len(fences) - 1 - inside):
        # These intervals start after one fence, up to the next, and end between two later ones.
        first_start, last_start = fences[before] + 1, min(fences[before + 1], n)
        first_end, last_end = max(fences[before + inside], 1), fences[before + inside + 1] - 1
        if first_start > last_start or first_end > last_end:
            continue
        for start in range(first_start, min(last_start, last_end) + 1):
            weight = longer[max(first_end - start, 0) + 1] - longer[last_end - start + 2]
            steps[start - 1] += weight
            total += weight
        for end in range(max(first_end, first_start), last_end + 1):
            steps[end] -= longer[max(end - last_start, 0) + 1] - longer[end - first_start + 2]
    return total


@kernel
def _rank_intervals(
    fences: Integers, inside: int, row: Floats, first_id: int, n: int, best: Floats, ids: Integers
) -> None:
    for size in range(1, len(row)):
        for before in range(len(fences) - 1 - inside):
            if row[size] <= best[-1]:
                break
            lowest = max(fences[before] + 1, fences[before + inside] - size + 1)
            highest = min(fences[before + 1], fences[before + inside + 1] - size)
            for start in range(lowest, highest + 1):
                if row[size] <= best[-1]:
                    break
                _offer(best, ids, row[size], first_id + (start - 1) * n + size - 1)


@kernel
def _count_held(bitsets: Bitsets, h: int, numbers: Integers) -> int:
    held = 0
    for x in numbers:
        held += int(bitsets[h, (x - 1) >> 6] >> np.uint64((x - 1) & 63) & np.uint64(1) != 0)
    return held


@kernel
def _stretch(seen: Integers, excluded: Integers, index: int, n: int) -> tuple[int, Integers]:
    """How many numbers come before the stretch that ends at this non-member, and its fences."""
    before = excluded[index - 1] if index else 0
    after = excluded[index] if index < len(excluded) else n + 1
    fences, used = np.zeros(len(seen) + 2, dtype=np.int64), 1
    for x in seen:
        if before < x < after:
            fences[used] = x - before
            used += 1
    fences[used] = after - before
    return before, fences[: used + 1]


@entry_kernel
def score_sets(
    bitsets: Bitsets,
    sizes: Integers,
    log_priors: Floats,
    interval_prior: Floats,
    log_inside: Floats,
    log_outside: float,
    examples: Integers,
    starts: Integers,
    non_members: Integers,
    non_member_starts: Integers,
    top: int,
) -> tuple[Floats, Floats, Integers, Floats]:
    """Set i is examples[starts[i]:starts[i + 1]], in ascending order; its non-members likewise.

    `interval_prior` and `log_inside` (the log likelihood of one example in a hypothesis) are
    indexed by size, from 0 to n. For each set this returns P(x in concept) for every x, the log
    evidence, and the ids and log posteriors of the `top` best hypotheses. The interval from `start`
    with `size` has the id len(bitsets) + (start - 1) * n + size - 1.
    """
    n, count = len(log_inside) - 1, len(starts) - 1
    probabilities, log_evidence = np.zeros((count, n)), np.full(count, -np.inf)
    ids, best = np.full((count, top), -1, dtype=np.int64), np.full((count, top), -np.inf)
    log_weights, row, steps = np.empty(len(bitsets)), np.empty(n + 1), np.empty(n + 1)
    has_intervals = interval_prior.max() > -np.inf
    for i in range(count):
        seen = examples[starts[i] : starts[i + 1]]
        excluded = non_members[non_member_starts[i] : non_member_starts[i + 1]]
        for h in range(len(bitsets)):
            log_weights[h] = log_priors[h] + _log_likelihood(
                _count_held(bitsets, h, seen), len(seen), log_inside[sizes[h]], log_outside
            )
            if len(excluded) and _count_held(bitsets, h, excluded):
                log_weights[h] = -np.inf
            if log_weights[h] > best[i, -1]:
                _offer(best[i], ids[i], log_weights[h], h)

        stretches = len(excluded) + 1 if has_intervals else 0
        fewest = 0 if log_outside > -np.inf else len(seen)
        for index in range(stretches):
            before, fences = _stretch(seen, excluded, index, n)
            part, first_id = row[: fences[-1]], len(bitsets) + before * n
            for inside in range(len(fences) - 2, fewest - 1, -1):
                _interval_weights(
                    fences, inside, len(seen), interval_prior, log_inside, log_outside, part
                )
                _rank_intervals(fences, inside, part, first_id, n, best[i], ids[i])
        peak = best[i, 0]
        if peak == -np.inf:
            continue

        total = _add_listed(bitsets, log_weights, peak, probabilities[i])
        for index in range(stretches):
            before, fences = _stretch(seen, excluded, index, n)
            part = row[: fences[-1]]
            steps[: len(part)] = 0.0
            for inside in range(len(fences) - 2, fewest - 1, -1):
                _interval_weights(
                    fences, inside, len(seen), interval_prior, log_inside, log_outside, part
                )
                total += _add_intervals(fences, inside, part, peak, steps)
            covering = 0.0
            for x in range(len(part) - 1):
                covering += steps[x]
                probabilities[i, before + x] += max(covering, 0.0)
        for x in range(n):
            probabilities[i, x] = min(probabilities[i, x] / total, 1.0)
        log_evidence[i] = peak + math.log(total)
        for rank in range(top):
            best[i, rank] -= log_evidence[i]
    return probabilities, log_evidence, ids, best
