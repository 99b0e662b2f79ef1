"""From examples to the probability of every number."""

import math
import os
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

from gridmcmc.errors import InputError, brief, located, notify, suggest
from gridmcmc.files.storage import PathLike, checked_path, is_stored
from gridmcmc.files.tensors import read_tensors
from gridmcmc.number.hypotheses.bitsets import MAX_N
from gridmcmc.number.hypotheses.names import MODEL_SUFFIX
from gridmcmc.number.lists import MAX_SETS, Numbers, parse_examples, read_sets
from gridmcmc.number.models.fitted import model_file
from gridmcmc.number.models.fitted.model import FittedModel
from gridmcmc.number.models.named_spaces import SPACE_NAMES, language_space, load_space, named_space
from gridmcmc.number.models.network import NumberNetwork
from gridmcmc.number.models.network_file import network_from
from gridmcmc.number.models.results import Hypothesis, Prediction
from gridmcmc.number.models.space import HypothesisSpace, Scores
from gridmcmc.options import (
    Progress,
    as_list,
    checked_progress,
    no_progress,
    real_number,
    thread_count,
    whole_number,
)

FALLBACK_NOISE = 0.1
DEFAULT_MODEL = "mixture"
DEFAULT_TOP = 5
FITTED_NAMES = ("fitted", "hybrid")
MODEL_NAMES = (*SPACE_NAMES, "language", *FITTED_NAMES)
_SHIPPED = Path(__file__).parent / "fitted" / "shipped"
_MOST_PROBABILITIES = 20_000_000
_MOST_HYPOTHESES_LISTED = 2_000_000
_SMALLEST_NOISE = 1e-100

NumberModel: TypeAlias = HypothesisSpace | FittedModel | NumberNetwork


def load_model(model: PathLike | NumberModel, n: int | None = None) -> NumberModel:
    """A model from its name or its file, to load once for many calls of `predict`.

    Only the hypothesis spaces, by name or from a .toml file, can change their `n`.
    """
    n = None if n is None else whole_number("n", n, 2, MAX_N)
    name = model.lower() if isinstance(model, str) else None
    if name in SPACE_NAMES:
        return named_space(name, n)
    if name == "language":
        return language_space(n or 100)
    if name in FITTED_NAMES:
        model = _SHIPPED / f"{name}{MODEL_SUFFIX}"
    if isinstance(model, str | os.PathLike):
        suffix = checked_path(model).suffix.lower()
        if suffix == ".toml":
            return load_space(model, n)
        if suffix != MODEL_SUFFIX:
            raise InputError(
                f"there is no model {brief(str(model))}. {suggest(str(model)[:100], MODEL_NAMES)} "
                "Or name a .toml space or a .safetensors model."
            )
        model = _load_tensors(model)
    if not isinstance(model, NumberModel):
        raise InputError(f"model is {brief(model)}. Give a name, a file or a HypothesisSpace.")
    if n not in (None, model.n):
        raise InputError(
            f"the model {model.name} is for 1..{model.n}, not 1..{n}. "
            f"Use --n {model.n}, or another model."
        )
    return model


def _load_tensors(path: PathLike) -> FittedModel | NumberNetwork:
    with located(path):
        description, tensors = read_tensors(path)
        if is_stored(description, model_file.KIND):
            return model_file.model_from(description, tensors)
        return network_from(description, tensors)


def predict(
    examples: Numbers,
    model: PathLike | NumberModel = DEFAULT_MODEL,
    *,
    noise: float | None = None,
    n: int | None = None,
    top: int = DEFAULT_TOP,
) -> Prediction:
    """The probability that each number belongs to the concept behind the examples.

    Args:
        examples: Numbers, or text such as "16, 8, 2, 64". A repeat is a further observation.
        model: "mao", "tenenbaum", "mixture", "language", "fitted", "hybrid", a model, or its file.
        noise: The chance that an example is a random number. None means 0, unless no hypothesis
            holds the examples: then a Notice says so, and the answer uses 0.1.
        n: The largest number, if not the model's own.
        top: How many hypotheses to list.
    """
    noise, top = _checked_noise(noise), _checked_top(top)
    loaded = load_model(model, n)
    return _predict([parse_examples(examples, loaded.n)], loaded, noise, top, 1, no_progress)[0]


def predict_sets(
    sets: PathLike | Iterable[Numbers],
    model: PathLike | NumberModel = DEFAULT_MODEL,
    *,
    noise: float | None = None,
    n: int | None = None,
    top: int = DEFAULT_TOP,
    threads: int | None = None,
    progress: Progress | None = None,
) -> list[Prediction]:
    """`predict` for each set of a list, or of a file with one set a line.

    All sets have one noise level, so if one needs the fallback, all get it.
    """
    noise, top = _checked_noise(noise), _checked_top(top)
    threads, progress = thread_count(threads), checked_progress(progress)
    loaded = load_model(model, n)
    if isinstance(sets, str | os.PathLike):
        checked = read_sets(sets, loaded.n)
    else:
        checked = []
        for number, examples in enumerate(as_list("sets", sets, MAX_SETS), 1):
            with located(f"set {number}"):
                checked.append(parse_examples(examples, loaded.n))
    most = min(MAX_SETS, _MOST_PROBABILITIES // loaded.n, _MOST_HYPOTHESES_LISTED // top)
    if not 0 < len(checked) <= most:
        raise InputError(
            f"there are {len(checked):,} sets. With n = {loaded.n:,} and top = {top:,}, "
            f"give 1 to {most:,} at a time."
        )
    return _predict(checked, loaded, noise, top, threads, progress)


def _checked_top(top: int) -> int:
    return whole_number("top", top, 1, 1000)


def _checked_noise(noise: float | None) -> float | None:
    if noise is not None and 0 < real_number("noise", noise, 0, 1) < _SMALLEST_NOISE:
        raise InputError(
            f"noise is {noise}, which is too small. Use 0, or {_SMALLEST_NOISE} or more."
        )
    return None if noise is None else float(noise)


def _predict(
    sets: list[tuple[int, ...]],
    model: NumberModel,
    noise: float | None,
    top: int,
    threads: int,
    progress: Progress,
) -> list[Prediction]:
    started = time.perf_counter()
    if isinstance(model, HypothesisSpace):
        score = partial(model._score, sets, top=top, threads=threads, progress=progress)
        predictions = _with_fallback(sets, model, noise, score)
    elif noise is not None:
        raise InputError(f"the model {model.name} has no noise to set. Leave it out.")
    elif isinstance(model, FittedModel):
        predictions = list(model._predictions(sets, top, progress))
    else:
        predictions = [
            Prediction(examples=examples, model=model.name, n=model.n, probabilities=tuple(row))
            for examples, row in zip(sets, model._distributions(sets).tolist(), strict=True)
        ]
    seconds = (time.perf_counter() - started) / len(sets)
    return [replace(prediction, seconds=seconds) for prediction in predictions]


def _with_fallback(
    sets: list[tuple[int, ...]],
    space: HypothesisSpace,
    noise: float | None,
    score: Callable[[float], Scores],
) -> list[Prediction]:
    level = noise or 0.0
    scores = score(level)
    unexplained = [s for s, e in zip(sets, scores.log_evidence, strict=True) if e == -math.inf]
    if not unexplained:
        return _posteriors(sets, space, level, scores)
    others = f", or {len(unexplained) - 1} more of the sets" if len(unexplained) > 1 else ""
    cause = f"No hypothesis of {space.name} holds all of {brief(list(unexplained[0]))}{others}."
    if noise is None:
        scope = " for all sets" if len(sets) > 1 else ""
        advice = f"Going on with noise {FALLBACK_NOISE}{scope}; give --noise for another level."
        level, scores = FALLBACK_NOISE, score(FALLBACK_NOISE)
    else:
        advice = f"The likelihood is zero; to allow for exceptions, try --noise {FALLBACK_NOISE}."
    notice = notify(f"{cause} {advice}")
    return [replace(p, notices=(notice,)) for p in _posteriors(sets, space, level, scores)]


def _posteriors(
    sets: list[tuple[int, ...]], space: HypothesisSpace, noise: float, scores: Scores
) -> list[Prediction]:
    predictions = []
    for i, examples in enumerate(sets):
        explained = scores.log_evidence[i] > -math.inf
        best = zip(scores.best_ids[i].tolist(), scores.best_log_posteriors[i].tolist(), strict=True)
        described = [(space._describe(h), math.exp(value)) for h, value in best if h >= 0]
        predictions.append(
            Prediction(
                examples=examples,
                model=space.name,
                n=space.n,
                noise=noise,
                outcome="ok" if explained else "zero likelihood",
                probabilities=tuple(scores.probabilities[i].tolist()) if explained else None,
                hypotheses=tuple(Hypothesis(name, p, size) for (name, size), p in described),
                log_evidence=float(scores.log_evidence[i]) if explained else None,
            )
        )
    return predictions
