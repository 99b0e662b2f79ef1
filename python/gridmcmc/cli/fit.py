"""`gridmcmc fit`."""

from argparse import ArgumentParser, Namespace

from gridmcmc.cli import fit_report, flags, scores
from gridmcmc.cli.progress import show_progress
from gridmcmc.errors import Interrupted
from gridmcmc.grid.fitting.run import fit
from gridmcmc.grid.trials.classification import RULES

_OPTIONS = (
    "trials by counted_from folds free noise given_cells rule leave_out_every vary seed threads"
)


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="FILE", help="a table of drawings, of completions, or of choices in trials")
    add(
        "--model",
        nargs="+",
        action="extend",
        metavar="M",
        help=f"{flags.MODELS_HELP} (default: figure)",
    )
    fit_report.add_flags(parser, "any --model")
    add("--by", metavar="COLUMN", help="hold out by this (default: chain, participant, or the row)")
    flags.add_columns(parser, "image=drawn")
    add(
        "--free",
        nargs="*",
        metavar="NAME",
        help="the parameters to fit, such as lengths directions sizes",
    )
    flags.add_noise(parser, None, "fitted, unless that would need MCMC")
    add("--given-cells", action="store_true", help="condition each drawing on its number of cells")
    add("--trials", metavar="FILE", help="for choices: the trials that participants saw")
    flags.add_counted_from(parser)
    add(
        "--rule",
        choices=RULES,
        default="ratio",
        help="for choices, as for `classify` (default: ratio)",
    )
    add(
        "--leave-out-every", type=int, metavar="N", help="do not use every Nth value of --by at all"
    )
    scores.add_vary(parser)
    flags.add_seed(parser)
    flags.add_threads(parser)
    flags.add_json(parser)


def run(arguments: Namespace) -> None:
    fit_report.check_outputs(arguments)
    scores.check_varied(arguments)
    options = {name: getattr(arguments, name) for name in _OPTIONS.split()}
    options["columns"] = flags.columns(arguments)
    try:
        with show_progress() as progress:
            result = fit(arguments.data, arguments.model or "figure", progress=progress, **options)
    except Interrupted as interruption:
        fit_report.report(interruption.partial, arguments)
        raise
    fit_report.report(result, arguments)
