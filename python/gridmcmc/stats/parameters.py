"""What a model declares so that it can be fitted, and the scale on which that is done."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridmcmc.errors import InputError, brief, located
from gridmcmc.options import as_list, real_number
from gridmcmc.stats.arrays import Floats

Values = Mapping[str, float]

MAX_PARAMETERS = 100
_FARTHEST = 12.0  # from the start, on a log or logit scale
_FEWEST_SPREADS = 6.0  # that a parameter may move
_INSIDE = 0.001  # a value at one of its bounds starts this share of the range inside


@dataclass(frozen=True)
class Parameter:
    """A number that `fit` may change.

    Attributes:
        value: Where the fit starts, strictly between the two limits.
        least: It stays above this.
        most: It stays below this.
        group: Weights of one group matter only by their ratios, and are reported as shares.
        is_optional: It is fitted only if `free` names it, or its first word.
        spread: The standard deviation of its normal prior around the start: on a logit scale
            between two limits, a log scale beside one, and otherwise in units of the start or 1.

    Example:
        >>> class Inky(gridmcmc.Model):
        ...     name, chance = "inky", 0.3
        ...     free_parameters = {"chance": gridmcmc.Parameter(chance, least=0, most=1)}
    """

    value: float
    least: float = -math.inf
    most: float = math.inf
    group: str | None = None
    is_optional: bool = False
    spread: float = 2.0

    def __post_init__(self) -> None:
        if not self.least < self.value < self.most:
            raise InputError(
                f"a parameter is {self.value}, but must lie strictly between its limits, "
                f"{self.least} and {self.most}. Start it there."
            )
        real_number("a parameter's spread", self.spread, 0.001, 10)


Declared = Mapping[str, Parameter]
FreeParameters = Mapping[str, tuple[float, float] | Parameter]


def declared_by(
    model: Any, values: Callable[[], Mapping[str, Any]] | None = None
) -> dict[str, Parameter]:
    """A model's `free_parameters`. One with only bounds starts at its attribute, or in `values`."""
    free, found = model.free_parameters, {}
    with located(f"the model {model.name}"):
        if not isinstance(free, Mapping) or len(free) > MAX_PARAMETERS:
            raise InputError(
                f"free_parameters is {brief(free)}, but must map at most {MAX_PARAMETERS} "
                'names to their bounds, as in {"width": (0.1, 50)}.'
            )
        for name, entry in free.items():
            value = getattr(model, name, None) if values is None else values().get(name)
            found[name] = entry if isinstance(entry, Parameter) else _between(name, entry, value)
    return found


def _between(name: str, bounds: object, value: object) -> Parameter:
    ends = as_list(f"the range of {name}", bounds, 2)
    if len(ends) != 2:
        raise InputError(f"the free parameter {name} needs a least and a greatest value.")
    low = real_number(f"the least value of {name}", ends[0], -1e12, 1e12)
    high = real_number(f"the greatest value of {name}", ends[1], np.nextafter(low, 1e13), 1e13)
    margin = _INSIDE * (high - low)
    start = min(max(real_number(name, value, low, high), low + margin), high - margin)
    return Parameter(start, low, high, spread=2.5)


def check_declared(declared: Mapping[str, object], reserved: Sequence[str]) -> None:
    for name, entry in declared.items():
        if name in reserved or not isinstance(entry, Parameter):
            raise InputError(
                f"a model declares {name!r}. Give each parameter as a gridmcmc.Parameter, with a "
                f"name other than {', '.join(reserved)}, which every fit has."
            )


def check_words(words: Iterable[object], names: Sequence[str]) -> None:
    """Each word must name some parameter."""
    for word in words:
        if not isinstance(word, str) or not any(_matches(name, word) for name in names):
            known = dict.fromkeys(name.partition(".")[0] for name in names)
            raise InputError(
                f"no parameter is called {brief(word)}. Use some of: {', '.join(known)}."
            )


def named_by(words: Sequence[str], declared: Declared) -> dict[str, Parameter]:
    """Those that hold one of the words between their dots, each with its whole group."""
    named = {name for name in declared if any(_matches(name, word) for word in words)}
    groups = {declared[name].group for name in named} - {None}
    return {name: p for name, p in declared.items() if name in named or p.group in groups}


def freed(declared: Mapping[str, Declared], free: object) -> dict[str, dict[str, Parameter]]:
    """Of each model, the parameters that `free` names, or by default all but the optional ones."""
    if free is None:
        return {
            label: {name: entry for name, entry in row.items() if not entry.is_optional}
            for label, row in declared.items()
        }
    words = [free] if isinstance(free, str) else as_list("free", free, 1000)
    check_words(words, [name for row in declared.values() for name in row])
    return {label: named_by(words, row) for label, row in declared.items()}


def _matches(name: str, word: str) -> bool:
    return f".{word}.".lower() in f".{name}.".lower()


class Scale:
    """Parameters as coordinates without limits, each with a standard normal prior.

    The last axis of an array goes by parameter. `step` is that of every finite difference.
    """

    def __init__(self, declared: Declared, step: float = 1e-5) -> None:
        self.declared, self.names, self.step = declared, list(declared), step
        rows = [(p.value, p.least, p.most, p.spread) for p in declared.values()]
        self._start, self._least, self._most, spreads = np.array(rows, float).reshape(-1, 4).T
        has_least, has_most = np.isfinite(self._least), np.isfinite(self._most)
        self._cases = [has_least & has_most, has_least, has_most]
        self.reach = np.maximum(_FARTHEST / spreads, _FEWEST_SPREADS)
        self.spreads = spreads * np.where(has_least | has_most, 1, np.abs(self._start).clip(1))
        self._centre = self._unbounded(self._start)

    def values(self, coordinates: Floats) -> Floats:
        scaled = self._centre + self.spreads * coordinates
        with np.errstate(all="ignore"):
            between = self._least + (self._most - self._least) / (1 + np.exp(-scaled))
            options = [between, self._least + np.exp(scaled), self._most - np.exp(-scaled)]
        found = np.select(self._cases, options, scaled)
        return np.asarray(np.where(coordinates == 0, self._start, found))

    def named(self, coordinates: Floats) -> dict[str, float]:
        return dict(zip(self.names, self.values(coordinates).tolist(), strict=True))

    def coordinates(self, values: Floats) -> Floats:
        return np.asarray((self._unbounded(values) - self._centre) / self.spreads)

    def slopes(self, values: Floats) -> Floats:
        """Of each value, by its coordinate."""
        above, below = values - self._least, self._most - values
        with np.errstate(all="ignore"):
            options = [above * below / (self._most - self._least), above, below]
        return np.asarray(self.spreads * np.select(self._cases, options, 1.0))

    def _unbounded(self, values: Floats) -> Floats:
        above, below = (np.log(x.clip(1e-300)) for x in (values - self._least, self._most - values))
        with np.errstate(all="ignore"):
            return np.asarray(np.select(self._cases, [above - below, above, -below], values))
