"""`gridmcmc draw`."""

import time
from argparse import ArgumentParser, Namespace

from gridmcmc.cli import flags
from gridmcmc.cli.pictures import side_by_side
from gridmcmc.files.storage import strict_json
from gridmcmc.grid.models.scoring import draw


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("program", metavar="PROGRAM", help='such as "GROW(dr,3) -> COPY(1)"')
    parser.add_argument(
        "-n",
        "--count",
        type=flags.count,
        default=6,
        metavar="N",
        help="how many images (default: 6)",
    )
    flags.add_grid(parser)
    flags.add_noise(parser, 0.0)
    flags.add_grammar(parser)
    flags.add_seed(parser)
    flags.add_json(parser)


def run(arguments: Namespace) -> None:
    started = time.perf_counter()
    images = draw(
        arguments.program,
        arguments.count,
        grid=arguments.grid,
        noise=arguments.noise,
        grammar=arguments.grammar,
        seed=arguments.seed,
    )
    seconds = time.perf_counter() - started
    if arguments.json:
        print(strict_json({"images": images.texts(), "seconds": seconds}))
    else:
        print(side_by_side(images))
