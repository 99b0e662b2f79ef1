"""`gridmcmc simulate`."""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any

from gridmcmc.cli import flags
from gridmcmc.cli.progress import show_progress
from gridmcmc.cli.study_flags import add_model_flags, model_options
from gridmcmc.errors import InputError, Interrupted, brief
from gridmcmc.files.outputs import check_replaceable
from gridmcmc.files.printing import aligned
from gridmcmc.files.storage import PathLike, strict_json
from gridmcmc.grid.models.catalogue import MODEL_NAMES, is_model, label_of
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.options import real_number
from gridmcmc.study.design import recovery, simulation
from gridmcmc.study.design.predictions import UNIFORM, Predictions
from gridmcmc.study.design.selection import HOLD_OUTS
from gridmcmc.study.design.unfinished_predictions import predict_or_keep, unfinished
from gridmcmc.study.report.text import SIMULATED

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
        help=f"how many in each condition (default: {simulation.PARTICIPANTS}), "
        "or the sample sizes of the "
        f"matrix (default: {' '.join(map(str, recovery.SIZES))})",
    )
    add("--per-participant", type=int, metavar="N", help="trials for each person (default: 20)")
    add("--lapse", type=float, default=simulation.LAPSE, help=f"the chance of a guess {_DEFAULT}")
    either = parser.add_mutually_exclusive_group().add_argument
    either("--sharpness", type=float, help="above 1, choices are more decided than the model's")
    either("--temperature", type=float, default=1.0, help=f"1 / sharpness {_DEFAULT}")
    add(
        "--studies",
        type=flags.count,
        default=recovery.STUDIES,
        metavar="N",
        help=f"how many studies to simulate for each row of the matrix {_DEFAULT}",
    )
    add("--save-predictions", metavar="FILE", help="keep the models' answers, for --predictions")
    add_model_flags(parser)


def run(arguments: Namespace) -> None:
    trials = TrialSet.load(arguments.trials)
    if arguments.sharpness is not None:
        arguments.temperature = 1 / real_number("sharpness", arguments.sharpness, 0.01, 100)
    # Refuse now, rather than after the models have run.
    design = simulation.Design.checked(trials, **_design_options(arguments))
    for path, column in (arguments.save_predictions, "probability"), (arguments.out, "simulated"):
        if path is not None:
            check_replaceable(path, column)
    (_recover if arguments.recovery else _draw)(arguments, trials, design)


def _design_options(arguments: Namespace) -> dict[str, Any]:
    return {key: getattr(arguments, key) for key in ("per_participant", "lapse", "temperature")}


def _predictions(arguments: Namespace, trials: TrialSet, models: Sequence[str]) -> Predictions:
    keep = arguments.save_predictions
    with show_progress() as progress:
        predictions = predict_or_keep(
            trials, keep, models=models, progress=progress, **model_options(arguments)
        )
    if keep is not None and predictions.probabilities:
        predictions.save(keep)
    return predictions


def _draw(arguments: Namespace, trials: TrialSet, design: simulation.Design) -> None:
    if arguments.out is None:
        raise InputError("the simulated responses need a file. Add --out FILE.")
    size, *others = arguments.participants or [simulation.PARTICIPANTS]
    if others:
        raise InputError("only --recovery takes several sample sizes. Give --participants one.")
    if (arguments.studies, arguments.hold_out) != (recovery.STUDIES, HOLD_OUTS[0]):
        raise InputError("--studies and --hold-out are for --recovery. Leave them out.")
    conditions = dict(simulation.checked_conditions(_conditions(arguments.model)))
    design.checked_size(size, len(conditions))
    needed = _needed_models(arguments, conditions)
    started = time.perf_counter()
    predictions = _predictions(arguments, trials, needed)
    choices = simulation.simulate_choices(
        predictions,
        conditions,
        participants=size,
        seed=arguments.seed,
        **_design_options(arguments),
    )
    seconds = time.perf_counter() - started
    choices.save(arguments.out)
    if arguments.json:
        facts = {"conditions": conditions, "participants": size, "answers": len(choices.answers)}
        facts |= {"unanswered": predictions.unanswered, "file": arguments.out}
        print(strict_json({"simulated": True, **facts, "seconds": seconds}))
        return
    print(SIMULATED)
    for condition, model in conditions.items():
        print(f"  {condition}: {size} simulated participants from the {model} model")
    print(f"Wrote {len(choices.answers)} simulated answers to {arguments.out}.")


def _needed_models(arguments: Namespace, conditions: dict[str, str]) -> list[str]:
    """The models to run. A condition whose model is a file gets that model's label."""
    listed = {} if arguments.models is MODEL_NAMES else {label_of(w): w for w in arguments.models}
    if unused := [label for label in listed if label not in conditions.values()]:
        raise InputError(
            f"no condition follows {brief(unused[0])}. Without --recovery, --models only labels "
            "the models that --model names. Leave it out."
        )
    needed = []
    for condition, word in conditions.items():
        is_saved = arguments.predictions and not is_model(word)
        if word in listed or not (is_saved or word.lower() == UNIFORM):
            needed.append(listed.get(word, word))
            conditions[condition] = label_of(needed[-1])
    return needed


def _conditions(words: Sequence[str]) -> dict[str, str]:
    conditions: dict[str, str] = {}
    for word in words:
        condition, equals, model = word.partition("=")
        if condition in conditions:
            raise InputError(f"the condition {brief(condition)} is given twice. Rename one.")
        conditions[condition if equals or not is_model(word) else label_of(word)] = model or word
    return conditions


def _recover(arguments: Namespace, trials: TrialSet, design: simulation.Design) -> None:
    sizes = recovery.checked_sizes(arguments.participants or recovery.SIZES, design)
    recovery.checked_study_count(arguments.studies)
    started = time.perf_counter()

    def report(result: recovery.Recovery, out: PathLike | None) -> None:
        if out is not None and result.rows:
            result.save(out)
        document = {**result.to_dict(), "seconds": time.perf_counter() - started}
        print(strict_json(document) if arguments.json else _describe(result))

    predictions = _predictions(arguments, trials, arguments.models)
    try:
        with show_progress() as progress:
            result = recovery.recover_models(
                predictions,
                participants=sizes,
                studies=arguments.studies,
                hold_out=arguments.hold_out,
                seed=arguments.seed,
                progress=progress,
                **_design_options(arguments),
            )
    except Interrupted as interruption:
        report(interruption.partial, arguments.out and unfinished(arguments.out))
        raise
    report(result, arguments.out)


def _describe(result: recovery.Recovery) -> str:
    names = [*result.unanswered, UNIFORM]
    lines = [
        SIMULATED,
        f"The share of {result.studies} simulated studies in which `compare` names each model.",
        f"{result.per_participant} trials a participant, lapse {result.lapse:g}, temperature "
        f"{result.temperature:g}, noise {result.noise:g}, held-out {result.hold_out}.",
        "",
    ]
    rows = (
        (r.participants, r.generator, *(f"{r.named[n]:.2f}" for n in names)) for r in result.rows
    )
    return "\n".join(lines + aligned(rows, ("participants", "generator", *names)))
