"""A space of hypotheses on 1..n with their prior, and the posterior over it."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from gridmcmc.errors import InputError, brief, notify
from gridmcmc.number.background import in_background
from gridmcmc.number.hypotheses import bitsets
from gridmcmc.number.hypotheses.bitsets import MAX_N, Bitsets
from gridmcmc.number.hypotheses.families import MAX_LISTED, Family, Intervals
from gridmcmc.number.hypotheses.names import printable_name
from gridmcmc.number.hypotheses.rules import interval_name
from gridmcmc.number.models.model import NumberModel, Problem, Request
from gridmcmc.number.models.results import Hypothesis, Prediction
from gridmcmc.options import Progress, as_list, no_progress, real_number, whole_number
from gridmcmc.stats.arrays import Floats, Integers

FALLBACK_NOISE = 0.1
MAX_FAMILIES = 1000
_MOST_NAMES_RECORDED = 200
# About a tenth of a second of scoring. Progress is shown between chunks.
_WORK_PER_CHUNK = 50_000_000


@dataclass(frozen=True, eq=False)
class Scores:
    """A row for each set. With zero likelihood, the evidence is minus infinity and the rest 0."""

    probabilities: Floats
    log_evidence: Floats
    best_ids: Integers  # -1 where there are no more
    best_log_posteriors: Floats


class Share(NamedTuple):
    """A family's place in a space."""

    weight: float  # the weights of a space sum to 1
    listed: int  # how many rows of the space are its own; 0 for all intervals
    scale: float | None = None  # of the intervals


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class HypothesisSpace(NumberModel):
    """A Bayesian model: hypotheses on 1..n with a prior. Build one with `HypothesisSpace.of`.

    `len` counts its hypotheses. Its free parameters are the noise and each family's weight.

    Attributes:
        name: What results call it.
        n: The largest number.

    Example:
        >>> space = gridmcmc.number.load_model("mao")
        >>> len(space), next(space.hypotheses()).name
        (7, 'even numbers')
    """

    takes_noise = True

    name: str
    n: int
    _bitsets: Bitsets
    _log_priors_in_family: Floats
    _names: Sequence[str]
    _families: tuple[Share, ...]
    _noise: float | None = None  # set by `with_parameters`

    @classmethod
    def of(
        cls,
        n: int,
        families: Sequence[Family | Intervals],
        weights: Sequence[float] | None = None,
        *,
        name: str = "custom",
    ) -> "HypothesisSpace":
        """Compose a space. Rules with no member up to n are left out; equal ones stay apart.

        Args:
            n: The largest number, up to 10,000.
            families: Each is a `Family` or `Intervals`.
            weights: Each family's share of the prior, up to a factor. By default they are equal.
            name: What results call the space.

        Returns:
            The space, for `predict`, `evaluate` or `fit`.

        Example:
            >>> from gridmcmc.number import Family, HypothesisSpace, Intervals
            >>> HypothesisSpace.of(10, [Family.multiples([2, 3]), Intervals()], [3, 1])
            <HypothesisSpace custom: 57 hypotheses on 1..10>
        """
        n = whole_number("n", n, 2, MAX_N)
        families = as_list("families", families, MAX_FAMILIES)
        if not families or not all(isinstance(f, Family | Intervals) for f in families):
            raise InputError(f"families is {brief(families)}. Give a list of Family or Intervals.")
        if sum(len(family) for family in families if isinstance(family, Family)) > MAX_LISTED:
            raise InputError(
                f"the families list more than {MAX_LISTED:,} hypotheses, the limit. Give fewer; "
                "Intervals do not count."
            )
        given = as_list(
            "weights", [1] * len(families) if weights is None else weights, MAX_FAMILIES
        )
        shares = [real_number("a weight", weight, 1e-12, 1e12) for weight in given]
        if len(shares) != len(families):
            raise InputError(f"there are {len(families)} families; give a weight for each.")
        rows, names, log_priors = [bitsets.from_sets([], n)], [], []
        places = []
        for number, (family, share) in enumerate(zip(families, shares, strict=True), 1):
            if isinstance(family, Intervals):
                places.append(Share(share / sum(shares), 0, family.scale))
                continue
            found, found_names = _enumerate(family, n)
            if not found_names:
                raise InputError(f"family {number} has no member up to {n}. Leave it out.")
            places.append(Share(share / sum(shares), len(found)))
            rows.append(found)
            names += found_names
            log_priors += [-math.log(len(found))] * len(found)
        return cls(
            name=printable_name(name),
            n=n,
            _bitsets=np.concatenate(rows),
            _log_priors_in_family=np.array(log_priors),
            _names=names,
            _families=tuple(places),
        )

    def __len__(self) -> int:
        return len(self._bitsets) + self._has_intervals * self.n * (self.n + 1) // 2

    def __repr__(self) -> str:
        return f"<HypothesisSpace {self.name}: {len(self):,} hypotheses on 1..{self.n}>"

    def hypotheses(self) -> Iterator[Hypothesis]:
        """Every hypothesis with its prior and members, the intervals last."""
        for h, log_prior in enumerate(self._log_priors.tolist()):
            yield self._hypothesis(h, math.exp(log_prior))
        for before in range(self.n * self._has_intervals):
            for longer in range(self.n - before):
                h = len(self._bitsets) + before * self.n + longer
                yield self._hypothesis(h, math.exp(self._interval_prior[longer + 1]))

    @property
    def free_parameters(self) -> Mapping[str, tuple[float, float]]:  # type: ignore[override]
        return dict.fromkeys(self.parameters(), (0.0, 1.0))

    def parameters(self) -> dict[str, Any]:
        weights = {f"weight_{i}": family.weight for i, family in enumerate(self._families, 1)}
        noise = FALLBACK_NOISE if self._noise is None else self._noise
        return {"noise": noise, **(weights if len(weights) > 1 else {})}

    def with_parameters(self, values: Mapping[str, float]) -> Self:
        weights = [values.get(f"weight_{i}", f.weight) for i, f in enumerate(self._families, 1)]
        families = zip(self._families, weights, strict=True)
        return replace(
            self,
            _families=tuple(f._replace(weight=weight / sum(weights)) for f, weight in families),
            _noise=values.get("noise", self._noise),
        )

    def to_dict(self) -> dict[str, Any]:
        families: list[dict[str, Any]] = []
        first = 0
        for weight, listed, scale in self._families:
            if not listed:
                families.append({"weight": weight, "intervals": True, "scale": scale})
                continue
            few = listed <= _MOST_NAMES_RECORDED
            names = {"names": list(self._names[first : first + listed])} if few else {}
            families.append({"weight": weight, "hypotheses": listed, **names})
            first += listed
        noise = {} if self._noise is None else {"noise": self._noise}
        described = {"model": self.name, "n": self.n, **noise, "families": families}
        return {**described, "checksum": self._checksum}

    def probability_table(self, sets: Sequence[tuple[int, ...]]) -> Floats:
        if self._noise is None:
            return super().probability_table(sets)
        return self._score(sets, self._noise).probabilities

    def predictions(self, problems: Sequence[Problem], request: Request) -> list[Prediction]:
        def score(noise: float) -> Scores:
            return self._score(
                [problem.examples for problem in problems],
                noise,
                non_members=[problem.non_members for problem in problems],
                top=request.top,
                threads=request.threads,
                progress=request.progress,
            )

        given = self._noise if request.noise is None else request.noise
        noise, notices = given or 0.0, []
        scores = score(noise)
        if not noise and (cause := self._unexplained(problems, scores)):
            if given is None:
                scope = " for all sets" if len(problems) > 1 else ""
                advice = (
                    f"Going on with noise {FALLBACK_NOISE}{scope}; give --noise for another level."
                )
                noise, scores = FALLBACK_NOISE, score(FALLBACK_NOISE)
            else:
                advice = (
                    f"The likelihood is zero; to allow exceptions, try --noise {FALLBACK_NOISE}."
                )
            notices.append(notify(f"{cause} {advice}"))
        if noise and (cause := self._unexplained(problems, scores)):
            notices.append(notify(f"{cause} Every one holds a non-member, so noise cannot help."))
        return [
            self._prediction(
                problem,
                scores.probabilities[i] if evidence > -math.inf else None,
                noise=noise,
                outcome="ok" if evidence > -math.inf else "zero likelihood",
                hypotheses=tuple(self._best(scores, i)),
                log_evidence=evidence if evidence > -math.inf else None,
                notices=tuple(notices),
            )
            for i, (problem, evidence) in enumerate(
                zip(problems, scores.log_evidence.tolist(), strict=True)
            )
        ]

    def _unexplained(self, problems: Sequence[Problem], scores: Scores) -> str:
        """A sentence about the problems with zero likelihood, if there are any."""
        failed = np.flatnonzero(scores.log_evidence == -math.inf)
        if not len(failed):
            return ""
        examples, non_members = problems[failed[0]]
        without = f" and none of {brief(list(non_members))}" if non_members else ""
        others = f", or {len(failed) - 1} more of the sets" if len(failed) > 1 else ""
        return (
            f"No hypothesis of {self.name} holds all of {brief(list(examples))}{without}{others}."
        )

    def _best(self, scores: Scores, row: int) -> Iterator[Hypothesis]:
        ids, values = scores.best_ids[row].tolist(), scores.best_log_posteriors[row].tolist()
        return (
            self._hypothesis(h, math.exp(v)) for h, v in zip(ids, values, strict=True) if h >= 0
        )

    def _hypothesis(self, h: int, probability: float) -> Hypothesis:
        if h < len(self._bitsets):
            members = bitsets.packed(self._bitsets[h])
            return Hypothesis(self._names[h], probability, int(self._sizes[h]), members)
        before, longer = divmod(h - len(self._bitsets), self.n)
        numbers = range(before + 1, before + longer + 2)
        return Hypothesis(interval_name(numbers[0], numbers[-1]), probability, longer + 1, numbers)

    @property
    def _has_intervals(self) -> bool:
        return not all(family.listed for family in self._families)

    @cached_property
    def _checksum(self) -> str:
        return bitsets.checksum(self._bitsets, self._log_priors_in_family)

    @cached_property
    def _sizes(self) -> Integers:
        return bitsets.sizes(self._bitsets)

    @cached_property
    def _log_priors(self) -> Floats:
        weights, listed, _ = zip(*self._families, strict=True)
        return np.asarray(self._log_priors_in_family + np.repeat(np.log(weights), listed))

    @cached_property
    def _interval_prior(self) -> Floats:
        """The log prior of one interval, by its size from 0 to n."""
        prior = np.full(self.n + 1, -np.inf)
        for weight, listed, scale in self._families:
            if not listed:
                prior = np.logaddexp(prior, math.log(weight) + _interval_log_prior(self.n, scale))
        return prior

    def _score(
        self,
        sets: Sequence[Sequence[int]],
        noise: float,
        *,
        non_members: Sequence[Sequence[int]] | None = None,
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

        excluded = non_members or [()] * len(sets)

        def score(chunk: slice) -> tuple[Floats, Floats, Integers, Floats]:
            return score_sets(
                *space, *likelihood, *_flat(sets[chunk]), *_flat(excluded[chunk]), top
            )

        most_examples, most_excluded = max(map(len, sets)), max(map(len, excluded))
        work = (len(self._bitsets) + 10 * self.n) * (most_examples + most_excluded + 20)
        if len(sets) * work <= _WORK_PER_CHUNK:
            return Scores(*score(slice(None)))
        length = max(1, _WORK_PER_CHUNK // work)
        chunks = [slice(i, i + length) for i in range(0, len(sets), length)]
        parts = []
        for first in range(0, len(chunks), threads):
            progress("scoring", first * length, len(sets))
            running = [in_background(score, chunk) for chunk in chunks[first : first + threads]]
            parts += [future.result() for future in running]
        return Scores(*map(np.concatenate, zip(*parts, strict=True)))


def _flat(sets: Sequence[Sequence[int]]) -> tuple[Integers, Integers]:
    """All the numbers, each set sorted, and where each set starts."""
    numbers = np.fromiter(itertools.chain(*map(sorted, sets)), dtype=np.int64)
    return numbers, np.cumsum([0, *map(len, sets)])


def _interval_log_prior(n: int, scale: float | None) -> Floats:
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
