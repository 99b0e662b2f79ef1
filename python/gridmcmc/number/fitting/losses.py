"""How likely people's answers are. Every fitted model answers through the same parameters."""

import numpy as np
from scipy.special import expit

from gridmcmc.number.fitting.responses import Responses
from gridmcmc.number.hypotheses.bitsets import Reals
from gridmcmc.number.models.fitted.answering import (
    SET_SIZES,
    SMALLEST_BELIEF,
    Answering,
    size_classes,
)

ANSWERING_SIZE = 3 * (1 + SET_SIZES)
# An unfitted model gives some numbers no chance at all, which would make its loss infinite.
SMALLEST_CHANCE = 0.001
# Answers to one set are far from independent, so in a fit a set counts as at most this many.
_ANSWERS_PER_SET = {"judgments": 200, "lists": 80}
_SET_SIZE_SPREAD = 0.3  # of one set size's departure from the shared way of answering


def clipped(answers: Reals) -> Reals:
    return answers.clip(SMALLEST_CHANCE, 1 - SMALLEST_CHANCE)


def log_chances(responses: Responses, answers: Reals) -> tuple[Reals, Reals]:
    """The log probability of a yes and of a no. A list scores only the new numbers it names."""
    if responses.kind == "lists":
        total = np.sum(answers * (responses.counts > 0), axis=1, keepdims=True)
        return np.log(answers / total), np.zeros_like(answers)
    return np.log(answers), np.log1p(-answers)


def losses_by_set(responses: Responses, answers: Reals) -> Reals:
    yes, no = log_chances(responses, answers)
    return np.asarray(
        -np.sum(responses.sums * yes + (responses.counts - responses.sums) * no, axis=1)
    )


def answers_by_set(responses: Responses) -> Reals:
    return np.asarray(
        (responses.sums if responses.kind == "lists" else responses.counts).sum(axis=1)
    )


def answering_from(vector: Reals) -> Answering:
    """From `ANSWERING_SIZE` entries that have standard normal priors."""
    rows = vector.reshape(3, -1)
    lapse, lapse_yes, sharpness = rows[:, :1] + _SET_SIZE_SPREAD * rows[:, 1:]
    return Answering(expit(lapse - 1.5), expit(lapse_yes - 1), np.exp(0.5 * sharpness))


class AnswerLoss:
    """The negative log likelihood, from a model's beliefs and the vector of `answering_from`."""

    def __init__(self, responses: Responses) -> None:
        self._responses, self._classes = responses, size_classes(responses.sets)
        most = _ANSWERS_PER_SET[responses.kind] * len(responses.sets)
        self.weight = min(1.0, most / float(answers_by_set(responses).sum()))

    def __call__(self, vector: Reals, belief: Reals) -> tuple[float, Reals, Reals]:
        """The loss, and its gradients in the vector and in the beliefs."""
        counts, sums = self._responses.counts, self._responses.sums
        belief = np.maximum(belief, SMALLEST_BELIEF)
        answering = answering_from(vector).for_sets(self._classes)
        answers = answering.chance_of_yes(belief).clip(1e-12, 1 - 1e-12)
        if self._responses.kind == "lists":
            new = counts > 0
            total = np.sum(answers * new, axis=1, keepdims=True)
            by_answer = new * sums.sum(axis=1, keepdims=True) / total - sums / answers
        else:
            by_answer = (counts - sums) / (1 - answers) - sums / answers
        by_answer *= self.weight

        sharpened = belief**answering.sharpness
        lapse, lapse_yes = answering.lapse, answering.lapse_yes
        by_log_belief = by_answer * (1 - lapse) * answering.sharpness * sharpened
        by_cell = (
            by_answer * (lapse_yes - sharpened) * lapse * (1 - lapse),
            by_answer * lapse * lapse_yes * (1 - lapse_yes),
            0.5 * by_log_belief * np.log(belief),
        )
        gradient = np.empty((3, 1 + SET_SIZES))
        for row, terms in zip(gradient, by_cell, strict=True):
            by_size = np.bincount(self._classes, terms.sum(axis=1), SET_SIZES)
            row[0], row[1:] = by_size.sum(), _SET_SIZE_SPREAD * by_size
        loss = self.weight * float(losses_by_set(self._responses, answers).sum())
        return loss, gradient.ravel(), by_log_belief / belief
