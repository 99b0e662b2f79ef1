"""Flags that several commands share."""

import argparse
import re
from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from gridmcmc.errors import InputError
from gridmcmc.files.naming import IGNORE
from gridmcmc.grid.images.image import Grid, Images
from gridmcmc.grid.images.reading.sources import INKS, read_images
from gridmcmc.grid.models.catalogue import NAMED
from gridmcmc.grid.models.settings import AUTO

MODEL_HELP = f"{', '.join(NAMED)}, or a .toml file"
MODELS_HELP = f"each is {MODEL_HELP}, and may have a label, as in short=short.toml"


def add_images(parser: ArgumentParser, flag: str, what: str, required: bool = True) -> None:
    parser.add_argument(
        flag,
        nargs="+",
        action="extend",
        required=required,
        metavar="IMAGE_OR_FILE",
        help=f"{what}: rows of 0 and 1 joined by /, as in 010/111/010, or files of "
        "text, CSV, .xlsx, JSON, .npy or pictures (quote an image that begins with #)",
    )


def add_non_members(parser: ArgumentParser) -> None:
    add_images(parser, "--not", "images that do not show the concept", required=False)


def non_members(arguments: argparse.Namespace, grid: Grid) -> Images | None:
    options: dict[str, Any] = image_reading(arguments) | {"grid": grid, "noun": "non-member"}
    return read_images(given, **options) if (given := getattr(arguments, "not")) else None


def add_columns(parser: argparse._ActionsContainer, example: str) -> None:
    parser.add_argument(
        "--column",
        type=_role_and_name,
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help=f"another name of a table's column, such as {example}; ignore=NAME passes one over. "
        "May be repeated",
    )


def columns(arguments: argparse.Namespace) -> dict[str, Any]:
    """What --column says, as functions take it."""
    found: dict[str, Any] = {}
    for role, name in arguments.column:
        if role == IGNORE:
            found.setdefault(role, []).append(name)
        elif found.setdefault(role, name) != name:
            raise InputError("--column gives one role two names. Give each role one.")
    return found


def add_counted_from(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--counted-from",
        type=int,
        choices=(0, 1),
        help="the number of the first query (default: 0, but only in a column named choice)",
    )


def image_reading(arguments: argparse.Namespace) -> dict[str, Any]:
    """The options of `read_images`."""
    return {"grid": arguments.grid, "ink": arguments.ink, "columns": columns(arguments)}


def add_image_reading(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading images")
    group.add_argument(
        "--ink", choices=INKS, type=str.lower, help="in a picture, the ink's shade (default: dark)"
    )
    group.add_argument(
        "--grid",
        type=_grid,
        metavar="RxC",
        help="rows and columns, where a file does not show them",
    )
    add_columns(group, "examples=shown")


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model", default="program", metavar="M", help=f"{MODEL_HELP} (default: program)"
    )


def add_grammar(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--grammar", metavar="FILE", help="a TOML file with another grammar for the program model"
    )


def add_grid(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--grid", type=_grid, default=(5, 5), metavar="RxC", help="rows and columns (default: 5x5)"
    )


def add_noise(parser: ArgumentParser, default: float | None, described: str = "0") -> None:
    parser.add_argument(
        "--noise",
        type=float,
        default=default,
        metavar="E",
        help=f"the chance that a cell flips (default: {described})",
    )


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--seed",
        type=int,
        default=0,
        metavar="S",
        help="the same seed gives the same result (default: 0)",
    )


def add_threads(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--threads", type=int, metavar="N", help="how many threads to use (default: all cores)"
    )


def add_stopping_rule(
    parser: argparse._ActionsContainer, what: str, tolerance: float, max_steps: int
) -> None:
    parser.add_argument(
        "--tolerance",
        type=float,
        default=tolerance,
        metavar="T",
        help=f"stop once the error of {what} is below this (default: %(default)s)",
    )
    parser.add_argument(
        "--max-steps",
        type=count,
        default=max_steps,
        metavar="N",
        help="stop after this many steps at the latest (default: %(default)s)",
    )


def add_exact_help(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--no-exact-help",
        dest="exact_help",
        action="store_false",
        help="do not let the exact method feed and check the chains",
    )


def add_method(parser: ArgumentParser, methods: Sequence[str], default: str | None = None) -> None:
    parser.add_argument(
        "--method",
        choices=[*methods, AUTO],
        type=str.lower,
        default=default,
        help=f"{AUTO} is exact wherever it can be, and MCMC elsewhere (default: {default or AUTO})",
    )


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def count(text: str) -> int:
    """A whole number, also written as 1e6 or 1_000_000."""
    try:
        if (value := float(text)).is_integer():
            return int(value)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")


def _role_and_name(text: str) -> tuple[str, str]:
    role, _, name = (part.strip() for part in text.partition("="))
    if not (role and name):
        raise argparse.ArgumentTypeError(f"{text!r} is not ROLE=NAME, such as participant=code")
    return role.lower(), name


def _grid(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"(\d{1,3})(?:[xX×](\d{1,3}))?", text.strip())
    if not sides:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size; write rows x columns, as 4x6")
    return int(sides[1]), int(sides[2] or sides[1])
