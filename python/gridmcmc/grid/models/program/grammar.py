"""Which programs exist, and their prior."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import Any

from gridmcmc import _core
from gridmcmc.errors import InputError, brief, located
from gridmcmc.files.storage import PathLike, checked_path
from gridmcmc.files.text import read_settings
from gridmcmc.grid.images.image import SMALL_SIDE
from gridmcmc.grid.models.stamps import checked_stamps
from gridmcmc.options import one_of, real_number, whole_number

BEGIN = "BEGIN"
DIRECTIONS = ("u", "d", "l", "r", "ul", "ur", "dl", "dr")
MAX_ACTIONS = 8
_MOST_ITEMS = 100
_FILE_VERSION = 2  # version 1 has no stamps, and no weights of values
_DEFAULT_LAST = ("GROW", "ADD", "COPY")
_SIZED = [name for name in _core.action_names() if name not in ("START", "STAMP")]


def _default_successors() -> dict[str, Sequence[str]]:
    return {
        BEGIN: ("GROW", "ADD"),
        "GROW": ("GROW", "JUMP", "COPY", "START"),
        "JUMP": ("GROW", "JUMP", "ADD", "START"),
        "ADD": ("JUMP", "START"),
        "COPY": ("START",),
    }


@dataclass(frozen=True, kw_only=True)
class Grammar:
    """A prior over programs. The defaults are the paper's model.

    Attributes:
        successors: For "BEGIN" and each action, the actions that may come next: a list, or a
            mapping to weights. START has the successors of BEGIN unless it has its own.
        last: The actions that may end a program.
        sizes: For any action, its sizes: a list, a range or {"min": 2, "max": 4}. The rest keep
            their defaults, which follow the grid.
        directions: Those that GROW and JUMP may take.
        max_length: The most actions in a program, up to 8.
        length_decay: A length n has prior weight length_decay ** n.
        length_weights: Weights for lengths 1, 2, ..., in place of the two above.
        stamps: Named shapes, such as {"tee": "###/.#."}, which become the values of the action
            STAMP. Unless `successors` names STAMP, it may stand wherever ADD may.
        direction_weights: Prior weights for the directions of GROW and JUMP, such as
            {"r": 3, "any": 0.5}. Here and below, a value that is left out weighs 1, and `any`
            still draws its values equally often.
        size_weights: For any action, prior weights for its sizes: {"GROW": {"2": 3, "any": 2}}.
        stamp_weights: Prior weights for the stamps, by name, and for "any".

    Example:
        >>> grammar = gridmcmc.Grammar(stamps={"tee": "###/.#."}, direction_weights={"r": 3})
        >>> examples = ["1110/0100/0000", "0000/0111/0010"]
        >>> gridmcmc.infer(examples, grammar=grammar, method="exact").concepts[0].program
        'STAMP(tee)'
    """

    successors: Mapping[str, Any] = field(default_factory=_default_successors)
    last: Sequence[str] = _DEFAULT_LAST
    sizes: Mapping[str, Any] = field(default_factory=dict)
    directions: Sequence[str] = DIRECTIONS
    max_length: int = 5
    length_decay: float = 0.9
    length_weights: Sequence[float] | None = None
    stamps: Mapping[str, Any] = field(default_factory=dict)
    direction_weights: Mapping[str, float] = field(default_factory=dict)
    size_weights: Mapping[str, Mapping[Any, float]] = field(default_factory=dict)
    stamp_weights: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        stamps = checked_stamps(self.stamps)
        successors = _checked_successors(self.successors)
        last = _names("last", self.last, _core.action_names())
        names_stamp = any("STAMP" in row for row in successors.values())
        if names_stamp and not stamps:
            raise InputError(
                'successors names STAMP, but there are no stamps. Add some under "stamps".'
            )
        if stamps and not names_stamp:
            successors = _with_stamp_beside_add(successors)
        if (
            stamps
            and "ADD" in last
            and "STAMP" not in last
            and (not names_stamp or self.last is _DEFAULT_LAST)
        ):
            last += ("STAMP",)
        checked: dict[str, Any] = {
            "stamps": stamps,
            "successors": successors,
            "last": last,
            "sizes": {
                action: checked_sizes(f"sizes.{action}", values)
                for action, values in _table("sizes", self.sizes, [*_SIZED, "START"]).items()
            },
            "directions": _names("directions", self.directions, DIRECTIONS),
            "max_length": whole_number("max_length", self.max_length, 1, MAX_ACTIONS),
            "length_decay": real_number("length_decay", self.length_decay, 1e-6, 1e6),
        }
        checked["direction_weights"] = _value_weights(
            "direction_weights", self.direction_weights, checked["directions"]
        )
        checked["stamp_weights"] = _value_weights("stamp_weights", self.stamp_weights, stamps)
        checked["size_weights"] = {
            action: _value_weights(
                f"size_weights.{action}",
                row,
                checked["sizes"].get(action, range(1, SMALL_SIDE + 1)),
            )
            for action, row in _table("size_weights", self.size_weights, _SIZED).items()
        }
        if self.length_weights is not None:
            weights = _items("length_weights", self.length_weights)
            checked["length_weights"] = tuple(_weight("a length's weight", w) for w in weights)
            checked["max_length"] = whole_number(
                "the number of length_weights", len(weights), 1, MAX_ACTIONS
            )
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        for action in sorted({later for row in self.successors.values() for later in row}):
            if not self.successors.get(action) and action not in self.last:
                raise InputError(
                    f"{action} has no successors and may not come last, so no program could hold "
                    'it. Give it successors, or add it to "last".'
                )

    @classmethod
    def load(cls, path: PathLike) -> "Grammar":
        """Read a grammar from a TOML file.

        Args:
            path: A file whose keys are this class's attributes, and optionally `version = 2`.

        Returns:
            The grammar. Whatever the file leaves out keeps its default.

        Example:
            >>> with open("short.toml", "w") as file:
            ...     print("max_length = 3", file=file)
            >>> gridmcmc.Grammar.load("short.toml").max_length
            3
        """
        with located(checked_path(path)):
            return cls(**read_settings(path, [entry.name for entry in fields(cls)], _FILE_VERSION))

    def _weights_by_length(self) -> list[float]:
        if self.length_weights is not None:
            return list(self.length_weights)
        return [self.length_decay**length for length in range(1, self.max_length + 1)]


def as_grammar(grammar: Grammar | PathLike | None) -> Grammar:
    if grammar is None:
        return Grammar()
    if isinstance(grammar, Grammar):
        return grammar
    if not isinstance(grammar, str | os.PathLike):
        raise InputError(f"grammar is {brief(grammar)}. Give a Grammar or a TOML file's name.")
    return Grammar.load(grammar)


def _items(name: str, value: Any) -> Sequence[Any]:
    is_list = isinstance(value, list | tuple | range)
    if not is_list or not value or value[_MOST_ITEMS:]:
        raise InputError(
            f"{name} is {brief(value)}, but must be a list of 1 to {_MOST_ITEMS} values."
        )
    return list(value)


def _table(name: str, value: Any, keys: Sequence[str]) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{name} is {brief(value)}, but must be a table.")
    given = [str(key) if isinstance(key, Integral) else key for key in value]
    named = _names(f"a key of {name}", given, keys) if value else ()
    return dict(zip(named, value.values(), strict=True))


def _names(name: str, value: Any, choices: Sequence[str]) -> tuple[str, ...]:
    names = tuple(one_of(name, item, choices) for item in _items(name, value))
    if repeated := [item for item in names if names.count(item) > 1]:
        raise InputError(f"{name}: {repeated[0]} is given twice. Give it once.")
    return names


def _weight(name: str, value: object) -> float:
    return real_number(name, value, 0, 1e12)


def _checked_successors(successors: Any) -> dict[str, dict[str, float]]:
    actions = _core.action_names()
    rows: dict[str, dict[str, float]] = {}
    for earlier, row in _table("successors", successors, [BEGIN, *actions]).items():
        name = f"successors.{earlier}"
        if isinstance(row, list | tuple) and not row:
            row = {}
        elif not isinstance(row, Mapping):
            row = dict.fromkeys(_names(name, row, actions), 1)
        weights = {
            later: _weight(f"{name}.{later}", weight)
            for later, weight in _table(name, row, actions).items()
        }
        rows[earlier] = {later: weight for later, weight in weights.items() if weight > 0}
    if not rows.get(BEGIN):
        raise InputError('successors needs a first action: add a row such as BEGIN = ["GROW"].')
    rows.setdefault("START", rows[BEGIN])
    return rows


def _with_stamp_beside_add(rows: dict[str, dict[str, float]]) -> dict[str, dict[str, float]]:
    if not any("ADD" in row for row in rows.values()):
        raise InputError(
            "the grammar has stamps, but no row of successors leads to STAMP. Add it to one, as in "
            'BEGIN = ["GROW", "STAMP"].'
        )
    rows = {
        name: {**row, "STAMP": row["ADD"]} if "ADD" in row else row for name, row in rows.items()
    }
    return {**rows, "STAMP": rows.get("STAMP", rows.get("ADD", {}))}


def _value_weights(name: str, weights: Any, values: Iterable[object]) -> dict[str, float]:
    """Keys become text, as JSON and TOML have them. A weight of 0 would remove programs."""
    table = _table(name, weights, [*map(str, values), "any"])
    return {key: real_number(f"{name}.{key}", weight, 1e-12, 1e12) for key, weight in table.items()}


def checked_sizes(name: str, values: Any) -> tuple[int, ...]:
    """From a list, a range or {"min": 2, "max": 4}."""
    if isinstance(values, Mapping):
        ends = _table(name, values, ["min", "max"])
        least = whole_number(f"{name}.min", ends.get("min"), 1, SMALL_SIDE)
        values = range(least, whole_number(f"{name}.max", ends.get("max"), least, SMALL_SIDE) + 1)
    sizes = {whole_number(f"a value of {name}", v, 1, SMALL_SIDE) for v in _items(name, values)}
    return tuple(sorted(sizes))
