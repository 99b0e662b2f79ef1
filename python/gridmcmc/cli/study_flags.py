"""The flags that `compare` and `simulate` share: how models answer the trials."""

from argparse import ArgumentParser, Namespace
from typing import Any

from gridmcmc.cli import flags
from gridmcmc.grid.models.catalogue import MODEL_NAMES
from gridmcmc.grid.trials.classification import METHODS, RULES
from gridmcmc.study.design.selection import HOLD_OUTS


def add_model_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("models").add_argument
    add(
        "--models",
        nargs="*",
        default=MODEL_NAMES,
        metavar="M",
        help=f"the models to compare: {flags.MODELS_HELP} (default: {' '.join(MODEL_NAMES)})",
    )
    add(
        "--predictions",
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="more models, or saved answers of those: tables with the columns model, trial_id, "
        "choice and probability",
    )
    add(
        "--method",
        choices=METHODS,
        help="how the models answer, as for `classify` (default: exact wherever it can be)",
    )
    add(
        "--rule",
        choices=RULES,
        default="ratio",
        help="how queries are weighed, as for `classify` (default: ratio)",
    )
    add(
        "--hold-out",
        choices=HOLD_OUTS,
        default=HOLD_OUTS[0],
        help="fit on some of these, and score on the others (default: %(default)s)",
    )
    flags.add_noise(parser, 0.0)
    flags.add_grammar(parser)
    flags.add_seed(parser)
    flags.add_threads(parser)
    flags.add_json(parser)


def model_options(arguments: Namespace) -> dict[str, Any]:
    """The options of `predict_trials` other than the models to run."""
    names = ("grammar", "method", "rule", "noise", "seed", "threads")
    return {"own": arguments.predictions, **{name: getattr(arguments, name) for name in names}}
