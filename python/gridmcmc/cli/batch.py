"""`gridmcmc batch`."""

import sys
from argparse import ArgumentParser, Namespace

from gridmcmc.cli import flags
from gridmcmc.cli.progress import show_progress
from gridmcmc.errors import Interrupted
from gridmcmc.files.storage import strict_json
from gridmcmc.grid.batch.run import Batch, batch
from gridmcmc.grid.models.settings import METHODS

_OPTIONS = """
    by image_column grammar method noise top seed threads scheduler tolerance max_steps exact_help
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE", help="CSV or .xlsx, with a row for each image")
    parser.add_argument("--out", required=True, metavar="FILE", help="the CSV file of results")
    parser.add_argument(
        "--by",
        nargs="+",
        action="extend",
        metavar="COLUMN",
        help="what names a row's problem (default: problem; without it, each row is a problem)",
    )
    parser.add_argument(
        "--image-column",
        default="image",
        metavar="COLUMN",
        help="where the images are (default: image)",
    )
    flags.add_columns(parser, "problem=board")
    parser.add_argument(
        "--model",
        nargs="+",
        action="extend",
        metavar="M",
        help=f"{flags.MODELS_HELP} (default: program)",
    )
    flags.add_method(parser, METHODS)
    flags.add_noise(parser, 0.0)
    parser.add_argument(
        "--top",
        type=int,
        default=1,
        metavar="K",
        help="concepts to list for each problem; 0 is the evidence alone, and faster (default: 1)",
    )
    flags.add_grammar(parser)
    flags.add_seed(parser)
    flags.add_threads(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    flags.add_json(parser)
    mcmc = parser.add_argument_group("MCMC", "As in `sample`, or with --top 0 as in `classify`.")
    mcmc.add_argument(
        "--tolerance", type=float, metavar="T", help="stop once the error is below this"
    )
    mcmc.add_argument(
        "--max-steps",
        type=flags.count,
        metavar="N",
        help="stop after this many steps at the latest",
    )
    flags.add_exact_help(mcmc)


def run(arguments: Namespace) -> None:
    options = {name: getattr(arguments, name) for name in _OPTIONS.split()}
    options["columns"] = flags.columns(arguments)
    models = arguments.model or "program"
    try:
        with show_progress() as progress:
            result = batch(
                arguments.table, arguments.out, models=models, progress=progress, **options
            )
    except Interrupted as interruption:
        kept = interruption.partial.solved + interruption.partial.resumed
        print(f"{kept:,} solutions are saved. The same command resumes.", file=sys.stderr)
        raise
    print(strict_json(result.to_dict()) if arguments.json else _describe(result))


def _describe(result: Batch) -> str:
    return (
        f"Wrote {result.out}: {result.problems:,} problem(s) under {', '.join(result.models)}, "
        f"noise {result.noise:g}, {result.seconds:.2f} s.\n"
        f"Solved {result.solved:,}, resumed {result.resumed:,}, repeats {result.repeats:,}, "
        f"failed {result.failed:,}, unconverged {result.unconverged:,}."
    )
