"""Models against participants' choices, condition by condition."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from gridmcmc import __version__
from gridmcmc.errors import InputError, brief, notify
from gridmcmc.files.frames import TableData, make_frame
from gridmcmc.files.records import AsDict
from gridmcmc.files.storage import PathLike
from gridmcmc.grid.models.accuracy import not_exact
from gridmcmc.options import Progress, checked_progress, checked_seed, one_of, whole_number
from gridmcmc.stats.distances import (
    ByTrial,
    Metric,
    Pairs,
    between_pairs,
    hellinger,
    pair_records,
    top_choice_agreement,
)
from gridmcmc.stats.variation import Variation
from gridmcmc.stats.variation_plan import Vary, notice_of_pooling
from gridmcmc.study.comparison import tables
from gridmcmc.study.comparison.condition_result import ConditionResult, score_condition
from gridmcmc.study.comparison.conditions import all_answers, checked_studies
from gridmcmc.study.comparison.fitted_before import reuse_of_answers
from gridmcmc.study.comparison.measures import MEASURES
from gridmcmc.study.comparison.varying import checked_variation, variations
from gridmcmc.study.design import selection
from gridmcmc.study.design.choices import Choices
from gridmcmc.study.design.predictions import (
    Predictions,
    candidates,
    largest_error_bounds,
    require_a_model,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame

DEFAULT_RESAMPLES = 1000
TABLES = ("scores", "fits", "participants", "agreement", "hellinger", "trials")


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison(AsDict):
    """What `compare_models` found. `write_report` turns it into a page, tables and figures.

    Attributes:
        simulated: Whether the answers were simulated.
        conditions: The `ConditionResult` of each condition.
        predictions: The models' answers, with their settings.
        notices: A warning for each model that was fitted to answers in these trials, or whose
            own answers have error bounds.
        variations: By model, the `Variation` that `vary` asked for, on all the answers.
        left_out: How many answers were not used, by the reason.
        hold_out: What the folds divided: "participants" or "concepts".
        resamples: As given to `compare_models`.
        seed: As given to `compare_models`.
        seconds: The time spent computing.
        gridmcmc_version: The version that computed it.
    """

    _properties = ("best",)
    _left_out = ("predictions",)

    simulated: bool
    conditions: Mapping[str, ConditionResult]
    predictions: Predictions
    left_out: Mapping[str, int]
    notices: tuple[str, ...] = ()
    variations: Mapping[str, Variation] = field(default_factory=dict)
    hold_out: str
    resamples: int
    seed: int
    seconds: float
    gridmcmc_version: str = __version__

    @property
    def best(self) -> dict[str, str]:
        """The best model of each condition."""
        return {name: result.best for name, result in self.conditions.items()}

    @property
    def agreement(self) -> Pairs:
        """The paper's Table 1: the share of the same top choices, between every two series."""
        return self._pairs(top_choice_agreement)

    @property
    def hellinger(self) -> Pairs:
        """The paper's Table 2, and the same between conditions and between models."""
        return self._pairs(hellinger)

    def to_dict(self) -> dict[str, Any]:
        """What `gridmcmc compare --json` prints."""
        return super().to_dict() | {
            "agreement": pair_records(self.agreement),
            "hellinger": pair_records(self.hellinger),
            "unanswered": self.predictions.unanswered,
            "error_bounds": largest_error_bounds(self.predictions),
            "methods": self.predictions.methods,
            "model_settings": self.predictions.settings,
            "rule": self.predictions.rule,
            "noise": self.predictions.noise,
        }

    def to_frame(self, table: str = "scores") -> "DataFrame":
        """One of the report's tables.

        Args:
            table: "scores" (each measure with its intervals), "fits" (lapse and sharpness),
                "participants" (each person under each model), "agreement" or "hellinger" (every
                pair of conditions and models), or "trials" (each query's counts and probabilities).

        Returns:
            A pandas DataFrame.
        """
        return make_frame(*table_of(self, one_of("the table", table, TABLES)))

    def plot(
        self,
        path: PathLike | None = None,
        *,
        measure: str = "log_likelihood",
        condition: str | None = None,
        ax: "Axes | None" = None,
    ) -> "Figure":
        """Draw the models' scores in one condition, with their intervals.

        Args:
            path: An .svg, .pdf or .png file in which to save the figure.
            measure: "log_likelihood", "hellinger" or "agreement".
            condition: Needed only if there are several.
            ax: The matplotlib axes to draw on. By default, those of a new figure.

        Returns:
            The figure.
        """
        from gridmcmc.study.comparison.scores_figure import plot_scores

        names = list(self.conditions)
        if condition is None and len(names) == 1:
            condition = names[0]
        if not isinstance(condition, str) or condition not in names:
            raise InputError(f"the condition is {brief(condition)}. Give one of {names}.")
        measure = one_of("the measure", measure, MEASURES)
        return plot_scores(
            self.conditions[condition], group_label(self, condition), measure, path, ax
        )

    def __repr__(self) -> str:
        return f"<Comparison on {'simulated ' * self.simulated}responses; best: {self.best}>"

    def _pairs(self, metric: Metric) -> Pairs:
        sides = observed_shares(self)
        for name, rows in candidates(self.predictions).items():
            sides[name] = [
                row[: len(trial.queries)]
                for trial, row in zip(self.predictions.trials, rows.tolist(), strict=True)
            ]
        return between_pairs(metric, sides)


def group_label(comparison: Comparison, condition: str) -> str:
    """What figures call a condition. No model can have this name, because it holds a colon."""
    shown = condition if condition.isprintable() else repr(condition)
    return f"{'simulated' if comparison.simulated else 'people'}: {shown}"


def groups_of(comparison: Comparison) -> dict[str, ConditionResult]:
    return {group_label(comparison, name): r for name, r in comparison.conditions.items()}


def table_of(comparison: Comparison, name: str) -> TableData:
    """One of TABLES. Every row says whether the answers were simulated."""
    rows: Iterable[Sequence[object]]
    header: Sequence[str]
    if name in ("agreement", "hellinger"):
        header = ["first", "second", "mean", "trials"]
        rows = ((*pair, *mean) for pair, mean in getattr(comparison, name).items())
    elif name == "trials":
        header, rows = tables.trial_table(groups_of(comparison), comparison.predictions)
    else:
        makers = {
            "scores": tables.score_table,
            "fits": tables.fit_table,
            "participants": tables.participant_table,
        }
        header, rows = makers[name](comparison.conditions)
    return ["simulated", *header], ((comparison.simulated, *row) for row in rows)


def observed_shares(comparison: Comparison) -> dict[str, ByTrial]:
    return {
        group_label(comparison, name): [
            [count / sum(row) for count in row] if any(row) else None for row in result.counts
        ]
        for name, result in comparison.conditions.items()
    }


def compare_models(
    choices: Choices,
    predictions: Predictions,
    *,
    hold_out: str = "participants",
    resamples: int = DEFAULT_RESAMPLES,
    vary: Vary = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Comparison:
    """Score every model in every condition, and name the best. A model with no answer guesses.

    Args:
        choices: From `read_choices` or `simulate_choices`.
        predictions: From `predict_trials`, on the same trials.
        hold_out: What the five folds divide: "participants" or "concepts".
        resamples: For the intervals over participants of the top-choice agreement.
        vary: "participant", "condition" or a list of both, to judge a lapse and a sharpness for
            each against one for all, as the result's `variations`.
        seed: For those intervals and the noise ceiling. No verdict depends on it.
        progress: Called now and then with (task, done, total).

    Returns:
        The `Comparison`.

    Example:
        >>> trials = gridmcmc.build_trials(infer_concepts=False)[::6]
        >>> predictions = gridmcmc.predict_trials(trials, models=["pixel"])
        >>> choices = gridmcmc.simulate_choices(predictions, "pixel", participants=8)
        >>> gridmcmc.compare_models(choices, predictions, resamples=100).best
        {'pixel': 'pixel'}
    """
    started = time.perf_counter()
    hold_out, seed = one_of("hold_out", hold_out, selection.HOLD_OUTS), checked_seed(seed)
    require_a_model(predictions)
    resamples = checked_resamples(resamples)
    studies = checked_studies(choices, predictions.trials, hold_out)
    answers = replace(
        all_answers(studies, predictions.trials, hold_out), simulated=choices.simulated
    )
    plan, report = checked_variation(vary, answers), checked_progress(progress)
    pooling = notice_of_pooling(answers, plan, " in what --vary fits") if plan else ()
    options = (predictions, hold_out, resamples, seed, report)
    conditions = {name: score_condition(study, *options) for name, study in studies.items()}
    doubts = [
        f"{not_exact(label, 'a probability', bound)} The intervals of its scores leave that out."
        for label, bound in largest_error_bounds(predictions).items()
    ]
    return Comparison(
        simulated=choices.simulated,
        conditions=conditions,
        predictions=predictions,
        left_out=dict(choices.left_out),
        notices=(*map(notify, [*reuse_of_answers(choices, predictions), *doubts]), *pooling),
        variations=variations(answers, predictions, plan, report),
        hold_out=hold_out,
        resamples=resamples,
        seed=seed,
        seconds=time.perf_counter() - started,
    )


def checked_resamples(resamples: object) -> int:
    return whole_number("resamples", resamples, 100, 100_000)
