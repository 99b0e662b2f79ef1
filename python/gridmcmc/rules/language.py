"""A grammar as a researcher writes it."""

import inspect
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from gridmcmc.errors import InputError, brief, located, suggest
from gridmcmc.files.names import plain_name
from gridmcmc.options import real_number, require, switch
from gridmcmc.rules.primitives import AND, LARGEST, OR, SAME, Connective, Quantifier, Variable

MAX_PRODUCTIONS = 2000
MAX_KINDS = 200
MAX_ARGUMENTS = 6
HOLE = "{}"


@dataclass(frozen=True)
class Constant:
    value: Any

    def __call__(self) -> Any:
        return self.value


@dataclass(frozen=True, eq=False)
class Production:
    kind: str
    function: Any
    arguments: tuple[str | Variable, ...]
    weight: float
    name: str
    others: bool

    @property
    def children(self) -> list[str]:
        return [argument for argument in self.arguments if isinstance(argument, str)]

    @property
    def is_template(self) -> bool:
        return 0 < len(self.arguments) == self.name.count(HOLE)

    def filled(self, texts: list[str]) -> str:
        pieces = self.name.split(HOLE) if self.is_template else []
        if not pieces:
            return f"{self.name}({', '.join(texts)})" if texts else self.name
        return "".join(piece + text for piece, text in zip(pieces, [*texts, ""], strict=True))

    @property
    def in_full(self) -> str:
        words = [getattr(argument, "name", str(argument)) for argument in self.arguments]
        return words[0] if self.function is SAME else self.filled(words)

    def __str__(self) -> str:
        return f"{self.kind} -> {self.in_full}"


class Language:
    """A set of productions. A rule is a derivation of the kind `start`.

    Args:
        start: The kind whose derivations give True or False for an item.

    Example:
        >>> from gridmcmc import rules
        >>> language = rules.Language(start="Rule")
        >>> language.add("Rule", rules.AND, "Rule", "Rule")
        >>> language.add("Rule", lambda n: n % 2 == 0, rules.ITEM, name="even", weight=3)
        >>> language.weights
        {'Rule.and': 1.0, 'Rule.even': 3.0}
    """

    def __init__(self, start: str = "Rule") -> None:
        require("start", start, str, 'the name of a kind, such as "Rule"')
        self.start = start
        self._productions: list[Production] = []
        # The name and the features from which a file can make it again, until it is added to.
        self._built_in: tuple[str, dict[str, list[Any]]] | None = None

    def add(
        self,
        kind: str,
        function: Any,
        *arguments: str | Variable,
        weight: float = 1,
        name: str | None = None,
        others: bool = False,
    ) -> None:
        """Add a production.

        Args:
            kind: What it gives a value of: its nonterminal.
            function: Any callable, a connective such as `AND`, a quantifier such as `SOME`, or a
                constant. Its answer must depend on its arguments alone.
            *arguments: For each of the function's, a kind or a variable such as `ITEM`.
            weight: Its prior, which is normalised within the kind.
            name: How rules show it. With a {} for each argument it is a pattern, as in "{} > {}".
            others: A quantifier passes over the item, and over the object that is already bound.

        Example:
            >>> from gridmcmc import rules
            >>> language = rules.Language()
            >>> language.add("Rule", lambda n, k: n > k, rules.ITEM, "Number", name="{} > {}")
            >>> language.add("Number", 10)
            >>> print(rules.learn(language, [3, 12], [False, True]).rules[0])
            x > 10
        """
        require("a production's kind", kind, str, 'text, such as "Rule"')
        if len(self._productions) == MAX_PRODUCTIONS:
            raise InputError(
                f"a language has at most {MAX_PRODUCTIONS:,} productions. Derive a function's "
                "settings from kinds of constants, instead of adding it once for each."
            )
        with located(f"production {len(self._productions) + 1}, of the kind {kind}"):
            weight, others = real_number("weight", weight, 0, 1e100), switch("others", others)
            function = _checked_function(function, arguments, others)
            name = _default_name(function, others) if name is None else name
            require("name", name, str, "text")
            if HOLE in name and 0 < len(arguments) != name.count(HOLE):
                raise InputError(f"the name {brief(name)} must have a {HOLE} for each argument.")
        name = plain_name(name) or f"f{len(self._productions) + 1}"
        self._productions.append(Production(kind, function, arguments, weight, name, others))
        self._built_in = None

    @property
    def weights(self) -> dict[str, float]:
        """By kind and name, as in "Rule.and". Fits and files know the productions by these."""
        productions = self._productions
        short = [
            (p.kind, p.in_full if p.is_template or p.function is SAME else p.name)
            for p in productions
        ]
        repeats = Counter(short)
        found: dict[str, float] = {}
        for production, (kind, name) in zip(productions, short, strict=True):
            label = f"{kind}.{production.in_full if repeats[kind, name] > 1 else name}"
            found[f"{label} #{len(found) + 1}" if label in found else label] = production.weight
        return found

    def with_weights(self, weights: Mapping[str, float]) -> "Language":
        """A copy in which some productions have other weights. A weight of 0 leaves one out.

        Args:
            weights: By the keys of `weights`.

        Returns:
            The copy, to which productions can be added without changing this language.

        Example:
            >>> from gridmcmc import rules
            >>> language = rules.logic([{"colour": "red"}, {"colour": "blue"}])
            >>> language.with_weights({"Rule.or": 0}).weights["Rule.or"]
            0.0
        """
        require("weights", weights, Mapping, 'a dictionary, such as {"Rule.and": 2}')
        changed = self.weights
        for label, weight in weights.items():
            if label not in changed:
                raise InputError(
                    f"no production is called {brief(label)}. {suggest(str(label), changed)}"
                )
            changed[label] = real_number(f"the weight of {label}", weight, 0, 1e100)
        copy = Language(self.start)
        copy._built_in = self._built_in
        pairs = zip(self._productions, changed.values(), strict=True)
        copy._productions = [replace(production, weight=weight) for production, weight in pairs]
        return copy

    def __str__(self) -> str:
        return "\n".join(f"{p}  [{p.weight:.3g}]" for p in self._productions)

    def __repr__(self) -> str:
        return f"<Language of {len(self._productions)} productions, from {self.start}>"


def _checked_function(function: Any, arguments: tuple[object, ...], others: bool) -> Any:
    for argument in arguments:
        require("an argument", argument, str | Variable, "a kind, or a variable such as rules.ITEM")  # type: ignore[arg-type]
    if len(arguments) > MAX_ARGUMENTS:
        raise InputError(f"a function takes at most {MAX_ARGUMENTS} arguments. Split it in two.")
    if isinstance(function, Connective | Quantifier):
        needed = 2 if function in (AND, OR, LARGEST) else 1
        if len(arguments) != needed:
            raise InputError(
                f"{function!r} takes {needed} argument(s). Give {needed}, not {len(arguments)}."
            )
    if isinstance(function, Quantifier):
        for argument in arguments:
            require(
                f"an argument of {function!r}", argument, str, "a kind, which may use rules.OBJECT"
            )
    elif others:
        raise InputError("only a quantifier ranges over the others. Leave `others` out.")
    elif isinstance(function, Variable):
        raise InputError(
            f"{function!r} is an argument. Put a function before it, such as rules.SAME."
        )
    elif not callable(function):
        if arguments:
            raise InputError(
                f"{brief(function)} has arguments, but is no function. Give one after the kind."
            )
        return Constant(function)
    else:
        _check_call(function, arguments)
    return function


def _check_call(function: Any, arguments: tuple[object, ...]) -> None:
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):  # some built-in functions state none
        return
    try:
        signature.bind(*arguments)
    except TypeError:
        raise InputError(
            f"its function takes {signature}, and is given {len(arguments)} argument(s). After the "
            "function, name a kind or a variable such as rules.ITEM for each. To make a function "
            "a value, return it from a lambda."
        ) from None


def _default_name(function: Any, others: bool) -> str:
    if isinstance(function, Quantifier):
        return function.word + " other" * others
    if isinstance(function, Connective | Constant):
        return str(function.value).strip() or repr(function.value)
    return str(getattr(function, "__name__", "")).replace("<lambda>", "")
