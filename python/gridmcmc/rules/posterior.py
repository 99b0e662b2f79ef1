"""Learning a rule from labelled items."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from gridmcmc.errors import InputError, Interrupted, brief, notify
from gridmcmc.files.printing import aligned
from gridmcmc.files.records import AsDict
from gridmcmc.options import Progress, real_number, whole_number
from gridmcmc.rules.doubts import doubts_of, not_settled, thoroughly
from gridmcmc.rules.engine import AUTO, MAX_STEPS, MCMC, TOLERANCE, Engine, Search, Solved
from gridmcmc.rules.items import NOWHERE, Shown, key_of, place_in, with_scenes
from gridmcmc.rules.language import Language
from gridmcmc.rules.rule import Rule
from gridmcmc.rules.targets import NOISE, checked_labels, make_target
from gridmcmc.rules.unrolling import unroll
from gridmcmc.stats.arrays import Floats, Mask

_QUERIES_AT_ONCE = 512


@dataclass(frozen=True)
class Lessons:
    """What a posterior has seen. It is solved again with any queries, since those split rules."""

    engine: Engine
    shown: list[Shown]
    labels: Mask
    noise: float
    domain: list[Shown] | None

    def solve(self, queries: Sequence[Shown], search: Search, rules: int = 0) -> Solved:
        points = self.engine.points([*self.shown, *queries, *(self.domain or ())])
        seen, asked, domain = np.split(points.places, np.cumsum([len(self.shown), len(queries)]))
        drawn = None if self.domain is None else domain
        target = make_target(
            len(points), seen, self.labels, self.noise, asked.tolist(), domain=drawn
        )
        return self.engine.solve(points, [target], search, rules=rules)


@dataclass(frozen=True, kw_only=True, repr=False)
class Posterior(AsDict):
    """What a language makes of some labelled items.

    Attributes:
        rules: The most probable, each a `Rule`.
        log_evidence: The logarithm of the probability of the labels.
        log_evidence_error: For the exact method a bound, and otherwise a standard error.
        method: "exact" if all rules were summed, to 1e-9, or else "mcmc".
        unlisted_prior: The prior mass of the rules that were left to the sampler.
        sampled_share: Their share of the posterior. The rest of it was summed exactly.
        converged: False if there is reason to doubt the sampler. A notice then says why.
        steps: Of the sampler, in all its chains.
        rhat: Split R-hat of the log likelihood, or NaN if that never varied or none was sampled.
        ess: Its effective sample size in the last round, likewise.
        notices: The warnings that were given.
        seconds: The time spent computing.
    """

    rules: tuple[Rule, ...]
    log_evidence: float
    log_evidence_error: float
    method: str
    unlisted_prior: float
    sampled_share: float
    converged: bool
    steps: int
    rhat: float
    ess: float
    notices: tuple[str, ...]
    seconds: float
    _lessons: Lessons = field(compare=False)
    _search: Search = field(compare=False)
    _known: dict[Any, tuple[float, float]] = field(compare=False)  # by point: chance and error

    def predict(self, queries: Any, scenes: Any = None) -> Floats:
        """For each query, the chance that the rule accepts it.

        Args:
            queries: A list of items.
            scenes: A list of objects for each, if the language needs them.

        Returns:
            An array. `errors` says how far off each entry may be.

        Example:
            >>> from gridmcmc import rules
            >>> items = [{"colour": "red"}, {"colour": "blue"}]
            >>> language = rules.logic(items, quantifiers=False)
            >>> rules.learn(language, items, [True, False], noise=0).predict(items)
            array([1., 0.])
        """
        return self._answer(queries, scenes)[:, 0]

    def errors(self, queries: Any, scenes: Any = None) -> Floats:
        """For each query, the error of `predict`: a bound if it is exact, else a standard error."""
        return self._answer(queries, scenes)[:, 1]

    def information(self, candidates: Any, scenes: Any = None) -> Floats:
        """For each candidate, how many bits its label is expected to tell about the rule."""
        noise = self._lessons.noise
        chances = noise + (1 - 2 * noise) * self.predict(candidates, scenes)
        return np.maximum(_bits(chances) - _bits(np.array(noise)), 0)

    def rank(self, candidates: Any, scenes: Any = None) -> list[tuple[Any, float]]:
        """What to show next.

        Args:
            candidates: A list of items.
            scenes: A list of objects for each, if the language needs them.

        Returns:
            Pairs of a candidate and its expected information in bits, the most informative first.

        Example:
            >>> from gridmcmc import rules
            >>> items = [{"colour": "red"}, {"colour": "blue"}]
            >>> language = rules.logic(items, quantifiers=False)
            >>> rules.learn(language, items[:1], [True]).rank(items)[0][0]
            {'colour': 'blue'}
        """
        shown = with_scenes("candidates", candidates, scenes)
        items = [item for item, _ in shown]
        bits = self.information(items, None if scenes is None else [scene for _, scene in shown])
        return [(items[i], float(bits[i])) for i in np.argsort(-bits.round(9), kind="stable")]

    def _answer(self, queries: Any, scenes: Any) -> Floats:
        shown = with_scenes("queries", queries, scenes)
        points = self._lessons.engine.points(shown)
        keys = [points.distinct[place] for place in points.places]
        new = [
            *{
                key: one for key, one in zip(keys, shown, strict=True) if key not in self._known
            }.items()
        ]
        for first in range(0, len(new), _QUERIES_AT_ONCE):
            part = dict(new[first : first + _QUERIES_AT_ONCE])
            try:
                found = self._lessons.solve([*part.values()], self._search)
            except Interrupted:
                raise KeyboardInterrupt from None
            self._check(found)
            self._known.update(
                zip(part, zip(found.chances, found.errors, strict=True), strict=True)
            )
        return np.array([self._known[key] for key in keys]).reshape(-1, 2)

    def _check(self, found: Solved) -> None:
        gap = abs(found.log_evidences[0] - self.log_evidence)
        if not found.converged:
            notify(not_settled(found))
        elif gap > 0.1 + 6 * math.hypot(found.log_evidence_errors[0], self.log_evidence_error):
            notify(
                "The search for these queries found a log evidence of "
                f"{found.log_evidences[0]:.2f}, not {self.log_evidence:.2f}. So one of the two "
                "missed good rules. Lower the tolerance."
            )
        elif found.method != self.method == "exact":
            notify(
                "These predictions were sampled, with standard errors up to "
                f"{found.errors.max():.2g}. For exact ones, give fewer queries at once, or learn "
                'with method="exact".'
            )

    def __str__(self) -> str:
        error = f" ± {self.log_evidence_error:.2g}" * (self.method == MCMC)
        rows = aligned((f"{rule.probability:.3f}", rule) for rule in self.rules)
        return "\n".join(
            [f"Log evidence {self.log_evidence:.3f}{error} ({self.method})", *rows, *self.notices]
        )

    def __repr__(self) -> str:
        return f"<Posterior, {self.method}; best rule: {self.rules[0]}>"


def _as_drawn(shown: list[Shown], labels: Mask, domain: list[Shown]) -> list[Shown]:
    """Each example as the item of the domain that it equals."""
    items, found = [item for item, _ in domain], []
    keys = set(map(key_of, items))
    for (item, scene), is_example in zip(shown, labels, strict=True):
        if is_example and key_of(item) not in keys:
            if (place := place_in(items, item)) == NOWHERE:
                raise InputError(f"the example {brief(item)} is not in drawn_from. Add it there.")
            item = items[place]
        found.append((item, scene))
    return found


def _bits(chances: Floats) -> Floats:
    sides = np.array([chances, 1 - chances]).clip(1e-300)
    return np.asarray(-(sides * np.log2(sides)).sum(0))


def learn(
    language: Language,
    items: Any,
    labels: Any,
    noise: float = NOISE,
    *,
    scenes: Any = None,
    drawn_from: Any = None,
    top: int = 10,
    method: str = AUTO,
    tolerance: float = TOLERANCE,
    max_steps: int = MAX_STEPS,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Posterior:
    """The posterior over all of a language's rules.

    Args:
        language: A `Language`.
        items: A list of any Python objects, or a DataFrame, whose rows become dictionaries.
        labels: True or False for each.
        noise: The chance that a label is not the rule's answer, from 0 to 0.5.
        scenes: A list of objects for each item, if the language needs them.
        drawn_from: For the size principle, all the items that there are, without scenes. Each
            item with the label True is then taken as a draw from those that would get that label.
        top: How many rules to show.
        method: "exact", "mcmc", or "auto", which is exact where it can be.
        tolerance: The sampler stops once each chance has a standard error below this.
        max_steps: It ends with the round in which it passes this many steps.
        seed: The same seed gives the same result on any number of threads.
        threads: By default, all cores.
        progress: Called now and then with (task, done, total).

    Returns:
        A `Posterior`.

    Raises:
        Interrupted: On Ctrl-C, if the sampler has an estimate, which is its `partial`.

    Example:
        >>> from gridmcmc import rules
        >>> language = rules.Language()
        >>> language.add("Rule", rules.AND, "Rule", "Rule")
        >>> language.add("Rule", lambda n: n % 2 == 0, rules.ITEM, name="even")
        >>> language.add("Rule", lambda n: n > 10, rules.ITEM, name="large")
        >>> posterior = rules.learn(language, [4, 12, 15], [False, True, False])
        >>> print(posterior.rules[0], posterior.method, posterior.predict([20]))
        even and large exact [1.]
    """
    started = time.perf_counter()
    search = Search.checked(method, tolerance, max_steps, seed, threads, progress)
    shown = with_scenes("items", items, scenes)
    domain = None if drawn_from is None else with_scenes("drawn_from", drawn_from, None)
    checked = checked_labels(labels, len(shown)), real_number("noise", noise, 0, 0.5)
    if domain is not None:
        shown = _as_drawn(shown, checked[0], domain)
    lessons = Lessons(Engine(unroll(language)), shown, *checked, domain)
    top = whole_number("top", top, 1, 1000)

    def posterior(found: Solved, *doubts: str) -> Posterior:
        points = lessons.engine.points(shown)
        keys = (points.distinct[place] for place in points.places)
        is_sampled = not found.is_exact
        return Posterior(
            rules=tuple(lessons.engine.rule(*entry) for entry in found.rules),
            log_evidence=float(found.log_evidences[0]),
            log_evidence_error=float(found.log_evidence_errors[0]),
            method=found.method,
            unlisted_prior=found.unlisted * is_sampled,
            sampled_share=float(found.sampled_shares[0]),
            converged=not doubts,
            steps=found.steps,
            rhat=found.rhat if is_sampled else math.nan,
            ess=found.ess if is_sampled else math.nan,
            notices=tuple(map(notify, doubts)),
            seconds=time.perf_counter() - started,
            _lessons=lessons,
            _search=replace(search, start=found.rules[0][0]),
            _known=dict(zip(keys, zip(found.chances, found.errors, strict=True), strict=True)),
        )

    doubts = partial(doubts_of, labels=lessons.labels, noise=lessons.noise)
    try:
        found = thoroughly(partial(lessons.solve, shown, rules=top), doubts, search)
    except Interrupted as stop:
        raise Interrupted(posterior(stop.partial, *doubts(stop.partial))) from None
    return posterior(found, *doubts(found))
