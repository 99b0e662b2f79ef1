"""A number model that has been fitted to people."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gridmcmc.errors import InputError, brief
from gridmcmc.files.storage import PathLike
from gridmcmc.number.hypotheses import bitsets
from gridmcmc.number.hypotheses.bitsets import Bitsets
from gridmcmc.number.models.fitted.answering import Answering
from gridmcmc.number.models.fitted.classic import classic_explanation
from gridmcmc.number.models.fitted.correction import Correction
from gridmcmc.number.models.fitted.features import cell_features, tree_features
from gridmcmc.number.models.fitted.learners import Hypotheses, Learners, Singles
from gridmcmc.number.models.fitted.tables import write_model
from gridmcmc.number.models.model import NumberModel, Problem, Request
from gridmcmc.number.models.named_spaces import named_space
from gridmcmc.number.models.results import Hypothesis, Prediction
from gridmcmc.number.models.space import HypothesisSpace, Scores
from gridmcmc.stats.arrays import Floats

if TYPE_CHECKING:
    from gridmcmc.number.models.fitted.forest import Forest

KIND, VERSION = "fitted-model", 2  # version 2 added the forest and the record of the fit
_SETS_PER_CHUNK = 256
_NEGLIGIBLE = 1e-6
_PRIORS_SHOWN = 5
_SPARE_CANDIDATES = 100  # the classic explanation may lift one of these among the best


class Inference(NamedTuple):
    """The Bayesian part's view of some sets."""

    answers: Floats  # sets by numbers: the chance of a yes, before any correction
    beliefs: Floats  # learners by sets by numbers: P(x in concept)
    posteriors: Singles  # sets by hypotheses, averaged over the learners
    classic_shares: Floats  # by set: the posterior of the classic explanation
    classic: Scores


@dataclass(frozen=True, eq=False, repr=False)
class FittedModel(NumberModel):
    """The model "fitted" or "hybrid". Its probabilities are the chance that a person says yes.

    Attributes:
        name: "fitted" or "hybrid".
        n: The largest number.

    Example:
        >>> model = gridmcmc.number.load_model("fitted")
        >>> model.parameters()["lapse"][0] < 1
        True
    """

    is_fitted = True

    name: str
    n: int
    _bitsets: Bitsets
    _names: Sequence[str]
    _learners: Learners
    _answering: Answering
    _classic_prior: float
    _correction: Correction | None = None
    _forest: "Forest | None" = None
    _record: Mapping[str, Any] = field(default_factory=dict)  # what it was fitted to, and how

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
        return {"learners": described, **self._answering.to_dict()}

    def to_dict(self) -> dict[str, Any]:
        tables = [values for part in self._parts.values() for values in vars(part).values()]
        return {
            "model": self.name,
            "n": self.n,
            "hypotheses": len(self._names),
            "learners": len(self._learners.shares),
            "networks": len(self._correction.hidden_weights) if self._correction else 0,
            "trees": len(self._forest.roots) if self._forest else 0,
            "tree_share": round(float(self._forest.share[0]), 6) if self._forest else 0.0,
            "fit": dict(self._record),
            "checksum": bitsets.checksum(self._bitsets, *tables),
        }

    def save(self, path: PathLike) -> None:
        """Write a versioned .safetensors file, which `predict` and `load_model` take."""
        settings = {
            "name": self.name,
            "n": self.n,
            "classic_prior": self._classic_prior,
            "fit": self._record,
        }
        write_model(path, KIND, VERSION, settings, self._bitsets, self._names, self._parts)

    def predictions(self, problems: Sequence[Problem], request: Request) -> list[Prediction]:
        found = []
        for start in range(0, len(problems), _SETS_PER_CHUNK):
            request.progress("scoring", start, len(problems))
            chunk = problems[start : start + _SETS_PER_CHUNK]
            sets, non_members = zip(*chunk, strict=True)
            inference = self._infer(sets, non_members, request.top)
            # The networks never saw a non-member, so they have no say about one.
            is_open = bitsets.example_counts(non_members, self.n) == 0
            answers = np.where(
                is_open, self._corrected(sets, inference, non_members), inference.answers
            )
            reasons = self._reasons(sets, inference, request.top)
            for problem, row, best in zip(chunk, answers, reasons, strict=True):
                found.append(self._prediction(problem, row, hypotheses=best))
        return found

    @property
    def _parts(self) -> dict[str, Any]:
        parts = {
            "learners": self._learners,
            "answering": self._answering,
            "correction": self._correction,
            "forest": self._forest,
        }
        return {name: part for name, part in parts.items() if part is not None}

    @cached_property
    def _hypotheses(self) -> Hypotheses:
        return Hypotheses(self._bitsets, self.n)

    @cached_property
    def _classic_space(self) -> HypothesisSpace:
        return named_space("tenenbaum", self.n)

    def _infer(
        self, sets: Sequence[Sequence[int]], non_members: Sequence[Sequence[int]] = (), top: int = 1
    ) -> Inference:
        hypotheses, learners = self._hypotheses, self._learners
        held, allowed = hypotheses.examples_held(sets), hypotheses.allowed(non_members)
        if allowed is not None and not allowed.any(axis=1).all():
            excluded = non_members[int(allowed.any(axis=1).argmin())]
            raise InputError(f"every hypothesis holds one of {brief(list(excluded))}. Give fewer.")
        beliefs = np.empty((len(learners.shares), len(sets), self.n))
        averaged = np.zeros_like(held)
        for i, share in enumerate(learners.shares.tolist()):
            posterior = learners.posterior(i, hypotheses, held, allowed)
            beliefs[i] = (posterior @ hypotheses.members).clip(0, 1)
            posterior *= share
            averaged += posterior
        gate, classic = classic_explanation(
            self._classic_space, sets, self._classic_prior, top, non_members
        )
        mixed = np.einsum("m,msx->sx", learners.shares, beliefs)
        belief = mixed + gate[:, np.newaxis] * (classic.probabilities - mixed)
        return Inference(self._answering.answers(sets, belief), beliefs, averaged, gate, classic)

    def _corrected(
        self,
        sets: Sequence[Sequence[int]],
        inference: Inference,
        non_members: Sequence[Sequence[int]] = (),
    ) -> Floats:
        answers = inference.answers
        if self._correction is not None:
            features = cell_features(sets, answers, inference.beliefs)
            answers = self._correction.apply(answers, features)
        if self._forest is None:
            return answers
        # The trees cannot see non-members, so they are not asked about a set that has some.
        has_non_members = np.array([*map(bool, non_members)] or [False])[:, np.newaxis]
        blended = self._forest.blend(answers, tree_features(sets, inference.answers))
        return np.where(has_non_members, answers, blended)

    def _reasons(
        self, sets: Sequence[Sequence[int]], inference: Inference, top: int
    ) -> Iterator[tuple[Hypothesis, ...]]:
        """The best hypotheses that say something about a new number."""
        sizes = self._hypotheses.sizes
        shown = self._hypotheses.examples_held([list(set(examples)) for examples in sets])
        posteriors = inference.posteriors * (sizes > shown)
        count = min(top + _SPARE_CANDIDATES, len(sizes))
        for row, gate in enumerate(inference.classic_shares.tolist()):
            found: dict[tuple[str, int], Hypothesis] = {}
            for h in np.sort(np.argpartition(posteriors[row], -count)[-count:]).tolist():
                name, size, members = (
                    self._names[h],
                    int(sizes[h]),
                    bitsets.packed(self._bitsets[h]),
                )
                found[name, size] = Hypothesis(
                    name, (1 - gate) * float(posteriors[row, h]), size, members
                )
            for classic in self._classic_space._best(inference.classic, row):
                key = classic.name, classic.size
                own = found[key].probability if key in found else 0.0
                found[key] = replace(classic, probability=own + gate * classic.probability)
            best = sorted(found.values(), key=lambda entry: -entry.probability)[:top]
            yield tuple(entry for entry in best if entry.probability > _NEGLIGIBLE)
