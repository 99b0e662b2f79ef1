"""`gridmcmc trials`."""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import cast

from gridmcmc.cli import flags
from gridmcmc.cli.progress import show_progress
from gridmcmc.errors import InputError
from gridmcmc.files.figures import check_figure_path, save_figure
from gridmcmc.files.printing import aligned
from gridmcmc.files.storage import check_writable, strict_json
from gridmcmc.grid.images.image import is_small
from gridmcmc.grid.models.catalogue import MODEL_NAMES, as_models
from gridmcmc.grid.models.model import check_grid
from gridmcmc.grid.trials.builder import DEFAULT_WAYS, build_trials
from gridmcmc.grid.trials.classification import RULES
from gridmcmc.grid.trials.stimuli import as_stimuli, check_not_stimuli
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.study.design.foil_search import CANDIDATES, FoilSearch, checked_models, search_foils
from gridmcmc.study.design.ranking import RankedTrial, rank_trials

_MOST_CONCEPTS_ON_A_SHEET = 100


def add_trial_flags(parser: ArgumentParser, answering: str) -> None:
    """How trials are built and, in a group of the title `answering`, how models answer them."""
    parser.add_argument(
        "--stimuli",
        metavar="FILE",
        help="JSON, or a table with the columns concept, image and optionally role "
        "(default: the built-in set)",
    )
    parser.add_argument(
        "--ways",
        type=int,
        default=DEFAULT_WAYS,
        metavar="N",
        help="queries in each trial (default: %(default)s)",
    )
    flags.add_seed(parser)
    group = cast(ArgumentParser, parser.add_argument_group(answering))
    group.add_argument(
        "--rule",
        choices=RULES,
        default="ratio",
        help="ratio is P(query | examples) / P(query), and predictive is P(query | examples) "
        "(default: ratio)",
    )
    flags.add_noise(group, 0.0)
    flags.add_threads(group)


def configure(parser: ArgumentParser) -> None:
    add_trial_flags(parser, "with --rank or --separate")
    parser.add_argument(
        "--rank",
        nargs="*",
        metavar="MODEL",
        help=f"list the trials by how much these disagree (with no name: {', '.join(MODEL_NAMES)})",
    )
    parser.add_argument(
        "--separate",
        nargs="+",
        metavar="MODEL",
        help="search for the foils that best tell these models apart: names or model files",
    )
    parser.add_argument(
        "--candidates",
        type=flags.count,
        metavar="N",
        help=f"new images that --separate tries for each concept (default: {CANDIDATES})",
    )
    parser.add_argument(
        "--no-inference",
        action="store_true",
        help="flag doubtful foils by their images alone, which is faster near 8x8",
    )
    parser.add_argument("--out", metavar="FILE", help="save the trials as JSON, for other commands")
    parser.add_argument(
        "--plot", metavar="FILE", help="save a sheet of the stimuli (.svg, .pdf or .png)"
    )
    flags.add_json(parser)


def run(arguments: Namespace) -> None:
    if arguments.out is not None:
        check_writable(arguments.out)
        check_not_stimuli(arguments.out, arguments.stimuli)
    is_modelled = arguments.rank is not None or arguments.separate is not None
    if not is_modelled and (arguments.noise or arguments.rule != "ratio"):
        raise InputError(
            "--noise and --rule change only the models' answers. Add --rank or --separate, or "
            "remove them."
        )
    if arguments.separate is None and arguments.candidates is not None:
        raise InputError("--candidates is for the search for foils. Add --separate, or remove it.")
    rivals = arguments.separate and checked_models(arguments.separate)
    stimuli = as_stimuli(arguments.stimuli)
    to_rank = {} if arguments.rank is None else as_models(arguments.rank or MODEL_NAMES)
    grid = stimuli.concepts[0].learn[0].grid
    for model in [*(rivals or {}).values(), *to_rank.values()]:
        check_grid(model, grid)
    if arguments.plot is not None:
        check_figure_path(arguments.plot)
        if len(stimuli) > _MOST_CONCEPTS_ON_A_SHEET:
            raise InputError(
                f"a sheet holds {_MOST_CONCEPTS_ON_A_SHEET} concepts, not {len(stimuli):,}. "
                "Leave --plot out: `gridmcmc reproduce grid` draws them on several pages."
            )
    started = time.perf_counter()
    ranked = search = None
    options = {name: getattr(arguments, name) for name in ("rule", "noise", "seed", "threads")}
    with show_progress() as progress:
        trials = build_trials(
            stimuli,
            ways=arguments.ways,
            seed=arguments.seed,
            infer_concepts=not arguments.no_inference,
            progress=progress,
        )
        if rivals:
            search = search_foils(
                trials,
                rivals,
                candidates=CANDIDATES if arguments.candidates is None else arguments.candidates,
                infer_concepts=not arguments.no_inference and is_small(grid),
                progress=progress,
                **options,
            )
            trials = search.trials
        if arguments.out is not None:
            trials.save(arguments.out)
        if arguments.rank is not None:
            ranked = rank_trials(trials, models=to_rank, progress=progress, **options)
    seconds = time.perf_counter() - started
    if arguments.plot is not None:
        from gridmcmc.reproduce.galleries import stimulus_sheet

        save_figure(stimulus_sheet(stimuli), arguments.plot)
    if arguments.json:
        ranking = None if ranked is None else [entry.to_dict() for entry in ranked]
        found = {"ranking": ranking, "search": search and search.to_dict()}
        print(strict_json({**trials.to_dict(), **found, "seconds": seconds}))
    else:
        print(_describe(trials, ranked, search))


def _describe(
    trials: TrialSet, ranked: Sequence[RankedTrial] | None, search: FoilSearch | None
) -> str:
    flagged = [trial for trial in trials if trial.flags]
    lines = [
        trials.source,
        f"{len(trials)} trials from seed {trials.seed}; {len(flagged)} flagged.",
    ]
    lines += [
        f"  {trial.id}: {flag.kind}: the query of {trial.query_concepts[flag.query]} {flag.reason}"
        for trial in flagged
        for flag in trial.flags
    ]
    if search is not None:
        lines += ["", "How much better each model predicts its own followers, in nats an answer"]
        lines += [
            f"  {model} against {rival}: {value:.5f} before the search, "
            f"{search.after[model, rival]:.5f} after"
            for (model, rival), value in search.before.items()
        ]
    if ranked is not None:
        lines += ["", "Disagreement (mean Hellinger distance between models)"]
        lines += aligned(map(_ranked_row, ranked))
    return "\n".join(lines)


def _ranked_row(entry: RankedTrial) -> tuple[str, str, str]:
    shown = "-" if entry.disagreement is None else f"{entry.disagreement:.3f}"
    silent = ", ".join(name for name, p in entry.probabilities.items() if p is None)
    return shown, entry.trial.id, silent and f"(no answer: {silent})"
