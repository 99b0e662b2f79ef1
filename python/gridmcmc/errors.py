"""How the package reports bad input, changes of course and interruptions."""

import difflib
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from typing import Any


class InputError(ValueError):
    """Input that cannot be used. The message names the place, the cause and the fix.

    Example:
        >>> try:
        ...     gridmcmc.load_model("chunks")
        ... except gridmcmc.InputError as error:
        ...     print(error)
        model is 'chunks'. Did you mean chunk? ...
    """


class Notice(UserWarning):
    """Something about a result that its user should know, such as a fallback to noise.

    Example:
        >>> import warnings
        >>> with warnings.catch_warnings(action="ignore", category=gridmcmc.Notice):
        ...     gridmcmc.complete("10/01", model="pixel").notices
        ('No cell is hidden. Mark such cells with ?.',)
    """


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped long work.

    Attributes:
        partial: The result as far as it had come.

    Example:
        >>> def press_ctrl_c(task, done, total):
        ...     raise KeyboardInterrupt
        >>> try:
        ...     gridmcmc.batch({"bar": "11/00"}, progress=press_ctrl_c)
        ... except gridmcmc.Interrupted as stop:
        ...     stop.partial.problems
        1
    """

    def __init__(self, partial: Any) -> None:
        super().__init__("interrupted; this exception's .partial holds the result so far")
        self.partial = partial


def notify(message: str) -> str:
    """Issue a Notice, and return its text for the result to keep."""
    warnings.warn(message, Notice, stacklevel=3)
    return message


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` before the message of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        name = place if isinstance(place, str | PathLike) else brief(place)
        raise InputError(f"{name}: {error}") from None


def with_caret(message: str, text: str, start: int, length: int = 1) -> str:
    """The message, then the text with carets under the place."""
    first = max(0, start - 60)
    shown = "".join(c if c.isprintable() else " " for c in text[first : start + 60])
    return f"{message}\n  {shown}\n  {' ' * (start - first)}{'^' * min(max(length, 1), 60)}"


def brief(value: object) -> str:
    """A value's repr, short enough for a message."""
    try:
        text = repr(value)
    except (ValueError, RecursionError):  # thousands of digits, or of brackets
        text = f"a huge {type(value).__name__}"
    return text if len(text) <= 60 else text[:57] + "..."


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about a word that is not among the choices."""
    choices = list(choices)
    close = difflib.get_close_matches(word, choices, n=1)
    return (f"Did you mean {close[0]}? " if close else "") + f"Use one of: {', '.join(choices)}."
