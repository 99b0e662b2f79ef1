"""`gridmcmc compare`."""

import time
from argparse import ArgumentParser, Namespace

from gridmcmc.cli import flags
from gridmcmc.cli.progress import show_progress
from gridmcmc.cli.responses import add_reading_flags, read_from
from gridmcmc.cli.study_flags import (
    add_model_flags,
    predictions_from,
    tell_how_to_resume,
    unfinished,
)
from gridmcmc.files.storage import check_writable, checked_path, make_folder, strict_json
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.study.comparison import (
    DEFAULT_RESAMPLES,
    Comparison,
    checked_resamples,
    compare_models,
    group_label,
)
from gridmcmc.study.conditions import checked_studies
from gridmcmc.study.outputs import check_apart
from gridmcmc.study.predictions import CEILING, require_a_model
from gridmcmc.study.readers.account import counted
from gridmcmc.study.report.folder import FORMATS
from gridmcmc.study.report.text import SIMULATED, sample, verdict
from gridmcmc.study.report.writing import (
    PLAIN_NAMES,
    PREDICTIONS_FILE,
    REPORT_FILE,
    write_report,
)


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--trials", required=True, metavar="FILE", help="the trials that participants saw")
    add_reading_flags(parser)
    add("--out", required=True, metavar="DIR", help="the folder for the report")
    add("--format", choices=FORMATS, default="svg", help="of the figures beside it (default: svg)")
    add(
        "--resamples",
        type=flags.count,
        default=DEFAULT_RESAMPLES,
        metavar="N",
        help="for the bootstrap of the top-choice agreement (default: %(default)s)",
    )
    add_model_flags(parser)


def run(arguments: Namespace) -> None:
    out = checked_path(arguments.out)
    for name in PLAIN_NAMES:
        check_apart(out / name, arguments.files)
    trials = TrialSet.load(arguments.trials)
    choices = read_from(arguments, trials)
    # Refuse now, rather than after the models have run.
    checked_resamples(arguments.resamples)
    checked_studies(choices, trials, arguments.hold_out)
    check_writable(keep := make_folder(out) / PREDICTIONS_FILE)
    started = time.perf_counter()
    with show_progress() as progress:
        predictions = predictions_from(arguments, trials, arguments.models, keep, progress)
        require_a_model(predictions)
        predictions.save(unfinished(keep))
        try:
            comparison = compare_models(
                choices,
                predictions,
                hold_out=arguments.hold_out,
                resamples=arguments.resamples,
                seed=arguments.seed,
                progress=progress,
            )
            seconds = time.perf_counter() - started
            files = write_report(comparison, out, figure_format=arguments.format, progress=progress)
        except KeyboardInterrupt:
            tell_how_to_resume(keep)
            raise
    unfinished(keep).unlink(missing_ok=True)
    if arguments.json:
        written = [str(path) for path in files]
        print(strict_json({**comparison.to_dict(), "files": written, "seconds": seconds}))
    else:
        print(_describe(comparison))
        print(f"Wrote {out / REPORT_FILE}, and {len(files) - 1} files beside it.")


def _describe(comparison: Comparison) -> str:
    lines = [SIMULATED, ""] * comparison.simulated
    headings = ("log likelihood", "Hellinger", "same top choice", "lapse", "temperature")
    for name, result in comparison.conditions.items():
        rows: dict[str, tuple[float, ...]] = {
            model: (
                *(s.log_likelihood.value, s.hellinger.value, s.agreement.value),
                *(s.lapse, s.temperature),
            )
            for model, s in result.scores.items()
        }
        if ceiling := result.ceiling:
            rows[CEILING] = (ceiling.log_likelihood, ceiling.hellinger, ceiling.agreement)
        width = max(map(len, rows))
        lines += [f"{group_label(comparison, name)} ({sample(result)})"]
        lines += ["  " + "  ".join([" " * width, *headings])]
        for model, values in rows.items():
            cells = [f"{v:{len(h)}.3f}" for h, v in zip(headings, values, strict=False)]
            lines += ["  " + "  ".join([model.ljust(width), *cells])]
        lines += [f"  {verdict(result)}", ""]
    lines += ["Log likelihoods are held out, in nats an answer."]
    lines += [
        f"The {model} model guesses on {counted(len(ids), 'trial')} that it cannot answer."
        for model, ids in comparison.predictions.unanswered.items()
        if ids
    ]
    lines += [f"Left out {counted(n, 'answer')}: {why}." for why, n in comparison.left_out.items()]
    return "\n".join(lines)
