"""`gridmcmc number evaluate`."""

import math
from argparse import ArgumentParser, Namespace

from gridmcmc.cli import flags
from gridmcmc.cli.progress import show_progress
from gridmcmc.files.storage import strict_json
from gridmcmc.number.fitting.evaluation import Evaluation, evaluate
from gridmcmc.number.fitting.response_files import read_responses
from gridmcmc.number.models.fitted.learners import MAX_FIT_N


def add_data_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "data", metavar="FILE", help="a table of counts, yes/no trials, ratings or free lists"
    )
    parser.add_argument(
        "--n",
        type=int,
        metavar="N",
        help=f"the largest number, up to {MAX_FIT_N} (default: 100; 30 for Mao's survey)",
    )
    parser.add_argument(
        "--scale",
        type=float,
        nargs=2,
        metavar=("LOW", "HIGH"),
        help="the ends of the rating scale (default: 0 1)",
    )
    parser.add_argument(
        "--folds",
        type=int,
        metavar="K",
        help="hold out each of K folds of sets in turn (default: each room or group, or else 5)",
    )
    flags.add_seed(parser)
    flags.add_threads(parser)
    flags.add_json(parser)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        default="fitted",
        metavar="M",
        help="fitted or hybrid, to fit anew for each fold; or any model that `number predict` "
        "takes, to score as it is (default: fitted)",
    )
    parser.add_argument(
        "--no-refit", action="store_true", help="score the shipped fitted or hybrid model as it is"
    )
    parser.add_argument(
        "--noise",
        type=float,
        metavar="E",
        help="of a model that is not fitted, as in `number predict`",
    )
    add_data_flags(parser)


def run(arguments: Namespace) -> None:
    responses = read_responses(arguments.data, n=arguments.n, scale=arguments.scale)
    with show_progress() as progress:
        evaluation = evaluate(
            responses,
            arguments.model,
            refit=not arguments.no_refit,
            noise=arguments.noise,
            folds=arguments.folds,
            seed=arguments.seed,
            threads=arguments.threads,
            progress=progress,
        )
    print(strict_json(evaluation.to_dict()) if arguments.json else describe(evaluation))


def describe(evaluation: Evaluation) -> str:
    def shown(value: float) -> str:
        return f"{value:.3f}" if math.isfinite(value) else "  -  "

    answers = "simulated " * evaluation.simulated + evaluation.kind
    sets = f"{evaluation.sets:,} set{'s' * (evaluation.sets > 1)}"
    lines = [
        f"Model {evaluation.model} on the {answers} for {sets}.",
        f"Held out: {evaluation.held_out}.",
        "",
        f"  {'':<28}model  95% interval    uniform  ceiling",
    ]
    for m in evaluation.measures:
        name = m.name.replace("_", " ") + ("" if m.subset == "all" else f", {m.subset}")
        lines.append(
            f"  {name:<28}{shown(m.value)}  {shown(m.low)} to {shown(m.high)}  "
            f"{shown(m.uniform)}    {shown(m.ceiling)}".rstrip()
        )
    return "\n".join(lines)
