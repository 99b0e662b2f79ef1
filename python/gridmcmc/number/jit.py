"""How kernels are compiled.

Kernels are serial and release the GIL, and callers spread them over threads: Numba's own
parallel mode resets torch's thread count and dies in a forked child. A kernel calls only kernels of
its own file, because Numba's cache does not notice a change in another. Kernels copy arrays in
loops, since assigning to a slice takes seconds to compile.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numba

from gridmcmc.number.background import in_background

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """For a kernel that only other kernels call."""
    try:
        return cast(_Function, numba.njit(cache=True, nogil=True)(function))
    except RuntimeError:  # no folder is writable, so it is compiled on every run
        return cast(_Function, numba.njit(nogil=True)(function))


def entry_kernel(function: _Function) -> _Function:
    """For a kernel that Python calls.

    Its first call compiles in the background. LLVM would keep Ctrl-C waiting, and then lose it in
    one of its callbacks.
    """
    compiled: Any = kernel(function)

    @wraps(function)
    def call(*arguments: Any) -> Any:
        if compiled.signatures:
            return compiled(*arguments)
        return in_background(compiled, *arguments).result()

    return cast(_Function, call)
