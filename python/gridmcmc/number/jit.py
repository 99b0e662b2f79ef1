"""How kernels are compiled.

Kernels are serial and release the GIL, and callers spread them over threads: Numba's own
parallel mode resets torch's thread count and dies in a forked child. A kernel calls only kernels of
its own file, because Numba's cache does not notice a change in another.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    try:
        return cast(_Function, numba.njit(cache=True, nogil=True)(function))
    except RuntimeError:  # no folder is writable, so it is compiled on every run
        return cast(_Function, numba.njit(nogil=True)(function))
