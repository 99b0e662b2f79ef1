"""`gridmcmc rules learn`."""

import sys
from argparse import ArgumentParser, Namespace

import numpy as np

from gridmcmc.cli import flags
from gridmcmc.cli.progress import show_progress
from gridmcmc.cli.rules import LANGUAGE_HELP
from gridmcmc.errors import Interrupted
from gridmcmc.files.figures import check_figure_path
from gridmcmc.files.names import escaped
from gridmcmc.files.outputs import check_apart, check_replaceable
from gridmcmc.files.printing import aligned
from gridmcmc.files.storage import strict_json
from gridmcmc.files.write import write_csv
from gridmcmc.rules.engine import AUTO, METHODS
from gridmcmc.rules.features import LOGIC
from gridmcmc.rules.trials.curves import Curves
from gridmcmc.rules.trials.run import MAX_STEPS, TOLERANCE, learn_trials

_OPTIONS = "language noise forgetting top method tolerance max_steps seed threads"


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="TABLE", help="with the columns problem, trial, label and any features")
    add("--language", default=LOGIC, metavar="L", help=LANGUAGE_HELP)
    add(
        "--noise",
        type=float,
        metavar="E",
        help="the chance that a label is wrong (default: the file's, or 0.05)",
    )
    add(
        "--forgetting",
        type=float,
        metavar="F",
        help="a label from k trials back counts k^-F (default: the file's, or 0)",
    )
    add(
        "--top",
        type=int,
        default=3,
        metavar="K",
        help="how many rules for each problem (default: 3)",
    )
    add("--out", metavar="FILE", help="save each row with its probability as CSV")
    add(
        "--plot",
        metavar="FILE",
        help="save the learning curve, beside people's, as .svg, .pdf or .png",
    )
    flags.add_columns(parser, "label=wudsy")
    add(
        "--method",
        choices=METHODS,
        default=AUTO,
        help="auto is exact where it can be (default: auto)",
    )
    flags.add_stopping_rule(parser, "each chance", TOLERANCE, MAX_STEPS)
    flags.add_seed(parser)
    flags.add_threads(parser)
    flags.add_json(parser)


def run(arguments: Namespace) -> None:
    if arguments.out is not None:
        check_apart(arguments.out, [arguments.data])
        check_replaceable(arguments.out, "probability", is_result=True)
    if arguments.plot is not None:
        check_figure_path(arguments.plot)
    options = {name: getattr(arguments, name) for name in _OPTIONS.split()}
    try:
        with show_progress() as progress:
            curves = learn_trials(
                arguments.data, columns=flags.columns(arguments), progress=progress, **options
            )
    except Interrupted as interruption:
        _report(interruption.partial, arguments)
        raise
    _report(curves, arguments)


def _report(curves: Curves, arguments: Namespace) -> None:
    if arguments.out is not None:
        write_csv(arguments.out, *curves._rows())
        print(f"Wrote {arguments.out}.", file=sys.stderr)
    if arguments.plot is not None:
        curves.plot(path=arguments.plot)
        print(f"Wrote {arguments.plot}.", file=sys.stderr)
    print(strict_json(curves.to_dict()) if arguments.json else _describe(curves))


def _describe(curves: Curves) -> str:
    rows = [
        (*(("", "") if place else (name, curves.methods[name])), f"{rule.probability:.3f}", rule)
        for name, rules in curves.rules.items()
        for place, rule in enumerate(rules)
    ]
    return "\n".join(
        [
            f"The features are {escaped(', '.join(curves.features))}. After the last trial:",
            *aligned(rows, ("problem", "method", "probability", "rule")),
            "For each row's chance of a yes, give --out FILE or --json. The largest error is "
            f"{np.nanmax(curves.errors):.2g}.",
        ]
    )
