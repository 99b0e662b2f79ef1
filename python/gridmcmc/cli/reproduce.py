"""`gridmcmc reproduce`."""

from argparse import ArgumentParser, Namespace

from gridmcmc.cli import flags
from gridmcmc.cli.progress import show_progress
from gridmcmc.cli.trials import add_trial_flags
from gridmcmc.plots.folder import FORMATS
from gridmcmc.plots.grid_reproduction import reproduce_grid
from gridmcmc.storage import strict_json


def configure(parser: ArgumentParser) -> None:
    papers = parser.add_subparsers(title="papers", metavar="PAPER", required=True)
    grid = papers.add_parser("grid", help="Inferring Structured Visual Concepts from Minimal Data")
    grid.add_argument("--out", required=True, metavar="DIR", help="the folder to write to")
    grid.add_argument("--format", choices=FORMATS, default="pdf", help="of figures (default: pdf)")
    add_trial_flags(grid)
    flags.add_json(grid)
    grid.set_defaults(reproduce=_grid)


def run(arguments: Namespace) -> None:
    arguments.reproduce(arguments)


def _grid(arguments: Namespace) -> None:
    with show_progress() as progress:
        result = reproduce_grid(
            arguments.out,
            stimuli=arguments.stimuli,
            ways=arguments.ways,
            rule=arguments.rule,
            noise=arguments.noise,
            figure_format=arguments.format,
            seed=arguments.seed,
            threads=arguments.threads,
            progress=progress,
        )
    if arguments.json:
        print(strict_json(result.to_dict()))
        return
    tables = {"Same top choice": result.agreement, "Mean Hellinger distance": result.hellinger}
    for title, pairs in tables.items():
        print(title)
        for (first, second), (mean, trials) in pairs.items():
            shown = "   -" if mean is None else f"{mean:.2f}"
            print(f"  {first:<8} {second:<8} {shown}  ({trials} trials)")
        print()
    print(*result.notes, f"Wrote {len(result.files)} files to {arguments.out}.", sep="\n")
