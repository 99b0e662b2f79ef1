"""One problem under one model: what a worker does."""

import hashlib
import json
import threading
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

from gridmcmc.grid.images.image import Images
from gridmcmc.grid.models import accuracy
from gridmcmc.grid.models.figure.model import FigureModel
from gridmcmc.grid.models.model import (
    Model,
    by_method,
    check_grid,
    evidences,
    find,
    models_in,
    own_models_in,
)
from gridmcmc.grid.models.settings import AUTO, Settings

# The last version that changed what a solution would be. Checkpoints from before it are not used.
_RESULTS_VERSION = "0.1.0"


class Solution(NamedTuple):
    method: str
    converged: bool
    log_evidence: float
    log_evidence_error: float | None
    concepts: tuple[tuple[str, float], ...] = ()  # each with its mass


class _AbandonedError(Exception):
    """The batch has ended, and no longer wants this result."""


@dataclass(frozen=True)
class Solver:
    label: str
    model: Model
    method: str
    top: int
    settings: Settings
    identity: str = ""  # tells a user's model from all others, as its settings cannot

    def key(self, images: Images) -> str:
        """Equal for equal problems under equal settings."""
        images = self._in_order(images)
        text = f"{self._description} {images[0].grid} {images.bits}"
        if any(images.hidden):
            text += f" {images.texts() if self._keeps_order else sorted(images.texts())}"
        return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()

    @cached_property
    def _description(self) -> str:
        described = {} if self.identity else self.model.to_dict()
        model = [described.pop("model", None), _without_empty_tables(described)]
        model += [self.label, self.identity] if self.identity else []
        # Version 0.2 left the figure model's bound out of a sampled mixture's error.
        has_figure = any(isinstance(part, FigureModel) for part in models_in(self.model))
        model += ["with its bound"] * (has_figure and not self.model.always_exact)
        names = ["noise", "seed", "chains", "tolerance", "max_steps"]
        settings = [getattr(self.settings, name) for name in names]
        settings += [] if self.settings.exact_help else ["no exact help"]
        method = None if self.method == AUTO else self.method
        return json.dumps([_RESULTS_VERSION, model, method, self.top, settings], sort_keys=True)

    @cached_property
    def _keeps_order(self) -> bool:
        return any(part.order_matters is not False for part in own_models_in(self.model))

    def _in_order(self, images: Images) -> Images:
        if self._keeps_order:
            return images
        return Images(sorted(images, key=lambda image: (image.bits, image.hidden)))

    def solve(self, images: Images, stop: threading.Event | None = None) -> Solution:
        def check_stop(task: str, done: float, total: float) -> None:
            if stop is not None and stop.is_set():
                raise _AbandonedError

        check_grid(self.model, images[0].grid)
        images = self._in_order(images)
        settings = replace(self.settings.seeded_by(images), progress=check_stop)
        return by_method(self.model, self.method, settings, partial(self._by, images))

    def _by(self, images: Images, settings: Settings) -> Solution:
        if self.top == 0:
            [estimate] = evidences(self.model, [images], settings)
            findings = accuracy.findings_of(estimate, settings.method == "mcmc")
        else:
            findings = find(self.model, images, settings)
        facts = findings.diagnostics
        if facts.stopped == "interrupted":  # a worker process saw Ctrl-C
            raise KeyboardInterrupt
        error = facts.log_evidence_error
        if error is not None or findings.method != "mcmc":
            error = (error or 0.0) + (facts.log_evidence_gap or 0.0)
        concepts = tuple((concept.program, concept.mass) for concept in findings.concepts)
        return Solution(findings.method, facts.converged, findings.log_evidence, error, concepts)


def _without_empty_tables(described: dict[str, Any]) -> dict[str, Any]:
    """A grammar that uses none of the newer keys has the description that it always had."""
    if isinstance(grammar := described.get("grammar"), dict):
        kept = {k: v for k, v in grammar.items() if v or k in ("sizes", "length_weights")}
        return described | {"grammar": kept}
    return described
