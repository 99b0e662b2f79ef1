"""`gridmcmc simulate`."""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from gridmcmc.cli import flags
from gridmcmc.cli.progress import show_progress
from gridmcmc.cli.study_flags import add_model_flags, predictions_from
from gridmcmc.errors import InputError, Interrupted, brief
from gridmcmc.grid.catalogue import MODEL_NAMES
from gridmcmc.grid.trials import TrialSet
from gridmcmc.plots.comparison_text import SIMULATED
from gridmcmc.storage import check_writable, strict_json
from gridmcmc.study import recovery, simulation
from gridmcmc.study.predictions import UNIFORM
from gridmcmc.study.readers.choices import write_choices
from gridmcmc.tables.table import read_table

_DEFAULT = "(default: %(default)s)"


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--trials", required=True, metavar="FILE", help="a file from `gridmcmc trials`")
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument(
        "--model",
        nargs="+",
        action="extend",
        metavar="[CONDITION=]MODEL",
        help="draw participants from this model, such as static=program rapid=patch",
    )
    task.add_argument(
        "--recovery",
        action="store_true",
        help="simulate studies from each of --models, and count which one `compare` names",
    )
    add("--out", metavar="FILE", help="a CSV file for the responses, or for the recovery matrix")
    add(
        "--participants",
        nargs="+",
        type=flags.count,
        metavar="N",
        help=f"in each condition (default: {simulation.PARTICIPANTS}), or the sample sizes of the "
        f"matrix (default: {' '.join(map(str, recovery.SIZES))})",
    )
    add("--per-participant", type=int, metavar="N", help="trials for each person (default: 20)")
    add("--lapse", type=float, default=simulation.LAPSE, help=f"the chance of a guess {_DEFAULT}")
    add("--temperature", type=float, default=1.0, help=f"above 1 flattens the model {_DEFAULT}")
    add(
        "--studies",
        type=flags.count,
        default=recovery.STUDIES,
        metavar="N",
        help=f"for each row of the matrix {_DEFAULT}",
    )
    add("--save-predictions", metavar="FILE", help="keep the models' answers, for --predictions")
    add_model_flags(parser)


def run(arguments: Namespace) -> None:
    trials = TrialSet.load(arguments.trials)
    design = {key: getattr(arguments, key) for key in ("per_participant", "lapse", "temperature")}
    # Refuse now, rather than after the models have run.
    simulation.Design.checked(trials, **design)
    if arguments.save_predictions is not None:
        check_writable(arguments.save_predictions)
    if arguments.out is not None:
        _check_replaceable(arguments.out)
    (_recover if arguments.recovery else _draw)(arguments, trials, design)


def _check_replaceable(path: str) -> None:
    check_writable(path)
    if Path(path).exists():
        with suppress(InputError):
            rows = read_table(path, ["simulated"]).rows
            if all(row["simulated"].lower() == "true" for row in rows):
                return
        raise InputError(f"{path} exists, and may hold real responses. Choose another name.")


def _draw(arguments: Namespace, trials: TrialSet, design: dict[str, Any]) -> None:
    if arguments.out is None:
        raise InputError("the simulated responses need a file. Add --out FILE.")
    size, *others = arguments.participants or [simulation.PARTICIPANTS]
    if others:
        raise InputError("only --recovery takes several sample sizes. Give --participants one.")
    simulation.checked_participants(size)
    conditions = _conditions(arguments.model)
    needed = [name.lower() for name in conditions.values() if name.lower() != UNIFORM]
    if arguments.predictions:
        needed = [name for name in needed if name in MODEL_NAMES]
    started = time.perf_counter()
    with show_progress() as progress:
        keep = arguments.save_predictions
        predictions = predictions_from(arguments, trials, needed, keep, progress)
    choices = simulation.simulate_choices(
        predictions, conditions, participants=size, seed=arguments.seed, **design
    )
    seconds = time.perf_counter() - started
    write_choices(arguments.out, choices)
    if arguments.json:
        facts = {"conditions": conditions, "participants": size, "answers": len(choices.answers)}
        facts |= {"unanswered": predictions.unanswered, "file": arguments.out}
        print(strict_json({"simulated": True, **facts, "seconds": seconds}))
        return
    print(SIMULATED)
    for condition, model in conditions.items():
        print(f"  {condition}: {size} simulated participants from the {model} model")
    print(f"Wrote {len(choices.answers)} simulated answers to {arguments.out}.")


def _conditions(words: Sequence[str]) -> dict[str, str]:
    conditions: dict[str, str] = {}
    for word in words:
        condition, equals, model = word.partition("=")
        if condition in conditions:
            raise InputError(f"the condition {brief(condition)} is given twice. Rename one.")
        conditions[condition] = model if equals else condition
    return conditions


def _recover(arguments: Namespace, trials: TrialSet, design: dict[str, Any]) -> None:
    sizes = recovery.checked_sizes(arguments.participants or recovery.SIZES)
    recovery.checked_study_count(arguments.studies)
    started = time.perf_counter()

    def report(result: recovery.Recovery) -> None:
        if arguments.out is not None and result.rows:
            result.save(arguments.out)
        document = {**result.to_dict(), "seconds": time.perf_counter() - started}
        print(strict_json(document) if arguments.json else _describe(result))

    with show_progress() as progress:
        keep = arguments.save_predictions
        predictions = predictions_from(arguments, trials, arguments.models, keep, progress)
    try:
        with show_progress() as progress:
            result = recovery.recover_models(
                predictions,
                participants=sizes,
                studies=arguments.studies,
                hold_out=arguments.hold_out,
                seed=arguments.seed,
                progress=progress,
                **design,
            )
    except Interrupted as interruption:
        report(interruption.partial)
        raise
    report(result)


def _describe(result: recovery.Recovery) -> str:
    names = [*result.unanswered, UNIFORM]
    width = max(len(name) for name in [*names, "generator"])
    lines = [
        SIMULATED,
        f"The share of {result.studies} simulated studies in which `compare` names each model.",
        f"{result.per_participant} trials a participant, lapse {result.lapse:g}, temperature "
        f"{result.temperature:g}, noise {result.noise:g}, held-out {result.hold_out}.",
        "",
        "  ".join(["participants", "generator".ljust(width), *(f"{n:>5}" for n in names)]),
    ]
    for row in result.rows:
        cells = [f"{row.named[name]:{max(len(name), 5)}.2f}" for name in names]
        lines.append("  ".join([f"{row.participants:12}", row.generator.ljust(width), *cells]))
    return "\n".join(lines)
