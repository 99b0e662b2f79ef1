"""Lets a benchmark report rates and other figures, which are listed after the timings."""

import pytest

_FIGURES = []


@pytest.fixture
def report(request, benchmark):
    def add(name, value):
        benchmark.extra_info[name] = value
        _FIGURES.append((request.node.name, name, value))

    return add


def pytest_terminal_summary(terminalreporter):
    if _FIGURES:
        terminalreporter.section("figures")
    for test, name, value in _FIGURES:
        shown = f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
        terminalreporter.write_line(f"{test:<52}{shown:>14}  {name}")


@pytest.hookimpl(tryfirst=True)
def pytest_xdist_auto_num_workers(config):
    """Benchmarks have the machine to themselves."""
    return 0 if config.getoption("benchmark_only") else None
