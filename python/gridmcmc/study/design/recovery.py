"""How often a comparison would name the model that simulated its participants."""

import itertools
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from gridmcmc import __version__
from gridmcmc.errors import InputError, Interrupted, located
from gridmcmc.files.figures import axes_to_draw_on, finish_plot
from gridmcmc.files.frames import make_frame
from gridmcmc.files.outputs import check_replaceable
from gridmcmc.files.records import AsDict, as_data
from gridmcmc.files.storage import PathLike, strict_json
from gridmcmc.files.write import write_csv
from gridmcmc.options import (
    Progress,
    checked_progress,
    checked_seed,
    one_of,
    one_or_more,
    whole_number,
)
from gridmcmc.stats.arrays import Floats
from gridmcmc.stats.folds import FOLDS
from gridmcmc.stats.grid_search import held_out_logs
from gridmcmc.stats.people import best_of
from gridmcmc.study.design import selection
from gridmcmc.study.design.prediction_table import Described
from gridmcmc.study.design.predictions import UNIFORM, Predictions, candidates, require_a_model
from gridmcmc.study.design.simulation import LAPSE, Design

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame

SIZES = (2, 4, 12, 36, 108)
STUDIES = 100

# Studies are fitted together, in batches whose counts take about 16 MB.
_BATCH_CELLS = 2_000_000


@dataclass(frozen=True)
class RecoveryRow:
    """The simulated studies of one size from one model.

    Attributes:
        participants: How many each study had.
        generator: The model that they followed.
        named: For each model, the share of the studies in which it was named best.
    """

    participants: int
    generator: str
    named: Mapping[str, float]


@dataclass(frozen=True, kw_only=True)
class Recovery(AsDict):
    """What `recover_models` found.

    Attributes:
        simulated: Always True.
        rows: A `RecoveryRow` for each sample size and generating model.
        studies: How many were simulated for each row.
        per_participant: The trials that each simulated participant answered.
        lapse: Their chance of a guess.
        temperature: Their temperature.
        hold_out: What the folds divided: "participants" or "concepts".
        noise: That of the models' answers.
        unanswered: For each model, the ids of the trials on which it guesses.
        seed: As given to `recover_models`.
        seconds: The time spent computing.
        model_settings: Each model's settings, or None where they are not known.
        gridmcmc_version: The version that computed it.
    """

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
    model_settings: Described = field(default_factory=dict)
    gridmcmc_version: str = __version__

    def to_dict(self) -> dict[str, Any]:
        """What `gridmcmc simulate --recovery --json` prints."""
        return super().to_dict() | {"rows": as_data([*self.rows])}

    def save(self, path: PathLike) -> None:
        """Write a CSV file with a row for each cell of the matrix."""
        check_replaceable(path, "simulated")
        write_csv(path, *self._table())

    def to_frame(self) -> "DataFrame":
        """The table that `save` writes."""
        return make_frame(*self._table())

    def plot(self, path: PathLike | None = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw how often each generating model is named, against the sample size.

        Args:
            path: An .svg, .pdf or .png file in which to save the figure.
            ax: The matplotlib axes to draw on. By default, those of a new figure.

        Returns:
            The figure.
        """
        axes = axes_to_draw_on(ax, 5, 3.5)
        names = list(dict.fromkeys(row.generator for row in self.rows))
        for name in names:
            rows = [row for row in self.rows if row.generator == name]
            axes.plot([r.participants for r in rows], [r.named[name] for r in rows], marker="o")
        axes.set(xscale="log", ylim=(-0.03, 1.03), xlabel="simulated participants")
        axes.set_ylabel("share of studies that name their model")
        sizes = sorted({row.participants for row in self.rows})
        axes.set_xticks(sizes, map(str, sizes))
        axes.minorticks_off()
        for label in axes.legend(axes.lines[-len(names) :], names).get_texts():
            label.set_parse_math(False)
        return finish_plot(axes, path)

    def _table(self) -> tuple[list[str], list[tuple[object, ...]]]:
        described = {name: s and strict_json(s) for name, s in self.model_settings.items()}
        cells: list[tuple[object, ...]] = [
            (
                *(self.simulated, row.participants, row.generator, name, share, self.studies),
                *(self.gridmcmc_version, described.get(name) if row is self.rows[0] else None),
            )
            for row in self.rows
            for name, share in row.named.items()
        ]
        header = ["simulated", "participants", "generator", "named", "share", "studies"]
        return [*header, "gridmcmc_version", "model_settings"], cells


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
        predictions: From `predict_trials`.
        participants: The sample sizes to try.
        studies: How many to simulate for each sample size and generating model.
        per_participant: Trials for each person: by default 20, or all if there are fewer.
        lapse: The chance that an answer is a guess.
        temperature: Above 1 flattens the model's probabilities, and below 1 sharpens them.
        hold_out: What the five folds divide: "participants" or "concepts".
        seed: The same seed gives the same result.
        progress: Called now and then with (task, done, total).

    Returns:
        The `Recovery`.

    Raises:
        Interrupted: On Ctrl-C, with the rows so far as its `partial`.

    Example:
        >>> trials = gridmcmc.build_trials(infer_concepts=False)[::6]
        >>> predictions = gridmcmc.predict_trials(trials, models=["pixel"])
        >>> recovery = gridmcmc.recover_models(predictions, participants=[10], studies=5)
        >>> recovery.rows[0].named["pixel"]
        1.0
    """
    started = time.perf_counter()
    require_a_model(predictions)
    report = checked_progress(progress)
    design = Design.checked(predictions.trials, per_participant, lapse, temperature)
    hold_out, seed = one_of("hold_out", hold_out, selection.HOLD_OUTS), checked_seed(seed)
    sizes, studies = checked_sizes(participants, design), checked_study_count(studies)
    models, rows = candidates(predictions), list[RecoveryRow]()
    batch = max(1, _BATCH_CELLS // (FOLDS * models[UNIFORM].size))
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
            model_settings=predictions.settings,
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
        (counts * held_out_logs(model, models[UNIFORM], counts)).sum((1, 2, 3))
        for model in models.values()
    ]
    for row in np.transpose(totals):
        yield best_of(dict(zip(models, row, strict=True)), UNIFORM)
