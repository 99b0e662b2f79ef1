"""The built-in language `logic`, which is made from the items' features."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from gridmcmc.errors import InputError, brief
from gridmcmc.files.naming import IGNORE, flag
from gridmcmc.options import require, switch
from gridmcmc.rules.items import with_scenes
from gridmcmc.rules.language import Language
from gridmcmc.rules.primitives import (
    AND,
    EVERY,
    EXACTLY_ONE,
    ITEM,
    LARGEST,
    NOT,
    OBJECT,
    OR,
    SAME,
    SCENE,
    SOME,
)

LOGIC, BOOLEAN = BUILT_IN = "logic", "boolean"
MAX_FEATURES = 40
MAX_VALUES = 30

_SIGNS = {"=": operator.eq, ">": operator.gt, "<": operator.lt}

Features = Mapping[str, Sequence[Any]]  # the values of each


def logic(items: Any, quantifiers: bool = True) -> Language:
    """The built-in language: connectives, tests of features, and quantifiers over the scene.

    Args:
        items: Dictionaries with the same keys, or a DataFrame. A feature whose values are all
            numbers is also compared by size.
        quantifiers: Whether rules may speak of the other objects of a scene.

    Returns:
        A `Language`, which can be printed and added to.

    Example:
        >>> from gridmcmc import rules
        >>> items = [{"colour": c, "size": s} for c in ("red", "blue") for s in (1, 2)]
        >>> language = rules.logic(items, quantifiers=False)
        >>> print(rules.learn(language, items, [True, True, False, False]).rules[0])
        colour(x) = red
    """
    features = features_of(item for item, _ in with_scenes("items", items, None))
    return logic_of(features, switch("quantifiers", quantifiers))


def features_of(items: Iterable[Any]) -> Features:
    found: dict[str, dict[Any, None]] = {}
    for item in items:
        require("an item", item, Mapping, 'a dictionary of features, such as {"colour": "red"}')
        if found and item.keys() != found.keys():
            raise InputError(
                f"the item {brief(item)} must have the features {brief([*found])}. Give all the "
                "same."
            )
        for name, value in item.items():
            found.setdefault(name, {})[_plain(name, value)] = None
    return _checked(
        {name: sorted(row, key=lambda v: (isinstance(v, str), v)) for name, row in found.items()}
    )


def _plain(name: str, value: Any) -> str | float:
    value = value.item() if isinstance(value, np.generic) else value
    if not (isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))):
        raise InputError(f"the feature {name} is {brief(value)}, but must be text or a number.")
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _checked(features: Features) -> dict[str, list[Any]]:
    if not 0 < len(features) <= MAX_FEATURES:
        raise InputError(
            f"there are {len(features)} features, and logic takes 1 to {MAX_FEATURES}. Give that "
            "many."
        )
    for name, values in features.items():
        require("a feature's name", name, str, "text")
        require(f"the feature {name}", values, list, "a list of its values")
        if not 0 < len(values) <= MAX_VALUES:
            raise InputError(
                f"the feature {brief(name)} has {len(values):,} values, and logic takes 1 to "
                f"{MAX_VALUES}. Round them, or leave the feature out, as with {flag(IGNORE, name)}."
            )
    return {name: [_plain(name, value) for value in values] for name, values in features.items()}


def logic_of(features: Features, quantifiers: bool) -> Language:
    """Files name this language and its productions, so a change needs a new version of them."""
    language, features = Language("Rule"), _checked(features)
    add = language.add
    for kind, weights in {"Rule": (1, 1, 1, 0.25), "Body": (2, 0.5, 1, 0.25)}.items():
        for function, weight in zip((AND, OR, NOT, operator.eq), weights, strict=True):
            if quantifiers or kind == "Rule":
                name = "{} iff {}" if function is operator.eq else None
                add(
                    kind,
                    function,
                    *[kind] * (1 if function is NOT else 2),
                    weight=weight,
                    name=name,
                )
    add("Rule", SAME, "Feature", weight=4)
    for name, values in features.items():
        _add_feature(language, name, values, quantifiers)
    if quantifiers:
        add("Rule", SAME, "Scene")
        add("Body", SAME, "Other", weight=2)
        add("Body", SAME, "Relation", weight=5)
        for quantifier in (SOME, EVERY, EXACTLY_ONE):
            for others in (False, True):
                add("Scene", quantifier, "Body", others=others)
        if any(map(_are_numbers, features.values())):
            add("Scene", SAME, "Extreme", weight=3)
            add("Scene", LARGEST, "Measure", "Body")
    language._built_in = LOGIC if quantifiers else BOOLEAN, features
    return language


def _are_numbers(values: Sequence[Any]) -> bool:
    return all(type(value) in (int, float) for value in values)


def _add_feature(language: Language, name: str, values: Sequence[Any], quantifiers: bool) -> None:
    add, kind, of = language.add, f"Value of {name}", name.replace("{}", "{ }") + "({})"
    signs = list(_SIGNS.items())[: 3 if _are_numbers(values) else 1]
    for value in values:
        add(kind, value)
    # Among three numbers, a threshold says no more than one value or its negation.
    for sign, compare in signs[: 2 if len(values) > 3 else 1]:
        add("Feature", test := _with_value(name, compare), ITEM, kind, name=f"{of} {sign} {{}}")
        if quantifiers:
            add("Other", test, OBJECT, kind, name=f"{of} {sign} {{}}")
    if not quantifiers:
        return
    for sign, compare in signs:
        add("Relation", _between(name, compare), OBJECT, ITEM, name=f"{of} {sign} {of}")
    if _are_numbers(values):
        add("Measure", operator.itemgetter(name), OBJECT, name=of)
        add("Measure", lambda item: -item[name], OBJECT, name=f"-{of}")
        add("Extreme", _extreme(name, operator.ge), ITEM, SCENE, name=f"{of} is largest in {{}}")
        add("Extreme", _extreme(name, operator.le), ITEM, SCENE, name=f"{of} is smallest in {{}}")


def _extreme(name: str, compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    return lambda item, scene: all(compare(item[name], other[name]) for other in scene)


def _with_value(name: str, compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    return lambda item, value: compare(item[name], value)


def _between(name: str, compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    return lambda item, other: compare(item[name], other[name])
