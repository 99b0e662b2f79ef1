"""`gridmcmc number fit`."""

import sys
from argparse import ArgumentParser, Namespace

from gridmcmc.cli.number.evaluate import add_data_flags, describe
from gridmcmc.cli.progress import show_progress
from gridmcmc.errors import Interrupted
from gridmcmc.files.storage import strict_json
from gridmcmc.number.fitting.evaluation import Fit, fit
from gridmcmc.number.fitting.response_files import read_responses
from gridmcmc.number.hypotheses.names import check_model_path
from gridmcmc.number.models.prediction import FITTED_NAMES


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        choices=FITTED_NAMES,
        type=str.lower,
        default="fitted",
        help="Bayesian, or with a neural part too (default: fitted)",
    )
    parser.add_argument(
        "--out", metavar="FILE", help="save the model as .safetensors, for `number predict --model`"
    )
    add_data_flags(parser)


def run(arguments: Namespace) -> None:
    if arguments.out is not None:
        check_model_path(arguments.out)
    responses = read_responses(arguments.data, n=arguments.n, scale=arguments.scale)
    try:
        with show_progress() as progress:
            result = fit(
                responses,
                arguments.model,
                folds=arguments.folds,
                seed=arguments.seed,
                threads=arguments.threads,
                progress=progress,
            )
    except Interrupted as interruption:
        _report(interruption.partial, arguments)
        raise
    _report(result, arguments)


def _report(result: Fit, arguments: Namespace) -> None:
    if arguments.out is not None:
        result.model.save(arguments.out)
        print(f"Wrote {arguments.out}.", file=sys.stderr)
    if arguments.json:
        print(strict_json(result.to_dict()))
        return
    parameters = result.model.parameters()
    print(describe(result.evaluation) if result.evaluation else "Not cross-validated.")
    print("\nFitted to all sets:")
    for learner in parameters.pop("learners"):
        print(
            f"  learner with share {learner['share']:.2f}, noise {learner['noise']:.3f}, "
            f"size exponent {learner['size_exponent']:.2f}; highest priors:"
        )
        print(*(f"      {p:.3f}  {name}" for name, p in learner["priors"].items()), sep="\n")
    for name, values in parameters.items():
        print(f"  {name} after 1, 2, 3, 4+ examples: {', '.join(f'{v:.2f}' for v in values)}")
