"""What `number fit` and `number evaluate` print."""

import math
from collections.abc import Iterator

from gridmcmc.number.fitting.results import Evaluation, Fit, ModelComparison
from gridmcmc.stats.estimates import Estimate, Measure

_ANSWERING = ("lapse", "lapse_yes", "sharpness")


def describe(result: Evaluation | Fit | ModelComparison) -> str:
    if isinstance(result, Evaluation):
        return "\n".join(_evaluation(result))
    if isinstance(result, Fit):
        scores = describe(result.evaluation) if result.evaluation else "Not cross-validated."
        return "\n".join([scores, "", "Fitted to all sets:", *_parameters(result)])
    each = [describe(entry) for entry in (result.fits or result.evaluations).values()]
    return "\n\n".join([*each, "\n".join(_comparison(result))])


def _shown(value: float) -> str:
    return f"{value:.3f}" if math.isfinite(value) else "  -  "


def _estimate(estimate: Estimate) -> str:
    return f"{_shown(estimate.value)}  {_shown(estimate.low)} to {_shown(estimate.high)}"


def _name(measure: Measure) -> str:
    subset = "" if measure.subset == "all" else f", {measure.subset}"
    return measure.name.replace("_", " ") + subset


def _evaluation(evaluation: Evaluation) -> Iterator[str]:
    answers = "simulated " * evaluation.simulated + evaluation.kind
    sets = f"{evaluation.sets:,} set{'s' * (evaluation.sets > 1)}"
    yield f"Model {evaluation.model} on the {answers} for {sets}."
    yield f"Held out: {evaluation.held_out}."
    if evaluation.held_out.startswith("nothing") and "fit" not in evaluation.settings:
        yield "It was given no lapse. To set it beside a fitted model, name both after --model."
    yield ""
    yield f"  {'':<28}model  95% interval    uniform  ceiling"
    for m in evaluation.measures:
        yield f"  {_name(m):<28}{_estimate(m)}  {_shown(m.uniform)}    {_shown(m.ceiling)}".rstrip()


def _parameters(result: Fit) -> Iterator[str]:
    parameters = result.model.parameters()
    learners = [] if result.intervals else parameters["learners"]
    if len(learners) > 1:
        yield f"  Beliefs are averaged over {len(learners)} learners. They are parts of one model,"
        yield "  and not groups of people."
    for learner in learners:
        share = f"share {learner['share']:.2f}, " * (len(learners) > 1)
        yield (
            f"  {'a' if share else 'one'} learner with {share}noise {learner['noise']:.3f}, "
            f"size exponent {learner['size_exponent']:.2f}; highest priors:"
        )
        yield from (f"      {p:.3f}  {name}" for name, p in learner["priors"].items())
    for name, estimate in result.intervals.items():
        if name in parameters:
            yield f"  {name:<28}{_estimate(estimate)}"
    for name in _ANSWERING:
        values = ", ".join(f"{value:.2f}" for value in parameters[name])
        yield f"  {name} after 1, 2, 3, 4+ examples: {values}"


def _comparison(comparison: ModelComparison) -> Iterator[str]:
    yield f"The lowest loss is that of {comparison.best}. Differences from it, with 95% intervals:"
    for label, gaps in comparison.minus_best.items():
        if label != comparison.best:
            yield from (f"  {f'{label}: {_name(gap)}':<38}  {_estimate(gap)}" for gap in gaps)
    if comparison.shares:
        yield ""
        yield "Share of the participants that each model fits best:"
        yield from (f"  {share:4.0%}  {label}" for label, share in comparison.shares.items())
    if gain := comparison.gain:
        verdict = (
            "People differ" if comparison.people_differ else "No clear sign that people differ"
        )
        yield f"{verdict}. The gain from letting each follow any of the models is"
        yield f"{gain.value:+.2f} nats a held-out person ({gain.low:+.2f} to {gain.high:+.2f})."
