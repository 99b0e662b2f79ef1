"""A number model that has been fitted to people."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gridmcmc.files.storage import PathLike
from gridmcmc.number.hypotheses.bitsets import Bitsets, Reals
from gridmcmc.number.hypotheses.names import check_model_path
from gridmcmc.number.models.fitted.answering import Answering, size_classes
from gridmcmc.number.models.fitted.classic import classic_explanation
from gridmcmc.number.models.fitted.correction import Correction, cell_features
from gridmcmc.number.models.fitted.learners import Hypotheses, Learners, Singles
from gridmcmc.number.models.named_spaces import named_space
from gridmcmc.number.models.results import Hypothesis, Prediction
from gridmcmc.number.models.space import HypothesisSpace, Scores
from gridmcmc.options import Progress

_SETS_PER_CHUNK = 256
_NEGLIGIBLE = 1e-6
_PRIORS_SHOWN = 5
_SPARE_CANDIDATES = 100  # the classic explanation may lift one of these among the best


class Inference(NamedTuple):
    """The Bayesian part's view of some sets."""

    answers: Reals  # sets by numbers: the chance of a yes, before any correction
    beliefs: Reals  # learners by sets by numbers: P(x in concept)
    posteriors: Singles  # sets by hypotheses, averaged over the learners
    classic_shares: Reals  # by set: the posterior of the classic explanation
    classic: Scores


@dataclass(frozen=True, eq=False, repr=False)
class FittedModel:
    """Pass it to `predict`, whose probabilities are then the chance that a person says yes."""

    name: str
    n: int
    _bitsets: Bitsets
    _names: Sequence[str]
    _learners: Learners
    _answering: Answering
    _classic_prior: float
    _correction: Correction | None = None

    def __repr__(self) -> str:
        return f"<FittedModel {self.name}: {len(self._names):,} hypotheses on 1..{self.n}>"

    def parameters(self) -> dict[str, Any]:
        """Each learner's share, noise, size exponent and top priors; and the way of answering."""
        learners, described = self._learners, []
        for i, log_priors in enumerate(learners.log_priors):
            priors = np.exp(log_priors - np.logaddexp.reduce(log_priors))
            best = np.argsort(-priors, kind="stable")[:_PRIORS_SHOWN]
            described.append(
                {
                    "share": float(learners.shares[i]),
                    "noise": float(np.exp(-np.logaddexp(0, learners.log_odds[i]))),
                    "size_exponent": float(learners.exponents[i]),
                    "priors": {self._names[h]: float(priors[h]) for h in best},
                }
            )
        by_set_size = {name: values.tolist() for name, values in vars(self._answering).items()}
        return {"learners": described, **by_set_size}

    def save(self, path: PathLike) -> None:
        """Write a versioned .safetensors file, which `predict` and `load_model` take."""
        from gridmcmc.number.models.fitted.model_file import save_model

        check_model_path(path)
        save_model(path, self)

    @cached_property
    def _hypotheses(self) -> Hypotheses:
        return Hypotheses(self._bitsets, self.n)

    @cached_property
    def _classic_space(self) -> HypothesisSpace:
        return named_space("tenenbaum", self.n)

    def _infer(self, sets: Sequence[Sequence[int]], top: int = 1) -> Inference:
        hypotheses, learners = self._hypotheses, self._learners
        held = hypotheses.examples_held(sets)
        beliefs = np.empty((len(learners.shares), len(sets), self.n))
        averaged = np.zeros_like(held)
        for i, share in enumerate(learners.shares.tolist()):
            posterior = learners.posterior(i, hypotheses, held)
            beliefs[i] = (posterior @ hypotheses.members).clip(0, 1)
            posterior *= share
            averaged += posterior
        gate, classic = classic_explanation(self._classic_space, sets, self._classic_prior, top)
        mixed = np.einsum("m,msx->sx", learners.shares, beliefs)
        belief = mixed + gate[:, np.newaxis] * (classic.probabilities - mixed)
        answers = self._answering.for_sets(size_classes(sets)).chance_of_yes(belief)
        return Inference(answers, beliefs, averaged, gate, classic)

    def _corrected(self, sets: Sequence[Sequence[int]], inference: Inference) -> Reals:
        if self._correction is None:
            return inference.answers
        features = cell_features(sets, inference.answers, inference.beliefs)
        return self._correction.apply(inference.answers, features)

    def _reasons(
        self, sets: Sequence[Sequence[int]], inference: Inference, top: int
    ) -> Iterator[tuple[Hypothesis, ...]]:
        """The best hypotheses that say something about a new number."""
        sizes, classic = self._hypotheses.sizes, inference.classic
        shown = self._hypotheses.examples_held([list(set(examples)) for examples in sets])
        posteriors = inference.posteriors * (sizes > shown)
        count = min(top + _SPARE_CANDIDATES, len(sizes))
        for row, gate in enumerate(inference.classic_shares.tolist()):
            masses: dict[tuple[str, int], float] = defaultdict(float)
            for h in np.sort(np.argpartition(posteriors[row], -count)[-count:]).tolist():
                masses[self._names[h], int(sizes[h])] += (1 - gate) * float(posteriors[row, h])
            for h, value in zip(
                classic.best_ids[row], classic.best_log_posteriors[row], strict=True
            ):
                if h >= 0:
                    masses[self._classic_space._describe(int(h))] += gate * np.exp(value)
            best = sorted(masses.items(), key=lambda item: -item[1])[:top]
            yield tuple(
                Hypothesis(name, float(p), size) for (name, size), p in best if p > _NEGLIGIBLE
            )

    def _predictions(
        self, sets: Sequence[tuple[int, ...]], top: int, progress: Progress
    ) -> Iterator[Prediction]:
        for start in range(0, len(sets), _SETS_PER_CHUNK):
            progress("scoring", start, len(sets))
            chunk = sets[start : start + _SETS_PER_CHUNK]
            inference = self._infer(chunk, top)
            answers = self._corrected(chunk, inference).tolist()
            for examples, row, reasons in zip(
                chunk, answers, self._reasons(chunk, inference, top), strict=True
            ):
                yield Prediction(
                    examples=examples,
                    model=self.name,
                    n=self.n,
                    probabilities=tuple(row),
                    hypotheses=reasons,
                )
