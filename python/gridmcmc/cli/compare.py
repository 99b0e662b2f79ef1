"""`gridmcmc compare`."""

from argparse import ArgumentParser, Namespace

from gridmcmc.cli import flags, scores
from gridmcmc.cli.progress import show_progress
from gridmcmc.cli.responses import add_reading_flags, read_from
from gridmcmc.cli.study_flags import add_model_flags, model_options
from gridmcmc.files.outputs import check_apart
from gridmcmc.files.storage import checked_path, strict_json
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.study.comparison.run import (
    DEFAULT_RESAMPLES,
    Comparison,
    group_label,
)
from gridmcmc.study.design.predictions import CEILING
from gridmcmc.study.readers.account import counted
from gridmcmc.study.report.folder import FORMATS
from gridmcmc.study.report.run import run_comparison
from gridmcmc.study.report.text import SIMULATED, sample, verdict
from gridmcmc.study.report.writing import (
    PLAIN_NAMES,
)


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--trials", required=True, metavar="FILE", help="the trials that participants saw")
    add_reading_flags(parser)
    add("--out", required=True, metavar="DIR", help="the folder for the report")
    add(
        "--format",
        choices=FORMATS,
        default="svg",
        help="the format of the figures beside the report (default: svg)",
    )
    add(
        "--resamples",
        type=flags.count,
        default=DEFAULT_RESAMPLES,
        metavar="N",
        help="how many, for the bootstrap of the top-choice agreement (default: %(default)s)",
    )
    scores.add_vary(parser, with_file=False)
    add_model_flags(parser)


def run(arguments: Namespace) -> None:
    out = checked_path(arguments.out)
    for name in PLAIN_NAMES:
        check_apart(out / name, arguments.files)
    trials = TrialSet.load(arguments.trials)
    choices = read_from(arguments, trials)
    with show_progress() as progress:
        report = run_comparison(
            choices,
            trials,
            out,
            models=arguments.models,
            hold_out=arguments.hold_out,
            resamples=arguments.resamples,
            vary=arguments.vary,
            figure_format=arguments.format,
            progress=progress,
            **model_options(arguments),
        )
    if arguments.json:
        print(strict_json(report.to_dict()))
    else:
        print(_describe(report.comparison))
        print(f"Wrote {report.page}, and {len(report.files) - 1} files beside it.")


def _describe(comparison: Comparison) -> str:
    lines = [SIMULATED, ""] * comparison.simulated
    headings = ("log likelihood", "Hellinger", "same top choice", "lapse", "sharpness", "people")
    for name, result in comparison.conditions.items():
        rows: dict[str, tuple[float, ...]] = {
            model: (
                *(s.log_likelihood.value, s.hellinger.value, s.agreement.value),
                *(s.lapse, s.sharpness, result.individuals.shares[model]),
            )
            for model, s in result.scores.items()
        }
        if ceiling := result.ceiling:
            rows[CEILING] = (ceiling.log_likelihood, ceiling.hellinger, ceiling.agreement)
        lines += [f"{group_label(comparison, name)} ({sample(result)})"]
        lines += scores.score_table(rows, *headings)
        lines += [f"  {verdict(result)}", ""]
    lines += ["Log likelihoods are held out, in nats an answer. Sharpness is 1 / temperature."]
    lines += ["The last column is the share of the people that each model fits best."]
    lines += [
        f"The {model} model guesses on {counted(len(ids), 'trial')} that it cannot answer."
        for model, ids in comparison.predictions.unanswered.items()
        if ids
    ]
    lines += [f"Left out {counted(n, 'answer')}: {why}." for why, n in comparison.left_out.items()]
    return "\n".join([*lines, *scores.variation_lines(comparison.variations)])
