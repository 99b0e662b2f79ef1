"""The examples in the docstrings of the public names, each run in a folder of its own."""

import doctest

import numpy as np
import pytest

import gridmcmc

PUBLIC = {
    f"{module.__name__}.{name}": (module, name)
    for module in (gridmcmc, gridmcmc.number)
    for name in module.__all__
    if name != "number"
}


@pytest.mark.filterwarnings("ignore::gridmcmc.Notice")
@pytest.mark.parametrize("name", PUBLIC)
def test_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    names = {"gridmcmc": gridmcmc, "np": np}
    for test in doctest.DocTestFinder().find(getattr(*PUBLIC[name]), name, globs=names):
        runner.run(test)
    assert runner.failures == 0
