"""Optional dependencies, and what to say when one is missing."""

import importlib.util

from gridmcmc.errors import InputError


def require_torch() -> None:
    """Call before importing any module that imports torch."""
    if importlib.util.find_spec("torch") is None:
        raise InputError('this needs PyTorch. In the gridmcmc folder, run: pip install ".[neural]"')
