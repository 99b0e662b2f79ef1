"""The shape that docs/architecture.md describes."""

import ast
import re
from pathlib import Path

import pytest

import gridmcmc
from gridmcmc import _core
from support import TESTS

ROOT = TESTS.parent
PYTHON_LAYERS = [
    *["_core", "errors", "options", "extras", "estimates", "files"],
    *["grid", "number", "study", "reproduce", "cli", "sample", "__main__"],
]
CPP_LAYERS = [
    "support",
    "bitmap",
    "program",
    "models",
    "figure",
    "exact",
    "search",
    "inference",
    "bindings",
]


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for package, _, rest in (name.partition(".") for name in names):
            if package == "gridmcmc" and rest != "__version__":
                yield rest.partition(".")[0]


def test_python_imports_point_one_way():
    package = ROOT / "python" / "gridmcmc"
    pairs = {
        (path.relative_to(package).parts[0].removesuffix(".py"), layer)
        for path in package.rglob("*.py")
        for layer in imported_layers(path)
    }
    assert ("cli", "grid") in pairs
    assert [p for p in pairs if PYTHON_LAYERS.index(p[0]) < PYTHON_LAYERS.index(p[1])] == []


def test_cpp_includes_point_one_way_and_only_the_bindings_know_python():
    sources = {path: path.read_text() for path in (ROOT / "cpp").rglob("*.?pp")}
    pairs = {
        (path.parent.name, layer)
        for path, text in sources.items()
        for layer in re.findall(r'#include "(\w+)/', text)
    }
    assert ("bindings", "exact") in pairs
    assert [p for p in pairs if CPP_LAYERS.index(p[0]) < CPP_LAYERS.index(p[1])] == []
    assert {path.parent.name for path, text in sources.items() if "pybind11" in text} == {
        "bindings"
    }


@pytest.mark.parametrize("module", [gridmcmc, gridmcmc.number], ids=lambda m: m.__name__)
def test_every_public_name_is_documented(module):
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    assert [name for name in module.__all__ if not re.search(rf"[.`]{name}\b", manual)] == []
    assert [name for name in module.__all__ if not getattr(module, name).__doc__] == []


def test_the_stub_has_the_functions_and_arguments_of_the_core():
    def stubbed(body):
        for node in body:
            if isinstance(node, ast.ClassDef):
                yield from stubbed(node.body)
            elif isinstance(node, ast.FunctionDef):
                yield node.name, [argument.arg for argument in node.args.args]

    def bound(owner):
        for name, value in vars(owner).items():
            if isinstance(value, type):
                yield from bound(value)
            elif (value.__doc__ or "").startswith(f"{name}("):
                yield name, re.findall(r"(\w+): ", value.__doc__)

    stub = ast.parse((Path(gridmcmc.__file__).parent / "_core.pyi").read_text())
    assert sorted(stubbed(stub.body)) == sorted(bound(_core))
    assert (Path(gridmcmc.__file__).parent / "py.typed").exists()
