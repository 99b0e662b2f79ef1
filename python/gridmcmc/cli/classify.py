"""`gridmcmc classify`."""

from argparse import ArgumentParser, Namespace
from typing import Any

from gridmcmc.cli import flags
from gridmcmc.cli.pictures import side_by_side
from gridmcmc.cli.progress import show_progress
from gridmcmc.errors import InputError, Interrupted
from gridmcmc.files.storage import strict_json
from gridmcmc.grid.images.reading.sources import read_images
from gridmcmc.grid.models.settings import EVIDENCE_MAX_STEPS, EVIDENCE_TOLERANCE
from gridmcmc.grid.trials.classification import (
    METHODS,
    RULES,
    Classification,
    TrialAnswers,
    classify,
    classify_trials,
)

_SHARED = "model grammar method rule network seed threads tolerance max_steps exact_help"


def configure(parser: ArgumentParser) -> None:
    flags.add_images(parser, "--examples", "the examples", required=False)
    flags.add_images(parser, "--queries", "the images to choose from", required=False)
    parser.add_argument(
        "--trials",
        metavar="FILE",
        help="a file from `gridmcmc trials`, in place of examples and queries",
    )
    flags.add_non_members(parser)
    flags.add_model(parser)
    flags.add_method(parser, METHODS)
    parser.add_argument(
        "--rule",
        choices=RULES,
        type=str.lower,
        default="ratio",
        help="ratio is P(query | examples) / P(query), and predictive is P(query | examples) "
        "(default: ratio)",
    )
    flags.add_noise(parser, None, "0, or 0.02 if no query of a lone trial has any probability")
    parser.add_argument(
        "--network",
        metavar="FILE",
        help='a file from `gridmcmc train`, or "paper" for the shipped one of that architecture',
    )
    flags.add_grammar(parser)
    flags.add_seed(parser)
    flags.add_threads(parser)
    flags.add_json(parser)
    flags.add_image_reading(parser)
    mcmc = parser.add_argument_group("MCMC")
    flags.add_stopping_rule(mcmc, "each log evidence", EVIDENCE_TOLERANCE, EVIDENCE_MAX_STEPS)
    flags.add_exact_help(mcmc)


def run(arguments: Namespace) -> None:
    options = {name: getattr(arguments, name) for name in _SHARED.split()}
    given = [bool(arguments.examples), bool(arguments.queries), bool(arguments.trials)]
    if given == [False, False, True] and not getattr(arguments, "not"):
        _run_trials(arguments, options)
    elif given == [True, True, False]:
        reading = flags.image_reading(arguments)
        examples = read_images(arguments.examples, noun="example", **reading)
        reading["grid"] = examples[0].grid
        queries = read_images(arguments.queries, noun="query", **reading)
        options["non_members"] = flags.non_members(arguments, examples[0].grid)
        with show_progress() as progress:
            result = classify(
                examples, queries, noise=arguments.noise, progress=progress, **options
            )
        print(strict_json(result.to_dict()) if arguments.json else _describe(result))
    else:
        raise InputError("give either --examples and --queries, with any --not, or --trials.")


def _run_trials(arguments: Namespace, options: dict[str, Any]) -> None:
    from gridmcmc.grid.trials.trial_set import TrialSet

    trials = TrialSet.load(arguments.trials)

    def report(answers: TrialAnswers) -> None:
        if arguments.json:
            print(strict_json({"trials": [trial.id for trial in trials], **answers.to_dict()}))
            return
        for trial, row in zip(trials, answers.probabilities, strict=False):
            cells = [f"{p:.3f}{'*' if i == trial.target else ' '}" for i, p in enumerate(row or ())]
            name = trial.id if trial.id.isprintable() else repr(trial.id)
            print(f"{' '.join(cells) or 'no answer'}  {name}")
        print(f"* marks the target. {_settings(answers)}")

    try:
        with show_progress() as progress:
            result = classify_trials(
                trials, noise=arguments.noise or 0.0, progress=progress, **options
            )
    except Interrupted as interruption:
        report(interruption.partial)
        raise
    report(result)


def _settings(result: Classification | TrialAnswers) -> str:
    return (
        f"Model {result.model}, method {result.method}, rule {result.rule}, "
        f"noise {result.noise:g}, {result.seconds:.2f} s."
    )


def _describe(result: Classification) -> str:
    lines = ["Examples", side_by_side(result.examples), "", "Queries", side_by_side(result.queries)]
    heading = "Each query's probability of being the one target among these"
    none = "No answer: every query has zero probability."
    lines += ["", heading if result.probabilities else none]
    for index, probability in enumerate(result.probabilities or ()):
        error = f" +/- {result.standard_errors[index]:.4f}" if result.standard_errors else ""
        error += f" (off by up to {result.error_bounds[index]:.4f})" if result.error_bounds else ""
        bar = "=" * round(40 * probability)
        lines.append(f"  query {index + 1}  {probability:.4f}{error}  {bar}".rstrip())
    lines += ["", "The chance that each belongs to the concept"] * bool(result.memberships)
    for index, chance in enumerate(result.memberships or ()):
        error = f" +/- {result.membership_errors[index]:.4f}" if result.membership_errors else ""
        lines.append(f"  query {index + 1}  {chance:.4f}{error}")
    return "\n".join([*lines, "", _settings(result)])
