"""`gridmcmc fit`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from gridmcmc.cli import flags
from gridmcmc.cli.progress import show_progress
from gridmcmc.errors import InputError, Interrupted
from gridmcmc.files.outputs import check_replaceable
from gridmcmc.files.storage import check_writable, strict_json
from gridmcmc.grid.fitting.results import Fit
from gridmcmc.grid.fitting.run import fit
from gridmcmc.grid.trials.classification import RULES
from gridmcmc.stats.estimates import Estimate
from gridmcmc.study.report.text import SIMULATED

_OPTIONS = "trials by folds free noise given_cells rule leave_out_every seed threads"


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
    add(
        "--rule",
        choices=RULES,
        default="ratio",
        help="for choices, as for `classify` (default: ratio)",
    )
    add(
        "--leave-out-every", type=int, metavar="N", help="do not use every Nth value of --by at all"
    )
    flags.add_seed(parser)
    flags.add_threads(parser)
    flags.add_json(parser)


def run(arguments: Namespace) -> None:
    if arguments.out is not None:
        check_writable(arguments.out)
        if Path(arguments.out).suffix.lower() != ".toml":
            raise InputError(f"{arguments.out}: a model file is TOML. End its name in .toml.")
    if arguments.participants is not None:
        check_replaceable(arguments.participants, "log_likelihood")
    options = {name: getattr(arguments, name) for name in _OPTIONS.split()}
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
    print(strict_json(result.to_dict()) if arguments.json else _describe(result))


def _shown(estimate: Estimate | None) -> str:
    return f"{estimate.value:.3f} [{estimate.low:.3f}, {estimate.high:.3f}]" if estimate else ""


def _describe(result: Fit) -> str:
    lines = [SIMULATED] * result.simulated
    lines += [
        f"{result.answers:,} answers ({result.task}), with {result.groups:,} values of {result.by}."
    ]
    if result.measures:
        width = max(map(len, ["uniform", *result.measures]))
        rows: list[tuple[str, ...]] = [
            ("", "log loss, nats an answer", "bits above uniform", "loss less the best's")
        ]
        rows += [
            (label, *map(_shown, (loss, bits, result.differences.get(label))))
            for label, (loss, bits) in result.measures.items()
        ]
        rows += [("uniform", f"{result.measures[result.best][0].uniform:.3f}", "", "")]
        lines += [f"Held out in {result.folds} folds, with 95% intervals:"]
        lines += [f"  {a:{width}}  {b:25} {c:25} {d}".rstrip() for a, b, c, d in rows]
    lines += [
        f"The log loss of {label} is not exact, and may be off by up to {bound:.2g}."
        for label, bound in result.error_bounds.items()
    ]
    if len(shares := result.best_shares) > 1:
        told = ", ".join(f"{label} {share:.0%}" for label, share in shares.items())
        lines += [f"The share of participants whom each model predicts best: {told}."]
    for label, parameters in result.parameters.items():
        width = max(map(len, parameters))
        lines += ["", f"{label}, fitted to all the answers (weights as shares; ? is not settled):"]
        lines += [
            f"  {n:{width}}  {_shown(p)}{'' if p.settled else '  ?'}" for n, p in parameters.items()
        ]
    return "\n".join(lines)
