"""`gridmcmc score`."""

import math
from argparse import ArgumentParser, Namespace

from gridmcmc.cli import flags
from gridmcmc.cli.pictures import side_by_side
from gridmcmc.cli.progress import show_progress
from gridmcmc.files.storage import strict_json
from gridmcmc.grid.images.reading.sources import read_images
from gridmcmc.grid.models.scoring import score


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--program", required=True, metavar="TEXT", help='such as "GROW(dr,3) -> COPY(1)"'
    )
    flags.add_images(parser, "--examples", "the examples")
    flags.add_noise(parser, 0.0)
    flags.add_grammar(parser)
    flags.add_seed(parser)
    flags.add_json(parser)
    flags.add_image_reading(parser)


def run(arguments: Namespace) -> None:
    with show_progress() as progress:
        result = score(
            arguments.program,
            read_images(arguments.examples, noun="example", **flags.image_reading(arguments)),
            noise=arguments.noise,
            grammar=arguments.grammar,
            seed=arguments.seed,
            progress=progress,
        )
    if arguments.json:
        print(strict_json(result.to_dict()))
        return
    remark = ""
    if result.log_likelihood == -math.inf:
        remark = "  (the program cannot draw these examples; --noise allows for slips)"
    elif result.standard_error:
        remark = f" +/- {result.standard_error:.6f}  (estimated: too many terms to sum)"
    print(f"{result.program}\n\n{side_by_side(result.examples)}\n")
    print(f"log prior       {result.log_prior:.6f}")
    print(f"log likelihood  {result.log_likelihood:.6f}{remark}")
