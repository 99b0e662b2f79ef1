"""What a number model predicts."""

import html
from collections.abc import Iterator, Mapping
from dataclasses import InitVar, dataclass, field
from typing import TYPE_CHECKING, Any

from gridmcmc import __version__
from gridmcmc.files.frames import make_frame
from gridmcmc.files.storage import PathLike
from gridmcmc.options import one_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame

_COLUMNS = {
    "probabilities": ("number", "probability", "is_example", "is_non_member"),
    "hypotheses": ("name", "probability", "size", "members"),
}


@dataclass(frozen=True)
class Hypothesis:
    """A concept, with its probability.

    Attributes:
        name: The concept in words.
        probability: Its posterior in a prediction, and its prior in a space.
        size: How many numbers it holds.
    """

    name: str
    probability: float
    size: int
    # An interval, or a bit for each number, since a batch may list millions of hypotheses. It is
    # not a field, so that `asdict` gives plain values.
    _members: InitVar[range | bytes] = b""

    def __post_init__(self, _members: range | bytes) -> None:
        vars(self)["_members"] = _members

    @property
    def members(self) -> tuple[int, ...]:
        """The numbers that it holds, in rising order."""
        stored = vars(self)["_members"]
        if isinstance(stored, range):
            return tuple(stored)
        bits = bin(int.from_bytes(stored, "little"))[:1:-1]
        return tuple(number for number, bit in enumerate(bits, 1) if bit == "1")


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """One model's answer to one set of examples.

    Attributes:
        examples: As they were read.
        non_members: The numbers that were known not to belong.
        model: Its name.
        n: The largest number.
        noise: The share of examples taken to be random, after any fallback. None for a model that
            does not take it as an option.
        outcome: "ok", or "zero likelihood" if no hypothesis agrees with the numbers given.
        probabilities: P(x in concept) for x = 1..n, or None with zero likelihood. A fitted model
            gives the chance of a yes instead, and a network a distribution over the numbers.
        hypotheses: The most probable ones.
        log_evidence: log P(examples, and no non-member in the concept), where the model has one.
        notices: The warnings that were issued.
        seconds: The time spent computing; in a batch, an equal share of it.
        settings: The model's `to_dict()`.
        gridmcmc_version: The version that computed this.
    """

    examples: tuple[int, ...]
    non_members: tuple[int, ...] = ()
    model: str
    n: int
    noise: float | None = None
    outcome: str = "ok"
    probabilities: tuple[float, ...] | None
    hypotheses: tuple[Hypothesis, ...] = ()
    log_evidence: float | None = None
    notices: tuple[str, ...] = ()
    seconds: float = 0.0
    settings: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)
    gridmcmc_version: str = field(default=__version__, repr=False, compare=False)

    def to_dict(self, *, brief: bool = False) -> dict[str, Any]:
        """What `gridmcmc number predict --json` prints.

        With `brief`, as for `--sets`, the settings and the hypotheses' members are left out.
        """
        keys = _COLUMNS["hypotheses"][: 3 if brief else 4]
        listed = [{key: getattr(entry, key) for key in keys} for entry in self.hypotheses]
        left_out = ("settings", "gridmcmc_version") if brief else ()
        return {k: v for k, v in vars(self).items() if k not in left_out} | {"hypotheses": listed}

    def to_frame(self, table: str = "probabilities") -> "DataFrame":
        """A row for each number, or with `table="hypotheses"` for each listed hypothesis."""
        table = one_of("table", table, _COLUMNS)
        return make_frame(_COLUMNS[table], self._rows(table))

    def plot(self, path: PathLike | None = None, *, ax: "Axes | None" = None) -> "Figure":
        """A bar for each number, drawn on `ax` or on a new figure, and saved to any `path`."""
        from gridmcmc.number.models.pictures import probability_bars, saved

        chances = self.probabilities or [0.0] * self.n
        figure = probability_bars(chances, self.examples, self.non_members, self.model, ax)
        return saved(figure, path)

    def _rows(self, table: str) -> Iterator[list[object]]:
        if table == "hypotheses":
            yield from ([getattr(h, key) for key in _COLUMNS[table]] for h in self.hypotheses)
            return
        shown, excluded = set(self.examples), set(self.non_members)
        for number, chance in enumerate(self.probabilities or [float("nan")] * self.n, 1):
            yield [number, chance, number in shown, number in excluded]

    def _repr_html_(self) -> str:
        values = self.probabilities or ()
        tallest, shown = max(values, default=0) or 1, set(self.examples)
        bars = "".join(
            f'<rect x="{x - 1}" y="{1 - p / tallest:.3f}" width="0.85" height="{p / tallest:.3f}" '
            f'fill="{"#b3261e" if x in shown else "#456"}">'
            f"<title>{x}: {p:.3f}</title></rect>"
            for x, p in enumerate(values, 1)
        )
        lines = [f"{h.probability:.3f} {h.name}" for h in self.hypotheses] + list(self.notices)
        return (
            f'<svg viewBox="0 0 {self.n} 1" width="600" height="90" preserveAspectRatio="none">'
            f"{bars}</svg><p>{'<br/>'.join(map(html.escape, lines))}</p>"
        )


class Predictions(list[Prediction]):
    """What `predict_sets` returns: a list with a `Prediction` for each set."""

    def to_frame(self, table: str = "probabilities") -> "DataFrame":
        """The predictions' own tables, with each set's position from 0 and its examples."""
        table = one_of("table", table, _COLUMNS)
        rows = []
        for position, prediction in enumerate(self):
            examples = " ".join(map(str, prediction.examples))
            rows += [[position, examples, *row] for row in prediction._rows(table)]
        return make_frame(["position", "set", *_COLUMNS[table]], rows)
