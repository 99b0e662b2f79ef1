"""The penalised loss of a mixture of learners on people's answers, with its gradient."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, softmax

from gridmcmc.number.fitting.prior_features import Design
from gridmcmc.number.fitting.responses import Responses
from gridmcmc.number.hypotheses.bitsets import Reals
from gridmcmc.number.models.fitted.answering import (
    SET_SIZES,
    SMALLEST_BELIEF,
    Answering,
    size_classes,
)
from gridmcmc.number.models.fitted.classic import CLASSIC_PRIOR, classic_explanation
from gridmcmc.number.models.fitted.learners import Hypotheses, Learners, Singles
from gridmcmc.number.models.named_spaces import named_space

# The learners begin apart, so that they can take different roles. Two are strict and tolerant
# versions of the size principle. Two go by the narrowest concepts around some of the examples,
# which acts like similarity.
_START_LOG_ODDS = np.array([6.0, 1.0, 3.0, -2.0])
_START_EXPONENTS = np.array([1.0, 0.7, 2.5, 3.0])
LEARNERS = len(_START_LOG_ODDS)
# Answers to one set are far from independent, so a set counts as at most this many of them.
_ANSWERS_PER_SET = {"judgments": 200, "lists": 80}
_OWN_SPREAD = 0.7  # of a learner's departure from the shared prior weights
_SET_SIZE_SPREAD = 0.3  # of one set size's departure from the shared way of answering
_ANSWERING_SIZE = 3 * (1 + SET_SIZES)


class Objective:
    """Every parameter is a function of one vector, whose entries have standard normal priors.

    `check` is called before each costly step, and may raise to abandon the fit.
    """

    def __init__(
        self, design: Design, responses: Responses, check: Callable[[], None] = lambda: None
    ) -> None:
        self._design, self._responses, self._check = design, responses, check
        self._hypotheses = Hypotheses(design.bitsets, design.n)
        self._held = self._hypotheses.examples_held(responses.sets)
        classic = named_space("tenenbaum", design.n)
        gate, scores = classic_explanation(classic, responses.sets, CLASSIC_PRIOR)
        self._fitted_share = 1 - gate[:, np.newaxis]
        self._classic_part = gate[:, np.newaxis] * scores.probabilities
        self.size = (1 + LEARNERS) * design.features.shape[1] + 3 * LEARNERS + _ANSWERING_SIZE
        self._classes = size_classes(responses.sets)

    def _split(self, vector: Reals) -> tuple[Reals, Reals, Reals]:
        weights, by_learner, answering = np.split(
            vector, [-3 * LEARNERS - _ANSWERING_SIZE, -_ANSWERING_SIZE]
        )
        return (
            weights.reshape(1 + LEARNERS, -1),
            by_learner.reshape(3, -1),
            answering.reshape(3, -1),
        )

    def parameters(self, vector: Reals) -> tuple[Learners, Answering]:
        weights, (odds, exponents, shares), answering = self._split(vector)
        lapse, lapse_yes, sharpness = answering[:, :1] + _SET_SIZE_SPREAD * answering[:, 1:]
        own = weights[0] + _OWN_SPREAD * weights[1:]
        learners = Learners(
            log_priors=self._design.log_priors + (self._design.features @ own.T).T,
            log_odds=_START_LOG_ODDS + 2 * odds,
            exponents=_START_EXPONENTS * np.exp(0.5 * exponents),
            shares=softmax(0.5 * shares),
        )
        return learners, Answering(
            expit(lapse - 1.5), expit(lapse_yes - 1), np.exp(0.5 * sharpness)
        )

    def __call__(self, vector: Reals) -> tuple[float, Reals]:
        fitted, by_set_size = self.parameters(vector)
        posteriors, beliefs = [], np.empty((LEARNERS, *self._classic_part.shape))
        for m in range(LEARNERS):
            self._check()
            posteriors.append(fitted.posterior(m, self._hypotheses, self._held))
            beliefs[m] = posteriors[m] @ self._hypotheses.members
        mixed = np.einsum("m,msx->sx", fitted.shares, beliefs)
        belief = np.maximum(self._classic_part + self._fitted_share * mixed, SMALLEST_BELIEF)
        answering = by_set_size.for_sets(self._classes)
        loss, by_answer = self._loss(answering.chance_of_yes(belief))

        gradient = np.zeros_like(vector)
        weights, by_learner, by_answering = self._split(gradient)
        sharpened = belief**answering.sharpness
        lapse, lapse_yes = answering.lapse, answering.lapse_yes
        by_log_belief = by_answer * (1 - lapse) * answering.sharpness * sharpened
        by_cell = (
            by_answer * (lapse_yes - sharpened) * lapse * (1 - lapse),
            by_answer * lapse * lapse_yes * (1 - lapse_yes),
            0.5 * by_log_belief * np.log(belief),
        )
        for row, terms in zip(by_answering, by_cell, strict=True):
            by_size = np.bincount(self._classes, terms.sum(axis=1), SET_SIZES)
            row[0], row[1:] = by_size.sum(), _SET_SIZE_SPREAD * by_size
        by_mixed = by_log_belief / belief * self._fitted_share
        by_learner[2] = 0.5 * fitted.shares * np.einsum("sx,msx->m", by_mixed, beliefs - mixed)
        for m, posterior in enumerate(posteriors):
            self._check()
            by_prior, by_factor = self._backward(posterior, beliefs[m], fitted.shares[m] * by_mixed)
            by_support = by_factor * expit(fitted.support(m, self._hypotheses))
            by_odds = np.sum(by_support)
            by_exponent = np.sum(by_support * self._hypotheses.log_narrowness)
            by_weights = self._design.features.T @ by_prior
            weights[0] += by_weights
            weights[1 + m] = _OWN_SPREAD * by_weights
            by_learner[:2, m] = 2 * by_odds, 0.5 * fitted.exponents[m] * by_exponent
        return loss + 0.5 * float(np.sum(vector**2)), gradient + vector

    def _backward(self, posterior: Singles, belief: Reals, by_belief: Reals) -> tuple[Reals, Reals]:
        """From a learner's beliefs back to each hypothesis's log prior and log factor."""
        by_score = by_belief.astype(np.float32) @ self._hypotheses.members.T
        by_score -= np.sum(by_belief * belief, axis=1, keepdims=True).astype(np.float32)
        by_score *= posterior
        return by_score.sum(axis=0).astype(np.float64), np.einsum("sh,sh->h", by_score, self._held)

    def _loss(self, answers: Reals) -> tuple[float, Reals]:
        counts, sums = self._responses.counts, self._responses.sums
        is_list = self._responses.kind == "lists"
        total = float(np.sum(sums if is_list else counts))
        weight = min(1.0, _ANSWERS_PER_SET[self._responses.kind] * len(counts) / total)
        if is_list:
            new = counts > 0
            scale = np.sum(answers * new, axis=1, keepdims=True)
            loss = -np.sum(sums * np.log(answers / scale))
            gradient = new * sums.sum(axis=1, keepdims=True) / scale - sums / answers
        else:
            loss = -np.sum(sums * np.log(answers) + (counts - sums) * np.log1p(-answers))
            gradient = (counts - sums) / (1 - answers) - sums / answers
        return weight * float(loss), weight * gradient
