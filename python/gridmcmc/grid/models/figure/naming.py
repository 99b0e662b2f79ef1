"""The figure model's concepts in plain words."""

from typing import Any

from gridmcmc.grid.models.figure.families import CHOICE, DETAIL, FORM, picture_of
from gridmcmc.grid.models.figure.prior import RELATIONS
from gridmcmc.grid.models.figure.tables import LAYOUTS, Tables

_ORIENTATIONS = (
    *("", "mirrored", "upside down", "turned half way"),
    *("mirrored and turned left", "turned left", "turned right", "mirrored and turned right"),
)
_BETWEEN = {"anywhere": "and", "touching": "touching", "apart": "apart from", "inside": "inside"}
_MIRRORS = {1: "with its left-right mirror image", 2: "with its upside-down image"}


def concept_name(tables: Tables, described: tuple[Any, ...]) -> str:
    kind, is_exchanged, *facts = described
    if kind == "ensemble":
        name = tables.ensembles[facts[0]].name
    elif kind == "own":
        shape = f"the shape {picture_of(facts[0])}" if facts[0] else "one shape like the example"
        name = f"{shape}{', in any orientation' * facts[1]}, anywhere"
    elif kind == "part":
        copies, relation, mirror = LAYOUTS[facts[1]]
        times = _MIRRORS.get(mirror) or ("", "twice", "three times")[copies - 1]
        name = ", ".join(filter(None, [_part(tables, *facts[0]), times, relation]))
    else:
        first, second, relation = (
            _part(tables, *facts[0]),
            _part(tables, *facts[1]),
            RELATIONS[facts[2]],
        )
        if relation == "inside":
            first, second = second, first
        name = f"{first}{',' * (',' in first)} {_BETWEEN[relation]} {second}"
        name += ", anywhere" * (relation == "anywhere")
        name += ", inside or outside" * (relation == "apart" and facts[3])
    return f"{name}, with ink and blank exchanged" if is_exchanged else name


def _part(
    tables: Tables, number: int, free: int, values: list[int], least: int, most: int, shape: int
) -> str:
    noun, family = list(tables.families.items())[number]
    count = len(family.parameters)
    turns, orientation = free >> count & 1, values[count]
    phrases: list[str] = []
    ranged: list[str] = []
    for index, (name, kind) in enumerate(family.parameters.items()):
        if name == FORM and not free >> index & 1:
            called = "shape" if noun == "small shape" else noun
            return f"the {called} {picture_of(shape)}{', in any orientation' * turns}"
        if not free >> index & 1:
            phrases.append(
                f"{name} {family.labels[name][values[index]] if kind == CHOICE else values[index]}"
            )
        elif kind == CHOICE:
            phrases.append(f"any {name}")
        elif kind != DETAIL:
            (ranged if most else phrases).append(f"any {name}")
    if ranged:
        phrases.append(f"{' and '.join(ranged)} from {least} to {most}")
    pose = "in any orientation" if turns else _ORIENTATIONS[orientation]
    pose = family.poses.get(pose, pose)
    if family.facing and not turns:
        noun, pose = f"{family.facing[orientation > 0]} {noun}", ""
    article = "an" if noun[0] in "aeiou" or noun in ("L", "H", "X") else "a"
    return (
        f"{article} {noun}{' of ' * bool(phrases)}{' and '.join(phrases)}{', ' * bool(pose)}{pose}"
    )
