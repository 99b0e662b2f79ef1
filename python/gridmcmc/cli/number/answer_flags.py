"""The flags that `number fit` and `number evaluate` share."""

import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from gridmcmc.cli import flags
from gridmcmc.errors import InputError
from gridmcmc.files.outputs import check_apart
from gridmcmc.files.storage import check_writable
from gridmcmc.files.write import write_csv
from gridmcmc.number.fitting.response_files import read_responses
from gridmcmc.number.fitting.responses import Responses
from gridmcmc.number.fitting.results import NO_PARTICIPANTS, Evaluation, ModelComparison, tidy_table
from gridmcmc.number.models.fitted.learners import MAX_FIT_N
from gridmcmc.stats.answers import PARTICIPANT


def add(parser: ArgumentParser, models: str) -> None:
    flag = parser.add_argument
    flag(
        "data",
        nargs="?",
        metavar="FILE",
        help="a table of counts, yes/no trials, ratings or free lists",
    )
    flag(
        "--model",
        "--models",
        nargs="+",
        action="append",
        metavar="M",
        help=f"{models}. Each may have a label, as in mine=days.toml (default: fitted)",
    )
    flag(
        "--n",
        type=int,
        metavar="N",
        help=f"the largest number, up to {MAX_FIT_N} "
        "(default: the model file's, or 100; 30 for Mao's survey)",
    )
    flag(
        "--scale",
        type=float,
        nargs=2,
        metavar=("LOW", "HIGH"),
        help="the ends of the rating scale (default: 0 1)",
    )
    flag(
        "--leave-out",
        type=int,
        nargs=2,
        metavar=("K", "EVERY"),
        help="3 5 leaves out the third of every five sets",
    )
    flag(
        "--folds",
        type=int,
        metavar="K",
        help="hold out each of K folds of sets in turn (default: each room or group, or else 5)",
    )
    flag(
        "--learners",
        type=int,
        metavar="K",
        help="how many, from 1 to 4, in fitted or hybrid (default: chosen on held-out sets)",
    )
    flag(
        "--participants",
        metavar="FILE",
        help="write each participant's log likelihood under each model, as CSV",
    )
    flags.add_columns(parser, "participant=code")
    flags.add_seed(parser)
    flags.add_threads(parser)
    flags.add_json(parser)


def read(arguments: Namespace) -> tuple[Responses, Any, dict[str, Any]]:
    """The answers, the model or the list of models, and the options of the fit."""
    groups = arguments.model or [["fitted"]]
    if arguments.data is None:  # in `--model M FILE`, the flag has taken the file too
        longer = [group for group in groups if len(group) > 1]
        if not longer:
            raise InputError("there is no FILE. Name the table of answers.")
        arguments.data = longer[-1].pop()
    models = [model for group in groups for model in group]
    reading = {name: getattr(arguments, name) for name in ("n", "scale", "leave_out")}
    responses = read_responses(arguments.data, columns=flags.columns(arguments), **reading)
    if arguments.participants is not None:
        check_writable(arguments.participants)
        check_apart(arguments.participants, [arguments.data])
        if PARTICIPANT not in responses._answers.labels:
            raise InputError(f"{arguments.data}: {NO_PARTICIPANTS}")
    options = {name: getattr(arguments, name) for name in ("learners", "folds", "seed", "threads")}
    return responses, models if len(models) > 1 else models[0], options


def write_participants(result: Evaluation | ModelComparison, arguments: Namespace) -> None:
    if arguments.participants is not None:
        each = [result] if isinstance(result, Evaluation) else [*result.evaluations.values()]
        write_csv(arguments.participants, *tidy_table(each, "participants"))
        print(f"Wrote {arguments.participants}.", file=sys.stderr)
