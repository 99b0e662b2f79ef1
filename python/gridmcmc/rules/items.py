"""Items, scenes and the values of functions, as the numbers by which the core knows them."""

from collections.abc import Hashable, Sequence
from dataclasses import is_dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from gridmcmc.errors import InputError, brief
from gridmcmc.files.frames import is_frame
from gridmcmc.options import as_list

MAX_ITEMS = 10_000
MAX_OBJECTS = 50
NOWHERE = -1

Shown = tuple[Any, tuple[Any, ...] | None]  # an item, with its scene if it has one


def with_scenes(name: str, items: Any, scenes: Any, most: int = MAX_ITEMS) -> list[Shown]:
    """A DataFrame's items are its rows, as dictionaries."""
    listed = _listed(name, items, most)
    if scenes is None:
        return [(item, None) for item in listed]
    if len(scenes := as_list("scenes", scenes, MAX_ITEMS)) != len(listed):
        raise InputError(
            f"there are {len(listed)} {name} and {len(scenes)} scenes. Give one for each."
        )
    return [(item, checked_scene(scene)) for item, scene in zip(listed, scenes, strict=True)]


def checked_scene(scene: Any) -> tuple[Any, ...]:
    return tuple(_listed("a scene", scene, MAX_OBJECTS))


def _listed(name: str, items: Any, most: int) -> list[Any]:
    return as_list(name, items.to_dict("records") if is_frame(items) else items, most)


def no_scene(item: Any) -> InputError:
    return InputError(
        f"the item {brief(item)} has no scene, which this language needs. Give a list of objects "
        "for each item, or use a language without quantifiers, such as logic(items, False)."
    )


def place_in(objects: Sequence[Any], item: Any) -> int:
    """Of equal objects, only one is the item, and the rest are others."""
    key = key_of(item)
    alike = (place for place, other in enumerate(objects) if key_of(other) == key)
    equal = (place for place, other in enumerate(objects) if _are_equal(other, item))
    return next(chain(alike, equal), NOWHERE)


def _are_equal(first: Any, second: Any) -> bool:
    try:
        return bool(first == second)
    except ValueError:  # they hold arrays, which key_of has compared
        return False


def key_of(value: Any) -> Hashable:
    """Equal for values that no function should tell apart. So 1 is not True."""
    value = value.item() if isinstance(value, np.generic) else value
    kind: Any = type(value)
    if isinstance(value, list | tuple):
        return kind, *map(key_of, value)
    if isinstance(value, dict):
        return kind, *value, *map(key_of, value.values())
    if isinstance(value, set | frozenset):
        return kind, frozenset(map(key_of, value))
    if isinstance(value, np.ndarray):
        return kind, value.dtype, value.shape, value.tobytes()
    try:
        hash(value)
    except TypeError:
        return (
            (kind, key_of(vars(value)))
            if is_dataclass(value) and hasattr(value, "__dict__")
            else id(value)
        )
    return kind, value


class Values:
    """The first numbers are fixed: False, True, and the counts from 0."""

    def __init__(self) -> None:
        self.by_number: list[Any] = [False, True, *range(MAX_OBJECTS + 1)]
        self._numbers = {key_of(value): number for number, value in enumerate(self.by_number)}

    def number(self, value: Any) -> int:
        if value is True or value is False or isinstance(value, np.bool_):
            return int(value)
        number = self._numbers.setdefault(key_of(value), len(self.by_number))
        if number == len(self.by_number):
            self.by_number.append(value)
        return number


class Point(NamedTuple):
    """An item in its scene."""

    value: int
    scene: int
    objects: tuple[int, ...]
    place: int


class Points:
    """The distinct items of some that were shown, and the place of each among those."""

    def __init__(self, shown: Sequence[Shown], values: Values, needs_scenes: bool) -> None:
        places: dict[Point, int] = {}
        scenes: dict[int, tuple[int, tuple[int, ...]]] = {}  # items often share one
        found = []
        for item, scene in shown:
            if scene is None and needs_scenes:
                raise no_scene(item)
            scene = scene if scene and needs_scenes else ()
            if id(scene) not in scenes:
                scenes[id(scene)] = values.number(scene), tuple(map(values.number, scene))
            value, (whole, objects) = values.number(item), scenes[id(scene)]
            place = objects.index(value) if value in objects else place_in(scene, item)
            found.append(places.setdefault(Point(value, whole, objects, place), len(places)))
        self.distinct, self.places = list(places), np.array(found, int)

    def __len__(self) -> int:
        return len(self.distinct)
