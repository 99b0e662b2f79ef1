"""What a number model predicts."""

import html
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Hypothesis:
    """A concept in words, its posterior probability, and how many numbers it holds."""

    name: str
    probability: float
    size: int


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """One model's answer to one set of examples.

    Attributes:
        examples: As they were read.
        model: Its name.
        n: The largest number.
        noise: The share of examples taken to be random, after any fallback. None for a model that
            does not take it as an option.
        outcome: "ok", or "zero likelihood" if no hypothesis holds the examples.
        probabilities: P(x in concept) for x = 1..n, or None with zero likelihood. A fitted model
            gives the chance of a yes instead, and a network a distribution over the numbers.
        hypotheses: The most probable ones.
        log_evidence: log P(examples), where the model has one above zero.
        notices: The warnings that were issued.
        seconds: The time spent computing; in a batch, an equal share of it.
    """

    examples: tuple[int, ...]
    model: str
    n: int
    noise: float | None = None
    outcome: str = "ok"
    probabilities: tuple[float, ...] | None
    hypotheses: tuple[Hypothesis, ...] = ()
    log_evidence: float | None = None
    notices: tuple[str, ...] = ()
    seconds: float = 0.0

    def to_dict(self) -> dict[str, Any]:
        """What `gridmcmc number predict --json` prints."""
        return {**vars(self), "hypotheses": [asdict(entry) for entry in self.hypotheses]}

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
