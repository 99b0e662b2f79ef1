"""Families of hypotheses, from which spaces are composed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from gridmcmc.errors import InputError, brief, located
from gridmcmc.number.hypotheses import rules
from gridmcmc.number.hypotheses.bitsets import MAX_N
from gridmcmc.number.hypotheses.names import printable_name
from gridmcmc.number.hypotheses.rules import Rule
from gridmcmc.number.lists import Numbers, parse_examples
from gridmcmc.options import as_list, real_number, whole_number

MAX_LISTED = 100_000


@dataclass(frozen=True, kw_only=True, repr=False)
class Family:
    """Hypotheses that are equally probable. The class methods make one, and `a + b` pools two.

    Example:
        >>> from gridmcmc.number import Family
        >>> Family.multiples([3, 7]) + Family.primes() + Family.sets({"mondays": [1, 8, 15]})
        <Family of 4 hypotheses>
    """

    _rules: tuple[tuple[str, Rule], ...] = ()
    _sets: tuple[tuple[str, tuple[int, ...]], ...] = ()

    def __add__(self, other: "Family") -> "Family":
        if not isinstance(other, Family):
            raise InputError("only families can be pooled. Give Intervals a weight of their own.")
        return Family(_rules=self._rules + other._rules, _sets=self._sets + other._sets)

    def __len__(self) -> int:
        return len(self._rules) + len(self._sets)

    def __repr__(self) -> str:
        return f"<Family of {len(self):,} hypotheses>"

    @classmethod
    def _of(cls, found: Iterable[Rule]) -> "Family":
        return cls(_rules=tuple((str(rule), rule) for rule in found))

    @classmethod
    def multiples(cls, factors: Iterable[int]) -> "Family":
        """The multiples of each factor."""
        return cls._of(Rule(rules.RESIDUE, k) for k in _each("multiples", factors, 1, MAX_N))

    @classmethod
    def powers(cls, bases: Iterable[int]) -> "Family":
        """The powers of each base, from the exponent 1."""
        return cls._of(Rule(rules.POWER, base) for base in _each("powers", bases, 2, MAX_N))

    @classmethod
    def ends_in(cls, digits: Iterable[int] = range(10)) -> "Family":
        """The numbers that end in each digit."""
        ends = _each("ends_in", digits, 0, 9)
        named = ((f"numbers ending in {d}", Rule(rules.RESIDUE, 10, d)) for d in ends)
        return cls(_rules=tuple(named))

    @classmethod
    def contains_digit(cls, digits: Iterable[int] = range(10)) -> "Family":
        """The numbers that contain each digit."""
        return cls._of(Rule(rules.CONTAINS_DIGIT, d) for d in _each("contains_digit", digits, 0, 9))

    @classmethod
    def _blocks(cls, width: int, n: int) -> "Family":
        """1..width, the next `width` numbers, and so on up to n."""
        starts = range(1, n + 1, width)
        return cls._of(Rule(rules.BETWEEN, a, min(a + width - 1, n)) for a in starts)

    @classmethod
    def even(cls) -> "Family":
        """One hypothesis: the even numbers."""
        return cls._of([Rule(rules.RESIDUE, 2, 0)])

    @classmethod
    def odd(cls) -> "Family":
        """One hypothesis: the odd numbers."""
        return cls._of([Rule(rules.RESIDUE, 2, 1)])

    @classmethod
    def primes(cls) -> "Family":
        """One hypothesis: the primes."""
        return cls._of([Rule(rules.PRIME)])

    @classmethod
    def squares(cls) -> "Family":
        """One hypothesis: the squares, from 1."""
        return cls._of([Rule(rules.PERFECT_POWER, 2)])

    @classmethod
    def cubes(cls) -> "Family":
        """One hypothesis: the cubes, from 1."""
        return cls._of([Rule(rules.PERFECT_POWER, 3)])

    @classmethod
    def sets(cls, members_by_name: Mapping[str, Numbers]) -> "Family":
        """Hypotheses with names and members of your own."""
        if not isinstance(members_by_name, Mapping):
            raise InputError(f"sets is {brief(members_by_name)}, but must map names to numbers.")
        sets = []
        for name, members in members_by_name.items():
            with located(f"the set {brief(name)}"):
                sets.append((printable_name(name), parse_examples(members, MAX_N)))
        return cls(_sets=tuple(sets))


@dataclass(frozen=True)
class Intervals:
    """The family of all intervals.

    Attributes:
        scale: An interval of size s weighs s * exp(-s / scale). With None, all weigh the same.

    Example:
        >>> space = gridmcmc.number.HypothesisSpace.of(30, [gridmcmc.number.Intervals(scale=5)])
        >>> gridmcmc.number.predict([16, 19], space).hypotheses[0].name
        'numbers from 16 to 19'
    """

    scale: float | None = None

    def __post_init__(self) -> None:
        if self.scale is not None:
            object.__setattr__(self, "scale", real_number("scale", self.scale, 0.1, 1e9))


def _each(name: str, values: Iterable[int], least: int, most: int) -> list[int]:
    values = as_list(name, values, MAX_LISTED)
    return [whole_number(f"a value of {name}", value, least, most) for value in values]
