"""A number model that has been fitted to people."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gridmcmc.number.bitsets import Bitsets, Reals
from gridmcmc.number.fitting.answering import Answering, size_classes
from gridmcmc.number.fitting.classic import classic_explanation
from gridmcmc.number.fitting.correction import Correction, cell_features
from gridmcmc.number.fitting.learners import Hypotheses, Learners
from gridmcmc.number.hypotheses import HypothesisSpace
from gridmcmc.number.results import Hypothesis, Prediction
from gridmcmc.number.spaces import named_space
from gridmcmc.options import Progress
from gridmcmc.storage import PathLike

_SETS_PER_CHUNK = 256
_NEGLIGIBLE = 1e-6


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

    def parameters(self, top: int = 5) -> dict[str, Any]:
        """Each learner's share, noise, size exponent and `top` priors; and the way of answering."""
        learners, described = self._learners, []
        for i, log_priors in enumerate(learners.log_priors):
            priors = np.exp(log_priors - np.logaddexp.reduce(log_priors))
            best = np.argsort(-priors, kind="stable")[:top]
            described.append(
                {
                    "share": float(learners.shares[i]),
                    "noise": float(1 / (1 + np.exp(learners.log_odds[i]))),
                    "size_exponent": float(learners.exponents[i]),
                    "priors": {self._names[h]: float(priors[h]) for h in best},
                }
            )
        by_set_size = {name: values.tolist() for name, values in vars(self._answering).items()}
        return {"learners": described, **by_set_size}

    def save(self, path: PathLike) -> None:
        """Write a versioned .safetensors file, which `predict` and `load_model` take."""
        from gridmcmc.number.fitting.model_file import save_model

        save_model(path, self)

    @cached_property
    def _hypotheses(self) -> Hypotheses:
        return Hypotheses(self._bitsets, self.n)

    @cached_property
    def _classic_space(self) -> HypothesisSpace:
        return named_space("tenenbaum", self.n)

    def _bayesian_answers(self, sets: Sequence[Sequence[int]]) -> tuple[Reals, Reals]:
        """The chance of a yes before any correction, and each learner's P(x in concept)."""
        hypotheses, learners = self._hypotheses, self._learners
        held = hypotheses.examples_held(sets)
        beliefs = np.array(
            [
                learners.posterior(i, hypotheses, held) @ hypotheses.members
                for i in range(len(learners.shares))
            ],
            dtype=np.float64,
        ).clip(0, 1)
        gate, classic = classic_explanation(self._classic_space, sets, self._classic_prior)
        mixed = np.einsum("m,msx->sx", learners.shares, beliefs)
        belief = mixed + gate[:, np.newaxis] * (classic.probabilities - mixed)
        return self._answering.for_sets(size_classes(sets)).chance_of_yes(belief), beliefs

    def _answers(self, sets: Sequence[Sequence[int]]) -> Reals:
        answers, beliefs = self._bayesian_answers(sets)
        if self._correction is None:
            return answers
        return self._correction.apply(answers, cell_features(sets, answers, beliefs))

    def _reasons(self, sets: Sequence[Sequence[int]], top: int) -> Iterator[tuple[Hypothesis, ...]]:
        """The best hypotheses that say something about a new number."""
        hypotheses, learners = self._hypotheses, self._learners
        held = hypotheses.examples_held(sets)
        posteriors = sum(
            share * learners.posterior(i, hypotheses, held)
            for i, share in enumerate(learners.shares)
        )
        posteriors = posteriors * (
            hypotheses.sizes > hypotheses.examples_held([list(set(examples)) for examples in sets])
        )
        gates, classic = classic_explanation(self._classic_space, sets, self._classic_prior, top)
        for row, (posterior, gate) in enumerate(zip(posteriors, gates, strict=True)):
            masses: dict[tuple[str, int], float] = defaultdict(float)
            for h in np.argsort(-posterior, kind="stable")[: top + 100]:
                masses[self._names[h], int(hypotheses.sizes[h])] += (1 - gate) * posterior[h]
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
            for examples, row, reasons in zip(
                chunk, self._answers(chunk).tolist(), self._reasons(chunk, top), strict=True
            ):
                yield Prediction(
                    examples=examples,
                    model=self.name,
                    n=self.n,
                    probabilities=tuple(row),
                    hypotheses=reasons,
                )
