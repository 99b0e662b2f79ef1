"""One problem under one model: what a worker does."""

import hashlib
import json
import threading
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

from gridmcmc.grid.images.image import Images
from gridmcmc.grid.models.description import fingerprint, holds_own_model
from gridmcmc.grid.models.model import Model, by_method, find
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

    def key(self, images: Images) -> str:
        """Equal for equal problems under equal settings, whatever the order of the images."""
        text = f"{self._description} {images[0].grid} {sorted(images.bits)}"
        if any(images.hidden):
            text += f" {sorted(images.texts())}"
        return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()

    @cached_property
    def _description(self) -> str:
        described = self.model.to_dict()
        model = [described.pop("model"), _without_empty_tables(described)]
        if holds_own_model(described):
            model.append(fingerprint(self.model))
        names = ["noise", "seed", "chains", "tolerance", "max_steps"]
        settings = [getattr(self.settings, name) for name in names]
        settings += [] if self.settings.exact_help else ["no exact help"]
        method = None if self.method == AUTO else self.method
        return json.dumps([_RESULTS_VERSION, model, method, self.top, settings], sort_keys=True)

    def solve(self, images: Images, stop: threading.Event | None = None) -> Solution:
        def check_stop(task: str, done: float, total: float) -> None:
            if stop is not None and stop.is_set():
                raise _AbandonedError

        images = Images(sorted(images, key=lambda image: (image.bits, image.hidden)))
        settings = replace(self.settings.seeded_by(images), progress=check_stop)
        return by_method(self.model, self.method, settings, partial(self._by, images))

    def _by(self, images: Images, settings: Settings) -> Solution:
        if self.top == 0:
            [estimate] = self.model.log_evidences([images], settings)
            return Solution(
                settings.method,
                not estimate.capped,
                estimate.value,
                estimate.standard_error + estimate.gap,
            )
        findings = find(self.model, images, settings)
        diagnostics, evidence = findings.diagnostics, findings.log_evidence
        concepts = [(concept.program, concept.mass) for concept in findings.concepts]
        if diagnostics.stopped == "interrupted":  # a worker process saw Ctrl-C
            raise KeyboardInterrupt
        error = (
            (diagnostics.log_evidence_gap or 0.0)
            if findings.method == "exact"
            else diagnostics.log_evidence_error
        )
        return Solution(findings.method, diagnostics.converged, evidence, error, tuple(concepts))


def _without_empty_tables(described: dict[str, Any]) -> dict[str, Any]:
    """A grammar that uses none of the newer keys has the description that it always had."""
    if isinstance(grammar := described.get("grammar"), dict):
        kept = {k: v for k, v in grammar.items() if v or k in ("sizes", "length_weights")}
        return described | {"grammar": kept}
    return described
