"""What `number fit` and `number evaluate` print."""

from collections.abc import Iterator

from gridmcmc.cli import scores
from gridmcmc.number.fitting.losses import ANSWERING_NAMES
from gridmcmc.number.fitting.results import Evaluation, Fit, ModelComparison
from gridmcmc.stats.estimates import Measure
from gridmcmc.stats.variation import Variation


def describe(result: Evaluation | Fit | ModelComparison) -> str:
    if isinstance(result, Evaluation):
        return "\n".join(_evaluation(result))
    if isinstance(result, Fit):
        judged = describe(result.evaluation) if result.evaluation else "Not cross-validated."
        varied = scores.variation_lines(variations_of(result))
        return "\n".join([judged, "", "Fitted to all sets:", *_parameters(result), *varied])
    each = [describe(entry) for entry in (result.fits or result.evaluations).values()]
    return "\n\n".join([*each, "\n".join(_comparison(result))])


def variations_of(result: Fit | ModelComparison) -> dict[str, Variation]:
    fits = [result] if isinstance(result, Fit) else result.fits.values()
    return {f.evaluation.model: f.variation for f in fits if f.evaluation and f.variation}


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
    yield from ("", f"With {scores.intervals_line(evaluation.intervals_over)}:")
    rows = {_name(m): (m, m.uniform, m.ceiling) for m in evaluation.measures}
    yield from scores.score_table(rows, "model", "uniform", "ceiling")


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
    yield from scores.score_table({n: (x,) for n, x in result.intervals.items() if n in parameters})
    for name in ANSWERING_NAMES:
        values = ", ".join(f"{value:.2f}" for value in parameters[name])
        yield f"  {name} after 1, 2, 3, 4+ examples: {values}"


def _comparison(comparison: ModelComparison) -> Iterator[str]:
    yield f"The lowest loss is that of {comparison.best}. Differences from it, with 95% intervals:"
    others = {
        label: row for label, row in comparison.minus_best.items() if label != comparison.best
    }
    yield from scores.score_table(others, *map(_name, comparison.minus_best[comparison.best]))
    yield from scores.shares_lines(comparison.shares)
    if gain := comparison.gain:
        verdict = (
            "People differ" if comparison.people_differ else "No clear sign that people differ"
        )
        yield f"{verdict}. The gain from letting each follow any of the models is"
        yield f"{gain.value:+.2f} nats a held-out person ({gain.low:+.2f} to {gain.high:+.2f})."
