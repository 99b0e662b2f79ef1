"""What a model finds in a set of examples."""

import html
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridmcmc.grid.images.image import Images


class LogEstimate(NamedTuple):
    """A logarithm, and how far it can be off.

    Attributes:
        value: The natural logarithm.
        standard_error: 0 if the value is exact.
        capped: How many of the runs behind it stopped at their cap on steps.
        gap: If a sum was cut short, the most by which the value can be too low.
    """

    value: float
    standard_error: float = 0.0
    capped: int = 0
    gap: float = 0.0


@dataclass(frozen=True)
class ScoredProgram:
    """One spelling of a concept.

    Attributes:
        program: As text.
        log_posterior: The natural logarithm of this spelling's own posterior.
    """

    program: str
    log_posterior: float


@dataclass(frozen=True)
class Concept:
    """A concept with its posterior. Programs that place the same shapes equally often are one.

    Attributes:
        program: The concept in words, or the spelling of it that has the highest prior.
        mass: The posterior probability of all its spellings together.
        pictures: A few images of it.
    """

    program: str
    mass: float
    pictures: Images

    def _repr_html_(self) -> str:
        name = html.escape(self.program)
        return f"{self.pictures._repr_html_()} {self.mass:.3f} <code>{name}</code>"


@dataclass(frozen=True, kw_only=True)
class Diagnostics:
    """How far to trust a result. Whatever does not apply to its method is None.

    Attributes:
        converged: The result is exact, or the chains met the stopping rule.
        stopped: "exact", "converged", "cap", "interrupted", "no program", or "bounded" if a sum
            left out enough to show.
        rhat: The worst split R-hat over the log score and the three leading templates.
        ess: The smallest effective sample size of those, among the kept draws.
        template_error: Half the summed standard errors of the template masses.
        log_evidence_error: The standard error of the log evidence.
        chains: How many were run.
        steps: Over all chains, searching included.
        programs_with_mass: How many programs can draw the examples.
        exact_help: "checked" if the exact posterior fed the chains and checked their result;
            "floor" if the one without noise gave starts and a lower bound; otherwise "none".
        log_evidence_floor: That lower bound. In a checked run it is the exact log evidence.
        lost_chains: How many chains missed most of the mass that another found.
        lone_mass: The posterior mass of the modes that only one chain found.
        late_mass: That of the modes that a chain found in the second half of its work.
        log_evidence_gap: Where a sum was bounded and not completed, the most by which the true
            log evidence can be higher.
        typicality: Under the scene model, the chance that an example is odder than a draw of
            the posterior, given the other examples. It is about a half if the rule was found.
    """

    converged: bool = True
    stopped: str = "exact"
    rhat: float | None = None
    ess: float | None = None
    template_error: float | None = None
    log_evidence_error: float | None = None
    chains: int | None = None
    steps: int | None = None
    programs_with_mass: int | None = None
    exact_help: str | None = None
    log_evidence_floor: float | None = None
    lost_chains: int | None = None
    lone_mass: float | None = None
    late_mass: float | None = None
    log_evidence_gap: float | None = None
    typicality: float | None = None


@dataclass(frozen=True, eq=False)
class Draws:
    """Evenly spaced states of the chains' last round, as arrays of (chain, draw)."""

    programs: NDArray[np.uint64]  # as the core numbers them
    log_scores: NDArray[np.float64]  # log prior + log likelihood


@dataclass(frozen=True)
class ModelShare:
    """One part of a mixture, after the examples.

    Attributes:
        probability: Its posterior probability.
        log_evidence: log P(examples) under this part alone.
        best_concept: Its likeliest concept, or None if it cannot draw the examples.
        converged: False if that evidence is a rough estimate.
    """

    probability: float
    log_evidence: float
    best_concept: str | None
    converged: bool

    @classmethod
    def of(cls, found: "Findings", probability: float) -> "ModelShare":
        """The share of a part, from its own findings and its posterior probability."""
        best = found.concepts[0].program if found.concepts else None
        return cls(probability, found.log_evidence, best, found.diagnostics.converged)


@dataclass(frozen=True, kw_only=True)
class Findings:
    """What a model's `findings` method returns, and the base of `Posterior`.

    With zero evidence, `log_evidence` is minus infinity and every list is empty.

    Attributes:
        method: "exact", "mcmc", or "bounded" if a sum left out enough to show.
        log_evidence: log P(examples).
        diagnostics: How far to trust the result.
        concepts: The leading concepts.
        samples: New images from the posterior, before noise.
        programs: Optional, like `templates`, `slips`, `cell_probabilities` and `models`.
            `Posterior` describes them.
    """

    method: str
    log_evidence: float
    diagnostics: Diagnostics
    concepts: tuple[Concept, ...] = ()
    programs: tuple[ScoredProgram, ...] = ()
    templates: Mapping[str, float] = field(default_factory=dict)
    samples: Images = field(default_factory=Images)
    slips: Images = field(default_factory=Images)
    cell_probabilities: tuple[tuple[float, ...], ...] | None = None
    models: Mapping[str, ModelShare] = field(default_factory=dict)
    _draws: Draws | None = field(default=None, repr=False, compare=False)

    @property
    def unlisted_mass(self) -> float:
        """The posterior mass of the concepts that are not in `concepts`."""
        if self.log_evidence == -np.inf:
            return 0.0
        return max(0.0, 1.0 - sum(concept.mass for concept in self.concepts))
