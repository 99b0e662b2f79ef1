"""Every question of the scene model's languages, with its odds, as the core takes them."""

import itertools
import math
from collections import defaultdict
from functools import cache
from typing import Any, NamedTuple

from gridmcmc.grid.models.scene import language
from gridmcmc.grid.models.scene.language import WHICH, Grammar, OwnWords, answered
from gridmcmc.grid.models.scene.vocabulary import SKELETONS, Use, Word
from gridmcmc.rules.primitives import SAME, Quantifier
from gridmcmc.rules.unrolling import unroll

_NO_HEAD = -1


class Node(NamedTuple):
    """A production with its children, which are other nodes."""

    grammar: int
    step: int
    children: tuple[int, ...]


class Questions:
    def __init__(self, own: OwnWords, side: int) -> None:
        """`side` is the stride of the grids that they are asked on."""
        self.side = side
        self.vocabularies: list[tuple[Any, ...]] = []
        self.words: list[list[Word]] = []  # by grammar and step
        self._numbers: dict[Node, int] = {}
        general: dict[int, float] = {}
        for grammar in language.of_rules(own, side):
            general |= self._add(grammar)
        stretches = [
            self._add(language.of_stretches(is_turned, side)) for is_turned in (False, True)
        ]
        self.nodes = list(self._numbers)
        heads = [next(node for node in odds if self.word(node) in SKELETONS) for odds in stretches]
        tables = [general, *(odds | {head: 0} for odds, head in zip(stretches, heads, strict=True))]
        # For rules, stretched shapes, and those in any orientation: the question that is always
        # asked, and the odds of every node.
        self.kinds = [
            (head, [odds.get(node, 0.0) for node in range(len(self.nodes))])
            for head, odds in zip([_NO_HEAD, *heads], tables, strict=True)
        ]

    def word(self, node: int) -> Word:
        return self.words[self.nodes[node].grammar][self.nodes[node].step]

    def _add(self, grammar: Grammar) -> dict[int, float]:
        number, unrolled = len(self.words), unroll(grammar.language)
        self.words.append([grammar.words[step.source] for step in unrolled.steps])
        primitives = [
            (word.use, word.measure, word.other, _number(word, step.production.function), word.own)
            for word, step in zip(self.words[-1], unrolled.steps, strict=True)
        ]
        truths = {kind for kind, _ in unrolled.places} - {WHICH}
        self.vocabularies.append((grammar.view, unrolled.for_core(truths), primitives))

        @cache
        def derived(place: int) -> dict[int, float]:
            priors: dict[int, float] = defaultdict(float)
            for index, (step, share) in enumerate(
                zip(unrolled.steps, unrolled.shares, strict=True)
            ):
                if step.place != place:
                    continue
                for parts in itertools.product(*(derived(a).items() for a in step.arguments)):
                    children = tuple(node for node, _ in parts)
                    if step.production.function in (SAME, answered):
                        node = children[0]
                    else:
                        node = self._numbers.setdefault(
                            Node(number, index, children), len(self._numbers)
                        )
                    priors[node] += share * math.prod(prior for _, prior in parts)
            return priors

        return {node: grammar.questions * prior for node, prior in derived(0).items()}


def _number(word: Word, function: Any) -> int:
    """For a connective, its truth table."""
    if word.use != Use.ENGINE or isinstance(function, Quantifier) or function is answered:
        return word.number
    return sum(bool(function(row & 1, row >> 1)) << row for row in range(4))
