"""`gridmcmc responses`."""

import time
from argparse import ArgumentParser, Namespace
from typing import Any

from gridmcmc.cli import flags
from gridmcmc.cli.progress import show_progress
from gridmcmc.files.storage import strict_json
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.study.design.choices import Choices
from gridmcmc.study.readers.choices import read_choices
from gridmcmc.study.readers.tabulate import TASKS, tabulate_responses


def add_reading_flags(parser: ArgumentParser) -> None:
    """The files, as `arguments.files`, and how to read them."""
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="responses: tables, JSON, zip archives or folders"
    )
    flags.add_columns(parser, "choice=key_resp.keys")
    flags.add_counted_from(parser)
    parser.add_argument(
        "--condition", metavar="NAME", help="the condition of answers that name none (default: all)"
    )
    parser.add_argument(
        "--keep-unfinished", action="store_true", help="keep abandoned runs and unfinished surveys"
    )
    parser.add_argument(
        "--leave-out-resumed",
        action="store_true",
        help="leave out the first answer after a reload, whose examples may have been seen again",
    )
    for bound, speed in ("min", "faster"), ("max", "slower"):
        parser.add_argument(
            f"--{bound}-rt",
            type=float,
            metavar="TIME",
            help=f"leave out {speed} answers, by the column rt (milliseconds, from `experiment`)",
        )


def read_from(arguments: Namespace, trials: TrialSet) -> Choices:
    with show_progress() as progress:
        return read_choices(arguments.files, trials, progress=progress, **_options(arguments))


def configure(parser: ArgumentParser) -> None:
    add_reading_flags(parser)
    parser.add_argument(
        "--trials",
        metavar="FILE",
        help="the grid experiment's trials.json, to read choices",
    )
    parser.add_argument(
        "--task",
        choices=TASKS,
        type=str.lower,
        help="what to read without --trials (default: what `experiment` saved, or else number)",
    )
    parser.add_argument(
        "--n", type=int, metavar="N", help="the largest number (default: as the rows say, or 30)"
    )
    parser.add_argument("--out", metavar="FILE", help="save the plain table, as CSV")
    flags.add_json(parser)


def run(arguments: Namespace) -> None:
    started = time.perf_counter()
    with show_progress() as progress:
        account = tabulate_responses(
            arguments.files,
            arguments.out,
            trials=arguments.trials,
            task=arguments.task,
            n=arguments.n,
            progress=progress,
            **_options(arguments),
        )
    seconds = time.perf_counter() - started
    print(strict_json({**account.to_dict(), "seconds": seconds}) if arguments.json else account)


def _options(arguments: Namespace) -> dict[str, Any]:
    names = "counted_from condition keep_unfinished leave_out_resumed min_rt max_rt"
    return {name: getattr(arguments, name) for name in names.split()} | {
        "columns": flags.columns(arguments)
    }
