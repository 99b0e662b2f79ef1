"""A user's primitives and background, which are Python functions of objects."""

import inspect
import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridmcmc import _core
from gridmcmc.errors import InputError, brief, located
from gridmcmc.files.names import plain_name
from gridmcmc.grid.images.image import Grid, Image
from gridmcmc.grid.models.scene.language import OwnWords
from gridmcmc.grid.models.scene.vocabulary import Use, Word
from gridmcmc.options import real_number, whole_number

Primitives = Mapping[str, Callable[..., Any]]

MOST_PRIMITIVES = 20
_WEIGHT = 8.0  # above that of any built-in one, since it was written to be used
_MOST_REMEMBERED = 1 << 18


@dataclass(frozen=True, repr=False)
class SceneObject:
    """Cells that are joined by sides or corners, as a primitive of `SceneModel` gets them.

    `numpy.asarray(object)` is its box, as 0 and 1. Rows and columns count from 0.

    Attributes:
        image: The object alone, where it lies on the grid.
        cells: Its (row, column) pairs, in reading order. `size` is their number.
        top: Its first row, and `bottom` its last. `left` and `right` are its columns.
        height: That of its box, like `width`.

    Example:
        >>> hook = gridmcmc.SceneObject(gridmcmc.read_images("000/011/010")[0])
        >>> hook.size, hook.top, hook.width, np.asarray(hook).tolist()
        (3, 1, 2, [[1, 1], [1, 0]])
    """

    image: Image

    @cached_property
    def cells(self) -> tuple[tuple[int, int], ...]:
        """Its (row, column) pairs."""
        bits, stride = self.image.bits, self.image.grid.stride
        return tuple(divmod(at, stride) for at in range(bits.bit_length()) if bits >> at & 1)

    size = property(lambda self: self.image.bits.bit_count())
    top = property(lambda self: self.cells[0][0])
    bottom = property(lambda self: self.cells[-1][0])
    left = property(lambda self: min(column for _, column in self.cells))
    right = property(lambda self: max(column for _, column in self.cells))
    height = property(lambda self: self.bottom - self.top + 1)
    width = property(lambda self: self.right - self.left + 1)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        box = np.zeros((self.height, self.width), dtype or int)
        box[tuple((np.array(self.cells) - (self.top, self.left)).T)] = 1
        return box

    def __repr__(self) -> str:
        return f"<SceneObject {self.image}>"


def checked_primitives(given: Any) -> dict[str, Callable[..., Any]]:
    """By name, from a dictionary, a list of functions, or one."""
    if not isinstance(given, Mapping):
        functions = given if isinstance(given, list | tuple) else [given]
        given = {getattr(f, "__name__", "").replace("_", " ").strip(): f for f in functions}
        if (
            len(given) < len(functions)
            or not all(map(callable, functions))
            or {"", "<lambda>"} & given.keys()
        ):
            raise InputError(
                "each primitive must be a function with a name of its own. Write them with def, or "
                'give a dictionary, as in {"is spiky": lambda x: ...}.'
            )
    if len(given) > MOST_PRIMITIVES:
        raise InputError(f"there are {len(given)} primitives. Give up to {MOST_PRIMITIVES}.")
    for name, function in given.items():
        with located(f"the primitive {brief(name)}"):
            if not isinstance(name, str) or not name.strip() or _arity(function) not in (1, 2):
                raise InputError("it must have a name, and be a function of one object or of two.")
    return {plain_name(name): function for name, function in given.items()}


def checked_background(function: Any) -> Any:
    if function is not None and _arity(function) != 1:
        raise InputError(
            f"background is {brief(function)}. Give a function that takes the list of an image's "
            "objects, and returns a weight of 0 or more."
        )
    return function


def own_words(primitives: Primitives, grid: Grid) -> OwnWords:
    """A function of one object is a test if it gives True or False for a dot, or else a measure."""
    found = OwnWords([], [], [])
    for name, function in primitives.items():
        words = name.replace("{", "{{").replace("}", "}}")
        claim = words if name.startswith(("is ", "has ")) else f"is {words}"
        ask = _asking(f"the primitive {brief(name)}", function, grid)
        word = Word(claim, _WEIGHT, f"own {name}")
        if _arity(function) == 2:
            found.relations.append(
                word._replace(text=f"{claim} {{}}", use=Use.RELATION, own=_for_core(ask, 2, _truth))
            )
        elif isinstance(ask(lambda answer: answer, 1), bool | np.bool_):
            found.tests.append(word._replace(text=claim.format(), own=_for_core(ask, 1, _truth)))
        else:
            word = word._replace(own=_for_core(ask, 1, _measure))
            found.measures.append(word._replace(text=f"has {words} {{}}", use=Use.VALUES))
            found.relations.append(
                word._replace(text=f"has the same {words} as {{}}", use=Use.SAME)
            )
            found.relations.append(
                word._replace(text=f"has more {words} than {{}}", use=Use.GREATER)
            )
    return found


def own_weight(background: Callable[..., Any], grid: Grid) -> Callable[[int], float]:
    ask = _asking("the background", lambda *objects: background(list(objects)), grid)

    def weight(answer: Any) -> float:
        return real_number(
            "its weight", int(answer) if isinstance(answer, bool | np.bool_) else answer, 0, 1e100
        )

    objects_of = _core.scene_models[grid.stride].objects_of
    return lru_cache(_MOST_REMEMBERED)(lambda bits: ask(weight, *objects_of(bits)))


def _arity(function: Any) -> int | None:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    return sum(p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD for p in parameters)


def _truth(answer: Any) -> int:
    if not isinstance(answer, int | np.integer | np.bool_) or answer not in (0, 1):
        raise InputError(
            f"it returned {brief(answer)}, but a property or a relation must be True or False."
        )
    return int(answer)


def _measure(answer: Any) -> int:
    if answer is None:
        raise InputError("it returned None, and not True, False or a whole number.")
    return whole_number("a measure", answer, 0, 2**63)


def _asking(place: str, function: Callable[..., Any], grid: Grid) -> Callable[..., Any]:
    """Calls the function on the objects with this ink, and `read` on its answer."""
    make = lru_cache(_MOST_REMEMBERED // 8)(lambda bits: SceneObject(Image(grid, bits)))

    def ask(read: Callable[[Any], Any], *inks: int) -> Any:
        objects = [*map(make, inks)]
        try:
            return read(function(*objects))
        except Exception as error:
            shown = " and ".join(str(each.image) for each in objects) or "no object"
            cause = (
                str(error)
                if isinstance(error, InputError)
                else f"it raised {type(error).__name__}: {str(error).rstrip('.')}."
            )
            raise InputError(
                f"{place}, given {shown}: {cause} Make it answer for any objects."
            ) from error

    return ask


def _for_core(
    ask: Callable[..., Any], arity: int, read: Callable[[Any], int]
) -> Callable[[list[int]], list[int]]:
    answer = lru_cache(_MOST_REMEMBERED)(lambda *inks: int(ask(read, *inks)))
    return lambda inks: [*itertools.starmap(answer, zip(*[iter(inks)] * arity, strict=True))]
