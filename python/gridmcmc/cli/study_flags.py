"""The flags that `compare` and `simulate` share: how models answer the trials."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from gridmcmc.cli import flags
from gridmcmc.errors import Interrupted, notify
from gridmcmc.files.storage import PathLike
from gridmcmc.grid.models.catalogue import MODEL_NAMES
from gridmcmc.grid.trials.classification import METHODS, RULES
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.options import Progress
from gridmcmc.study.predictions import Predictions, predict_trials
from gridmcmc.study.selection import HOLD_OUTS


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
    add("--method", choices=METHODS, help="as for `classify` (default: exact wherever it can be)")
    add("--rule", choices=RULES, default="ratio", help="as for `classify` (default: ratio)")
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


def predictions_from(
    arguments: Namespace,
    trials: TrialSet,
    models: Sequence[str],
    keep: PathLike | None,
    progress: Progress,
) -> Predictions:
    """The answers are the slow part, so Ctrl-C leaves those that are done beside `keep`."""
    names = ("grammar", "method", "rule", "noise", "seed", "threads")
    options = {name: getattr(arguments, name) for name in names}
    try:
        return predict_trials(
            trials, models=models, own=arguments.predictions, progress=progress, **options
        )
    except Interrupted as interruption:
        if keep is not None and interruption.partial.probabilities:
            interruption.partial.save(unfinished(keep))
            tell_how_to_resume(keep)
        raise


def unfinished(keep: PathLike) -> Path:
    """Where answers wait while the work is not done, so that an earlier file stays whole."""
    return Path(keep).with_name(f"unfinished-{Path(keep).name}")


def tell_how_to_resume(keep: PathLike) -> None:
    notify(
        "The models that had finished are kept. To go on, give no other table than: "
        f"--predictions {unfinished(keep)}"
    )
