"""A space of hypotheses on 1..n with their prior, and the posterior over it."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridmcmc.errors import InputError, brief
from gridmcmc.number.background import in_background
from gridmcmc.number.hypotheses import bitsets
from gridmcmc.number.hypotheses.bitsets import MAX_N, Bitsets, Integers, Reals
from gridmcmc.number.hypotheses.families import MAX_LISTED, Family, Intervals
from gridmcmc.number.hypotheses.names import printable_name
from gridmcmc.number.hypotheses.rules import interval_name
from gridmcmc.options import Progress, as_list, no_progress, real_number, whole_number

# About a tenth of a second of scoring. Progress is shown between chunks.
_WORK_PER_CHUNK = 50_000_000
_MAX_FAMILIES = 1000


@dataclass(frozen=True, eq=False)
class Scores:
    """A row for each set. With zero likelihood, the evidence is minus infinity and the rest 0."""

    probabilities: Reals
    log_evidence: Reals
    best_ids: Integers  # -1 where there are no more
    best_log_posteriors: Reals


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class HypothesisSpace:
    """Hypotheses on 1..n with a prior. Build one with `HypothesisSpace.of`; `len` counts them."""

    name: str
    n: int
    _bitsets: Bitsets
    _log_priors: Reals
    _names: Sequence[str]
    _interval_prior: Reals  # the log prior of one interval, by its size from 0 to n

    @classmethod
    def of(
        cls,
        n: int,
        families: Sequence[Family | Intervals],
        weights: Sequence[float] | None = None,
        *,
        name: str = "custom",
    ) -> "HypothesisSpace":
        """Families share the prior equally, or by `weights`.

        Rules with no member up to n are left out. Rules with the same members stay apart.
        """
        n = whole_number("n", n, 2, MAX_N)
        families = as_list("families", families, _MAX_FAMILIES)
        if not families or not all(isinstance(f, Family | Intervals) for f in families):
            raise InputError(f"families is {brief(families)}. Give a list of Family or Intervals.")
        if sum(len(family) for family in families if isinstance(family, Family)) > MAX_LISTED:
            raise InputError(
                f"the families list more than {MAX_LISTED:,} hypotheses, the limit. Give fewer; "
                "Intervals do not count."
            )
        given = as_list(
            "weights", [1] * len(families) if weights is None else weights, _MAX_FAMILIES
        )
        shares = [real_number("a weight", weight, 1e-12, 1e12) for weight in given]
        if len(shares) != len(families):
            raise InputError(f"there are {len(families)} families; give a weight for each.")
        rows, names, log_priors = [bitsets.from_sets([], n)], [], []
        interval_prior = np.full(n + 1, -np.inf)
        for number, (family, share) in enumerate(zip(families, shares, strict=True), 1):
            log_share = math.log(share / sum(shares))
            if isinstance(family, Intervals):
                added = log_share + _interval_log_prior(n, family.scale)
                interval_prior = np.logaddexp(interval_prior, added)
                continue
            found, found_names = _enumerate(family, n)
            if not found_names:
                raise InputError(f"family {number} has no member up to {n}. Leave it out.")
            rows.append(found)
            names += found_names
            log_priors += [log_share - math.log(len(found_names))] * len(found_names)
        return cls(
            name=printable_name(name),
            n=n,
            _bitsets=np.concatenate(rows),
            _log_priors=np.array(log_priors),
            _names=names,
            _interval_prior=interval_prior,
        )

    def __len__(self) -> int:
        has_intervals = bool(np.isfinite(self._interval_prior).any())
        return len(self._bitsets) + has_intervals * self.n * (self.n + 1) // 2

    def __repr__(self) -> str:
        return f"<HypothesisSpace {self.name}: {len(self):,} hypotheses on 1..{self.n}>"

    def _listed(self) -> list[tuple[str, frozenset[int]]]:
        """The name and members of every hypothesis, apart from a family of all intervals."""
        rows = bitsets.membership(self._bitsets, self.n)
        return [
            (name, frozenset((np.flatnonzero(row) + 1).tolist()))
            for name, row in zip(self._names, rows, strict=True)
        ]

    @cached_property
    def _sizes(self) -> Integers:
        return bitsets.sizes(self._bitsets)

    def _describe(self, hypothesis: int) -> tuple[str, int]:
        """The name and size that go with an id."""
        if hypothesis < len(self._bitsets):
            return self._names[hypothesis], int(self._sizes[hypothesis])
        before, longer = divmod(hypothesis - len(self._bitsets), self.n)
        return interval_name(before + 1, before + 1 + longer), longer + 1

    def _score(
        self,
        sets: Sequence[Sequence[int]],
        noise: float,
        *,
        top: int = 1,
        threads: int = 1,
        progress: Progress = no_progress,
    ) -> Scores:
        """The sets must hold checked examples, since the kernel trusts them."""
        from gridmcmc.number.hypotheses.scoring_kernels import score_sets

        outside = noise / self.n
        log_inside = np.log((1 - noise) / np.arange(self.n + 1.0).clip(1) + outside)
        space = (self._bitsets, self._sizes, self._log_priors, self._interval_prior)
        likelihood = (log_inside, math.log(outside) if noise else -math.inf)

        def score(chunk: Sequence[Sequence[int]]) -> tuple[Reals, Reals, Integers, Reals]:
            examples = np.fromiter(itertools.chain(*map(sorted, chunk)), dtype=np.int64)
            starts = np.cumsum([0, *map(len, chunk)])
            return score_sets(*space, *likelihood, examples, starts, top)

        work = (len(self._bitsets) + 10 * self.n) * (max(map(len, sets)) + 20)
        if len(sets) * work <= _WORK_PER_CHUNK:
            return Scores(*score(sets))
        length = max(1, _WORK_PER_CHUNK // work)
        chunks = [sets[i : i + length] for i in range(0, len(sets), length)]
        parts = []
        for first in range(0, len(chunks), threads):
            progress("scoring", first * length, len(sets))
            running = [in_background(score, chunk) for chunk in chunks[first : first + threads]]
            parts += [future.result() for future in running]
        return Scores(*map(np.concatenate, zip(*parts, strict=True)))


def _interval_log_prior(n: int, scale: float | None) -> Reals:
    """Of one interval by its size, normalised over all intervals."""
    size = np.arange(1, n + 1)
    log_weight = np.zeros(n) if scale is None else np.log(size) - size / scale
    total = np.logaddexp.reduce(log_weight + np.log(n + 1 - size))
    return np.append(-np.inf, log_weight - total)


def _enumerate(family: Family, n: int) -> tuple[Bitsets, list[str]]:
    from gridmcmc.number.hypotheses.rule_kernels import enumerate_rules

    for name, members in family._sets:
        if max(members) > n:
            raise InputError(f"the set {brief(name)} holds {max(members)}, but n is {n}. Raise n.")
    table = np.array([rule for _, rule in family._rules], dtype=np.int64).reshape(-1, 3)
    by_rule = in_background(enumerate_rules, table, n).result()  # seconds, at the limits
    rows = np.concatenate([by_rule, bitsets.from_sets([members for _, members in family._sets], n)])
    names = [name for name, _ in family._rules] + [name for name, _ in family._sets]
    kept = bitsets.sizes(rows) > 0
    return rows[kept], list(itertools.compress(names, kept))
