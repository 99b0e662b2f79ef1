"""How often a comparison would name the model that simulated its participants."""

import itertools
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridmcmc.errors import InputError, Interrupted, located
from gridmcmc.files.storage import PathLike
from gridmcmc.files.write import write_csv
from gridmcmc.options import Progress, checked_progress, checked_seed, one_of, whole_number
from gridmcmc.study import selection
from gridmcmc.study.arguments import one_or_more
from gridmcmc.study.metrics import Floats
from gridmcmc.study.outputs import check_replaceable
from gridmcmc.study.predictions import UNIFORM, Predictions, candidates, require_a_model
from gridmcmc.study.simulation import LAPSE, Design

SIZES = (2, 4, 12, 36, 108)
STUDIES = 100

# Studies are fitted together, in batches whose counts take about 16 MB.
_BATCH_CELLS = 2_000_000


@dataclass(frozen=True)
class RecoveryRow:
    """`named` is the share of the simulated studies in which each model was named best."""

    participants: int
    generator: str
    named: Mapping[str, float]


@dataclass(frozen=True, kw_only=True)
class Recovery:
    """A row for each sample size and generating model, all from simulated studies."""

    simulated: bool = True
    rows: tuple[RecoveryRow, ...]
    studies: int
    per_participant: int
    lapse: float
    temperature: float
    hold_out: str
    noise: float
    unanswered: Mapping[str, tuple[str, ...]]
    seed: int
    seconds: float

    def to_dict(self) -> dict[str, Any]:
        """What `gridmcmc simulate --recovery --json` prints."""
        return {**vars(self), "rows": [vars(row) for row in self.rows]}

    def save(self, path: PathLike) -> None:
        """Write a CSV file with a row for each cell of the matrix."""
        check_replaceable(path, "simulated")
        cells = [
            (self.simulated, row.participants, row.generator, name, share, self.studies)
            for row in self.rows
            for name, share in row.named.items()
        ]
        header = ["simulated", "participants", "generator", "named", "share", "studies"]
        write_csv(path, header, cells)


def recover_models(
    predictions: Predictions,
    *,
    participants: Sequence[int] = SIZES,
    studies: int = STUDIES,
    per_participant: int | None = None,
    lapse: float = LAPSE,
    temperature: float = 1.0,
    hold_out: str = "participants",
    seed: int = 0,
    progress: Progress | None = None,
) -> Recovery:
    """Simulate studies from each model, and count which model `compare_models` would name.

    Args:
        participants: The sample sizes to try.
        studies: For each sample size and generating model. The other options are those of
            `simulate_choices` and `compare_models`.

    Raises:
        Interrupted: On Ctrl-C, with the rows so far as its `partial`.
    """
    started = time.perf_counter()
    require_a_model(predictions)
    report = checked_progress(progress)
    design = Design.checked(predictions.trials, per_participant, lapse, temperature)
    hold_out, seed = one_of("hold_out", hold_out, selection.HOLD_OUTS), checked_seed(seed)
    sizes, studies = checked_sizes(participants, design), checked_study_count(studies)
    models, rows = candidates(predictions), list[RecoveryRow]()
    batch = max(1, _BATCH_CELLS // (selection.FOLDS * models[UNIFORM].size))
    total = len(sizes) * len(predictions.probabilities) * studies

    def counts_of(generator: str, size: int, rng: np.random.Generator, done: int) -> Floats:
        report("Simulated studies", len(rows) * studies + done, total)
        study = design.draw(models[generator], models[UNIFORM], size, rng)
        with located(f"a simulated study of size {size}"):
            folds = selection.folds_of(study, design.concepts, hold_out)
        return selection.tally(study, folds, models[UNIFORM].shape)

    def result() -> Recovery:
        return Recovery(
            rows=tuple(rows),
            studies=studies,
            per_participant=design.per_participant,
            lapse=design.lapse,
            temperature=design.temperature,
            hold_out=hold_out,
            noise=predictions.noise,
            unanswered=predictions.unanswered,
            seed=seed,
            seconds=time.perf_counter() - started,
        )

    try:
        for size, (index, name) in itertools.product(sizes, enumerate(predictions.probabilities)):
            rng, named = np.random.default_rng([seed, index, size]), Counter[str]()
            for first in range(0, studies, batch):
                counts = [counts_of(name, size, rng, i) for i in range(studies)[first:][:batch]]
                named.update(winners(models, np.array(counts)))
            rows.append(RecoveryRow(size, name, {m: named[m] / studies for m in models}))
    except KeyboardInterrupt:
        raise Interrupted(result()) from None
    return result()


def checked_sizes(participants: Sequence[int], design: Design) -> list[int]:
    sizes = sorted({design.checked_size(size) for size in one_or_more(participants)})
    if not sizes:
        raise InputError("no sample size was given. Give at least one.")
    return sizes


def checked_study_count(studies: object) -> int:
    return whole_number("studies", studies, 1, 100_000)


def winners(models: Mapping[str, Floats], counts: Floats) -> Iterator[str]:
    """The best model of each study, from counts by study, fold, trial and query."""
    totals = [
        (counts * selection.cross_validate(model, models[UNIFORM], counts)).sum((1, 2, 3))
        for model in models.values()
    ]
    for row in np.transpose(totals):
        yield selection.best_of(dict(zip(models, row, strict=True)))
