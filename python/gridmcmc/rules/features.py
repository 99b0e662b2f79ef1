"""The built-in language `logic`, which is made from the items' features."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from gridmcmc.errors import InputError, brief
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
    SOME,
)

MAX_FEATURES = 40
MAX_VALUES = 30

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


def features_of(items: Iterable[Any]) -> dict[str, list[Any]]:
    found: dict[str, dict[Any, None]] = {}
    for item in items:
        require("an item", item, Mapping, 'a dictionary of features, such as {"colour": "red"}')
        if found and item.keys() != found.keys():
            raise InputError(
                f"the item {brief(item)} must have the features {brief([*found])}. Give all the same."
            )
        for name, value in item.items():
            require(f"the feature {name}", value, str | int | float, "text or a number")  # type: ignore[arg-type]
            found.setdefault(name, {})[value] = None
    if not 0 < len(found) <= MAX_FEATURES:
        raise InputError(
            f"the language logic takes 1 to {MAX_FEATURES} features, and there are {len(found)}."
        )
    for name, values in found.items():
        if len(values) > MAX_VALUES:
            raise InputError(
                f"the feature {brief(name)} has {len(values):,} values, and logic takes up to "
                f"{MAX_VALUES}. Round them, or leave the feature out, as with --column ignore=NAME."
            )
    return {
        name: sorted(values, key=lambda v: (isinstance(v, str), v))
        for name, values in found.items()
    }


def logic_of(features: Features, quantifiers: bool) -> Language:
    language = Language("Rule")
    add = language.add
    for kind in ("Rule", "Body")[: 1 + quantifiers]:
        add(kind, AND, kind, kind)
        add(kind, OR, kind, kind)
        add(kind, NOT, kind)
        add(kind, operator.eq, kind, kind, name="{} iff {}", weight=0.25)
    add("Rule", SAME, "Feature", weight=6)
    for name, values in features.items():
        is_ordered = all(type(value) in (int, float) for value in values)
        signs = (
            {"=": operator.eq, ">": operator.gt}
            if is_ordered and len(values) > 3
            else {"=": operator.eq}
        )
        feature, kind = str(name).replace("{}", "{ }"), f"Value of {name}"
        for value in values:
            add(kind, value)
        for sign, compare in signs.items():
            test, pattern = _with_value(name, compare), f"{feature}({{}}) {sign} {{}}"
            add("Feature", test, ITEM, kind, name=pattern)
            if quantifiers:
                add("Other", test, OBJECT, kind, name=pattern)
        if not quantifiers:
            continue
        relations = {"=": operator.eq} | (
            {">": operator.gt, "<": operator.lt} if is_ordered else {}
        )
        for sign, compare in relations.items():
            add(
                "Relation",
                _between(name, compare),
                OBJECT,
                ITEM,
                name=f"{feature}({{}}) {sign} {feature}({{}})",
            )
        if is_ordered:
            add("Measure", operator.itemgetter(name), OBJECT, name=f"{feature}({{}})")
            add("Measure", lambda item, name=name: -item[name], OBJECT, name=f"-{feature}({{}})")
    if quantifiers:
        add("Rule", SAME, "Scene", weight=1)
        add("Body", SAME, "Other", weight=3)
        add("Body", SAME, "Relation", weight=4)
        for quantifier in (SOME, EVERY, EXACTLY_ONE):
            for others in (False, True):
                add("Scene", quantifier, "Body", others=others)
        if any(label.startswith("Measure.") for label in language.weights):
            add("Scene", LARGEST, "Measure", "Body")
    return language


def _with_value(name: str, compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    return lambda item, value: compare(item[name], value)


def _between(name: str, compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    return lambda item, other: compare(item[name], other[name])
