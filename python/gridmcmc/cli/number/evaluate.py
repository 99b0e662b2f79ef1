"""`gridmcmc number evaluate`."""

from argparse import ArgumentParser, Namespace

from gridmcmc.cli.number import answer_flags
from gridmcmc.cli.number.fit_text import describe
from gridmcmc.cli.progress import show_progress
from gridmcmc.files.storage import strict_json
from gridmcmc.number.fitting.evaluation import evaluate


def configure(parser: ArgumentParser) -> None:
    answer_flags.add(
        parser,
        "fitted or hybrid, to fit anew for each fold; or any model that `number predict` takes, to "
        "score as it is. Several models are all fitted for each fold, and compared",
    )
    parser.add_argument(
        "--no-refit", action="store_true", help="score every model as it is, or as it is shipped"
    )
    parser.add_argument(
        "--noise",
        type=float,
        metavar="E",
        help="the noise of a model that is not fitted, as in `number predict`",
    )


def run(arguments: Namespace) -> None:
    responses, models, options = answer_flags.read(arguments)
    with show_progress() as progress:
        result = evaluate(
            responses,
            models,
            refit=not arguments.no_refit,
            noise=arguments.noise,
            progress=progress,
            **options,
        )
    answer_flags.write_participants(result, arguments)
    print(strict_json(result.to_dict()) if arguments.json else describe(result))
