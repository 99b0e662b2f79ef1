"""`gridmcmc reproduce`."""

from argparse import ArgumentParser, Namespace, _SubParsersAction

from gridmcmc.cli import flags
from gridmcmc.cli.progress import show_progress
from gridmcmc.cli.trials import add_trial_flags
from gridmcmc.files.printing import aligned
from gridmcmc.files.storage import strict_json
from gridmcmc.reproduce.grid import reproduce_grid
from gridmcmc.reproduce.number import DEFAULT_SEEDS, reproduce_number
from gridmcmc.study.report.folder import FORMATS


def configure(parser: ArgumentParser) -> None:
    papers = parser.add_subparsers(title="papers", metavar="PAPER", required=True)
    grid = _add_paper(papers, "grid", "Inferring Structured Visual Concepts from Minimal Data")
    add_trial_flags(grid, "how the models answer")
    grid.set_defaults(reproduce=_grid)

    number = _add_paper(papers, "number", "Neural concept learning, on the number game")
    add = number.add_argument
    add("--survey", metavar="FILE", help="the paper's survey (default: download it)")
    add(
        "--seeds",
        type=flags.count,
        default=DEFAULT_SEEDS,
        metavar="N",
        help="train each network this often, from --seed upward (default: %(default)s)",
    )
    add(
        "--steps",
        type=flags.count,
        metavar="N",
        help="how many steps to train for (default: the paper's 10,240)",
    )
    flags.add_seed(number)
    number.set_defaults(reproduce=_number)


def _add_paper(
    papers: "_SubParsersAction[ArgumentParser]", name: str, title: str
) -> ArgumentParser:
    paper = papers.add_parser(name, help=title, description=f"The figures and tables of: {title}.")
    paper.add_argument("--out", required=True, metavar="DIR", help="the folder to write to")
    paper.add_argument(
        "--format", choices=FORMATS, default="pdf", help="the format of the figures (default: pdf)"
    )
    flags.add_json(paper)
    return paper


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
        rows = (
            (*pair, "-" if mean is None else f"{mean:.2f}", f"({trials} trials)")
            for pair, (mean, trials) in pairs.items()
        )
        print(title, *aligned(rows), "", sep="\n")
    print(*result.notes, f"Wrote {len(result.files)} files to {arguments.out}.", sep="\n")


def _number(arguments: Namespace) -> None:
    with show_progress() as progress:
        result = reproduce_number(
            arguments.out,
            survey=arguments.survey,
            seeds=arguments.seeds,
            seed=arguments.seed,
            steps=arguments.steps,
            figure_format=arguments.format,
            progress=progress,
        )
    if arguments.json:
        print(strict_json(result.to_dict()))
        return
    rows = (
        (
            name,
            *(f"{mean:.2f}" + ("" if sd is None else f" ({sd:.2f})") for mean, sd in row.values()),
        )
        for name, row in result.measures.items()
    )
    print(*aligned(rows, ("dimension", *result.measures["training_loss"])), sep="\n")
    print("", *result.notes, f"Wrote {len(result.files)} files to {arguments.out}.", sep="\n")
