"""Every public name says what it takes and gives, and has an example that runs.

A class that only holds a result needs no example, since the function that returns it has one.
"""

import dataclasses
import doctest
import inspect
import re

import numpy as np
import pytest

import gridmcmc

PUBLIC = {
    f"{module.__name__}.{name}": (module, name)
    for module in (gridmcmc, gridmcmc.number, gridmcmc.rules)
    for name in module.__all__
    if name not in ("number", "rules") and not name.isupper()  # modules and constants
}


MADE_BY_USERS = re.compile(
    r"(Chunk|Figure|Number|Patch|Pixel|Program)?Model|Mixture|Choices?|Grammar|Images?|Parameter"
    r"|(Shape)?Family|Stimuli|TrialSet|HypothesisSpace|Intervals|Language|Learner"
)


def needs_example(value):
    return inspect.isfunction(value) or bool(MADE_BY_USERS.fullmatch(value.__name__))


def section(text, *titles):
    return "".join(re.findall(rf"^(?:{'|'.join(titles)}):\n((?:    .*\n|\n)+)", text + "\n", re.M))


def public(names):
    return [name for name in names if not name.startswith("_")]


def omissions(value):
    """What a function's or class's docstring lacks. An inherited docstring does not count."""
    text = inspect.cleandoc(value.__doc__ or "")
    listed = section(text, "Args", "Attributes")
    entries = re.findall(r"^    \**(\w+):", listed, re.M)
    if needs_example(value) and ">>>" not in section(text, "Example"):
        yield "an example"
    if inspect.isfunction(value):
        parameters = inspect.signature(value).parameters
        yield from (f"the argument {name}" for name in parameters if name not in entries)
        yield from (f"no argument {name}" for name in entries if name not in parameters)
        if value.__annotations__.get("return", ...) is not None and not section(text, "Returns"):
            yield "what it returns"
        return
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
    elif inspect.isfunction(maker := vars(value).get("__init__")):
        names = list(inspect.signature(maker).parameters)[1:]
    else:
        names = getattr(value, "_fields", [])
    # Attributes of one kind may share an entry.
    described = [*entries, *re.findall(r"`(\w+)`", listed)]
    yield from (f"the attribute {name}" for name in public(names) if name not in described)
    for name in public(vars(value)):
        member = getattr(value, name)
        if inspect.isroutine(member) and not inspect.getdoc(member):
            yield f"a docstring for {name}"


@pytest.mark.parametrize("name", PUBLIC)
def test_the_docstring_is_whole(name):
    assert list(omissions(getattr(*PUBLIC[name]))) == []


def test_omissions_are_found():
    def function(kept, added) -> int:
        """Summary.

        Args:
            kept: This one.
            removed: That one.
        """

    @dataclasses.dataclass
    class Grammar:
        value: int

        def plot(self): ...

    assert list(omissions(function)) == [
        *["an example", "the argument added", "no argument removed", "what it returns"]
    ]
    assert list(omissions(Grammar)) == ["an example", "the attribute value", "a docstring for plot"]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::gridmcmc.Notice")
@pytest.mark.parametrize("name", [n for n in PUBLIC if ">>>" in getattr(*PUBLIC[n]).__doc__])
def test_examples_run(name, tmp_path, monkeypatch):
    if "reproduc" in name.lower():
        pytest.skip("a whole paper takes minutes; the reproductions' own tests run smaller ones")
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    names = {"gridmcmc": gridmcmc, "np": np}
    for test in doctest.DocTestFinder().find(getattr(*PUBLIC[name]), name, globs=names):
        runner.run(test)
    assert runner.tries > 0
    assert runner.failures == 0
