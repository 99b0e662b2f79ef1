"""From a table of people's answers to fitted models and their held-out scores."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit
from threadpoolctl import threadpool_limits

from gridmcmc import __version__
from gridmcmc.errors import InputError, Interrupted, brief, located, notify
from gridmcmc.files.storage import PathLike
from gridmcmc.grid.fitting.estimation import Estimator, FittedParameter
from gridmcmc.grid.fitting.evidence import LEAST_NOISE, MOST_NOISE, NOISE, evidence_for, is_tiny
from gridmcmc.grid.fitting.observations import CHOICES, Observations, choice_digests
from gridmcmc.grid.fitting.reading import in_order, read_observations
from gridmcmc.grid.fitting.response import Response
from gridmcmc.grid.fitting.results import Fit
from gridmcmc.grid.fitting.verifying import log_loss_errors
from gridmcmc.grid.images.image import Images
from gridmcmc.grid.models.accuracy import not_exact
from gridmcmc.grid.models.catalogue import ModelSources, as_models
from gridmcmc.grid.models.fitted import FittedModel
from gridmcmc.grid.models.model import Model, models_in
from gridmcmc.grid.models.parameters import Floats, Parameter
from gridmcmc.grid.models.settings import EVIDENCE_MAX_STEPS, EVIDENCE_TOLERANCE, Settings
from gridmcmc.grid.trials.classification import RULES
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.options import Progress, as_list, one_of, switch, whole_number
from gridmcmc.stats.estimates import Estimate, Measure

UNFITTED = "{} (unfitted)"
_RESERVED = (NOISE, "sharpness", "bias", "lapse")
_NEGLIGIBLE_LOSS = 5e-4  # a log loss is printed with three decimals


@dataclass(frozen=True)
class _Fitted:
    model: FittedModel
    parameters: dict[str, FittedParameter]
    held_out: dict[str, Floats]  # each answer's log probability, by label
    error_bound: float  # on the log loss, or 0 if that is negligible
    notices: list[str]


def fit(
    data: Any,
    models: ModelSources = "figure",
    *,
    trials: TrialSet | PathLike | None = None,
    by: str | None = None,
    folds: int = 5,
    free: Sequence[str] | None = None,
    noise: float | None = None,
    given_cells: bool = False,
    rule: str = "ratio",
    leave_out_every: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Fit:
    """Fit models' weights, noise and way of answering, and score them on held-out answers.

    Args:
        data: A file or DataFrame. Drawings have the column `image`. Completions have `image` with
            `?`, and `answer`. Both may have `examples`. Choices have `trial_id` and `choice`, or
            come from `read_choices`.
        models: One or several names, files or models; as a dictionary, with labels.
        trials: For choices, the TrialSet or its file.
        by: The column whose values are held out together. By default "chain", or else
            "participant", or else each row by itself.
        folds: How many parts those values are dealt into, in order. 0 skips the held-out scores.
        free: The parameters to fit, by name or by first words, such as "successors" or "sizes". By
            default, all that are not optional.
        noise: A fixed chance that a cell flips. None fits it, unless that would need MCMC.
        given_cells: Condition each drawing on its number of inked cells.
        rule: For choices, "ratio" or "predictive", as for `classify`.
        leave_out_every: With 5, every fifth value of `by` is not used at all.
        seed: For the intervals of parameters, and any draws of programs.
        threads: By default, all cores.
        progress: Called now and then with (task, done, total).

    Returns:
        A `Fit`. Its `model` goes wherever a model does, and can be saved.

    Raises:
        Interrupted: On Ctrl-C after the first model, with the finished ones as its `partial`.

    Example:
        >>> import pandas
        >>> table = pandas.DataFrame({"image": ["11/00", "00/11", "10/10", "01/01"] * 5})
        >>> result = gridmcmc.fit(table, "patch", folds=2)
        >>> result.measures["patch"][0].name, "lapse" in result.parameters["patch"]
        ('log_loss', True)
    """
    chosen = as_models(models)
    if not chosen:
        raise InputError("there is no model to fit. Give at least one.")
    if (folds := whole_number("folds", folds, 0, 1000)) == 1:
        raise InputError("folds is 1, which leaves nothing to fit to. Give 2 or more, or 0.")
    settings = Settings.checked(
        method="exact",
        noise=noise,
        seed=seed,
        threads=threads,
        tolerance=EVIDENCE_TOLERANCE,
        max_steps=EVIDENCE_MAX_STEPS,
        progress=progress,
    )
    answers, column = read_observations(
        data,
        trials=trials if isinstance(trials, TrialSet | None) else TrialSet.load(trials),
        by=by,
        given_cells=switch("given_cells", given_cells),
        by_ratio=one_of("rule", rule, RULES) == "ratio",
        leave_out_every=None
        if leave_out_every is None
        else whole_number("leave_out_every", leave_out_every, 2, 1000),
    )
    places = {group: index for index, group in enumerate(in_order(answers.groups))}
    if folds and len(places) < 2:
        raise InputError(
            f"all the answers have one {column}. Hold out by another column, or give --folds 0."
        )
    groups, folds = np.array([places[group] for group in answers.groups]), min(folds, len(places))
    bases = {label: m.base if isinstance(m, FittedModel) else m for label, m in chosen.items()}
    parameters = _free_parameters(bases, answers, free)
    for label in (label for label, model in chosen.items() if model is not bases[label]):
        notify(f"{label} was fitted before. If that was to these answers, none is really held out.")
    started = time.perf_counter()
    done: dict[str, _Fitted] = {}

    def result() -> Fit:
        held_out = {
            name: logs for fitted in done.values() for name, logs in fitted.held_out.items()
        }
        guesses = Response(answers, False).log_guesses
        best = max(done, key=lambda label: held_out[label].sum()) if folds else ""
        return Fit(
            models={label: fitted.model for label, fitted in done.items()},
            measures={name: _measures(logs, guesses, groups) for name, logs in held_out.items()},
            differences={
                n: _mean(held_out[best] - x, groups) for n, x in held_out.items() if n != best
            },
            parameters={label: fitted.parameters for label, fitted in done.items()},
            error_bounds={label: x.error_bound for label, x in done.items() if x.error_bound},
            notices=tuple(notice for fitted in done.values() for notice in fitted.notices),
            task=answers.task,
            by=column,
            groups=len(places),
            folds=folds,
            answers=len(groups),
            simulated=answers.simulated,
            people=_people(answers.participants, held_out),
            seconds=time.perf_counter() - started,
        )

    try:
        for label in chosen:
            # BLAS would round by its number of threads.
            with located(f"the model {label}"), threadpool_limits(1):
                level = None if noise is None else settings.noise
                done[label] = _fit_one(
                    label, chosen[label], parameters[label], level, answers, groups, folds, settings
                )
    except KeyboardInterrupt:
        if not done:
            raise
        raise Interrupted(result()) from None
    return result()


def _free_parameters(
    models: dict[str, Model], answers: Observations, free: Sequence[str] | None
) -> dict[str, dict[str, Parameter]]:
    words = (
        None if free is None else [free] if isinstance(free, str) else as_list("free", free, 1000)
    )
    grid = max((images[0].grid for images in answers.sets), key=max)
    declared = {label: dict(model.parameters(grid)) for label, model in models.items()}
    for name, entry in (item for row in declared.values() for item in row.items()):
        if name in _RESERVED or not isinstance(entry, Parameter):
            raise InputError(
                f"a model declares {name!r}. Give each parameter as a gridmcmc.Parameter, and "
                f"name none {', '.join(_RESERVED)}: the fit has its own."
            )

    def matches(name: str, word: str) -> bool:
        return f".{word}.".lower() in f".{name.lower()}."

    names = [name for row in declared.values() for name in row]
    for word in words or ():
        if not isinstance(word, str) or not any(matches(name, word) for name in names):
            known = dict.fromkeys(name.partition(".")[0] for name in names)
            raise InputError(
                f"no parameter is called {brief(word)}. Use some of: {', '.join(known)}."
            )

    def chosen(row: dict[str, Parameter]) -> dict[str, Parameter]:
        if words is None:
            return {name: entry for name, entry in row.items() if not entry.is_optional}
        groups = {row[n].group for n in row for word in words if matches(n, word)} - {None}
        return {
            n: p for n, p in row.items() if p.group in groups or any(matches(n, w) for w in words)
        }

    return {label: chosen(row) for label, row in declared.items()}


def _fit_one(
    label: str,
    given: Model,
    free: dict[str, Parameter],
    noise: float | None,
    answers: Observations,
    groups: NDArray[np.int_],
    folds: int,
    settings: Settings,
) -> _Fitted:
    model = given.base if isinstance(given, FittedModel) else given
    answers, sets = _sets_for(model, answers)
    if noise is None and not model.always_exact and not is_tiny(sets):
        notify(f"Noise would take MCMC under {label}, so it is held at 0. Give --noise to choose.")
        noise = 0.0
    evidence = evidence_for(model, sets, list(free), noise, settings)
    response = Response(answers, noise == 0)
    of_noise = {NOISE: Parameter(0.05, LEAST_NOISE, MOST_NOISE)} if noise is None else {}
    fits, total = 0, 2 + folds * (2 if free else 1)

    def tick() -> None:
        settings.progress(f"fitting {label}", fits, total)

    estimators = {label: Estimator(evidence, response, free | of_noise, noise, tick)}
    if free:
        estimators[UNFITTED.format(label)] = Estimator(evidence, response, of_noise, noise, tick)
    held_out = {name: np.empty(len(groups)) for name in estimators if folds}
    for name, logs in held_out.items():
        for fold in range(folds):
            is_held = groups % folds == fold
            point = estimators[name].peak(1.0 * ~is_held)
            logs[is_held] = estimators[name].log_likelihoods(point)[is_held]
            fits += 1
    if (
        folds
        and isinstance(given, FittedModel)
        and ((noise is None and given.noise) or noise == given.noise)
    ):
        # A way of answering belongs to its task.
        own = {name: getattr(given, name) for name in response.parameters}
        own = own if given.fitted_to.get("task") == answers.task else {}
        held_out[f"{label} (unchanged)"] = response(evidence({NOISE: given.noise})[0], own)[0]
    estimator, everything = estimators[label], np.ones(len(groups))
    point = estimator.peak(everything)
    fits += 1
    values = estimator.values(point)
    fitted = FittedModel(
        base=model.with_parameters({name: values[name] for name in free}),
        **{name: values[name] for name in _RESERVED if name in values},
        fitted_to=_provenance(answers),
    )
    logs = estimator.log_likelihoods(point)
    bound, error = log_loss_errors(
        fitted.base, answers, sets, evidence.forms, values, logs, settings
    )
    bound *= bound >= _NEGLIGIBLE_LOSS
    doubts = [not_exact(label, "its log loss", bound)] if bound else []
    if error:
        doubts.append(
            f"Under {label}, the log evidence is sampled, with standard errors up to {error:.2g}. "
            "The intervals leave that out."
        )
    if capped := sum(form.capped for form in evidence.forms):
        doubts.append(
            f"Under {label}, {capped} runs of the sampler reached their cap, and are rough."
        )
    estimates = estimator.estimates(point, everything, settings.seed)
    return _Fitted(fitted, estimates, held_out, bound, [*map(notify, doubts)])


def _sets_for(model: Model, answers: Observations) -> tuple[Observations, list[Images]]:
    """A wholly hidden image divides a drawing's evidence only where a concept can fail to draw."""
    parts = [part for part in models_in(model) if not part._inner_models()]
    if answers.is_normalised or any(type(p).success_rate is not Model.success_rate for p in parts):
        return answers, list(answers.sets)
    places: dict[Images, int] = {}
    divisors = set(answers.divisors)
    shorter = [Images(s[:-1]) if index in divisors else s for s, index in answers.sets.items()]
    renamed = [places.setdefault(images, len(places)) if images else -1 for images in shorter]
    joints, others = (
        [renamed[index] for index in row] for row in (answers.joints, answers.divisors)
    )
    return replace(answers, joints=joints, divisors=others), list(places)


def _provenance(answers: Observations) -> dict[str, Any]:
    facts = {"task": answers.task, "answers": len(answers.options), "simulated": answers.simulated}
    if answers.task == CHOICES:
        trials, people = choice_digests(zip(answers.participants, answers.choices, strict=True))
        facts["trials"] = " ".join(sorted(trials))
        facts["participants"] = " ".join(sorted(people))
    return facts | {"gridmcmc_version": __version__}


def _mean(values: Floats, groups: NDArray[np.int_]) -> Estimate:
    """With Student's t and a jackknife over the groups."""
    sums, sizes = np.bincount(groups, values), np.bincount(groups)
    without = (sums.sum() - sums) / (len(values) - sizes)
    half = stdtrit(len(sums) - 1, 0.975) * without.std() * math.sqrt(len(sums) - 1)
    mean = float(values.mean())
    return Estimate(mean, mean - float(half), mean + float(half))


def _measures(logs: Floats, guesses: Floats, groups: NDArray[np.int_]) -> tuple[Measure, ...]:
    loss, gain = _mean(-logs, groups), _mean((logs - guesses) / math.log(2), groups)
    return (
        Measure(**vars(loss), name="log_loss", uniform=float(-guesses.mean())),
        Measure(**vars(gain), name="bits_above_uniform", uniform=0.0),
    )


def _people(
    participants: list[str], held_out: dict[str, Floats]
) -> tuple[tuple[str, str, int, float], ...]:
    if not any(participants):
        return ()
    counts = Counter(participants)
    places = {person: index for index, person in enumerate(counts)}
    people = [places[person] for person in participants]
    sums = {label: np.bincount(people, logs) for label, logs in held_out.items()}
    return tuple(
        (person, label, counts[person], float(sums[label][index]))
        for person, index in places.items()
        for label in sums
    )
