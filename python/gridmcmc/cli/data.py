"""`gridmcmc data`."""

import sys
import time
from argparse import ArgumentParser, Namespace

from gridmcmc.cli import flags
from gridmcmc.files.datasets import DATASETS, fetch
from gridmcmc.files.storage import strict_json


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    command = actions.add_parser(
        "fetch",
        help="download a dataset, and print its path",
        description="Download a dataset, check its checksum, and print its path.",
    )
    command.add_argument("name", choices=DATASETS, metavar="NAME", help=" or ".join(DATASETS))
    command.add_argument(
        "--out", metavar="DIR", help="the folder (default: $GRIDMCMC_DATA, or the user's cache)"
    )
    flags.add_json(command)


def run(arguments: Namespace) -> None:
    started = time.perf_counter()
    path = fetch(arguments.name, arguments.out)
    credit = DATASETS[arguments.name].credit
    if arguments.json:
        seconds = time.perf_counter() - started
        print(strict_json({"path": str(path), "credit": credit, "seconds": seconds}))
    else:
        print(path)
        print(f"Credit: {credit}.", file=sys.stderr)
