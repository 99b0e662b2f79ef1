"""Chains as ArviZ data."""

from typing import Any

import numpy as np

from gridmcmc.errors import InputError
from gridmcmc.grid.models.findings import Draws
from gridmcmc.grid.models.program.language import Language

_MOST_TEMPLATES = 20


def to_arviz(language: Language, draws: Draws, templates: list[str]) -> Any:
    try:
        import arviz
    except ImportError:
        raise InputError("this needs ArviZ. Install it with: pip install arviz") from None

    programs, index = np.unique(draws.programs, return_inverse=True)
    names = np.array([language.template(program) for program in programs.tolist()])
    index = index.reshape(draws.programs.shape)
    leading = templates[:_MOST_TEMPLATES]
    variables = {
        "log_score": draws.log_scores,
        "length": (np.char.count(names, " ") + 1)[index],
        "in_template": (names[:, np.newaxis] == np.array(leading)).astype(float)[index],
    }
    labels = {"coords": {"template": leading}, "dims": {"in_template": ["template"]}}
    # from_dict took groups as keywords before 1.0, and each version misreads the other's form.
    if int(arviz.__version__.split(".")[0]) >= 1:
        return arviz.from_dict({"posterior": variables}, **labels)
    return arviz.from_dict(posterior=variables, **labels)
