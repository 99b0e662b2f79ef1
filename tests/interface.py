"""Describes what is public, as flat facts that two versions can be compared by.

Run as a script under a released version, it prints that version's fixture.
"""

import argparse
import contextlib
import inspect
import io
import itertools
import json
import shlex
import tempfile
import typing
from pathlib import Path

import gridmcmc
from gridmcmc.cli import main

_EXAMPLES = "--examples 110/000/000 000/000/011"
_STUDY = "--trials trials.json"
_STIMULI = """concept,image
bar,110/000/000\nbar,000/110/000\nbar,000/000/110\nbar,011/000/000
dot,100/000/000\ndot,000/100/000\ndot,000/000/100\ndot,010/000/000
post,100/100/000\npost,010/010/000\npost,001/001/000\npost,000/100/100
"""
_SETS = ["2 4", "3 6", "5 10", "1 2", "7 8", "4 8"]
_COUNTS = "set,target,yes,no\n" + "".join(
    f"{shown},{target},{target % 3},2\n" for shown in _SETS for target in range(1, 11)
)
_NETWORK = "train --model pixel --grid 2"
COMMANDS = [
    f"sample {_EXAMPLES} --noise 0.01",
    f"sample {_EXAMPLES} --method exact",
    f"score --program GROW(r,2) {_EXAMPLES}",
    "draw GROW(r,2)",
    f"classify {_EXAMPLES} --queries 011/000/000 100/100/000 --model chunk",
    "batch stimuli.csv --model chunk --out batch.csv",
    "trials --stimuli stimuli.csv --ways 3 --out trials.json",
    "trials --stimuli stimuli.csv --ways 3 --rank",
    f"classify {_STUDY} --model chunk",
    f"experiment grid {_STUDY} --out grid",
    "experiment number --out number",
    f"simulate {_STUDY} --model patch --out simulated.csv",
    f"simulate {_STUDY} --recovery --models patch pixel --participants 4 --studies 2",
    f"responses simulated.csv {_STUDY}",
    f"compare simulated.csv {_STUDY} --models patch pixel --resamples 100 --out report",
    "number predict 16 8",
    "number predict --sets sets.txt",
    "number evaluate counts.csv --n 10 --folds 2 --model mixture",
    "number fit counts.csv --n 10 --folds 2 --out fitted.safetensors",
    "number train --architecture slots --steps 1 --out attention.safetensors",
    "number explain 16 8 --model attention.safetensors",
    f"{_NETWORK} --steps 1 --out pixel.safetensors",
    f"{_NETWORK} --gap --trials 2 --network pixel.safetensors",
    f"sample {_EXAMPLES} --model all",
    f"complete 1?0/000/000 {_EXAMPLES} --model figure --draws 1",
    "fit stimuli.csv --model pixel patch --by concept --folds 2",
]


def python_names():
    """Each public name and each attribute of a result, with its parameters if it has any."""
    facts = {}
    values = {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in (gridmcmc, gridmcmc.number)
        for name in module.__all__
    }
    for path, value in values.items():
        _add_value(path, value, facts)
        if inspect.isclass(value) and not issubclass(value, BaseException):
            facts[path] = _parameters(value)
            _add_members(path, value, facts, ())
    return facts


def _add_value(path, value, facts, within=()):
    facts[path] = []
    if inspect.isfunction(value) or inspect.ismethod(value):
        facts[path] = _parameters(value)
        _add_types(f"{path}()", value.__annotations__.get("return"), facts, within)


def _add_types(path, annotation, facts, within):
    """A result is named by the way to reach it, and may be of any subclass of its annotation."""
    if isinstance(annotation, typing.TypeVar):  # the models of a Fit, as `gridmcmc.fit` gives it
        [annotation] = typing.get_args(gridmcmc.fit.__annotations__["return"])
    if (generic := typing.get_origin(annotation)) and _is_ours(generic):
        annotation = generic
    for part in typing.get_args(annotation):
        _add_types(path, part, facts, within)
    if inspect.isclass(annotation) and _is_ours(annotation) and annotation not in within:
        _add_members(path, annotation, facts, within)
        items = [*map(typing.get_args, getattr(annotation, "__orig_bases__", ()))]
        for kind in [*itertools.chain(*items), *annotation.__subclasses__()]:
            _add_types(path, kind, facts, (*within, annotation))


def _add_members(path, kind, facts, within):
    for owner in filter(_is_ours, kind.__mro__):
        annotations = inspect.get_annotations(owner)
        for name in [*vars(owner), *annotations]:
            if not name.startswith("_") and f"{path}.{name}" not in facts:
                _add_value(f"{path}.{name}", getattr(kind, name, None), facts, (*within, kind))
                _add_types(f"{path}.{name}", annotations.get(name), facts, (*within, kind))


def _is_ours(kind):
    return kind.__module__.startswith("gridmcmc.")


def _parameters(function):
    return [
        [entry.name, entry.kind.name, None if entry.default is entry.empty else repr(entry.default)]
        for entry in inspect.signature(function).parameters.values()
        if entry.name != "self" and not entry.name.startswith("_")
    ]


def command_flags(words=()):
    """Each command's flags, and its positional arguments by their place."""
    parser = main._parser(words)
    for word in words:
        parser = _subcommands(parser)[word]
    facts, places = {}, iter(range(100))
    for action in parser._actions:
        if not isinstance(action, argparse._SubParsersAction):
            for name in action.option_strings or [f"argument {next(places)}"]:
                facts[" ".join([*words, name])] = {
                    "values": action.nargs,
                    "required": action.required,
                    "default": repr(action.default),
                    "choices": action.choices and list(action.choices),
                }
    for name in _subcommands(parser):
        facts |= command_flags((*words, name))
    return facts


def _subcommands(parser):
    found = [a.choices for a in parser._actions if isinstance(a, argparse._SubParsersAction)]
    return found[0] if found else {}


def json_keys():
    """The paths of the keys that each of `COMMANDS` prints."""
    keys = {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("stimuli.csv").write_text(_STIMULI)
        Path("counts.csv").write_text(_COUNTS)
        Path("sets.txt").write_text("\n".join(_SETS))
        for command in COMMANDS:
            with contextlib.redirect_stdout(io.StringIO()) as output:
                code = main.main([*shlex.split(command), "--json"])
            assert code == 0, command
            keys[command] = sorted(set(_paths(json.loads(output.getvalue()))))
    return keys


def _paths(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from _paths(item, path)
    elif isinstance(value, dict) and path != ".templates":  # whose keys are results
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from _paths(item, f"{path}.{key}")


if __name__ == "__main__":
    parts = {"python": python_names(), "flags": command_flags(), "json": json_keys()}
    for part, facts in parts.items():
        for name, fact in facts.items():
            print(json.dumps([part, name, fact]))
