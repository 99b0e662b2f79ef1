"""The published hypothesis spaces, the concept language as a space, and spaces from a TOML file."""

from functools import reduce
from operator import add
from pathlib import Path
from typing import Any

import numpy as np

from gridmcmc.errors import InputError, located
from gridmcmc.files.storage import PathLike
from gridmcmc.files.text import read_settings
from gridmcmc.number.hypotheses.families import Family, Intervals
from gridmcmc.number.hypotheses.language import DEFAULT_SIZE, LOG_PRIOR_PER_COST, Language
from gridmcmc.number.models.space import HypothesisSpace, Share
from gridmcmc.options import one_of, switch

SPACE_NAMES = ("mao", "tenenbaum", "mixture")
_FILE_VERSION = 1
_WITH_VALUES = ("multiples", "powers", "ends_in", "contains_digit", "sets")
_SWITCHES = ("even", "odd", "primes", "squares", "cubes")


def named_space(name: str, n: int | None = None) -> HypothesisSpace:
    """One of SPACE_NAMES, on 1..n. The caller has checked both."""
    if name == "mao":
        n = n or 30
        return HypothesisSpace.of(
            n, [Family.multiples(range(2, 6)), Family._blocks(10, n)], name=name
        )
    arithmetic = reduce(
        add,
        [Family.even(), Family.odd(), Family.primes(), Family.squares(), Family.cubes()],
        Family.powers(range(2, 11)) + Family.multiples(range(3, 13)),
    )
    families: list[Family | Intervals] = [arithmetic, Intervals(scale=10)]
    if name == "mixture":
        families = [arithmetic + Family.ends_in() + Family.contains_digit(), Intervals()]
    return HypothesisSpace.of(n or 100, families, name=name)


def language_space(n: int = 100, size: int = DEFAULT_SIZE) -> HypothesisSpace:
    """The simplest distinct concepts of the concept language, with a prior that falls with cost.

    Args:
        n: The largest number, up to 300.
        size: How many concepts to list, up to five million.

    Returns:
        A space named "language".

    Example:
        >>> space = gridmcmc.number.language_space(30, size=2000)
        >>> gridmcmc.number.predict([1, 3, 5, 7, 9, 9], space).hypotheses[0].name
        'odd numbers from 1 to 9'
    """
    language = Language(n, size)
    log_priors = LOG_PRIOR_PER_COST * language.costs.astype(np.float64)
    log_priors -= np.log(np.exp(log_priors).sum())
    return HypothesisSpace(
        name="language",
        n=language.n,
        _bitsets=language.bitsets,
        _log_priors_in_family=log_priors,
        _names=language,
        _families=(Share(1.0, len(language)),),
    )


def load_space(path: PathLike, n: int | None = None) -> HypothesisSpace:
    """Read a TOML file with `n` and [[family]] tables. An `n` given here overrides the file's."""
    with located(path):
        settings = read_settings(path, ["n", "family"], _FILE_VERSION)
        tables = settings.get("family")
        if not (tables and isinstance(tables, list) and all(isinstance(t, dict) for t in tables)):
            raise InputError("there is no family. Begin each with a line [[family]].")
        families, weights = [], []
        for number, table in enumerate(tables, 1):
            with located(f"family {number}"):
                keys = ["weight", "intervals", "scale", *_WITH_VALUES, *_SWITCHES]
                entries = {one_of("a key", key, keys): value for key, value in table.items()}
                if len(entries) < len(table):
                    raise InputError("a key occurs twice, in two letter cases. Remove one.")
                weights.append(entries.pop("weight", 1))
                families.append(_family(entries))
        size = settings.get("n", 100) if n is None else n
        name = "".join(filter(str.isprintable, Path(path).stem))
        return HypothesisSpace.of(size, families, weights, name=name)


def _family(entries: dict[str, Any]) -> Family | Intervals:
    for key in (*_SWITCHES, "intervals"):
        switch(key, entries.get(key, False))
    if entries.pop("intervals", False):
        if set(entries) - {"scale"}:
            raise InputError("intervals are a family of their own. Move the rest to another.")
        return Intervals(entries.get("scale"))
    if "scale" in entries:
        raise InputError("scale is for intervals. Add intervals = true, or remove it.")
    parts = [getattr(Family, key)(entries[key]) for key in _WITH_VALUES if key in entries]
    parts += [getattr(Family, key)() for key in _SWITCHES if entries.get(key)]
    return reduce(add, parts, Family())
