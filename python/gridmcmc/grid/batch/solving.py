"""One problem under one model: what a worker does."""

import hashlib
import json
import threading
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

from gridmcmc.grid.images.image import Images
from gridmcmc.grid.models.model import Model
from gridmcmc.grid.models.settings import AUTO, Settings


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
    model: Model
    method: str
    top: int
    settings: Settings

    def key(self, images: Images) -> str:
        """Equal for equal problems under equal settings, whatever the order of the images."""
        text = f"{self._description} {images[0].grid} {sorted(images.bits)}"
        return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()

    @cached_property
    def _description(self) -> str:
        from gridmcmc import __version__

        model = [self.model.name, asdict(self.model)]  # type: ignore[call-overload]
        names = ["noise", "seed", "chains", "tolerance", "max_steps"]
        settings = [getattr(self.settings, name) for name in names]
        settings += [] if self.settings.exact_help else ["no exact help"]
        method = None if self.method == AUTO else self.method
        return json.dumps([__version__, model, method, self.top, settings], sort_keys=True)

    def solve(self, images: Images, stop: threading.Event | None = None) -> Solution:
        def check_stop(task: str, done: float, total: float) -> None:
            if stop is not None and stop.is_set():
                raise _AbandonedError

        images = Images(sorted(images, key=lambda image: image.bits))
        settings = replace(self.settings.seeded_by(images), progress=check_stop)
        return self.model._by_method(self.method, settings, partial(self._by, images))

    def _by(self, images: Images, settings: Settings) -> Solution:
        if self.top == 0:
            [estimate] = self.model._log_evidences([images], settings)
            return Solution(settings.method, not estimate.capped, *estimate[:2])
        findings = self.model._fit(images, settings)
        diagnostics, evidence = findings.diagnostics, findings.log_evidence
        concepts = [(concept.program, concept.mass) for concept in findings.concepts]
        if diagnostics.stopped == "interrupted":  # a worker process saw Ctrl-C
            raise KeyboardInterrupt
        error = 0.0 if settings.method == "exact" else diagnostics.log_evidence_error
        return Solution(settings.method, diagnostics.converged, evidence, error, tuple(concepts))
