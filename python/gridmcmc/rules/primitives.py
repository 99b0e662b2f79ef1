"""The built-in functions and variables of a language."""

from enum import Enum


class Variable(Enum):
    """An argument that is not derived.

    `ITEM` is the item that is judged, and `SCENE` the tuple of its scene's objects. `OBJECT` is
    bound by the nearest quantifier, and `OUTER` by the one around that.
    """

    # The values are those of the core.
    ITEM, OBJECT, OUTER, SCENE = -1, -2, -3, -4

    def __repr__(self) -> str:
        return self.name


class Connective(Enum):
    """`AND` and `OR` of two truth values, `NOT` of one, and `SAME`, which passes any value on."""

    AND, OR, NOT, SAME = "and", "or", "not", "same"

    def __call__(self, *values: object) -> object:
        if self is SAME:
            return values[0]
        return all(values) if self is AND else any(values) if self is OR else not values[0]

    def __repr__(self) -> str:
        return self.name


class Quantifier(Enum):
    """Binds `OBJECT` to each object of the scene in turn.

    `SOME`, `EVERY` and `EXACTLY_ONE` take a test, and `HOW_MANY` counts the objects that pass one.
    `LARGEST` takes a measure and a test. It holds if an object with the largest measure passes.
    """

    # In the order of the core.
    SOME, EVERY, EXACTLY_ONE, HOW_MANY, LARGEST = range(1, 6)

    @property
    def word(self) -> str:
        return self.name.lower().replace("_", " ")

    def __repr__(self) -> str:
        return self.name


ITEM, OBJECT, OUTER, SCENE = Variable
AND, OR, NOT, SAME = Connective
SOME, EVERY, EXACTLY_ONE, HOW_MANY, LARGEST = Quantifier
