"""`gridmcmc number predict`."""

from argparse import ArgumentParser, Namespace

from gridmcmc.cli import flags
from gridmcmc.cli.progress import show_progress
from gridmcmc.errors import InputError
from gridmcmc.files.storage import strict_json
from gridmcmc.number.hypotheses.bitsets import MAX_N
from gridmcmc.number.models.catalogue import MODEL_NAMES
from gridmcmc.number.models.prediction import (
    DEFAULT_MODEL,
    DEFAULT_TOP,
    predict,
    predict_sets,
)
from gridmcmc.number.models.results import Prediction
from gridmcmc.number.models.space import FALLBACK_NOISE

_COLUMNS = 4
_BAR_WIDTH = 8


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "examples", nargs="*", metavar="NUMBER", help="the examples, such as 16 8 2 64"
    )
    parser.add_argument(
        "--not",
        "--non-members",
        dest="non_members",
        nargs="+",
        action="extend",
        default=[],
        metavar="NUMBER",
        help="numbers that are known not to belong",
    )
    parser.add_argument("--sets", metavar="FILE", help="many sets of examples instead, one a line")
    flags.add_columns(parser, "set=shown for --sets")
    parser.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        metavar="M",
        help=f"{', '.join(MODEL_NAMES)}, a .toml space or a .safetensors model "
        "(default: %(default)s)",
    )
    parser.add_argument(
        "--noise",
        type=float,
        metavar="E",
        help="the chance that an example is a random number "
        f"(default: 0, or {FALLBACK_NOISE} if no hypothesis holds the examples)",
    )
    parser.add_argument(
        "--n",
        type=int,
        metavar="N",
        help=f"the largest number, up to {MAX_N:,} (default: the model's own)",
    )
    parser.add_argument(
        "--top",
        type=int,
        default=DEFAULT_TOP,
        metavar="K",
        help="how many hypotheses to list (default: %(default)s)",
    )
    flags.add_threads(parser)
    flags.add_json(parser)


def run(arguments: Namespace) -> None:
    if bool(arguments.examples) == (arguments.sets is not None):
        raise InputError("give either examples, such as 16 8 2 64, or --sets FILE.")
    options = {"noise": arguments.noise, "n": arguments.n, "top": arguments.top}
    options["non_members"] = " ".join(arguments.non_members)
    if arguments.examples:
        prediction = predict(arguments.examples, arguments.model, **options)
        print(strict_json(prediction.to_dict()) if arguments.json else _describe(prediction))
        return
    options["columns"] = flags.columns(arguments)
    with show_progress() as progress:
        predictions = predict_sets(
            arguments.sets, arguments.model, threads=arguments.threads, progress=progress, **options
        )
    if arguments.json:
        shared = {
            "seconds": sum(prediction.seconds for prediction in predictions),
            "settings": predictions[0].settings,
            "gridmcmc_version": predictions[0].gridmcmc_version,
        }
        # Encoded one by one, because Ctrl-C cannot stop the encoder, and a batch takes seconds.
        encoded = ", ".join(strict_json(entry.to_dict(brief=True)) for entry in predictions)
        print(f'{{"predictions": [{encoded}], {strict_json(shared)[1:]}')
    else:
        print("\n\n".join(map(_describe, predictions)))


def _describe(prediction: Prediction) -> str:
    noise = "" if prediction.noise is None else f", noise {prediction.noise:g}"
    examples = ", ".join(map(str, prediction.examples))
    if prediction.non_members:
        examples += f"; not {', '.join(map(str, prediction.non_members))}"
    lines = [f"Examples {examples}; model {prediction.model} on 1..{prediction.n}{noise}", ""]
    if prediction.probabilities is None:
        without = " and no non-member" if prediction.non_members else ""
        verdict = f"Zero likelihood: no hypothesis holds all the examples{without}."
        return "\n".join([*lines, verdict])
    tallest = max(prediction.probabilities) or 1
    marks = dict.fromkeys(prediction.examples, "*") | dict.fromkeys(prediction.non_members, "x")
    cells = [
        f"{x:>{len(str(prediction.n))}}{marks.get(x, ' ')}{p:.2f} "
        + f"{_bar(p / tallest):<{_BAR_WIDTH}}"
        for x, p in enumerate(prediction.probabilities, 1)
    ]
    height = -(-len(cells) // _COLUMNS)
    lines += ["  " + "  ".join(cells[row::height]).rstrip() for row in range(height)]
    if prediction.hypotheses:
        lines += ["", "Best hypotheses"]
        lines += [f"  {_probability(h.probability)}  {h.name}" for h in prediction.hypotheses]
    return "\n".join(lines)


def _probability(value: float) -> str:
    return f"{value:.4f}" if value >= 1e-4 else f"{value:<6.0e}"


def _bar(share: float) -> str:
    whole, half = divmod(round(2 * _BAR_WIDTH * share), 2)
    return "=" * whole + "-" * half
