"""Replacing the foils of trials by those that best tell some models apart."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from gridmcmc import __version__
from gridmcmc.errors import InputError, Interrupted
from gridmcmc.files.frames import make_frame
from gridmcmc.files.storage import PathLike
from gridmcmc.grid.images.image import Image, Images
from gridmcmc.grid.models.catalogue import ModelSources, as_models
from gridmcmc.grid.models.model import Model
from gridmcmc.grid.models.settings import EVIDENCE_MAX_STEPS, EVIDENCE_TOLERANCE, Settings
from gridmcmc.grid.trials.classification import RULES
from gridmcmc.grid.trials.flags import best_program, flags_of, notify_of_large, why_ambiguous
from gridmcmc.grid.trials.stimuli_file import StimulusConcept
from gridmcmc.grid.trials.trial_set import MAX_EXAMPLES, Trial, TrialSet, trial_id
from gridmcmc.options import Progress, checked_progress, no_progress, one_of, switch, whole_number
from gridmcmc.stats.arrays import Floats, Integers
from gridmcmc.study.design.arguments import as_trials, check_grids
from gridmcmc.study.design.foil_candidates import QueryWeights, near_misses
from gridmcmc.study.design.separation import best_design, separations

if TYPE_CHECKING:
    from pandas import DataFrame

CANDIDATES = 40
MAX_CANDIDATES = 500
MAX_MODELS = 6
# Of the largest array of the search, which then takes 160 MB.
_MOST_CELLS = 20_000_000


@dataclass(frozen=True, kw_only=True)
class FoilSearch:
    """What `search_foils` found.

    A separation is how much better a model predicts people who follow it than a rival does, in
    nats an answer. The people guess one answer in ten, and the rival has its best lapse and
    temperature.

    Attributes:
        trials: The new trials.
        before: The separation of each (model, rival) on the trials that were given.
        after: The same on the new trials.
        model_settings: Each model's settings.
        seconds: The time spent computing.
        gridmcmc_version: The version that computed it.
    """

    trials: TrialSet
    before: Mapping[tuple[str, str], float]
    after: Mapping[tuple[str, str], float]
    model_settings: Mapping[str, Mapping[str, Any]]
    seconds: float
    gridmcmc_version: str = __version__

    def to_dict(self) -> dict[str, Any]:
        """What `gridmcmc trials --separate --json` prints as `search`."""
        rows = [
            {"model": model, "rival": rival, "before": value, "after": self.after[model, rival]}
            for (model, rival), value in self.before.items()
        ]
        record = {"model_settings": self.model_settings, "gridmcmc_version": self.gridmcmc_version}
        return {"separations": rows, **record}

    def to_frame(self) -> "DataFrame":
        """A row for each model and rival, with their separation before and after."""
        rows = [(*pair, value, self.after[pair]) for pair, value in self.before.items()]
        return make_frame(["model", "rival", "before", "after"], rows)


@dataclass(frozen=True)
class _Pool:
    """The images that the trials with the same examples may show."""

    concept: StimulusConcept
    program: str | None
    images: list[Image]
    may_be_foil: list[bool]
    weights: Floats  # by model and image


def search_foils(
    trials: TrialSet | PathLike,
    models: ModelSources,
    *,
    candidates: int = CANDIDATES,
    rule: str = "ratio",
    noise: float = 0.0,
    infer_concepts: bool = True,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> FoilSearch:
    """Replace the trials' foils by the images that best tell these models apart.

    The examples and the targets stay. No new foil is one that `build_trials` would flag.

    Args:
        trials: A TrialSet or its file. All its trials have the same number of queries.
        models: Two to six names, files or models; as a dictionary, with labels.
        candidates: How many new images to try for each concept. The time grows with this.
        rule: "ratio" or "predictive", as for `classify`.
        noise: The chance that a cell flips, under every model.
        infer_concepts: Also refuse the images that the examples' leading concept can draw.
        seed: The same seed gives the same trials on any number of threads.
        threads: By default, all cores.
        progress: Called now and then with (task, done, total).

    Returns:
        A `FoilSearch`, with the new `trials`.

    Raises:
        Interrupted: On Ctrl-C, with a search of the concepts so far as its `partial`.

    Example:
        >>> trials = gridmcmc.build_trials(ways=3, infer_concepts=False)[:2]
        >>> models = {"sharp": "pixel", "flat": gridmcmc.PixelModel(alpha=1, beta=4)}
        >>> found = gridmcmc.search_foils(trials, models, candidates=5, infer_concepts=False)
        >>> found.after["sharp", "flat"] > found.before["sharp", "flat"]
        True
    """
    started = time.perf_counter()
    trials, chosen, report = as_trials(trials), checked_models(models), checked_progress(progress)
    count = whole_number("candidates", candidates, 0, MAX_CANDIDATES)
    rule, infer_concepts = one_of("rule", rule, RULES), switch("infer_concepts", infer_concepts)
    check_grids(chosen.values(), trials)
    groups: dict[tuple[str, Images], list[Trial]] = {}
    for trial in trials:
        groups.setdefault((trial.concept, trial.examples), []).append(trial)
    _check_size(trials, len(chosen), count + max(len(_queries_of(g)) for g in groups.values()))

    if infer_concepts:
        notify_of_large(examples[0].grid for _, examples in groups)
    pools: dict[tuple[str, Images], _Pool] = {}
    settings = Settings.checked(
        method="exact",
        noise=noise,
        seed=seed,
        threads=threads,
        tolerance=EVIDENCE_TOLERANCE,
        max_steps=EVIDENCE_MAX_STEPS,
        progress=lambda *_: report("Weighing candidate foils", len(pools), len(groups)),
    )
    weighers = [QueryWeights(model, rule, settings) for model in chosen.values()]
    try:
        for (name, examples), group in groups.items():
            targets = Images(dict.fromkeys(trial.queries[trial.target] for trial in group))
            concept = StimulusConcept(name, examples, Images(targets[:MAX_EXAMPLES]))
            program = best_program(concept) if infer_concepts else None
            new = near_misses(concept, program, chosen, count, settings)
            pools[name, examples] = _pool(group, concept, program, new, weighers)
        return _search(trials, pools, chosen, started, report)
    except KeyboardInterrupt:
        if not (done := tuple(t for t in trials if (t.concept, t.examples) in pools)):
            raise
        partial = _search(replace(trials, trials=done), pools, chosen, started, no_progress)
        raise Interrupted(partial) from None


def _search(
    trials: TrialSet,
    pools: Mapping[tuple[str, Images], _Pool],
    chosen: Mapping[str, Model],
    started: float,
    report: Progress,
) -> FoilSearch:
    by_trial = [pools[trial.concept, trial.examples] for trial in trials]
    weights, allowed, start = _arrays(trials, by_trial)
    design = best_design(weights, allowed, start, lambda *steps: report("Choosing foils", *steps))
    labels = list(chosen)
    before, after = (
        {(labels[a], labels[b]): value for (a, b), value in separations(weights, d)[0].items()}
        for d in (start, design)
    )
    source = f"{trials.source} The foils were searched to separate {', '.join(labels)}.".strip()
    return FoilSearch(
        trials=TrialSet(_rebuilt(trials, by_trial, design.tolist()), trials.seed, source),
        before=before,
        after=after,
        model_settings={label: model.to_dict() for label, model in chosen.items()},
        seconds=time.perf_counter() - started,
    )


def checked_models(models: ModelSources) -> dict[str, Model]:
    chosen = as_models(models)
    whole_number("the number of models to separate", len(chosen), 2, MAX_MODELS)
    return chosen


def _check_size(trials: TrialSet, models: int, images: int) -> None:
    if len({len(trial.queries) for trial in trials}) > 1:
        raise InputError(
            "the trials differ in their number of queries. Search each kind by itself."
        )
    if models * len(trials) * images * len(trials[0].queries) > _MOST_CELLS:
        raise InputError("this search is too large. Give fewer trials, models or candidates.")


def _queries_of(group: Sequence[Trial]) -> list[Image]:
    return list(dict.fromkeys(query for trial in group for query in trial.queries))


def _pool(
    group: Sequence[Trial],
    concept: StimulusConcept,
    program: str | None,
    new: Sequence[Image],
    weighers: Sequence[QueryWeights],
) -> _Pool:
    images = list(dict.fromkeys([*_queries_of(group), *new]))
    may_be_foil = [i in new or not why_ambiguous(i, concept, program) for i in images]
    weights = np.array([weigher.given(concept.learn, images) for weigher in weighers])
    return _Pool(concept, program, images, may_be_foil, weights)


def _arrays(trials: TrialSet, pools: Sequence[_Pool]) -> tuple[Floats, Floats, Integers]:
    """The arguments of `best_design`. Smaller pools are padded with images that are not allowed."""
    size = max(len(pool.images) for pool in pools)
    weights = np.full((len(pools[0].weights), len(trials), size), -np.inf)
    allowed, start = np.zeros((len(trials), size)), []
    for index, (trial, pool) in enumerate(zip(trials, pools, strict=True)):
        weights[:, index, : len(pool.images)] = pool.weights
        allowed[index, : len(pool.images)] = pool.may_be_foil
        places = [pool.images.index(query) for query in trial.queries]
        start.append([places.pop(trial.target), *places])
    return weights, allowed, np.array(start)


def _rebuilt(
    trials: TrialSet, pools: Sequence[_Pool], design: list[list[int]]
) -> tuple[Trial, ...]:
    concept_of = {
        q: name for t in trials for q, name in zip(t.queries, t.query_concepts, strict=True)
    }
    numbers, rebuilt = Counter[str](), []
    for trial, pool, (target, *places) in zip(trials, pools, design, strict=True):
        numbers[trial.concept] += 1
        places.insert(trial.target, target)
        queries = Images(pool.images[place] for place in places)
        names = [concept_of.get(query, f"near {trial.concept}") for query in queries]
        names[trial.target] = trial.concept
        if queries != trial.queries:
            name = trial_id(trial.concept, numbers[trial.concept], trial.examples, queries)
            trial = replace(trial, id=name, queries=queries, query_concepts=tuple(names), flags=())
            trial = replace(trial, flags=flags_of(trial, pool.concept, pool.program))
        rebuilt.append(trial)
    return tuple(rebuilt)
