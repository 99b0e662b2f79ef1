"""A rule, which can be printed and called."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

from gridmcmc.errors import InputError, brief
from gridmcmc.rules.items import checked_scene, no_scene, place_in
from gridmcmc.rules.language import Production
from gridmcmc.rules.primitives import (
    AND,
    EVERY,
    HOW_MANY,
    ITEM,
    LARGEST,
    NOT,
    OBJECT,
    OR,
    SAME,
    SCENE,
    SOME,
    Quantifier,
    Variable,
)

_LETTERS = "xyz"  # the item, and the objects by their depth
_CALL = re.compile(r"\w[\w ]*\([^()]*\)")  # a pattern such as "size({})"


class Expression(NamedTuple):
    production: Production
    arguments: "tuple[Expression | Variable, ...]"

    @classmethod
    def read(cls, derivation: Iterator[Production]) -> "Expression":
        production = next(derivation)
        return cls(
            production,
            tuple(cls.read(derivation) if isinstance(a, str) else a for a in production.arguments),
        )


@dataclass(frozen=True, repr=False)
class Rule:
    """One rule, which stands for all that give the same answers to the labelled items.

    Call it as `rule(item)` or `rule(item, scene)`. The others may answer a new item differently,
    so take predictions from `Posterior.predict`.

    Attributes:
        text: As a person would write it. The item is x, and quantifiers bind y and z.
        probability: The posterior probability of all the rules that it stands for.
    """

    text: str
    probability: float
    _expression: Expression = field(compare=False)

    def __call__(self, item: Any, scene: Any = None) -> bool:
        scene = None if scene is None else checked_scene(scene)
        return bool(_value(self._expression, item, scene, ()))

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Rule {self.probability:.3g}: {self.text}>"


def make_rule(expression: Expression, probability: float, truths: frozenset[str]) -> Rule:
    return Rule(_written(expression, 0, truths)[0], probability, expression)


def failure(production: Production, item: Any, values: list[Any], error: Exception) -> InputError:
    given = f", given {', '.join(map(brief, values))}" * (production.arguments not in ((), (ITEM,)))
    return InputError(
        f"{production}: on the item {brief(item)}{given}, this raised {type(error).__name__}: "
        f"{str(error).rstrip('.')}. Make it return a value for all that its arguments can be."
    )


def _value(
    part: Expression | Variable, item: Any, scene: tuple[Any, ...] | None, bound: tuple[int, ...]
) -> Any:
    if part is ITEM:
        return item
    if isinstance(part, Variable):
        if scene is None:
            raise no_scene(item)
        return scene if part is SCENE else scene[bound[-1 if part is OBJECT else -2]]
    production, function = part.production, part.production.function
    if not isinstance(function, Quantifier):
        values = [_value(argument, item, scene, bound) for argument in part.arguments]
        try:
            return function(*values)
        except Exception as error:
            raise failure(production, item, values, error) from error
    if scene is None:
        raise no_scene(item)
    taken = (place_in(scene, item), *bound) if production.others else ()
    places = [place for place in range(len(scene)) if place not in taken]
    *measures, passes = (
        [_value(a, item, scene, (*bound, place)) for place in places] for a in part.arguments
    )
    if function is LARGEST:
        pairs = zip(measures[0], passes, strict=True)
        return any(holds and not size < max(measures[0]) for size, holds in pairs)
    count = sum(map(bool, passes))
    return (
        count
        if function is HOW_MANY
        else count > 0
        if function is SOME
        else count == (len(places) if function is EVERY else 1)
    )


class _Looseness(IntEnum):
    """An argument needs brackets where it is at least as loose as what stands around it."""

    ATOM, RELATION, NEGATION, CONNECTIVE, QUANTIFIER = range(5)


def _written(
    part: Expression | Variable, depth: int, truths: frozenset[str]
) -> tuple[str, _Looseness]:
    if isinstance(part, Variable):
        place = 0 if part is ITEM else depth if part is OBJECT else depth - 1
        return "scene" if part is SCENE else _LETTERS[place], _Looseness.ATOM
    production, function = part.production, part.production.function
    is_quantifier = isinstance(function, Quantifier)
    inner = [_written(argument, depth + is_quantifier, truths) for argument in part.arguments]
    texts = [text for text, _ in inner]

    def bracketed(i: int, least: _Looseness) -> str:
        return f"({texts[i]})" if inner[i][1] >= least else texts[i]

    if function is SAME:
        return inner[0]
    if production.is_template:
        joins_truths = truths.issuperset(production.arguments)
        own = _Looseness.CONNECTIVE if joins_truths else _Looseness.RELATION
        if _CALL.fullmatch(production.name):
            return production.filled(texts), _Looseness.ATOM
        return production.filled([bracketed(i, own) for i in range(len(texts))]), own
    if is_quantifier:
        letter = _LETTERS[depth + 1]
        if function is HOW_MANY:
            return f"({production.name} {letter}: {texts[0]})", _Looseness.ATOM
        by = f" by {texts[0]}" * (function is LARGEST)
        return f"{production.name} {letter}{by}: {texts[-1]}", _Looseness.QUANTIFIER
    if function is NOT:
        return f"{production.name} {bracketed(0, _Looseness.RELATION)}", _Looseness.NEGATION
    if function in (AND, OR):
        sides = [
            texts[i] if _outermost(argument) is function else bracketed(i, _Looseness.CONNECTIVE)
            for i, argument in enumerate(part.arguments)
        ]
        return f" {production.name} ".join(sides), _Looseness.CONNECTIVE
    is_bare = part.arguments == (ITEM,) and depth == 0
    return production.name if is_bare else production.filled(texts), _Looseness.ATOM


def _outermost(part: Expression | Variable) -> Any:
    if isinstance(part, Variable):
        return None
    return (
        _outermost(part.arguments[0])
        if part.production.function is SAME
        else part.production.function
    )
