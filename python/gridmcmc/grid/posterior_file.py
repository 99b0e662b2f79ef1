"""The stored form of a posterior: its JSON output, with the model's settings and the chains."""

import math
from dataclasses import asdict
from typing import Any

import numpy as np

from gridmcmc.grid.catalogue import model_from_settings
from gridmcmc.grid.findings import Concept, Diagnostics, Draws, ScoredProgram
from gridmcmc.grid.image import Images
from gridmcmc.grid.image_sources import read_images, stored_images
from gridmcmc.grid.model import Model
from gridmcmc.grid.program_model import GrammarModel
from gridmcmc.grid.settings import checked_noise
from gridmcmc.options import checked_seed, one_of
from gridmcmc.storage import envelope, opened

_VERSION = 1


def to_document(
    summary: dict[str, Any], model: Model, examples: Images, draws: Draws | None
) -> dict[str, Any]:
    document = {**envelope("posterior", _VERSION), **summary}
    document["model_settings"] = asdict(model)  # type: ignore[call-overload]
    document["chains"] = None
    if draws is not None and isinstance(model, GrammarModel):
        # Programs are stored as text, since the core's numbering may change.
        language = model._language(examples[0].grid)
        programs, first, index = np.unique(draws.programs, return_index=True, return_inverse=True)
        document["chains"] = {
            "programs": [language.text(program) for program in programs.tolist()],
            "log_scores": draws.log_scores.ravel()[first].tolist(),
            "draws": index.reshape(draws.programs.shape).tolist(),
        }
    return document


def from_document(document: Any) -> dict[str, Any]:
    """The arguments that rebuild the Posterior."""
    with opened(document, "posterior", _VERSION) as stored:
        model = model_from_settings(stored["model"], stored["model_settings"])
        examples = read_images(stored_images(stored["examples"]))
        evidence = stored["log_evidence"]
        return {
            "examples": examples,
            "model": model,
            "method": one_of("method", stored["method"], ["mcmc", "exact"]),
            "noise": checked_noise(stored["noise"]),
            "seed": checked_seed(stored["seed"]),
            "log_evidence": -math.inf if evidence is None else float(evidence),
            "concepts": tuple(
                Concept(str(c["program"]), float(c["mass"]), stored_images(c["pictures"]))
                for c in stored["concepts"]
            ),
            "programs": tuple(
                ScoredProgram(str(p["program"]), float(p["log_posterior"]))
                for p in stored["programs"]
            ),
            "templates": {name: float(mass) for name, mass in stored["templates"].items()},
            "samples": stored_images(stored["samples"]),
            "slips": stored_images(stored["slips"]),
            "cell_probabilities": tuple(
                tuple(map(float, row)) for row in stored["cell_probabilities"] or ()
            )
            or None,
            "diagnostics": Diagnostics(**stored["diagnostics"]),
            "notices": tuple(map(str, stored["notices"])),
            "seconds": float(stored["seconds"]),
            "_draws": _draws(stored["chains"], model, examples),
        }


def _draws(chains: Any, model: Model, examples: Images) -> Draws | None:
    if chains is None or not isinstance(model, GrammarModel):
        return None
    language = model._language(examples[0].grid)
    programs = np.array([language.parse(text) for text in chains["programs"]], dtype=np.uint64)
    index = np.array(chains["draws"], dtype=np.uint32)
    if index.ndim != 2 or index.size == 0:
        raise ValueError("the draws are not a table of chains")
    return Draws(programs[index], np.array(chains["log_scores"], dtype=np.float64)[index])
