"""Everything that the grid paper's figures and tables show, computed before any is drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gridmcmc import __version__
from gridmcmc.errors import brief, located
from gridmcmc.files.frames import make_frame
from gridmcmc.files.records import AsDict
from gridmcmc.grid.images.image import Images
from gridmcmc.grid.models.catalogue import MODEL_NAMES
from gridmcmc.grid.models.scoring import draw_concepts
from gridmcmc.grid.posteriors.posterior import Posterior
from gridmcmc.grid.trials.flags import exact_posterior
from gridmcmc.grid.trials.stimuli import Stimuli
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.options import Progress
from gridmcmc.stats.distances import (
    PAIR_COLUMNS,
    ByTrial,
    Pairs,
    between_pairs,
    hellinger,
    pair_records,
    top_choice_agreement,
)
from gridmcmc.study.design.ranking import RankedTrial, rank_trials

if TYPE_CHECKING:
    from pandas import DataFrame

_CONCEPTS_SAMPLED, _IMAGES_SAMPLED = 6, 4


@dataclass(frozen=True, kw_only=True)
class GridReproduction(AsDict):
    """What `reproduce_grid` wrote and found.

    Attributes:
        files: Everything that was written.
        agreement: For each pair of models, and each model and "target", the share of the same top
            choices and the number of trials that it is over.
        hellinger: Likewise the mean Hellinger distance, with "uniform" in place of "target".
        unanswered: For each model, the ids of the trials that it cannot answer.
        notes: How to read all this; also written to notes.txt.
        seconds: The time taken, drawing included.
        models: Each model's settings.
        gridmcmc_version: The version that computed this.
    """

    files: tuple[Path, ...]
    agreement: Pairs
    hellinger: Pairs
    unanswered: Mapping[str, tuple[str, ...]]
    notes: tuple[str, ...]
    seconds: float
    models: Mapping[str, Mapping[str, Any]] = field(repr=False)
    gridmcmc_version: str = __version__

    def to_dict(self) -> dict[str, Any]:
        """What `gridmcmc reproduce grid --json` prints."""
        return super().to_dict() | {
            "agreement": pair_records(self.agreement),
            "hellinger": pair_records(self.hellinger),
        }

    def to_frame(self) -> "DataFrame":
        """Tables 1 and 2, with a row for each measure and pair."""
        tables = {"agreement": self.agreement, "hellinger": self.hellinger}
        rows = [(name, *pair, *mean) for name in tables for pair, mean in tables[name].items()]
        return make_frame(["measure", *PAIR_COLUMNS], rows)


@dataclass(frozen=True, kw_only=True)
class GridFindings:
    stimuli: Stimuli
    trials: TrialSet
    samples: Mapping[str, Sequence[tuple[str, Images]]]  # by model, concepts from its prior
    posteriors: Mapping[str, Posterior]  # by concept
    answers: Sequence[RankedTrial]  # in the order of the trials
    most_telling: Sequence[RankedTrial]  # each concept's trial of most disagreement, ranked
    agreement: Pairs
    hellinger: Pairs


def compute_findings(
    stimuli: Stimuli,
    trials: TrialSet,
    rule: str,
    noise: float,
    seed: int,
    threads: int,
    progress: Progress,
) -> GridFindings:
    grid = stimuli.concepts[0].learn[0].grid
    samples = {
        model: draw_concepts(model, _CONCEPTS_SAMPLED, _IMAGES_SAMPLED, grid=grid, seed=seed)
        for model in MODEL_NAMES
    }
    posteriors = {}
    for done, concept in enumerate(stimuli):
        progress("Inferring programs", done, len(stimuli))
        with located(f"concept {brief(concept.name)}"):
            posteriors[concept.name] = exact_posterior(concept, seed, threads)
    ranked = rank_trials(
        trials, rule=rule, noise=noise, seed=seed, threads=threads, progress=progress
    )
    by_id = {entry.trial.id: entry for entry in ranked}
    answers = [by_id[trial.id] for trial in trials]
    by_concept: dict[str, RankedTrial] = {}
    for entry in ranked:
        by_concept.setdefault(entry.trial.concept, entry)
    target = [[float(i == trial.target) for i in range(len(trial.queries))] for trial in trials]
    uniform = [[1.0] * len(trial.queries) for trial in trials]
    return GridFindings(
        stimuli=stimuli,
        trials=trials,
        samples=samples,
        posteriors=posteriors,
        answers=answers,
        most_telling=list(by_concept.values()),
        agreement=between_pairs(top_choice_agreement, {**by_model(answers), "target": target}),
        hellinger=between_pairs(hellinger, {**by_model(answers), "uniform": uniform}),
    )


def by_model(answers: Sequence[RankedTrial]) -> dict[str, ByTrial]:
    return {model: [entry.probabilities[model] for entry in answers] for model in MODEL_NAMES}
