"""Choosing the labelled items that best teach a rule.

Items that are labelled by the rule all give it the same likelihood. So the best are those with the
least evidence, which leave its rivals the least.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridmcmc.errors import InputError, Interrupted, brief, notify
from gridmcmc.files.records import AsDict
from gridmcmc.options import Progress, real_number, whole_number
from gridmcmc.rules.doubts import not_settled
from gridmcmc.rules.engine import (
    AUTO,
    EXACT,
    MAX_STEPS,
    MCMC,
    TOLERANCE,
    Engine,
    NoRuleError,
    Search,
)
from gridmcmc.rules.items import with_scenes
from gridmcmc.rules.language import Language
from gridmcmc.rules.targets import NOISE, checked_labels, make_target
from gridmcmc.rules.unrolling import unroll
from gridmcmc.stats.arrays import Floats

MAX_CANDIDATES = 2000
MAX_COUNT = 50
_RIVALS = 5000
_BEAM = 300


@dataclass(frozen=True, kw_only=True)
class Lesson(AsDict):
    """A few labelled items, and how well they teach.

    Attributes:
        items: Those that were chosen.
        labels: The rule's answer to each.
        places: Of each among the candidates.
        probability: After these, the posterior of the rules that answer every candidate rightly.
        error: Of that: a bound if the method is exact, and otherwise a standard error.
        method: "exact" or "mcmc". It describes the probability, and the choice is not proved best.
    """

    items: tuple[Any, ...]
    labels: tuple[bool, ...]
    places: tuple[int, ...]
    probability: float
    error: float
    method: str


def teach(
    language: Language,
    rule: Any,
    candidates: Any,
    count: int = 3,
    noise: float = NOISE,
    *,
    scenes: Any = None,
    tolerance: float = TOLERANCE,
    max_steps: int = MAX_STEPS,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Lesson:
    """Choose the items after which a learner with this language is surest of a rule.

    Args:
        language: The learner's `Language`.
        rule: A `Rule`, any function of an item (and of its scene, if there are scenes), or a label
            for each candidate.
        candidates: A list of items.
        count: How many to choose.
        noise: The chance of a wrong label that the learner allows for.
        scenes: A list of objects for each candidate, if the language needs them.
        tolerance: As for `learn`.
        max_steps: Likewise.
        seed: The same seed gives the same result on any number of threads.
        threads: By default, all cores.
        progress: Called now and then with (task, done, total).

    Returns:
        A `Lesson`.

    Example:
        >>> from gridmcmc import rules
        >>> language = rules.Language()
        >>> language.add("Rule", lambda n, k: n > k, rules.ITEM, "Number", name="{} > {}")
        >>> for number in range(10):
        ...     language.add("Number", number)
        >>> rules.teach(language, lambda n: n > 6, range(10), count=2).items
        (6, 7)
    """
    search = Search.checked(AUTO, tolerance, max_steps, seed, threads, progress)
    shown, noise = (
        with_scenes("candidates", candidates, scenes, MAX_CANDIDATES),
        real_number("noise", noise, 0, 0.5),
    )
    engine = Engine(unroll(language))
    points = engine.points(shown)
    count = whole_number("count", count, 1, min(max(len(points), 1), MAX_COUNT))
    labels = checked_labels(
        [_answer(rule, *one) for one in shown] if callable(rule) else rule, len(shown)
    )
    firsts = np.unique(points.places, return_index=True)[1]

    def target(rows: Any, noise: float, weight: float = 1.0) -> Any:
        return make_target(len(points), points.places[rows], labels[rows], noise, weights=weight)

    whole = target(slice(None), 0)
    try:
        # The rivals that matter are those that would be left after about this many labels.
        near = [
            target(firsts, max(noise, 0.01), min(times * count / len(points), 1))
            for times in (1, 2, 4)
        ]
        pool = engine.solve(points, [*near, whole], search, hypotheses=_RIVALS)
        is_wrong = pool.answers(len(points)) != labels[firsts]
        chosen = firsts[
            _least_evidence(
                pool.masses, np.where(is_wrong, noise / (1 - noise), 1), count, search.progress
            )
        ]
        found = engine.solve(points, [target(chosen, noise)], search)
    except NoRuleError:
        raise InputError(
            "no rule of the language was found that answers the candidates as this one does. Add "
            "primitives, or give fewer candidates."
        ) from None
    except Interrupted:
        raise KeyboardInterrupt from None
    for unsettled in [solved for solved in (pool, found) if not solved.converged][:1]:
        notify(not_settled(unsettled))
    log_share = pool.log_evidences[-1] + count * math.log1p(-noise) - found.log_evidences[0]
    probability = math.exp(min(log_share, 0))
    return Lesson(
        items=tuple(shown[place][0] for place in chosen),
        labels=tuple(labels[chosen].tolist()),
        places=tuple(chosen.tolist()),
        probability=probability,
        error=probability * float(pool.log_evidence_errors[-1] + found.log_evidence_errors[0]),
        method=EXACT if pool.is_exact and found.is_exact else MCMC,
    )


def _answer(rule: Callable[..., Any], item: Any, scene: Any) -> Any:
    try:
        return rule(item) if scene is None else rule(item, scene)
    except Exception as error:
        raise InputError(
            f"on the item {brief(item)}, the rule raised {type(error).__name__}: {error}. Make it "
            "answer every candidate."
        ) from error


def _least_evidence(masses: Floats, factors: Floats, count: int, progress: Progress) -> list[int]:
    """A beam search. `factors` are likelihoods, by rule and item."""
    beam: list[frozenset[int]] = [frozenset()]
    for size in range(count):
        progress("choosing", size, count)
        evidences = np.array([masses * factors[:, sorted(s)].prod(1) for s in beam]) @ factors
        grown: dict[frozenset[int], None] = {}
        for place in np.argsort(evidences.astype(np.float32), axis=None, kind="stable"):
            parent, item = divmod(int(place), factors.shape[1])
            if item not in beam[parent]:
                grown[beam[parent] | {item}] = None
            if len(grown) == _BEAM:
                break
        beam = list(grown)
    return sorted(beam[0])
