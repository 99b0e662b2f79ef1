"""`gridmcmc sample`."""

from argparse import ArgumentParser, Namespace

from gridmcmc.cli import flags
from gridmcmc.cli.posterior_text import describe
from gridmcmc.cli.progress import show_progress
from gridmcmc.errors import Interrupted, notify
from gridmcmc.files.figures import check_figure_path
from gridmcmc.files.storage import check_writable, strict_json
from gridmcmc.grid.images.reading.sources import read_images
from gridmcmc.grid.models import settings
from gridmcmc.grid.posteriors.inference import WORSE_THAN_CELLS, infer
from gridmcmc.grid.posteriors.posterior import Posterior


def configure(parser: ArgumentParser) -> None:
    flags.add_images(parser, "--examples", "the examples")
    flags.add_non_members(parser)
    flags.add_model(parser)
    flags.add_method(parser, settings.METHODS, "mcmc")
    flags.add_noise(parser, None, "0, or 0.02 if nothing draws the examples")
    flags.add_grammar(parser)
    flags.add_seed(parser)
    flags.add_threads(parser)
    parser.add_argument(
        "--top",
        type=int,
        default=settings.DEFAULT_TOP,
        metavar="K",
        help="how many concepts and programs to list (default: %(default)s)",
    )
    parser.add_argument("--plot", metavar="FILE", help="save a figure (.svg, .pdf or .png)")
    parser.add_argument("--out", metavar="FILE", help="save the result, for Posterior.load")
    flags.add_json(parser)
    flags.add_image_reading(parser)
    mcmc = parser.add_argument_group("MCMC")
    mcmc.add_argument(
        "--chains",
        type=int,
        default=settings.DEFAULT_CHAINS,
        metavar="N",
        help="how many independent chains to run (default: %(default)s)",
    )
    flags.add_stopping_rule(
        mcmc, "the template masses", settings.DEFAULT_TOLERANCE, settings.DEFAULT_MAX_STEPS
    )
    flags.add_exact_help(mcmc)


def run(arguments: Namespace) -> None:
    if arguments.out is not None:
        check_writable(arguments.out)
    if arguments.plot is not None:
        check_figure_path(arguments.plot)
    examples = read_images(arguments.examples, noun="example", **flags.image_reading(arguments))
    try:
        with show_progress() as progress:
            posterior = infer(
                examples,
                non_members=flags.non_members(arguments, examples[0].grid),
                model=arguments.model,
                grammar=arguments.grammar,
                method=arguments.method,
                noise=arguments.noise,
                seed=arguments.seed,
                threads=arguments.threads,
                top=arguments.top,
                chains=arguments.chains,
                tolerance=arguments.tolerance,
                max_steps=arguments.max_steps,
                exact_help=arguments.exact_help,
                progress=progress,
            )
    except Interrupted as interruption:
        _report(interruption.partial, arguments)
        raise
    _report(posterior, arguments)


def _report(posterior: Posterior, arguments: Namespace) -> None:
    for notice in posterior.notices:
        if WORSE_THAN_CELLS in notice:
            notify(notice)
    # The files are written even if nobody reads the output to its end, and the other way round.
    try:
        print(strict_json(posterior.to_dict()) if arguments.json else describe(posterior))
    finally:
        if arguments.out is not None:
            posterior.save(arguments.out)
        if arguments.plot is not None:
            posterior.plot(arguments.plot)
