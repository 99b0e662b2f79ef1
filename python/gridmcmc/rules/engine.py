"""Asking the core, and answering its calls of the language's functions."""

import math
import operator
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from gridmcmc import _core
from gridmcmc.errors import InputError, Interrupted, brief
from gridmcmc.options import (
    Progress,
    checked_progress,
    checked_seed,
    one_of,
    real_number,
    thread_count,
    whole_number,
)
from gridmcmc.rules.items import MAX_ITEMS, Points, Shown, Values
from gridmcmc.rules.primitives import LARGEST, Quantifier
from gridmcmc.rules.rule import Expression, Rule, failure, make_rule
from gridmcmc.rules.targets import Target
from gridmcmc.rules.unrolling import Unrolled
from gridmcmc.stats.arrays import Floats

AUTO, EXACT, MCMC = METHODS = "auto", "exact", "mcmc"
TOLERANCE = 0.01
MAX_STEPS = 20_000_000
MAX_POINTS = 1_000_000
_MOST_BITS = 100_000  # of a whole number


@dataclass(frozen=True)
class Search:
    method: str
    tolerance: float
    max_steps: int
    seed: int
    threads: int
    progress: Progress
    least_steps: int = 0
    start: Sequence[int] = ()  # a derivation that is known to be good

    @classmethod
    def checked(
        cls,
        method: object,
        tolerance: object,
        max_steps: object,
        seed: object,
        threads: object,
        progress: Progress | None,
    ) -> "Search":
        return cls(
            one_of("method", method, METHODS),
            real_number("tolerance", tolerance, 1e-4, 1),
            whole_number("max_steps", max_steps, 1, 10**13),
            checked_seed(seed),
            thread_count(threads),
            checked_progress(progress),
        )


class Solved(NamedTuple):
    """The chances of all the targets follow each other."""

    chances: Floats
    errors: Floats
    log_evidences: Floats
    log_evidence_errors: Floats
    sampled_shares: Floats
    is_exact: bool
    unlisted: float
    steps: int
    rhat: float
    ess: float
    converged: bool
    rules: list[tuple[list[int], float]]
    meanings: Any
    masses: Floats
    uses: Floats

    @property
    def method(self) -> str:
        return EXACT if self.is_exact else MCMC

    def answers(self, items: int) -> Any:
        """Of each hypothesis that was kept, 0 or 1 for each item."""
        words = self.meanings.astype("<u8").reshape(len(self.masses), -1)
        return np.unpackbits(words.view(np.uint8), axis=1, count=items, bitorder="little")


class NoRuleError(InputError):
    """Without noise, no rule fits the labels."""


class _NoTruthError(Exception):
    """A kind that was taken to give truth values gave something else."""


class Engine:
    """A language with the values that its functions have given."""

    def __init__(self, unrolled: Unrolled) -> None:
        self.unrolled, self._values = unrolled, Values()
        # Truth values are far quicker, so each kind is taken to give them until it does not.
        self._truths = frozenset(kind for kind, _ in self.unrolled.places)
        self._truths -= {
            s.production.kind
            for s in self.unrolled.steps
            if s.production.function is Quantifier.HOW_MANY
        }
        self._results: dict[tuple[int, tuple[int, ...]], int] = {}
        self._lock = threading.RLock()  # for the calls from the core's threads

    def points(self, shown: Sequence[Shown]) -> Points:
        with self._lock:
            points = Points(shown, self._values, self.unrolled.needs_scenes)
        objects = max((len(point.objects) for point in points.distinct), default=0)
        if len(points) > MAX_ITEMS or len(points) * objects**self.unrolled.depth > MAX_POINTS:
            raise InputError(
                f"there are {len(points):,} distinct items, in scenes of up to {objects} objects. "
                f"The limits are {MAX_ITEMS:,} items, and {MAX_POINTS:,} for the items times the "
                "objects for each quantifier that nests. Give fewer."
            )
        return points

    def rule(self, derivation: Sequence[int], probability: float) -> Rule:
        productions = (self.unrolled.steps[step].production for step in derivation)
        return make_rule(Expression.read(productions), probability, self._truths)

    def solve(
        self,
        points: Points,
        targets: Sequence[Target],
        search: Search,
        *,
        rules: int = 0,
        hypotheses: int = 0,
        counts_uses: bool = False,
    ) -> Solved:
        """Raises Interrupted, with a Solved, if the sampler had an estimate."""
        unrolled, solution, truths = self.unrolled, _core.RuleSolution(), self._truths

        def solved() -> Solved:
            found = Solved(**solution.as_dict())
            offsets = [target.log_offset + unrolled.log_ending for target in targets]
            return found._replace(log_evidences=found.log_evidences + offsets)

        try:
            solution.solve(
                language=unrolled.for_core(truths),
                items=points.distinct,
                targets=[target[:-1] for target in targets],
                call=lambda step, values, item: self._call(step, values, points, item, truths),
                may_be_exact=search.method != MCMC,
                may_sample=search.method != EXACT,
                tolerance=search.tolerance,
                least_steps=min(search.least_steps, search.max_steps),
                most_steps=search.max_steps,
                seed=search.seed,
                start=search.start,
                threads=search.threads,
                rules=rules,
                hypotheses=hypotheses,
                counts_uses=counts_uses,
                tick=lambda: search.progress(
                    "learning", steps_done := solution.steps(), search.max_steps * bool(steps_done)
                ),
            )
        except _NoTruthError as error:
            with self._lock:
                self._truths -= {error.args[0]}
            return self.solve(
                points, targets, search, rules=rules, hypotheses=hypotheses, counts_uses=counts_uses
            )
        except _core.TooLarge as error:
            raise InputError(
                f"the exact method cannot finish, since {error}. It takes up to 20 distinct "
                'labelled items, or a language with few meanings. Use the method "auto" or "mcmc".'
            ) from None
        except KeyboardInterrupt:
            if len(solution.as_dict()["log_evidences"]):
                raise Interrupted(solved()) from None
            raise
        if (found := solved()).log_evidences.min() == -math.inf:
            tried = "of the language fits" if found.is_exact else "was found that fits"
            raise NoRuleError(
                f"no rule {tried} all the labels. Give a noise above 0, such as 0.05."
            )
        return found

    def _call(
        self,
        step: int,
        numbers: tuple[int, ...],
        points: Points,
        place: int,
        truths: frozenset[str],
    ) -> int:
        production = self.unrolled.steps[step].production
        function = operator.lt if production.function is LARGEST else production.function
        known = self._values.by_number
        with self._lock:
            if (number := self._results.get(key := (id(function), numbers))) is None:
                values = [known[number] for number in numbers]
                try:
                    value = function(*values)
                    if isinstance(value, int) and value.bit_length() > _MOST_BITS:
                        raise OverflowError("the result has tens of thousands of digits")
                    if isinstance(value, Iterator):
                        raise TypeError("an iterator can be read only once, unlike a tuple")
                except Exception as error:
                    item = known[points.distinct[place].value] if len(points) else None
                    raise failure(production, item, values, error) from error
                number = self._results[key] = self._values.number(value)
        if number < 2 or production.kind not in truths:
            return number
        if production.kind not in self.unrolled.truths:
            raise _NoTruthError(production.kind)
        if isinstance(value := known[number], Real) and value in (0, 1):
            return int(value == 1)
        item = known[points.distinct[place].value] if len(points) else None
        raise InputError(
            f"{production}: on the item {brief(item)}, this gave {brief(value)}, but "
            f"{production.kind} must be True or False. Return one of those, or use another kind."
        )
