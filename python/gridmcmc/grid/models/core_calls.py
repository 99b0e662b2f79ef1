"""What every built-in model needs to call the core."""

import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Generic, TypeVar

from gridmcmc.errors import InputError
from gridmcmc.grid.images.image import Image

Built = TypeVar("Built")


class Kept(Generic[Built]):
    """A model's tables, which are built on first use and kept for the last few grids."""

    def __init__(self) -> None:
        self._building = threading.Lock()
        self.slots: Callable[[Hashable], list[Built]] = lru_cache(maxsize=4)(lambda key: [])

    def get(self, key: Hashable, build: Callable[[], Built]) -> Built:
        with self._building:
            if not (slot := self.slots(key)):
                slot.append(build())
            return slot[0]


@contextmanager
def core_errors() -> Iterator[None]:
    """The core words its own refusals; they reach the user as any other bad input."""
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{error}.") from None


def observed(images: Iterable[Image]) -> list[tuple[int, int]]:
    """Images as the core takes them: the ink, and the hidden cells."""
    return [(image.bits, image.hidden) for image in images]
