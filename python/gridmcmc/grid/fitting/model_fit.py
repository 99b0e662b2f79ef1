"""Fitting one grid model to the answers, and predicting each from a fit that did not see it."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from gridmcmc import __version__
from gridmcmc.errors import notify
from gridmcmc.grid.fitting.evidence import LEAST_NOISE, MOST_NOISE, NOISE, is_tiny
from gridmcmc.grid.fitting.observations import CHOICES, COMPLETIONS, Observations, choice_digests
from gridmcmc.grid.fitting.utilities import Utilities, sets_for
from gridmcmc.grid.fitting.verifying import log_loss_errors
from gridmcmc.grid.models.accuracy import not_exact
from gridmcmc.grid.models.fitted import JUDGMENTS, FittedModel
from gridmcmc.grid.models.model import Model
from gridmcmc.grid.models.settings import Settings
from gridmcmc.stats import curvature
from gridmcmc.stats.answering import Softmax
from gridmcmc.stats.answers import PARTICIPANT, Answers
from gridmcmc.stats.arrays import Integers, Mask
from gridmcmc.stats.estimates import FittedParameter
from gridmcmc.stats.folds import HeldOut, cross_validate
from gridmcmc.stats.likelihood import Likelihood, Task
from gridmcmc.stats.optimiser import peak, predict
from gridmcmc.stats.parameters import Declared, Parameter
from gridmcmc.stats.variation_plan import Plan, planned

RESERVED = (NOISE, "sharpness", "bias", "lapse")
_NEGLIGIBLE_LOSS = 5e-4  # a log loss is printed with three decimals


@dataclass(frozen=True)
class Fitted:
    model: FittedModel
    parameters: dict[str, FittedParameter]
    held_out: dict[str, HeldOut]  # by label: the model, and its baselines
    task: Task
    error_bound: float  # on the log loss, or 0 if that is negligible
    notices: list[str]


def answering_for(data: Observations, noise: float | None) -> Softmax:
    # With two options, noise and sharpness already do what a lapse would.
    is_binary = data.task in (COMPLETIONS, JUDGMENTS)
    return Softmax(
        not data.is_normalised,
        is_binary,
        has_lapse=not is_binary or (noise == 0 and data.task == COMPLETIONS),
    )


def fit_model(
    label: str,
    given: Model,
    free: Declared,
    noise: float | None,
    data: Observations,
    answers: Answers,
    folds: Integers | None,
    plan: Plan,
    settings: Settings,
) -> Fitted:
    model = given.base if isinstance(given, FittedModel) else given
    if noise is None and not model.always_exact and not is_tiny(sets_for(model, data)[0]):
        notify(f"Noise would take MCMC under {label}, so it is held at 0. Give --noise to choose.")
        noise = 0.0
    source = Utilities(model, data, list(free), noise, settings)
    answering = answering_for(data, noise)
    of_noise = {NOISE: Parameter(0.05, LEAST_NOISE, MOST_NOISE)} if noise is None else {}
    held_out: dict[str, HeldOut] = {}
    fits, total = 0, 1 + (0 if folds is None else int(folds.max() + 1) * (1 + bool(free)))

    def tick() -> None:
        settings.progress(f"fitting {label}", fits, total)

    def counted(task: Task, is_held: Mask) -> HeldOut:
        nonlocal fits
        found = predict(task, is_held)
        fits += 1
        return found

    task = Task(answers, source.predictor({**free, **of_noise}), answering, tick=tick)
    planned(task, plan)  # refuses too many before the work is done
    if folds is not None:
        held_out[label] = cross_validate(folds, partial(counted, task))
        if free:
            unfitted = replace(task, predictor=source.predictor(of_noise))
            held_out[f"{label} (unfitted)"] = cross_validate(folds, partial(counted, unfitted))
        if isinstance(given, FittedModel) and (
            given.noise if noise is None else noise == given.noise
        ):
            # A way of answering belongs to its task.
            own = {name: getattr(given, name) for name in answering.parameters}
            own = own if given.fitted_to.get("task") == data.task else {}
            utilities = source.at({NOISE: given.noise}, answers.menus.slots)
            logs = answering(answers.menus, utilities, own)[0]
            held_out[f"{label} (unchanged)"] = HeldOut.of(answers.menus, logs, answers.option)

    point = peak(likelihood := Likelihood(task))
    values = source.fixed | task.scale.named(point)
    fitted = FittedModel(
        base=model.with_parameters({name: values[name] for name in free}),
        **{name: values[name] for name in RESERVED if name in values},
        fitted_to=_provenance(data),
    )
    logs = likelihood.scored(point).logs
    bound, error = log_loss_errors(fitted.base, source, answers, answering, values, logs)
    bound *= bound >= _NEGLIGIBLE_LOSS
    doubts = [not_exact(label, "its log loss", bound)] if bound else []
    if error:
        doubts.append(
            f"Under {label}, the log evidence is sampled, with standard errors up to {error:.2g}. "
            "The intervals leave that out."
        )
    if capped := source.evidence and sum(form.capped for form in source.evidence.forms):
        doubts.append(
            f"Under {label}, {capped} runs of the sampler reached their cap, and are rough."
        )
    precision, everyone = curvature.observed(likelihood, point), np.empty((1, 0), int)
    [estimates] = curvature.estimates(task, point, precision, everyone, settings.seed)
    return Fitted(fitted, estimates, held_out, task, bound, [*map(notify, doubts)])


def _provenance(data: Observations) -> dict[str, Any]:
    facts = {"task": data.task, "answers": sum(data.counts), "simulated": data.simulated}
    if data.task == CHOICES:
        trials, people = choice_digests(zip(data.labels[PARTICIPANT], data.choices, strict=True))
        facts["trials"] = " ".join(sorted(trials))
        facts["participants"] = " ".join(sorted(people))
    return facts | {"gridmcmc_version": __version__}
