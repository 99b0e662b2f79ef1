import os
import signal
import sys

import pytest
from hypothesis import settings

from gridmcmc import _core

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.register_profile("thorough", deadline=None, max_examples=2000, database=None)
settings.load_profile("seeded")

# A shell starts background jobs with Ctrl-C ignored, and the tests of it would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


class SkipWithoutTorch:
    """The last place that Python looks for a module. Intel Macs have no recent torch."""

    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == "torch":
            pytest.skip("needs torch", allow_module_level=True)


sys.meta_path.append(SkipWithoutTorch)


def pytest_runtest_setup(item):
    if item.get_closest_marker("posix") and os.name != "posix":
        pytest.skip("needs POSIX signals or files")


@pytest.fixture(params=_core.simd_paths())
def simd_path(request, monkeypatch):
    """Runs a test on each path that this CPU has."""
    monkeypatch.setenv("GRIDMCMC_SIMD", request.param)
    assert _core.chosen_simd_path() == request.param
    return request.param
