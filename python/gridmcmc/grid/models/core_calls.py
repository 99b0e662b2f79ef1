"""What every built-in model needs to call the core."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from gridmcmc.errors import InputError
from gridmcmc.grid.images.image import Image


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
