"""The shape that docs/architecture.md describes."""

import ast
import re
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import gridmcmc
from gridmcmc import _core
from support import TESTS

ROOT = TESTS.parent
PYTHON_LAYERS = {
    "gridmcmc.": "_core errors options extras files stats rules grid number study reproduce cli "
    "sample __main__",
    "gridmcmc.grid.": "images models posteriors networks trials fitting batch",
    "gridmcmc.number.": "background jit lists columns set_files hypotheses models fitting networks",
    "gridmcmc.study.": "design experiment readers comparison report",
}
CPP_LAYERS = [
    "support",
    "bitmap",
    "program",
    "models",
    "shapes",
    "figure",
    "rules",
    "scene",
    "exact",
    "search",
    "inference",
    "bindings",
]


def import_graph(package):
    """For each module, the package's modules that it imports anywhere, also inside functions.

    A name that is imported from a package counts as the module that its stub takes it from.
    """
    paths = {}
    for path in [*package.rglob("*.py"), *package.rglob("_core.pyi")]:
        parts = path.relative_to(package.parent).with_suffix("").parts
        paths[".".join(parts).removesuffix(".__init__")] = path

    def imported(path):
        folder = path.relative_to(package.parent).parts[:-1]
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from ((alias.name, "") for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                above = folder[: len(folder) + 1 - node.level] if node.level else ()
                source = ".".join(filter(None, [*above, node.module]))
                yield from ((source, alias.name) for alias in node.names)

    lazy = {
        f"{module}.{name}": source
        for module, path in paths.items()
        if path.name == "__init__.py" and path.with_suffix(".pyi").exists()
        for source, name in imported(path.with_suffix(".pyi"))
    }

    def home(source, name):
        whole = f"{source}.{name}"
        return whole if whole in paths else lazy.get(whole, source)

    return {
        module: {home(*pair) for pair in imported(path)} & set(paths)
        for module, path in paths.items()
    }


def circle_in(graph):
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return []


@pytest.fixture(scope="module")
def graph():
    return import_graph(ROOT / "python" / "gridmcmc")


@pytest.mark.parametrize("package", PYTHON_LAYERS)
def test_python_imports_point_one_way(graph, package):
    def layer(module):
        return PYTHON_LAYERS[package].split().index(module.removeprefix(package).partition(".")[0])

    pairs = [
        (a, b) for a in graph for b in graph[a] if a.startswith(package) and b.startswith(package)
    ]
    assert any(layer(a) > layer(b) for a, b in pairs)
    assert [(a, b) for a, b in pairs if layer(a) < layer(b)] == []


@pytest.mark.parametrize(
    ("users", "used"),
    [
        (r"number\..*", r"grid\..*"),
        (r"grid\.models\.(figure|patch|pixel).*", r".*\.program\.(?!grammar).*"),
    ],
)
def test_siblings_do_not_borrow_from_each_other(graph, users, used):
    """The patch model has the prior over lengths of a grammar, so it may import that."""

    def named(pattern, modules):
        return [module for module in modules if re.fullmatch(rf"gridmcmc\.{pattern}", module)]

    assert named(users, graph) and named(used, graph)
    assert [(a, b) for a in named(users, graph) for b in named(used, graph[a])] == []


def test_no_import_goes_in_a_circle(graph):
    assert circle_in(graph) == []


@pytest.mark.parametrize(
    "line",
    [
        "from toy.a import f",
        "from toy import a",
        "import toy.a",
        "from .a import f",
        "from toy import f",
    ],
)
def test_a_circle_inside_a_function_is_seen(tmp_path, line):
    package = tmp_path / "toy"
    package.mkdir()
    files = {"__init__.py": "", "__init__.pyi": "from .a import f", "a.py": "from toy.b import g"}
    for name, text in {**files, "b.py": f"def g():\n    {line}"}.items():
        (package / name).write_text(text)
    assert set(circle_in(import_graph(package))) == {"toy.a", "toy.b"}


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


@pytest.mark.parametrize(
    "module", [gridmcmc, gridmcmc.number, gridmcmc.rules], ids=lambda m: m.__name__
)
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
        for name in vars(owner):
            value = getattr(owner, name)
            if isinstance(value, type):
                yield from bound(value)
            elif (value.__doc__ or "").startswith(f"{name}("):
                yield name, re.findall(r"(\w+): ", value.__doc__)

    stub = ast.parse((Path(gridmcmc.__file__).parent / "_core.pyi").read_text())
    assert sorted(stubbed(stub.body)) == sorted(bound(_core))
    assert (Path(gridmcmc.__file__).parent / "py.typed").exists()
