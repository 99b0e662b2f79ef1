"""How the bounds and errors of evidences pass to every figure that is made from them."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gridmcmc.errors import InputError
from gridmcmc.grid.models.findings import Diagnostics, Findings, LogEstimate

# The method of a result whose sums were cut short by enough to show.
BOUNDED = "bounded"
# Half a unit in the fourth decimal, which is the last that any result prints.
NEGLIGIBLE = 5e-5
ROUNDING = 1e-6  # wide enough for single precision
# A rough estimate does not count against a sum if it holds less than this.
NEGLIGIBLE_SHARE = 1e-6


class Approximate(float):
    """A number that knows how far off it can be.

    Attributes:
        low: The least that it could be, had the sums behind it been completed.
        high: The most.
        standard_error: From MCMC, and otherwise 0.
        capped: How many of the runs behind it stopped at their cap on steps.
    """

    low: float
    high: float
    standard_error: float
    capped: int

    def __new__(
        cls,
        value: float,
        ends: Sequence[float] = (),
        standard_error: float = 0.0,
        capped: int = 0,
    ) -> "Approximate":
        number = super().__new__(cls, value)
        number.low, number.high = min((value, *ends)), max((value, *ends))
        number.standard_error, number.capped = standard_error, capped
        return number

    @property
    def error_bound(self) -> float:
        """The distance to the farther of `low` and `high`."""
        return 0.0 if self.low == self.high else max(self.high - self, self - self.low)


def approximate(number: float | LogEstimate) -> Approximate:
    """A plain float is exact."""
    if not isinstance(number, LogEstimate):
        return number if isinstance(number, Approximate) else Approximate(number)
    # An infinite gap is that of a sum that found nothing, and no probability is above 1.
    high = min(number.value + number.gap, 0.0) if number.gap < math.inf else 0.0
    return Approximate(
        number.value, [max(high, number.value)], number.standard_error, number.capped
    )


def estimate_of(number: float) -> LogEstimate:
    """The inverse of `approximate`."""
    if not isinstance(number, Approximate):
        return LogEstimate(number)
    return LogEstimate(float(number), number.standard_error, number.capped, number.error_bound)


def log_sum(
    parts: Sequence[LogEstimate], log_weights: NDArray[np.float64] | float = 0.0
) -> tuple[LogEstimate, NDArray[np.float64]]:
    """The weighted sum of some evidences, and each one's share of it."""
    values, errors, capped, gaps = np.array(parts, float).T
    scores = log_weights + values
    total = float(np.logaddexp.reduce(scores))
    if total == -math.inf:
        return LogEstimate(total, 0.0, int(capped.sum()), float(gaps.max())), np.zeros(len(parts))
    shares = np.exp(scores - total)
    # A search that found nothing at all may have missed anything.
    matters = (shares * np.exp(np.minimum(5 * errors, 700)) > NEGLIGIBLE_SHARE) | (shares == 0)
    error = float(np.linalg.norm(shares * errors))
    highs = np.array([approximate(part).high for part in parts])
    gap = max(0.0, float(np.logaddexp.reduce(log_weights + highs)) - total)
    return LogEstimate(total, error, int(capped[matters].sum()), gap), shares


def mean(
    chances: Sequence[float], parts: Sequence[LogEstimate], log_weights: NDArray[np.float64]
) -> Approximate:
    """Of a chance under each of some models, by their weights and evidences."""
    total, weights = log_sum(parts, log_weights)
    known = [*map(approximate, chances)]
    value = min(float(weights @ known), 1.0)
    bound = float(weights @ [chance.error_bound for chance in known]) - math.expm1(-total.gap)
    errors = [
        math.hypot(chance.standard_error, (chance - value) * part.standard_error)
        for chance, part in zip(known, parts, strict=True)
    ]
    ends = max(value - bound, 0.0), min(value + bound, 1.0)
    capped = total.capped + int((weights > NEGLIGIBLE_SHARE) @ [x.capped for x in known])
    return Approximate(value, ends, float(np.linalg.norm(weights * errors)), capped)


def log_predictive(
    more: Sequence[LogEstimate],
    is_ratio: Sequence[bool],
    given: Sequence[LogEstimate],
    log_weights: NDArray[np.float64],
) -> LogEstimate:
    """Under some models, by their weights and their evidences for what is `given`.

    Each has its evidence with one `more` image, or its own log predictive if `is_ratio`. Then the
    error of its evidence matters only as far as the image changes its share.
    """
    joints = [
        own._replace(value=own.value + part.value, gap=own.gap + part.gap) if adds else own
        for own, adds, part in zip(more, is_ratio, given, strict=True)
    ]
    (joint, after), (total, before) = log_sum(joints, log_weights), log_sum(given, log_weights)
    if joint.value == -math.inf or total.value == -math.inf:
        return joint._replace(value=-math.inf)
    shifts = (after * is_ratio - before) * [part.standard_error for part in given]
    return LogEstimate(
        min(joint.value - total.value - total.gap, 0.0),
        math.hypot(joint.standard_error, *shifts),
        joint.capped + total.capped,
        joint.gap + total.gap,
    )


def mapped(number: float, rising: Callable[[float], float]) -> Approximate:
    known = approximate(number)
    value = rising(float(known))
    error = rising(known + known.standard_error) - rising(known - known.standard_error)
    return Approximate(value, [rising(known.low), rising(known.high)], error / 2, known.capped)


def complement(chance: Approximate) -> Approximate:
    value, *ends = (min(max(1 - x, 0.0), 1.0) for x in (chance, chance.low, chance.high))
    return Approximate(value, ends, chance.standard_error, chance.capped)


def log_ratio(joint: LogEstimate, divisor: LogEstimate) -> Approximate:
    """What is impossible stays so, whatever the divisor."""
    above, below = approximate(joint), approximate(divisor)

    def less(top: float, bottom: float, if_no_bottom: float) -> float:
        return top if top == -math.inf else top - bottom if bottom > -math.inf else if_no_bottom

    most = math.inf if below.high > -math.inf else -math.inf
    return Approximate(
        less(above.low, below.low, -math.inf),
        [less(above.low, below.high, -math.inf), less(above.high, below.low, most)],
        math.hypot(joint.standard_error, divisor.standard_error),
        joint.capped + divisor.capped,
    )


def log_conditional(model: str, joint: LogEstimate, given: LogEstimate) -> Approximate:
    """log P(more | given), where `joint` is the evidence of all that was given, and of more."""
    ratio = log_ratio(joint, given)
    if is_above_zero(ratio, ROUNDING * (1 - joint.value)):
        raise InputError(
            f"the {model} model gives a log predictive of {ratio:+.4g}, but no probability is "
            f"above 1. Its log evidence rose from {given.value:.4g} to {joint.value:.4g} when it "
            "was shown more. Mend that; gridmcmc.check_model finds such faults. If the evidence is "
            "sampled, state its standard error in log_evidences."
        )
    ends = [min(ratio.low, 0.0), min(ratio.high, 0.0)]
    return Approximate(min(float(ratio), 0.0), ends, ratio.standard_error, ratio.capped)


def is_above_zero(logarithm: Approximate, rounding: float) -> bool:
    """By more than its errors explain. A standard error is itself rough, so it gets much room."""
    error = logarithm.standard_error
    return not logarithm.capped and logarithm.low > rounding + (7 * error + 0.05 if error else 0)


def shares(weights: Sequence[Approximate], keys: Sequence[Hashable]) -> list[Approximate] | None:
    """Probabilities from log weights, or None if all are zero. Equal keys share one estimate."""
    rows = [(weight, weight.low, weight.high, weight.standard_error) for weight in weights]
    values, lows, highs, errors = np.array(rows, float).T
    if values.max() == -math.inf:
        return None
    chances = np.exp(values - values.max())
    chances /= chances.sum()
    ends = zip(_against(lows, highs).tolist(), _against(highs, lows).tolist(), strict=True)
    if errors.any():
        # The delta method: d chance[i] / d value[j] is chance[i] * ([i == j] - chance[j]).
        terms = (np.diag(chances) - np.outer(chances, chances)) * errors
        same = [[key == distinct for distinct in dict.fromkeys(keys)] for key in keys]
        errors = np.linalg.norm(terms @ same, axis=1)
    capped = sum(weight.capped for weight in weights)
    return [
        Approximate(*row, capped)
        for row in zip(chances.tolist(), ends, errors.tolist(), strict=True)
    ]


def _against(own: NDArray[np.float64], others: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each one's share if it has its `own` log weight, and all the rest have their `others`."""
    before = np.logaddexp.accumulate(np.append(-np.inf, others[:-1]))
    after = np.logaddexp.accumulate(np.append(-np.inf, others[:0:-1]))[::-1]
    with np.errstate(invalid="ignore", over="ignore"):
        return np.where(own > -np.inf, 1 / (1 + np.exp(np.logaddexp(before, after) - own)), 0)


def error_bounds(numbers: Iterable[float]) -> tuple[float, ...] | None:
    """One for each number, or None if none can change the digits shown."""
    bounds = tuple(approximate(number).error_bound for number in numbers)
    return bounds if max(bounds, default=0) >= NEGLIGIBLE else None


def method_of(used: str, numbers: Sequence[float]) -> str:
    """A model may sample, or cut a sum short, even when it is asked to be exact."""
    if used != "exact":
        return used
    if any(approximate(number).standard_error for number in numbers):
        return "mcmc"
    return BOUNDED if error_bounds(numbers) else used


def not_exact(model: str, figure: str, bound: float) -> str:
    size = f"up to {bound:.2g}" if bound < math.inf else "any amount"
    return (
        f"This is not exact: the {model} model could not finish a sum, so {figure} may be off by "
        f"{size}."
    )


def doubts(model: str, figure: str, numbers: Iterable[float]) -> list[str]:
    """What a user should be told of these figures, if anything."""
    known = [*map(approximate, numbers)]
    found = [not_exact(model, figure, max(bounds))] if (bounds := error_bounds(known)) else []
    if any(number.capped for number in known):
        worst = max(number.standard_error for number in known)
        found.append(
            "The sampler reached its cap on steps, so these figures are rough. The largest "
            f"standard error is {worst:.3f}; raise --max-steps to lower it."
        )
    return found


def evidence_of(findings: Findings) -> LogEstimate:
    facts = findings.diagnostics
    return LogEstimate(
        findings.log_evidence,
        facts.log_evidence_error or 0.0,
        int(not facts.converged and facts.stopped != BOUNDED),
        facts.log_evidence_gap or 0.0,
    )


def findings_of(evidence: LogEstimate, is_sampled: bool = False) -> Findings:
    """The inverse of `evidence_of`."""
    is_sampled = is_sampled or evidence.standard_error > 0
    facts = Diagnostics(
        converged=not evidence.capped,
        stopped="cap" if evidence.capped else "converged" if is_sampled else "exact",
        log_evidence_error=evidence.standard_error if is_sampled else None,
        log_evidence_gap=evidence.gap or None,
    )
    method = "mcmc" if is_sampled else "exact"
    return with_verdict(Findings(method=method, log_evidence=evidence.value, diagnostics=facts))


def with_verdict(findings: Findings) -> Findings:
    """Findings are neither exact nor converged if what their sums left out could show."""
    facts = findings.diagnostics
    if (facts.log_evidence_gap or 0.0) < NEGLIGIBLE or not facts.converged:
        return findings
    return replace(
        findings,
        method=BOUNDED if findings.method == "exact" else findings.method,
        diagnostics=replace(facts, converged=False, stopped=BOUNDED),
    )
