"""The built-in language `logic`, which is made from the items' features."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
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

_Comparison = Callable[[Any, Any], bool]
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
    for kind, of_and, of_or in [("Rule", 1, 1), ("Body", 2, 0.5)][: 1 + quantifiers]:
        add(kind, AND, kind, kind, weight=of_and)
        add(kind, OR, kind, kind, weight=of_or)
        add(kind, NOT, kind)
        add(kind, operator.eq, kind, kind, weight=0.25, name="{} iff {}")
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
        add(
            "Feature",
            test := partial(_with_value, name, compare),
            ITEM,
            kind,
            name=f"{of} {sign} {{}}",
        )
        if quantifiers:
            add("Other", test, OBJECT, kind, name=f"{of} {sign} {{}}")
    if not quantifiers:
        return
    for sign, compare in signs:
        add("Relation", partial(_between, name, compare), OBJECT, ITEM, name=f"{of} {sign} {of}")
    if _are_numbers(values):
        add("Measure", operator.itemgetter(name), OBJECT, name=of)
        add("Measure", partial(_negated, name), OBJECT, name=f"-{of}")
        add(
            "Extreme",
            partial(_extreme, name, operator.ge),
            ITEM,
            SCENE,
            name=f"{of} is largest in {{}}",
        )
        add(
            "Extreme",
            partial(_extreme, name, operator.le),
            ITEM,
            SCENE,
            name=f"{of} is smallest in {{}}",
        )


def _negated(name: str, item: Any) -> Any:
    return -item[name]


def _extreme(name: str, compare: _Comparison, item: Any, scene: Any) -> bool:
    return all(compare(item[name], other[name]) for other in scene)


def _with_value(name: str, compare: _Comparison, item: Any, value: Any) -> bool:
    return compare(item[name], value)


def _between(name: str, compare: _Comparison, item: Any, other: Any) -> bool:
    return compare(item[name], other[name])
