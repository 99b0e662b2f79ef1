"""Optional dependencies, and what to say when one is missing."""

import importlib.util
from collections.abc import Iterator
from contextlib import contextmanager

from gridmcmc.errors import InputError


def require_torch() -> None:
    """Call before importing any module that imports torch."""
    if importlib.util.find_spec("torch") is None:
        raise InputError('this needs PyTorch. In the gridmcmc folder, run: pip install ".[neural]"')


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """Torch's sums round differently on each number of threads, and so would the weights."""
    require_torch()
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
