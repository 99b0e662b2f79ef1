"""The questions that a rule can ask of an image, as languages of `gridmcmc.rules`.

There is a language for each view of an image: its objects, its rows, its columns, and all its ink
as one figure. Every question has the form QUANTIFIER(SUBJECT, PROPERTY).
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from gridmcmc.grid.images.image import SMALL_SIDE
from gridmcmc.grid.models.scene import vocabulary as words
from gridmcmc.grid.models.scene.vocabulary import Use, Word
from gridmcmc.rules.language import Language
from gridmcmc.rules.primitives import AND, EVERY, HOW_MANY, SAME, SOME

WHETHER, WHICH = "Whether", "Which"  # questions whose answers are yes or no, and values


class View(IntEnum):
    OBJECTS, ROWS, COLUMNS, FIGURE, TURNED_FIGURE = range(5)


class Grammar:
    """A language, with the word behind each of its productions.

    `questions` is how many of its questions a rule asks, on average.
    """

    def __init__(self, view: View, questions: float, whether: float, which: float) -> None:
        self.view, self.questions, self.language = view, questions, Language("Question")
        self.words: list[Word] = []
        self.add("Question", answered, WHETHER, weight=whether)
        self.add("Question", answered, WHICH, weight=which)

    def add(
        self,
        kind: str,
        function: object,
        *arguments: str,
        weight: float = 1,
        text: str = "",
        others: bool = False,
    ) -> None:
        self.language.add(kind, function, *arguments, weight=weight, others=others)
        self.words.append(Word(text, weight, "", Use.ENGINE))

    def add_words(self, kind: str, some: Iterable[Word], subject: str | None = None) -> None:
        """A measure is taken of each thing that is its `subject`, and so binds as a count does."""
        for word in some:
            function = (HOW_MANY, subject) if subject else (word,)
            self.language.add(
                kind, *function, weight=word.weight, name=word.text.replace("{}", "_")
            )
            self.words.append(word)

    def add_claims(
        self,
        subject: str,
        properties: str,
        every: float,
        some: float = 0,
        text: str = "every {}|not every {}",
    ) -> None:
        """`text` has the words for yes and for no."""
        self.add(WHETHER, EVERY, f"If {subject}", weight=every, text=text)
        self.add(f"If {subject}", implies, subject, properties, text="{} {}")
        if some:
            self.add(WHETHER, SOME, f"Both {subject}", weight=some, text="some {}|no {}")
            self.add(f"Both {subject}", AND, subject, properties, text="{} {}")


def answered(question: object) -> object:
    return question


def implies(first: bool, second: bool) -> bool:
    return second or not first


def _of_things(
    view: View, questions: float, noun: str, roles: Sequence[Word], measures: Sequence[Word]
) -> Grammar:
    """It lacks the productions of Property and of Test."""
    grammar = Grammar(view, questions, 7.5, 1)
    grammar.add_words("Any", [Word(noun, 1, "any")])
    grammar.add_words("Role", [role._replace(text=f"the {role.text} {noun}") for role in roles])
    grammar.add_claims("Any", "Property", every=5, some=3)
    grammar.add_claims("Role", "Property", every=3, text="{}")
    grammar.add(WHICH, HOW_MANY, "Counted", weight=sum(m.weight for m in measures) / 3)
    grammar.add("Counted", AND, "Any", "Test", text="{} {}")
    grammar.add_words(WHICH, measures, "Measured")
    grammar.add("Measured", SAME, "Any", weight=1)
    grammar.add("Measured", SAME, "Role", weight=2)
    grammar.add("Property", SAME, "Test", weight=5)
    return grammar


class OwnWords(NamedTuple):
    """A user's primitives."""

    tests: list[Word]
    measures: list[Word]
    relations: list[Word]


def of_objects(own: OwnWords, side: int) -> Grammar:
    is_wide = side > SMALL_SIDE
    measures = [*words.MEASURES, *words.WIDE_MEASURES * is_wide, *own.measures]
    grammar = _of_things(View.OBJECTS, 12, "object", words.ROLES, measures)
    grammar.add_claims("Noun", "Property", every=0.7, some=1)
    called = [test._replace(text=f"object that {test.text}") for test in own.tests]
    grammar.add_words("Noun", [*words.NOUNS, *words.WIDE_NOUNS * is_wide, *called])
    grammar.add_words(
        "Test", [*words.TESTS, *words.as_tests(words.WIDE_NOUNS * is_wide), *own.tests]
    )
    grammar.add("Property", SAME, "Bound", weight=2)
    grammar.add_words("Bound", words.bounds(side))
    grammar.add("Property", SOME, "Relation", weight=4, text="another", others=True)
    grammar.add("Property", EVERY, "Relation", weight=4, text="every other", others=True)
    grammar.add_words(
        "Relation", [*words.RELATIONS, *words.WIDE_RELATIONS * is_wide, *own.relations]
    )
    grammar.add(WHETHER, EVERY, "Ordered", weight=3)
    grammar.add("Ordered", EVERY, "If order", others=True)
    grammar.add("If order", implies, "Order", "Relation")
    grammar.add_words("Order", words.ORDERS)
    return grammar


def of_lines(view: View, noun: str, start: str, end: str) -> Grammar:
    grammar = _of_things(view, 2.9, noun, words.LINE_ROLES, words.LINE_MEASURES)
    grammar.add_words("Test", words.line_tests(start, end))
    return grammar


def of_figure(
    view: View, noun: str, questions: float | None, tests: Sequence[Word], measures: Sequence[Word]
) -> Grammar:
    """Without a number of `questions`, each word's weight is its odds."""
    whether, which = (sum(word.weight for word in some) for some in (tests, measures))
    grammar = Grammar(view, questions or whether + which, whether, which)
    grammar.add_words("Any", [Word(noun, 1, "any")])
    grammar.add_claims("Any", "Test", every=1, text="{}")
    grammar.add_words("Test", tests)
    grammar.add_words(WHICH, measures, "Any")
    return grammar


def of_rules(own: OwnWords, side: int) -> list[Grammar]:
    tests = [*words.TESTS, *words.bounds(side), *words.arrangements(side)]
    return [
        of_objects(own, side),
        of_figure(
            View.FIGURE, "the figure", 10, tests, [words.COUNT, words.VARIETY, *words.MEASURES]
        ),
        of_lines(View.ROWS, "row", "left", "right"),
        of_lines(View.COLUMNS, "column", "top", "bottom"),
    ]


def of_stretches(is_turned: bool, side: int) -> Grammar:
    view = View.TURNED_FIGURE if is_turned else View.FIGURE
    return of_figure(
        view,
        "it",
        None,
        words.STRETCH_TESTS,
        [words.SKELETONS[is_turned], *words.stretch_measures(side)],
    )
