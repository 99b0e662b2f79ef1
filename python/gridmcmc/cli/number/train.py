"""`gridmcmc number train`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from gridmcmc.cli import flags
from gridmcmc.cli.progress import show_progress
from gridmcmc.errors import Interrupted
from gridmcmc.files.storage import strict_json
from gridmcmc.number.networks.recipe import RECIPES, Recipe
from gridmcmc.number.networks.training import train_number_network


def _defaults(setting: Callable[[Recipe], float]) -> str:
    listed = ", ".join(f"{setting(recipe):g} for {name}" for name, recipe in RECIPES.items())
    return f"(default: {listed})"


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", required=True, metavar="FILE", help="where to save it, ending in .safetensors")
    add(
        "--architecture",
        choices=RECIPES,
        type=str.lower,
        default="paper",
        help="the paper's attention, or slots that can be read (default: paper)",
    )
    add(
        "--width",
        type=int,
        metavar="N",
        help=f"dimensions or slots {_defaults(lambda recipe: recipe.widths[0])}",
    )
    add("--survey", metavar="FILE", help="learn from the paper's survey, not from ground truth")
    add("--no-unite", action="store_true", help="do not add the prompt to each survey answer")
    add(
        "--steps",
        type=flags.count,
        metavar="N",
        help=f"how many steps to train for {_defaults(lambda recipe: recipe.steps)}",
    )
    add(
        "--learning-rate",
        type=float,
        metavar="R",
        help=f"that of the Adam optimizer {_defaults(lambda recipe: recipe.learning_rate)}",
    )
    flags.add_seed(parser)
    flags.add_json(parser)


def run(arguments: Namespace) -> None:
    try:
        with show_progress() as progress:
            result = train_number_network(
                arguments.out,
                architecture=arguments.architecture,
                width=arguments.width,
                survey=arguments.survey,
                unite=not arguments.no_unite,
                steps=arguments.steps,
                learning_rate=arguments.learning_rate,
                seed=arguments.seed,
                progress=progress,
            )
    except Interrupted as stop:
        print(f"{arguments.out} holds the first {stop.partial.steps:,} steps.", file=sys.stderr)
        raise
    if arguments.json:
        print(strict_json(result.to_dict()))
        return
    print(
        f"Wrote {arguments.out}: the {result.network.name}, with a training loss of "
        f"{result.loss:.3f} after {result.steps:,} steps.\n"
        f"On held-out observations, r with the Bayesian model is {result.held_out_r:.3f}."
    )
