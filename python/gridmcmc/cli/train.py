"""`gridmcmc train`."""

import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from gridmcmc.cli import flags
from gridmcmc.cli.progress import show_progress
from gridmcmc.errors import InputError, Interrupted
from gridmcmc.files.printing import aligned
from gridmcmc.files.storage import strict_json
from gridmcmc.grid.networks.recipe import ARCHITECTURES, DEFAULT_STEPS, PRECISIONS, TRIALS_PER_STEP
from gridmcmc.grid.networks.training import train_network
from gridmcmc.grid.trials.amortization_gap import DEFAULT_TRIALS, AmortizationGap, amortization_gap

# These flags default to None, so that one given for the other job is refused, not ignored.
_TRAINING = ("architecture", "steps", "precision", "device", "resume")
_MEASURING = ("network", "trials", "threads")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--model", required=True, metavar="M", help=flags.MODEL_HELP)
    job = parser.add_mutually_exclusive_group(required=True)
    job.add_argument("--out", metavar="FILE", help="train a network, and save it as safetensors")
    job.add_argument("--gap", action="store_true", help="compare a network with the exact answers")
    flags.add_grid(parser)
    flags.add_seed(parser)
    flags.add_json(parser)

    add = parser.add_argument_group("with --out").add_argument
    add("--architecture", metavar="A", help=f"{' or '.join(ARCHITECTURES)} (default: paper)")
    add(
        "--steps",
        type=flags.count,
        metavar="N",
        help=f"how many; each learns from {TRIALS_PER_STEP} new trials (default: {DEFAULT_STEPS})",
    )
    add("--precision", metavar="P", help=f"{' or '.join(PRECISIONS)} (default: float32)")
    add("--device", metavar="D", help="such as cuda, cuda:1 or mps (default: cpu)")
    add("--resume", action="store_true", default=None, help="go on from FILE if it exists")

    add = parser.add_argument_group("with --gap").add_argument
    add("--network", metavar="FILE", help="a file, or paper (default: the best shipped network)")
    add(
        "--trials",
        type=flags.count,
        metavar="N",
        help=f"fresh trials to compare on (default: {DEFAULT_TRIALS})",
    )
    add(
        "--threads",
        type=int,
        metavar="N",
        help="how many threads compute the exact answers (default: all cores)",
    )


def run(arguments: Namespace) -> None:
    if arguments.gap:
        _measure(arguments, _options(arguments, _MEASURING, _TRAINING, "--out"))
    else:
        _train(arguments, _options(arguments, _TRAINING, _MEASURING, "--gap"))


def _options(
    arguments: Namespace, used: tuple[str, ...], unused: tuple[str, ...], other_job: str
) -> dict[str, Any]:
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    for name in unused:
        if name in given:
            raise InputError(f"--{name.replace('_', '-')} goes only with {other_job}. Remove it.")
    return {name: given[name] for name in ("grid", "seed", *used) if name in given}


def _train(arguments: Namespace, options: dict[str, Any]) -> None:
    try:
        with show_progress() as progress:
            result = train_network(arguments.model, arguments.out, progress=progress, **options)
    except Interrupted as stop:
        print(
            f"{stop.partial.file} holds {stop.partial.steps_done:,} of {stop.partial.steps:,} "
            "steps. Run the same command with --resume to go on.",
            file=sys.stderr,
        )
        raise
    if arguments.json:
        print(strict_json(result.to_dict()))
        return
    print(
        f"Wrote {result.file}: the {result.architecture} architecture ({result.parameters:,} "
        f"weights), trained on {result.trials:,} trials of the {result.model} model."
    )


def _measure(arguments: Namespace, options: dict[str, Any]) -> None:
    try:
        with show_progress() as progress:
            gap = amortization_gap(arguments.model, progress=progress, **options)
    except Interrupted as stop:
        _print_gap(stop.partial, arguments.json)
        raise
    _print_gap(gap, arguments.json)


def _print_gap(gap: AmortizationGap, as_json: bool) -> None:
    if as_json:
        print(strict_json(gap.to_dict()))
        return
    print(f"{gap.trials:,} fresh trials of the {gap.model} model (mean +/- standard error)\n")
    shares = {
        "exact accuracy, %": gap.exact_accuracy,
        "network accuracy, %": gap.network_accuracy,
        "gap, points": gap.accuracy_gap,
        "expected gap, points": gap.expected_gap,
        "top-choice agreement, %": gap.agreement,
    }
    rows = [
        (n, f"{100 * x.value:.2f}", f"+/- {100 * x.standard_error:.2f}") for n, x in shares.items()
    ]
    kl = "KL(exact || network), nats", f"{gap.kl.value:.4f}", f"+/- {gap.kl.standard_error:.4f}"
    print(*aligned([*rows, kl]), sep="\n")
