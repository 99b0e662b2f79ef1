"""`gridmcmc fit`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from gridmcmc.cli import flags, scores
from gridmcmc.cli.progress import show_progress
from gridmcmc.errors import InputError, Interrupted
from gridmcmc.files.outputs import check_apart, check_replaceable
from gridmcmc.files.storage import check_writable, strict_json
from gridmcmc.grid.fitting.results import Fit
from gridmcmc.grid.fitting.run import fit
from gridmcmc.grid.trials.classification import RULES
from gridmcmc.study.report.text import SIMULATED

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
    add("--out", metavar="FILE", help="save the best fitted model as .toml, for any --model")
    add("--participants", metavar="FILE", help="save each person's held-out log likelihood as CSV")
    add("--by", metavar="COLUMN", help="hold out by this (default: chain, participant, or the row)")
    flags.add_columns(parser, "image=drawn")
    add("--folds", type=int, default=5, metavar="K", help="0 skips held-out scores (default: 5)")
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
    if arguments.out is not None:
        check_writable(arguments.out)
        if Path(arguments.out).suffix.lower() != ".toml":
            raise InputError(f"{arguments.out}: a model file is TOML. End its name in .toml.")
    if arguments.participants is not None:
        check_apart(arguments.participants, [arguments.data])
        check_replaceable(arguments.participants, "log_likelihood", is_result=True)
    scores.check_varied(arguments)
    options = {name: getattr(arguments, name) for name in _OPTIONS.split()}
    options["columns"] = flags.columns(arguments)
    try:
        with show_progress() as progress:
            result = fit(arguments.data, arguments.model or "figure", progress=progress, **options)
    except Interrupted as interruption:
        _report(interruption.partial, arguments)
        raise
    _report(result, arguments)


def _report(result: Fit, arguments: Namespace) -> None:
    if arguments.out is not None:
        result.model.save(arguments.out)
        print(f"Wrote {arguments.out}, the fitted {result.best} model.", file=sys.stderr)
    if arguments.participants is not None:
        result.save_people(arguments.participants)
    scores.save_varied(result.variations, arguments)
    print(strict_json(result.to_dict()) if arguments.json else _describe(result))


def _describe(result: Fit) -> str:
    lines = [SIMULATED] * result.simulated
    lines += [
        f"{result.answers:,} answers ({result.task}), with {result.groups:,} values of {result.by}."
    ]
    if result.measures:
        rows = {
            label: (*measures, result.differences.get(label))
            for label, measures in result.measures.items()
        }
        uniform = {"uniform": (result.measures[result.best][0].uniform,)}
        headings = "log loss, nats an answer", "bits above uniform", "loss less the best's"
        over = scores.intervals_line(result.intervals_over)
        lines += [f"Held out in {result.folds} folds, with {over}:"]
        lines += scores.score_table({**rows, **uniform}, *headings)
    lines += [
        f"The log loss of {label} is not exact, and may be off by up to {bound:.2g}."
        for label, bound in result.error_bounds.items()
    ]
    lines += scores.shares_lines(result.best_shares)
    for label, parameters in result.parameters.items():
        lines += ["", f"{label}, fitted to all the answers (weights as shares; ? is not settled):"]
        lines += scores.score_table({name: (entry,) for name, entry in parameters.items()})
    return "\n".join([*lines, *scores.variation_lines(result.variations)])
