"""The stored form of a posterior: its JSON output, with the model's settings and the chains."""

import math
from typing import Any

import numpy as np

from gridmcmc.errors import brief
from gridmcmc.files.names import stored_text
from gridmcmc.files.storage import envelope, opened
from gridmcmc.grid.images.image import Images
from gridmcmc.grid.images.reading.sources import read_images, stored_images
from gridmcmc.grid.models.accuracy import BOUNDED
from gridmcmc.grid.models.catalogue import from_description
from gridmcmc.grid.models.findings import Concept, Diagnostics, Draws, ModelShare, ScoredProgram
from gridmcmc.grid.models.model import Model
from gridmcmc.grid.models.program.model import GrammarModel
from gridmcmc.grid.models.settings import METHODS, checked_noise
from gridmcmc.options import checked_seed, one_of, real_number, switch

# Version 2 lacks the method "bounded" and non-members. Version 1 also has fewer diagnostics, no
# mixtures and no version of the package.
_VERSION = 3


def to_document(
    summary: dict[str, Any], model: Model, examples: Images, draws: Draws | None
) -> dict[str, Any]:
    document = {**envelope("posterior", _VERSION), **summary}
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
        model = from_description({"model": stored["model"], **stored["model_settings"]})
        examples = read_images(stored_images(stored["examples"]))
        method = one_of("method", stored["method"], [*METHODS, BOUNDED])
        evidence = stored["log_evidence"]
        templates = sorted(stored["templates"].items(), key=lambda item: -item[1])
        draws = _draws(stored["chains"], model, examples)
        has_chains = method == "mcmc" and isinstance(model, GrammarModel)
        if evidence is not None and (draws is not None) != has_chains:
            raise ValueError("the chains do not fit the method")
        if len(stored["slips"]) not in (0, len(examples)):
            raise ValueError("the slips and the examples differ in number")

        def images(texts: Any) -> Images:
            found = stored_images(texts)
            if len(found) != len(texts) or any(i.grid != examples[0].grid for i in found):
                raise ValueError(f"{brief(texts)} is not a list of {examples[0].grid} images")
            return found

        return {
            "examples": examples,
            "non_members": images(stored.get("non_members", [])),
            "model": model,
            "method": method,
            "noise": checked_noise(stored["noise"]),
            "seed": checked_seed(stored["seed"]),
            "log_evidence": -math.inf if evidence is None else _finite(evidence),
            "concepts": tuple(
                Concept(stored_text(c["program"]), _finite(c["mass"]), images(c["pictures"]))
                for c in stored["concepts"]
            ),
            "programs": tuple(
                ScoredProgram(stored_text(p["program"]), _finite(p["log_posterior"]))
                for p in stored["programs"]
            ),
            "templates": {stored_text(name): _finite(mass) for name, mass in templates},
            "samples": images(stored["samples"]),
            "slips": images(stored["slips"]),
            "cell_probabilities": tuple(
                tuple(map(_finite, row)) for row in stored["cell_probabilities"] or ()
            )
            or None,
            "diagnostics": Diagnostics(**stored["diagnostics"]),
            "notices": tuple(map(stored_text, stored["notices"])),
            "seconds": _finite(stored["seconds"]),
            "models": {stored_text(k): _share(**v) for k, v in stored.get("models", {}).items()},
            "gridmcmc_version": stored_text(stored.get("gridmcmc_version", "0.1.0")),
            "_draws": draws,
        }


def _share(probability: Any, log_evidence: Any, best_concept: Any, converged: Any) -> ModelShare:
    return ModelShare(
        _finite(probability),
        -math.inf if log_evidence is None else _finite(log_evidence),
        None if best_concept is None else stored_text(best_concept),
        switch("converged", converged),
    )


def _finite(value: object) -> float:
    return real_number("a figure", value, -1e300, 1e300)


def _draws(chains: Any, model: Model, examples: Images) -> Draws | None:
    if chains is None or not isinstance(model, GrammarModel):
        return None
    language = model._language(examples[0].grid)
    programs = np.array([language.parse(text) for text in chains["programs"]], dtype=np.uint64)
    index = np.array(chains["draws"], dtype=np.uint32)
    if index.ndim != 2 or index.size == 0:
        raise ValueError("the draws are not a table of chains")
    return Draws(programs[index], np.array([*map(_finite, chains["log_scores"])])[index])
