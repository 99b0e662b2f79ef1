"""A grammar on one grid: the core's view of it, and programs to and from text."""

import re

from gridmcmc import _core
from gridmcmc.errors import InputError, brief, suggest, with_caret
from gridmcmc.grid.images.image import Grid
from gridmcmc.grid.models.core_calls import core_errors
from gridmcmc.grid.models.large_grids import refuse_large
from gridmcmc.grid.models.program.grammar import BEGIN, Grammar
from gridmcmc.grid.models.stamps import stamp_bits

_ACTION = re.compile(r"([A-Za-z]+)\s*(?:\(([^()]*)\))?")
_ARROW = re.compile(r"\s*(?:-+>|=>|→|⟶|;|,)?\s*")
_TIMES = re.compile(r"(\d+|any)\s*[x×*]\s*(\d+|any)")


class Language:
    """In the core a program is an int, with one byte for each action."""

    def __init__(self, grammar: Grammar, grid: Grid) -> None:
        refuse_large(grid, "the program model")
        self.grammar = grammar
        self.grid = grid
        with core_errors():
            self.core = _core.Grammar(
                *grid,
                successors=dict(grammar.successors),
                last=grammar.last,
                sizes=dict(grammar.sizes),
                directions=grammar.directions,
                length_weights=grammar._weights_by_length(),
                stamps={name: stamp_bits(picture) for name, picture in grammar.stamps.items()},
                direction_weights=dict(grammar.direction_weights),
                size_weights={**grammar.size_weights, "STAMP": grammar.stamp_weights},
            )
        self._texts = self.core.action_texts()
        self._codes: dict[str, dict[tuple[str, ...], int]] = {}
        for code, text in enumerate(self._texts[1:], 1):
            name, _, values = text.removesuffix(")").partition("(")
            self._codes.setdefault(name, {})[tuple(values.split(",")) if values else ()] = code

    def _actions(self, program: int) -> list[str]:
        return [self._texts[code] for code in int(program).to_bytes(8, "little") if code]

    def text(self, program: int) -> str:
        return " -> ".join(self._actions(program))

    def template(self, program: int) -> str:
        return " ".join(action.partition("(")[0] for action in self._actions(program))

    def parse(self, text: str) -> int:
        """Read a program as this package or the paper prints it, in any letter case."""
        if not isinstance(text, str) or not text.strip():
            raise InputError(f"the program is {brief(text)}. Give one such as GROW(dr,3).")
        text = text.strip()
        codes: list[int] = []
        previous, position = BEGIN, 0
        while position < len(text):
            action = _ACTION.match(text, position)
            if not action:
                message = "an action such as GROW(dr,3) should begin here. Join actions with ->."
                raise InputError(with_caret(message, text, position))
            codes.append(self._code(action))
            name = action[1].upper()
            if len(codes) > self.grammar.max_length:
                raise _at(action, f"programs have at most {self.grammar.max_length} actions.")
            if name not in (allowed := self.grammar.successors.get(previous, {})):
                place = "begin a program" if previous == BEGIN else f"follow {previous}"
                raise _at(action, f"{name} cannot {place}. These can: {', '.join(allowed)}.")
            previous, position = name, _end_of_arrow(text, action.end())
            if position == len(text) and name not in self.grammar.last:
                last = ", ".join(self.grammar.last)
                raise _at(action, f"{name} cannot end a program. These can: {last}.")
        return int.from_bytes(bytes(codes), "little")

    def _code(self, action: re.Match[str]) -> int:
        name = action[1].upper()
        if name not in self._codes:
            raise _at(action, f"there is no such action. {suggest(name[:20], self._codes)}", 1)
        codes = self._codes[name]
        example = next(iter(codes))
        pieces = action[2].split(",") if action[2] and action[2].strip() else []
        if len(pieces) != len(example):
            shown = self._texts[codes[example]]
            raise _at(action, f"{name} takes {len(example)} value(s), as in {shown}.")
        values: list[str] = []
        start = action.start(2)
        for index, piece in enumerate(pieces):
            options = [key[index] for key in codes if list(key[:index]) == values]
            values.append(_normal_value(piece, is_square=bool(_TIMES.fullmatch(example[index]))))
            if values[-1] not in options:
                message = (
                    f"{name} cannot take {brief(piece.strip())} here, on a {self.grid} grid. "
                    f"Use one of: {', '.join(dict.fromkeys(options))}."
                )
                raise InputError(with_caret(message, action.string, start, len(piece)))
            start += len(piece) + 1
        return codes[tuple(values)]


def _normal_value(piece: str, is_square: bool) -> str:
    value = piece.strip().lower()
    if sides := _TIMES.fullmatch(value):
        return "any" if sides[1] == sides[2] == "any" else f"{sides[1]}x{sides[2]}"
    return f"{value}x{value}" if is_square and value.isdigit() else value


def _end_of_arrow(text: str, position: int) -> int:
    arrow = _ARROW.match(text, position)
    assert arrow is not None  # the pattern also matches nothing
    if arrow[0].strip() and arrow.end() == len(text):
        raise InputError(with_caret("an action should follow this arrow.", text, len(text)))
    return arrow.end()


def _at(action: re.Match[str], message: str, group: int = 0) -> InputError:
    return InputError(with_caret(message, action.string, action.start(group), len(action[group])))
