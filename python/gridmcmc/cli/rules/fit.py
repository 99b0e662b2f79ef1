"""`gridmcmc rules fit`."""

from argparse import ArgumentParser, Namespace

from gridmcmc.cli import fit_report, flags
from gridmcmc.cli.progress import show_progress
from gridmcmc.cli.rules import LANGUAGE_HELP
from gridmcmc.errors import Interrupted
from gridmcmc.files.names import escaped
from gridmcmc.rules.features import LOGIC
from gridmcmc.rules.fitting.run import MAX_STEPS, TOLERANCE, fit

_OPTIONS = "folds free exemplars tolerance max_steps seed threads"


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "data",
        metavar="TABLE",
        help="as for `rules learn`, with yes and no, or participant and answer",
    )
    add(
        "--language",
        nargs="+",
        action="extend",
        metavar="L",
        help=f"one or more of: {LANGUAGE_HELP}",
    )
    fit_report.add_flags(parser, "--language")
    add(
        "--free",
        nargs="*",
        metavar="NAME",
        help="what to fit beside the way of answering, such as noise forgetting Rule",
    )
    add(
        "--no-exemplars",
        dest="exemplars",
        action="store_false",
        help="guesses do not lean on the labels of similar objects",
    )
    flags.add_columns(parser, "answer=said")
    flags.add_stopping_rule(parser, "each chance in a search", TOLERANCE, MAX_STEPS)
    flags.add_seed(parser)
    flags.add_threads(parser)
    flags.add_json(parser)


def run(arguments: Namespace) -> None:
    fit_report.check_outputs(arguments)
    options = {name: getattr(arguments, name) for name in _OPTIONS.split()}
    try:
        with show_progress() as progress:
            result = fit(
                arguments.data,
                arguments.language or LOGIC,
                columns=flags.columns(arguments),
                progress=progress,
                **options,
            )
    except Interrupted as interruption:
        fit_report.report(interruption.partial, arguments)
        raise
    if not arguments.json:
        print(f"The features are {escaped(', '.join(result.model.fitted_to['features']))}.")
    fit_report.report(result, arguments)
