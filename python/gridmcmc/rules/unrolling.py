"""A language as the core takes it: each kind once for each depth of quantifiers at which it stands.

At each depth a kind has only the productions that can be finished there, and its weights are
normalised among those. So a test of OBJECT takes no prior from a rule that binds no object.
"""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gridmcmc.errors import InputError, notify, suggest
from gridmcmc.options import require
from gridmcmc.rules.language import MAX_KINDS, Constant, Language, Production
from gridmcmc.rules.primitives import (
    AND,
    HOW_MANY,
    NOT,
    OBJECT,
    OR,
    OUTER,
    SAME,
    SCENE,
    Quantifier,
)
from gridmcmc.stats.arrays import Floats

MAX_DEPTH = 2
Place = tuple[str, int]  # a kind and a depth


class Step(NamedTuple):
    """A production at one depth."""

    production: Production
    source: int  # its number in the language
    place: int
    arguments: list[int]  # places, and the values of variables


@dataclass(frozen=True)
class Unrolled:
    """The first place is the start. `shares` are given that the derivation ends."""

    places: list[Place]
    steps: list[Step]
    shares: list[float]
    log_ending: float  # of the chance that a derivation ends
    truths: frozenset[str]  # the kinds that must give True or False

    @property
    def needs_scenes(self) -> bool:
        return self.depth > 0 or any(SCENE.value in step.arguments for step in self.steps)

    @property
    def depth(self) -> int:
        return max(depth for _, depth in self.places)

    def for_core(self, truths: Collection[str]) -> tuple[list[tuple[int, bool]], list[Any]]:
        """Its kinds and its productions. `truths` are the kinds that give True or False."""
        productions = [
            (
                place,
                p.function.value if isinstance(p.function, Quantifier) else 0,
                arguments,
                share,
                p.others,
            )
            for (p, _, place, arguments), share in zip(self.steps, self.shares, strict=True)
        ]
        return [(depth, kind in truths) for kind, depth in self.places], productions


def unroll(language: Language) -> Unrolled:
    require("language", language, Language, "a rules.Language")
    productions = {i: p for i, p in enumerate(language._productions) if p.weight > 0}
    _check_kinds(language)
    finished = _finished_places(productions.values())
    places, steps = {(language.start, 0): 0}, []
    queue = list(places)
    for kind, depth in queue:
        for source, production in productions.items():
            if production.kind != kind or not _can_finish(production, depth, finished):
                continue
            for child in _places_below(production, depth):
                if child not in places:
                    places[child] = len(queue)
                    queue.append(child)
            below = depth + isinstance(production.function, Quantifier)
            arguments = [
                places[a, below] if isinstance(a, str) else a.value for a in production.arguments
            ]
            steps.append(Step(production, source, places[kind, depth], arguments))
    if not steps:
        raise InputError(
            f"the kind {language.start} has no finite derivation. Give a weight above 0 to one of "
            "its productions that can end, and use OBJECT and OUTER only below quantifiers."
        )
    used = {step.source for step in steps}
    if len(productions) == len(language._productions) and (unused := productions.keys() - used):
        notify(
            f"No rule can use {len(unused)} production(s), the first being "
            f"{productions[min(unused)]}. Check that its kind is an argument of another, and that "
            "quantifiers bind its variables."
        )
    shares, log_ending = _given_an_end(steps, len(places))
    return Unrolled(queue, steps, shares, log_ending, _truths(language.start, steps))


def _check_kinds(language: Language) -> None:
    productions = language._productions
    kinds = dict.fromkeys(production.kind for production in productions)
    if len(kinds) > MAX_KINDS:
        raise InputError(
            f"the language has {len(kinds)} kinds, and the limit is {MAX_KINDS}. Merge some."
        )
    if language.start not in kinds:
        known = suggest(language.start, kinds) if kinds else "Add some."
        raise InputError(f"the start kind {language.start} has no production. {known}")
    for production in productions:
        for kind in production.children:
            if kind not in kinds:
                raise InputError(
                    f"{production}: the kind {kind} has no production. {suggest(kind, kinds)}"
                )
    ending: set[str] = set()
    while more := {p.kind for p in productions if ending.issuperset(p.children)} - ending:
        ending |= more
    endless = [production for production in productions if production.kind not in ending]
    if endless:
        culprit = next((p for p in endless if p.kind in p.children), endless[0])
        raise InputError(
            f"{culprit}: the kind {culprit.kind} has no finite derivation, since each of its "
            "productions needs a kind without one. Add a production that ends, such as a test of "
            "rules.ITEM."
        )


def _places_below(production: Production, depth: int) -> list[Place]:
    depth += isinstance(production.function, Quantifier)
    return [(kind, depth) for kind in production.children]


def _can_finish(production: Production, depth: int, finished: set[Place]) -> bool:
    bound = 2 if OUTER in production.arguments else OBJECT in production.arguments
    return depth >= bound and finished.issuperset(_places_below(production, depth))


def _finished_places(productions: Iterable[Production]) -> set[Place]:
    pairs = [(p, depth) for p in productions for depth in range(MAX_DEPTH + 1)]
    finished: set[Place] = set()
    while more := {(p.kind, depth) for p, depth in pairs if _can_finish(p, depth, finished)}:
        finished |= more
        pairs = [(p, depth) for p, depth in pairs if (p.kind, depth) not in finished]
    return finished


def _truths(start: str, steps: list[Step]) -> frozenset[str]:
    productions = [step.production for step in steps]
    truths = {start}
    for p in productions:
        if isinstance(p.function, Quantifier) or p.function in (AND, OR, NOT):
            truths.update(p.children[-1:] if isinstance(p.function, Quantifier) else p.children)
    passing = [p for p in productions if p.function is SAME]
    while more := {kind for p in passing if p.kind in truths for kind in p.children} - truths:
        truths |= more
    for p in productions:
        if p.kind in truths and p.function is HOW_MANY:
            raise InputError(
                f"{p}: this gives a number, but {p.kind} must be True or False. Give it a kind of "
                "its own, and compare that with a number."
            )
        if (
            p.kind in truths
            and isinstance(p.function, Constant)
            and isinstance(p.function.value, str)
        ):
            raise InputError(
                f"{p}: this is a constant. To pass a kind on, put rules.SAME before it."
            )
    return frozenset(truths)


def _given_an_end(steps: list[Step], places: int) -> tuple[list[float], float]:
    """Weights can make rules endless. Those get no share, and all others keep their ratios."""
    owners = np.array([step.place for step in steps])
    weights = np.array([step.production.weight for step in steps])
    shares = weights / np.bincount(owners, weights)[owners]
    uses = np.zeros((len(steps), places))
    for row, step in zip(uses, steps, strict=True):
        np.add.at(row, [place for place in step.arguments if place >= 0], 1)
    of_place = (owners == np.arange(places)[:, None]) * shares
    log_endings = np.log1p(-_chances_of_no_end(of_place, uses))
    shares = shares * np.exp(uses @ log_endings)
    return (shares / np.bincount(owners, shares)[owners]).tolist(), float(log_endings[0])


def _chances_of_no_end(of_place: Floats, uses: Floats) -> Floats:
    """By Newton's method from above, which also nears a double root to the last digit."""
    almost_one = math.nextafter(1, 0)
    chances = np.full(len(of_place), almost_one)
    for _ in range(200):
        logs = uses @ np.log1p(-chances)
        slopes = of_place @ (np.exp(logs)[:, None] * uses / (1 - chances))
        residual = chances + of_place @ np.expm1(logs)
        try:
            step = np.linalg.solve(np.eye(len(chances)) - slopes, residual)
        except np.linalg.LinAlgError:
            break
        chances = (chances - step).clip(0, almost_one)
        if np.abs(step).max() < 1e-14:
            break
    return np.where(chances < 1e-13, 0, chances)
