"""What a learner would have answered on each trial."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from gridmcmc.errors import InputError, brief, suggest
from gridmcmc.files.figures import axes_to_draw_on, finish_plot
from gridmcmc.files.frames import TableData, make_frame
from gridmcmc.files.names import plain_name, short
from gridmcmc.files.records import AsDict
from gridmcmc.files.storage import PathLike
from gridmcmc.options import one_or_more
from gridmcmc.rules.rule import Rule
from gridmcmc.rules.trials.reading import TrialTable
from gridmcmc.stats.arrays import Floats, sum_by

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Curves(AsDict):
    """Predictions for each row of a table, from the earlier trials of its problem.

    Attributes:
        probabilities: Of a yes, by row. NaN for a problem that Ctrl-C left unsolved.
        errors: Of each: a bound if its problem's method is exact, and otherwise a standard error.
        rules: By problem, the most probable after its last trial, each a `Rule`.
        methods: By problem, "exact" or "mcmc".
        features: The columns that describe the objects.
        converged: False if there is reason to doubt the sampler. A notice then says why.
        notices: The warnings that were given.
        simulated: Whether the table says that its answers are.
        seconds: The time spent computing.
    """

    probabilities: Floats
    errors: Floats
    rules: Mapping[str, tuple[Rule, ...]]
    methods: Mapping[str, str]
    features: tuple[str, ...]
    converged: bool
    notices: tuple[str, ...]
    simulated: bool
    seconds: float
    _table: TrialTable = field(compare=False)

    def to_dict(self) -> dict[str, Any]:
        """What `gridmcmc rules learn --json` prints."""
        return super().to_dict() | {
            "probabilities": self.probabilities.tolist(),
            "errors": self.errors.tolist(),
        }

    def to_frame(self) -> "DataFrame":
        """A row for each of the table's, with its probability, and any counts of yes and no."""
        return make_frame(*self._rows())

    def curves_frame(self) -> "DataFrame":
        """A row for each problem and trial, with the model's and people's shares correct."""
        rows = [
            (name, trial, *shares, self.simulated)
            for name in self.rules
            for trial, shares in enumerate(self._curves([name]).T.tolist(), 1)
        ]
        return make_frame(["problem", "trial", "model", "people", "simulated"], rows)

    def plot(
        self,
        problems: str | Sequence[str] | None = None,
        *,
        path: PathLike | None = None,
        ax: "Axes | None" = None,
    ) -> "Figure":
        """Learning curves as lines, with people's as dots.

        Args:
            problems: Those that get a curve each. By default, one curve pools them all.
            path: Save the figure here, as .svg, .pdf or .png.
            ax: Draw on these axes.

        Returns:
            The figure.

        Example:
            >>> import pandas
            >>> table = pandas.DataFrame({"colour": ["red", "blue"] * 3, "label": [1, 0] * 3})
            >>> figure = gridmcmc.rules.learn_trials(table).plot()
        """
        names = [] if problems is None else list(map(str, one_or_more(problems)))
        for name in names:
            if name not in self.rules:
                raise InputError(f"no problem is called {brief(name)}. {suggest(name, self.rules)}")
        axes = axes_to_draw_on(ax, 8, 4)
        people = "simulated participants" if self.simulated else "people"
        for name, pooled in ({name: [name] for name in names} or {"": list(self.rules)}).items():
            ours, theirs = self._curves(pooled)
            title = f" ({short(plain_name(name), 30)})".replace("$", r"\$") * bool(name)
            [line] = axes.plot(trials := np.arange(len(ours)) + 1, ours, label=f"model{title}")
            if np.isfinite(theirs).any():
                axes.plot(trials, theirs, ".", color=line.get_color(), label=people + title)
        axes.set(xlabel="trial", ylabel="share of right answers", ylim=(0, 1.03))
        axes.locator_params("x", integer=True)
        axes.legend(frameon=False, fontsize="small", loc="upper left", bbox_to_anchor=(1, 1))
        return finish_plot(axes, path)

    def _by_row(self) -> tuple[Any, Any, Any]:
        """Each row's problem, the place of its trial, and its label."""
        problems = self._table.problems
        names = np.repeat([p.name for p in problems], [len(p.items) for p in problems])
        trials, labels = (
            np.concatenate(x) for x in zip(*((p.trials, p.labels) for p in problems), strict=True)
        )
        return names[self._table.slots], trials[self._table.slots], labels[self._table.slots]

    def _curves(self, problems: list[str]) -> Floats:
        names, trials, labels = self._by_row()
        size = trials[is_chosen := np.isin(names, problems)].max() + 1
        [rows] = np.nonzero(is_chosen & (labels >= 0))
        ours = np.abs(1 - labels[rows] - self.probabilities[rows])
        counts = self._table.counts
        sums = [
            sum_by(trials[rows], x, size)
            for x in (ours, np.ones(len(rows)), counts[rows, labels[rows]], counts[rows].sum(1))
        ]
        with np.errstate(invalid="ignore"):
            return np.array([sums[0] / sums[1], sums[2] / sums[3]])

    def _rows(self) -> TableData:
        table, (names, _, labels) = self._table, self._by_row()
        items = table.items
        columns: dict[str, Any] = {
            "problem": names.tolist(),
            "trial": table.trials,
            **{name: [items[slot][name] for slot in table.slots] for name in table.features},
            "label": [None if label < 0 else label for label in labels.tolist()],
        }
        if any(person for person, _ in table.who):
            columns["participant"] = [person for person, _ in table.who]
        if table.counts.any():
            columns["no"], columns["yes"] = table.counts.T.astype(int).tolist()
            columns["simulated"] = [self.simulated] * len(names)
        results = self.probabilities.tolist(), self.errors.tolist()
        added = [f"model {name}" if name in columns else name for name in ("probability", "error")]
        return [*columns, *added], zip(*columns.values(), *results, strict=True)

    def __repr__(self) -> str:
        return f"<Curves of {len(self.rules)} problem(s), with {len(self.probabilities):,} rows>"
