"""Which of several queries shows the concept of the examples."""

import html
import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

import numpy as np

from gridmcmc import __version__
from gridmcmc.errors import InputError, Interrupted, brief, located, notify
from gridmcmc.files.frames import make_frame
from gridmcmc.files.records import AsDict
from gridmcmc.files.storage import PathLike
from gridmcmc.grid.images.image import Images
from gridmcmc.grid.images.reading.sources import ImageSource, read_images
from gridmcmc.grid.models import accuracy
from gridmcmc.grid.models.catalogue import ModelSource, as_model
from gridmcmc.grid.models.model import Model
from gridmcmc.grid.models.program.grammar import Grammar
from gridmcmc.grid.models.settings import (
    AUTO,
    EVIDENCE_MAX_STEPS,
    EVIDENCE_TOLERANCE,
    FALLBACK_NOISE,
    Settings,
    checked_method,
)
from gridmcmc.grid.posteriors.non_members import read_non_members
from gridmcmc.grid.trials.read_out import Answer, ReadOut
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.options import Progress, checked_progress, one_of

if TYPE_CHECKING:
    from pandas import DataFrame

METHODS = ("exact", "mcmc", "network")
RULES = ("ratio", "predictive")
_ONE_QUERY = (
    "A probability here is that of being the one target among the queries, so a lone query always "
    "gets 1. It is not the chance that the query belongs to the concept. Give other queries to "
    "compare it with, or see `memberships`, or in Python Posterior.membership."
)


@runtime_checkable
class Question(Protocol):
    @property
    def examples(self) -> Any: ...
    @property
    def queries(self) -> Any: ...


@dataclass(frozen=True, kw_only=True)
class _Result:
    model: str
    model_settings: Mapping[str, Any]
    gridmcmc_version: str
    method: str
    rule: str
    noise: float
    notices: tuple[str, ...]
    seconds: float


@dataclass(frozen=True, kw_only=True)
class Classification(_Result, AsDict):
    """What `classify` found.

    Attributes:
        probabilities: One for each query, or None if every query has zero probability.
        standard_errors: Of those, under MCMC only.
        error_bounds: The most by which each can be off, if a sum left out enough to show. The
            method is then "bounded", unless it took MCMC.
        memberships: For each query by itself, the chance that it belongs to the concept. They come
            with non-members, and under the scene model, unless a query has hidden cells.
        membership_errors: For each, a standard error plus any bound; None if they are exact.
        examples: As they were read, like `queries` and `non_members`.
        model: Its name. `model_settings`, `method`, `rule`, `noise` and `gridmcmc_version` say
            what else was used.
        notices: The warnings that were issued.
        seconds: The time spent computing.
    """

    _properties = ("choice",)

    examples: Images
    queries: Images
    probabilities: tuple[float, ...] | None
    standard_errors: tuple[float, ...] | None
    error_bounds: tuple[float, ...] | None = None
    non_members: Images = field(default_factory=Images)
    memberships: tuple[float, ...] | None = None
    membership_errors: tuple[float, ...] | None = None

    @property
    def choice(self) -> int | None:
        """The index of the most probable query."""
        return None if self.probabilities is None else int(np.argmax(self.probabilities))

    def to_frame(self) -> "DataFrame":
        """A row for each query, with the columns `membership` and `error_bound` if it has such."""
        unknown = [None] * len(self.queries)
        columns = (
            self.queries.texts(),
            self.probabilities or unknown,
            self.standard_errors or unknown,
        )
        rows = [(index, *row) for index, row in enumerate(zip(*columns, strict=True))]
        frame = make_frame(["query", "image", "probability", "standard_error"], rows)
        more = {"error_bound": self.error_bounds, "membership": self.memberships}
        return frame.assign(**{name: column for name, column in more.items() if column})

    def _repr_html_(self) -> str:
        pictures = "".join(f"<td>{query._repr_svg_()}</td>" for query in self.queries)
        values = "".join(f"<td>{value:.3f}</td>" for value in self.probabilities or ())
        return (
            f"{self.examples._repr_html_()}<table><tr>{pictures}</tr><tr>{values}</tr></table>"
            + html.escape(" ".join(self.notices))
        )


@dataclass(frozen=True, kw_only=True)
class TrialAnswers(_Result, AsDict):
    """What `classify_trials` found.

    Attributes:
        probabilities: For each trial, one for each query; None if all are zero.
        standard_errors: Likewise, under MCMC only.
        error_bounds: Likewise, for the trials in which a sum left out enough to show.
        model: Its name. `model_settings`, `method`, `rule`, `noise` and `gridmcmc_version` say
            what else was used.
        notices: The warnings that were issued.
        seconds: The time spent computing.
    """

    _properties = ("unanswered",)

    probabilities: tuple[tuple[float, ...] | None, ...]
    standard_errors: tuple[tuple[float, ...] | None, ...]
    error_bounds: tuple[tuple[float, ...] | None, ...] = ()

    @property
    def unanswered(self) -> tuple[int, ...]:
        """The indices of the trials without an answer."""
        return tuple(i for i, answer in enumerate(self.probabilities) if answer is None)

    def to_frame(self) -> "DataFrame":
        """A row for each query of each answered trial. Both are counted from 0."""
        rows = [
            (trial, query, probability, errors[query] if errors else None)
            for trial, (answer, errors) in enumerate(
                zip(self.probabilities, self.standard_errors, strict=True)
            )
            for query, probability in enumerate(answer or ())
        ]
        frame = make_frame(["trial", "query", "probability", "standard_error"], rows)
        if any(self.error_bounds):
            bounds = ((self.error_bounds[trial], query) for trial, query, *_ in rows)
            frame["error_bound"] = [row[query] if row else 0.0 for row, query in bounds]
        return frame


def classify(
    examples: ImageSource,
    queries: ImageSource,
    *,
    non_members: ImageSource | None = None,
    model: ModelSource = "program",
    grammar: Grammar | PathLike | None = None,
    method: str | None = None,
    rule: str = "ratio",
    noise: float | None = None,
    network: PathLike | None = None,
    seed: int = 0,
    threads: int | None = None,
    tolerance: float = EVIDENCE_TOLERANCE,
    max_steps: int = EVIDENCE_MAX_STEPS,
    exact_help: bool = True,
    progress: Progress | None = None,
) -> Classification:
    """The probability that each query is the one that shows the concept of the examples.

    Args:
        examples: Anything that `read_images` takes.
        queries: Likewise; nine in the paper, but any number will do.
        non_members: Images that do not show the concept, as for `infer`.
        model: A name as for `infer`, a model file, or a `Model`.
        grammar: For the program model, a Grammar or a TOML file.
        method: "exact", "mcmc" or "network". By default "auto": exact wherever that can be done.
        rule: "ratio" is P(query | examples) / P(query), and "predictive" P(query | examples).
            Both are normalised over the queries.
        noise: The chance that a cell flips. None means 0, unless every query then has zero
            probability: a Notice says so, and the answer uses 0.02.
        network: For method "network": "paper", or a file from `train_network`. By default the
            shipped network that is closest to exact.
        seed: The same seed gives the same result on any number of threads.
        threads: By default, all cores.
        tolerance: MCMC estimates each log evidence to about this standard error.
        max_steps: The cap on each of those runs.
        exact_help: Where the exact method takes little work, it feeds and checks MCMC.
        progress: Called now and then with (task, done, total).

    Returns:
        A `Classification`.

    Example:
        >>> gridmcmc.classify(["111/000/000", "000/000/111"], ["100/100/100", "000/111/000"]).choice
        1
    """
    shown, offered = _read_question(examples, queries)
    options = {"seed": seed, "threads": threads, "tolerance": tolerance, "max_steps": max_steps}
    options["exact_help"] = exact_help
    read_out = _read_out(as_model(model, grammar), method, rule, noise, network, progress, options)
    read_out.check_grids([shown[0].grid])
    refused = read_non_members(non_members, shown[0].grid, read_out.model)
    if refused and read_out.method == "network":
        raise InputError("a network takes no non-members. Use --method exact or mcmc.")
    read_out = replace(read_out, settings=replace(read_out.settings, non_members=refused))
    started = time.perf_counter()
    notices = [*map(notify, read_out.model._notices(shown[0].grid))]
    answer = read_out.answer(shown, offered)
    if answer.probabilities is None:
        zero = f"Under the {read_out.model.name} model, every query has zero probability."
        if noise is None:
            advice = f"Going on with noise {FALLBACK_NOISE}; give --noise to choose another level."
            read_out = replace(
                read_out,
                method="mcmc" if read_out.method == "mcmc" else AUTO,
                settings=replace(read_out.settings, noise=FALLBACK_NOISE),
            )
        else:
            advice = f"To allow for slips, try --noise {FALLBACK_NOISE}."
        notices.append(notify(f"{zero} {advice}"))
        answer = read_out.answer(shown, offered) if noise is None else answer
    chances = [*map(accuracy.approximate, read_out.memberships(shown, offered))]
    errors = tuple(chance.standard_error + chance.error_bound for chance in chances)
    return Classification(
        **_common_fields(read_out, [answer], notices, started),
        non_members=refused,
        memberships=tuple(map(float, chances)) or None,
        membership_errors=errors if max(errors, default=0) >= accuracy.NEGLIGIBLE else None,
        examples=shown,
        queries=offered,
        probabilities=answer.probabilities,
        standard_errors=answer.standard_errors,
        error_bounds=answer.error_bounds,
    )


def classify_trials(
    trials: Sequence[Question] | PathLike,
    *,
    model: ModelSource = "program",
    grammar: Grammar | PathLike | None = None,
    method: str | None = None,
    rule: str = "ratio",
    noise: float = 0.0,
    network: PathLike | None = None,
    seed: int = 0,
    threads: int | None = None,
    tolerance: float = EVIDENCE_TOLERANCE,
    max_steps: int = EVIDENCE_MAX_STEPS,
    exact_help: bool = True,
    progress: Progress | None = None,
) -> TrialAnswers:
    """`classify` for each trial, at one noise level and so with no fallback.

    Args:
        trials: A TrialSet, a file of one, or a list of anything with `examples` and `queries`.
        model: A name as for `infer`, a model file, or a `Model`.
        grammar: For the program model, a Grammar or a TOML file.
        method: "exact", "mcmc" or "network". By default "auto": exact wherever that can be done.
        rule: "ratio" or "predictive", as for `classify`.
        noise: The chance that a cell flips.
        network: For method "network": "paper", or a file from `train_network`.
        seed: The same seed gives the same result on any number of threads.
        threads: By default, all cores.
        tolerance: MCMC estimates each log evidence to about this standard error.
        max_steps: The cap on each of those runs.
        exact_help: Where the exact method takes little work, it feeds and checks MCMC.
        progress: Called now and then with (task, done, total).

    Returns:
        The `TrialAnswers`.

    Raises:
        Interrupted: On Ctrl-C, with the answers so far as its `partial`.

    Example:
        >>> trials = gridmcmc.build_trials(infer_concepts=False)[:2]
        >>> len(gridmcmc.classify_trials(trials, model="chunk").probabilities)
        2
    """
    questions = _read_trials(trials)
    chosen = as_model(model, grammar)
    answers: list[Answer] = []

    def report(*_: object) -> None:
        checked_progress(progress)(f"{chosen.name} model", len(answers), len(questions))

    options = {"seed": seed, "threads": threads, "tolerance": tolerance, "max_steps": max_steps}
    options["exact_help"] = exact_help
    read_out = _read_out(chosen, method, rule, noise, network, report, options)
    read_out.check_grids(shown[0].grid for shown, _ in questions)
    started = time.perf_counter()

    def result() -> TrialAnswers:
        notices = []
        if missing := [str(i) for i, a in enumerate(answers, 1) if a.probabilities is None]:
            notices.append(
                notify(
                    f"At noise {read_out.settings.noise:g}, the {read_out.model.name} model gives "
                    f"every query zero probability in {len(missing)} of {len(answers)} trials "
                    f"(counting from 1: {', '.join(missing[:60])}{'...' * (len(missing) > 60)})."
                )
            )
        return TrialAnswers(
            **_common_fields(read_out, answers, notices, started),
            probabilities=tuple(answer.probabilities for answer in answers),
            standard_errors=tuple(answer.standard_errors for answer in answers),
            error_bounds=tuple(answer.error_bounds for answer in answers),
        )

    try:
        for answer in read_out.answers(questions):
            answers.append(answer)
            report()
    except KeyboardInterrupt:
        raise Interrupted(result()) from None
    return result()


def _read_trials(trials: object) -> list[tuple[Images, Images]]:
    if isinstance(trials, str | os.PathLike):
        trials = TrialSet.load(trials)
    questions = []
    for number, trial in enumerate(trials if isinstance(trials, Sequence) else [trials], 1):
        with located(f"trial {number}"):
            if not isinstance(trial, Question):
                raise InputError(f"{brief(trial)} is not a trial. Give a TrialSet, or a list.")
            questions.append(_read_question(trial.examples, trial.queries))
    return questions


def _read_question(examples: ImageSource, queries: ImageSource) -> tuple[Images, Images]:
    shown = read_images(examples, noun="example")
    return shown, read_images(queries, grid=shown[0].grid, noun="query")


def _read_out(
    model: Model,
    method: str | None,
    rule: str,
    noise: float | None,
    network: PathLike | None,
    progress: Progress | None,
    options: dict[str, Any],
) -> ReadOut:
    if method is None and network is not None:
        method = "network"
    method = checked_method(method, METHODS)
    rule = one_of("rule", rule, RULES)
    settings = Settings.checked(method="exact", noise=noise, progress=progress, **options)
    if method != "network" and network is not None:
        raise InputError(f"a network was given, but the method is {method}. Leave one out.")
    if method == "network" and (rule != "ratio" or settings.noise):
        raise InputError(
            "networks are trained toward the ratio rule, without noise. "
            "For anything else use --method exact or mcmc."
        )
    return ReadOut(model, method, rule, settings, network)


def _common_fields(
    read_out: ReadOut, answers: list[Answer], notices: list[str], started: float
) -> dict[str, Any]:
    shares = [share for answer in answers for share in answer.shares or ()]
    doubts = accuracy.doubts(read_out.model.name, "a probability", shares)
    if any(answer.is_unsure for answer in answers):
        doubts.append("A search was cut short, so a query that got zero may still be possible.")
    doubts += [_ONE_QUERY] * any(len(answer.shares or ()) == 1 for answer in answers)
    notices += map(notify, doubts)
    methods = {answer.method for answer in answers} or {read_out.method}
    return {
        "model": read_out.model.name,
        "model_settings": read_out.model.to_dict(),
        "gridmcmc_version": __version__,
        "method": next((m for m in ("network", "mcmc", accuracy.BOUNDED) if m in methods), "exact"),
        "rule": read_out.rule,
        "noise": read_out.settings.noise,
        "notices": tuple(notices),
        "seconds": time.perf_counter() - started,
    }
