"""Choosing, among candidate foils with known weights, those that best tell models apart.

The *separation* of model A from model B is how much better A predicts people who follow A, in nats
an answer. B gets the lapse and sharpness that suit it best, as it would in a comparison, so a
difference that those can absorb does not count.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from gridmcmc.stats.answering import choice_chances
from gridmcmc.stats.arrays import Floats, Integers
from gridmcmc.stats.grid_search import search
from gridmcmc.study.design.simulation import LAPSE

_ROUNDS = 6
# A separation below this is as good as none, and a gain below it is not worth a swap.
_NEGLIGIBLE = 1e-6

Pair = tuple[int, int]  # the model that people follow, and its rival
Fit = tuple[float, float]  # the rival's lapse and sharpness


def separations(weights: Floats, design: Integers) -> tuple[dict[Pair, float], dict[Pair, Fit]]:
    """`weights` is by model, trial and candidate. `design` lists each trial's candidates."""
    answers = _answers(np.take_along_axis(weights, design[None], 2))
    uniform = np.full(design.shape, 1 / design.shape[1])
    values, fits = {}, {}
    for true, rival in itertools.permutations(range(len(weights)), 2):
        people = choice_chances(answers[true], uniform, LAPSE, 1)
        lapse, sharpness = search(answers[rival], uniform, people * 1e6)
        fits[true, rival] = fit = float(lapse), float(sharpness)
        values[true, rival] = max(
            0.0, float(_divergence(answers[true], answers[rival], fit).mean())
        )
    return values, fits


def best_design(
    weights: Floats, allowed: Floats, start: Integers, tick: Callable[[int, int], None]
) -> Integers:
    """Swap foils to raise the product of all pairs' separations, so the closest pair counts most.

    The first column of a design holds the targets, which stay. Each round plays against all the
    rivals' fits so far; playing against only the latest would go in circles.
    """
    design, best, best_score = start, start, -np.inf
    history: list[Mapping[Pair, Fit]] = []
    totals: dict[Pair, float] = {}
    for done in range(_ROUNDS + 1):
        values, fits = separations(weights, design)
        if (score := np.log(np.array([*values.values()]) + _NEGLIGIBLE).sum()) > best_score:
            best, best_score = design, score
        if done == _ROUNDS:
            break
        history.append(fits)
        totals = {pair: totals.get(pair, _NEGLIGIBLE) + value for pair, value in values.items()}
        importance = {pair: min(totals.values()) / total for pair, total in totals.items()}
        for slot in range(1, start.shape[1]):
            tick(done, _ROUNDS)
            design = _with_best_foil(weights, allowed, design, slot, history, importance)
    return best


def _with_best_foil(
    weights: Floats,
    allowed: Floats,
    design: Integers,
    slot: int,
    history: Sequence[Mapping[Pair, Fit]],
    importance: Mapping[Pair, float],
) -> Integers:
    """Try every candidate in this place of every trial."""
    trials = np.arange(len(design))
    shown = np.take_along_axis(weights, design[None], 2)
    tried = np.repeat(shown[:, :, None], weights.shape[2], 2)
    tried[..., slot] = weights
    answers = _answers(tried)
    scores = np.zeros(allowed.shape)
    for (true, rival), share in importance.items():
        for fits in history:
            scores += share * _divergence(answers[true], answers[rival], fits[true, rival])
    now = scores[trials, design[:, slot]]
    scores[allowed == 0] = scores[trials[:, None], design] = -np.inf
    changed = design.copy()
    changed[:, slot] = np.where(
        scores.max(1) > now + _NEGLIGIBLE, scores.argmax(1), design[:, slot]
    )
    return changed


def _answers(weights: Floats) -> Floats:
    """Unnormalised probabilities over the last axis. A model with no answer guesses."""
    peak = weights.max(-1, keepdims=True)
    return np.where(peak > -np.inf, np.exp(weights - np.where(peak > -np.inf, peak, 0)), 1.0)


def _divergence(true: Floats, rival: Floats, fit: Fit) -> Floats:
    uniform = np.array(1 / true.shape[-1])
    people = choice_chances(true, uniform, LAPSE, 1)
    nats: Floats = (people * np.log(people / choice_chances(rival, uniform, *fit))).sum(-1)
    return nats
