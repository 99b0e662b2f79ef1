"""Which model fits each participant best, and whether people follow different models."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from gridmcmc.stats.distances import Floats
from gridmcmc.stats.estimates import Estimate
from gridmcmc.stats.people import held_out_population
from gridmcmc.study.comparison.intervals import ENOUGH_UNITS, mean_with_interval
from gridmcmc.study.design import selection
from gridmcmc.study.design.predictions import UNIFORM
from gridmcmc.study.design.selection import Study

# In the test of whether people differ, each person has one of these lapses and temperatures.
_LAPSES = np.array([0.01, 0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1])
_TEMPERATURES = (0.25, 0.5, 1, 2, 4, 8, 16)


@dataclass(frozen=True, kw_only=True)
class Individuals:
    """The participants of one condition, one by one.

    Attributes:
        participants: Their numbers in the `Choices`.
        answers: How many answers each gave.
        log_likelihood: For each model, each participant's held-out log likelihood, in nats and
            summed over their answers.
        best: The model that fits each participant best.
        shares: For each model, the share of the participants that it fits best.
        fits: For each model that fits anyone best, the (lapse, temperature) of those people alone.
        gain: How much better new people are predicted if each may follow any of the models, than
            if all follow one. It is in nats a participant, and None under five participants.
        differ: Whether the interval of that gain is above zero.

    Example:
        >>> trials = gridmcmc.build_trials(infer_concepts=False)[::6]
        >>> predictions = gridmcmc.predict_trials(trials, models=["pixel"])
        >>> choices = gridmcmc.simulate_choices(predictions, "pixel", participants=8)
        >>> comparison = gridmcmc.compare_models(choices, predictions, resamples=100)
        >>> people = comparison.conditions["pixel"].individuals
        >>> people.differ, people.shares["pixel"] > 0.5
        (False, True)
    """

    participants: tuple[int, ...] = field(repr=False)
    answers: tuple[int, ...] = field(repr=False)
    log_likelihood: Mapping[str, tuple[float, ...]] = field(repr=False)
    best: tuple[str, ...] = field(repr=False)
    shares: Mapping[str, float]
    fits: Mapping[str, tuple[float, float]]
    gain: Estimate | None
    differ: bool


def score_individuals(
    study: Study, numbers: tuple[int, ...], models: Mapping[str, Floats], held_out: Floats
) -> Individuals:
    """`held_out` is by model and answer."""
    totals = np.array([np.bincount(study.participant, row) for row in held_out])
    best = tuple(selection.best_of(dict(zip(models, row, strict=True))) for row in totals.T)
    fits = {}
    for name in [name for name in models if name in best and name != UNIFORM]:
        theirs = np.array([winner == name for winner in best])[study.participant]
        counts = np.zeros_like(models[name])
        np.add.at(counts, (study.trial[theirs], study.choice[theirs]), 1)
        lapse, temperature = selection.fit(models[name], models[UNIFORM], counts)
        fits[name] = float(lapse), float(temperature)
    gain = gain_of_mixing(study, models) if len(numbers) >= ENOUGH_UNITS else None
    return Individuals(
        participants=numbers,
        answers=tuple(np.bincount(study.participant).tolist()),
        log_likelihood=dict(zip(models, map(tuple, totals.tolist()), strict=True)),
        best=best,
        shares={name: best.count(name) / len(best) for name in models},
        fits=fits,
        gain=gain,
        differ=gain is not None and gain.low > selection.TIE,
    )


def gain_of_mixing(study: Study, models: Mapping[str, Floats]) -> Estimate:
    """A population of several models against the best population of one, on held-out people.

    The shares of best fits cannot settle this: similar models split the people by chance. In both
    populations people have their own lapse and temperature, so that careless people are not taken
    for the followers of another model.
    """
    from threadpoolctl import threadpool_limits

    tables = [
        _by_kind_of_person(study, model, models[UNIFORM])
        for name, model in models.items()
        if name != UNIFORM
    ]
    with threadpool_limits(1):  # sums in one order, so the same result on any number of cores
        alone = max(map(held_out_population, tables), key=np.sum)
        return mean_with_interval(held_out_population(np.hstack(tables)) - alone)


def _by_kind_of_person(study: Study, model: Floats, uniform: Floats) -> Floats:
    """Log likelihoods by participant, and by lapse and temperature."""
    columns = []
    for temperature in _TEMPERATURES:
        for table in selection.respond(model, uniform, _LAPSES[:, None, None], temperature):
            columns.append(np.bincount(study.participant, np.log(table[study.trial, study.choice])))
    return np.transpose(columns)
