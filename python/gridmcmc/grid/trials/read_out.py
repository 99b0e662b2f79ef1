"""From a model's evidence, or its network, to probabilities over the queries."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from gridmcmc.files.storage import PathLike
from gridmcmc.grid.images.image import Grid, Image, Images, refuse_hidden
from gridmcmc.grid.models import accuracy
from gridmcmc.grid.models.accuracy import Approximate
from gridmcmc.grid.models.catalogue import FittedModel, SceneModel
from gridmcmc.grid.models.findings import LogEstimate
from gridmcmc.grid.models.large_grids import refuse_large_for_networks
from gridmcmc.grid.models.model import BeyondExact, Model, by_method, check_grid, evidences
from gridmcmc.grid.models.scene.model import has_scenes
from gridmcmc.grid.models.settings import Settings

# A rough estimate is refined if this many of its standard errors could move a probability by more
# than the tolerance. Without noise, a short run may have missed nearly all of the mass, so there
# any probability that is not negligible counts.
_ERRORS = 4
_NEGLIGIBLE_SHARE = 1e-4
# Exact evidences are asked for in batches, so that trials share work. The first are small, so that
# a slow model shows progress soon.
_BATCH_SIZES = (1, 8, 64)
_MOST_REMEMBERED = 50_000

_Question = tuple[Images, Images]


@dataclass(frozen=True)
class Answer:
    method: str
    shares: Sequence[float] | None  # each with its errors, if it has any
    is_unsure: bool = False  # there are no shares, but only because a search found nothing

    @property
    def probabilities(self) -> tuple[float, ...] | None:
        return None if self.shares is None else tuple(map(float, self.shares))

    @property
    def standard_errors(self) -> tuple[float, ...] | None:
        if self.shares is None or self.method != "mcmc":
            return None
        return tuple(accuracy.approximate(share).standard_error for share in self.shares)

    @property
    def error_bounds(self) -> tuple[float, ...] | None:
        return accuracy.error_bounds(self.shares or ())


@dataclass(frozen=True)
class ReadOut:
    model: Model
    method: str
    rule: str
    settings: Settings
    network: PathLike | None
    # By the set of images, and the settings that vary.
    _known: dict[tuple[Images, object], LogEstimate] = field(
        default_factory=dict, init=False, repr=False
    )

    def check_grids(self, grids: Iterable[Grid]) -> None:
        for grid in grids:
            if self.method == "network":
                refuse_large_for_networks(grid)
            check_grid(self.model, grid)

    def answer(self, examples: Images, queries: Images) -> Answer:
        return next(self.answers([(examples, queries)]))

    def answers(self, questions: Sequence[_Question]) -> Iterator[Answer]:
        if self.method == "network":
            yield from self._by_network(questions)
            return
        queries_of: dict[Images, list[Image]] = {}
        for examples, queries in questions:
            queries_of.setdefault(examples, []).extend(queries)
        sizes = itertools.chain(_BATCH_SIZES, itertools.repeat(_BATCH_SIZES[-1]))
        is_exact = self.method != "mcmc" or self.model.always_exact
        may_batch, done = len(questions) > 1 and is_exact and not has_scenes(self.model), 0
        while batch := questions[done : done + next(sizes)]:
            if len(self._known) > _MOST_REMEMBERED:
                self._known.clear()
            may_batch = may_batch and self._solve_together(batch)
            for examples, queries in batch:
                solve = partial(self._answer, examples, queries, queries_of[examples])
                yield by_method(self.model, self.method, self.settings, solve)
            done += len(batch)

    def memberships(self, examples: Images, queries: Images) -> list[float]:
        """None unless they were asked for by non-members, or cost next to nothing."""
        is_wanted = self.settings.non_members or (self._is_scene and self.method != "network")
        if not is_wanted or not self.model.takes_non_members or any(queries.hidden):
            return []

        def solve(settings: Settings) -> list[float]:
            is_possible = self._evidences([examples], settings)[0].value > -math.inf
            return self.model.memberships(queries, examples, None, settings) if is_possible else []

        return by_method(self.model, self.method, self.settings, solve)

    @property
    def _is_scene(self) -> bool:
        base = self.model.base if isinstance(self.model, FittedModel) else self.model
        return isinstance(base, SceneModel)

    def _solve_together(self, batch: Sequence[_Question]) -> bool:
        """Whether the exact method could find all the evidences that these trials need."""
        with suppress(BeyondExact):
            for _, alike in itertools.groupby(batch, lambda question: question[0][0].grid):
                sets = [images for question in alike for images in self._sets(*question)]
                self._evidences(sets, replace(self.settings, method="exact"))
            return True
        return False

    def _answer(
        self, examples: Images, queries: Images, all_queries: list[Image], settings: Settings
    ) -> Answer:
        """`all_queries` are those of every trial with these examples."""
        if settings.method == "exact":
            return _normalised("exact", self._weights(examples, queries, settings), queries)
        screening = replace(settings, screening=True)
        if settings.noise > 0:  # one posterior then serves them all
            self._evidences([Images((*examples, query)) for query in all_queries], screening)
        rough = dict(zip(queries, self._weights(examples, queries, screening), strict=True))
        unsettled = _unsettled(rough, settings)
        weights = {
            query: Approximate(weight, [weight.low, weight.high], weight.standard_error)
            for query, weight in rough.items()
        }
        weights.update(zip(unsettled, self._weights(examples, unsettled, settings), strict=True))
        return _normalised("mcmc", [weights[query] for query in queries], queries)

    def _sets(self, examples: Images, queries: Sequence[Image]) -> list[Images]:
        alone = [Images([query]) for query in queries if self.rule == "ratio"]
        return [Images((*examples, query)) for query in queries] + alone

    def _evidences(self, sets: Sequence[Images], settings: Settings) -> list[LogEstimate]:
        """The model is asked about each set once."""
        how = settings.method, settings.screening, settings.non_members
        keys = [(images, how) for images in sets]
        if new := [key for key in dict.fromkeys(keys) if key not in self._known]:
            found = evidences(self.model, [key[0] for key in new], settings)
            self._known.update(zip(new, found, strict=True))
        return [self._known[key] for key in keys]

    def _weights(
        self, examples: Images, queries: Sequence[Image], settings: Settings
    ) -> list[Approximate]:
        """Each query's log weight. P(examples) is left out, since it is the same for all."""
        if not queries:
            return []
        joints = self.model._log_predictives(examples, Images(queries), None, settings)
        joints = joints or self._evidences(
            [Images((*examples, query)) for query in queries], settings
        )
        if self.rule != "ratio":
            return [*map(accuracy.approximate, joints)]
        alone = self._evidences(
            [Images([query]) for query in queries], replace(settings, non_members=Images())
        )
        return [*map(accuracy.log_ratio, joints, alone)]

    def _by_network(self, questions: Sequence[_Question]) -> Iterator[Answer]:
        # Imported here, so that the other methods do not load safetensors.
        from gridmcmc.grid.networks.predict import network_probabilities

        for shown, asked in questions:
            refuse_hidden(shown + asked, "an amortized network")

        def shape(question: _Question) -> tuple[Grid, int, int]:
            return question[0][0].grid, len(question[0]), len(question[1])

        for (grid, _, _), alike in itertools.groupby(questions, shape):
            examples, queries = (
                np.array([images.bits for images in column], dtype=np.uint64)
                for column in zip(*alike, strict=True)
            )
            rows = network_probabilities(self.model, grid, examples, queries, self.network)
            yield from (Answer("network", tuple(row)) for row in rows.tolist())


def _unsettled(weights: dict[Image, Approximate], settings: Settings) -> list[Image]:
    """The queries whose rough weights matter. A rough zero always does."""

    def matters(query: Image) -> bool:
        others = [weight for other, weight in weights.items() if other != query]
        lead = weights[query] - float(np.logaddexp.reduce(others))
        reach = _ERRORS * weights[query].standard_error
        least, most = ((1 + math.tanh(odds / 2)) / 2 for odds in (lead - reach, lead + reach))
        return most - least > settings.tolerance if settings.noise else most > _NEGLIGIBLE_SHARE

    return [
        query
        for query, weight in weights.items()
        if weight.capped and (weight == -math.inf or matters(query))
    ]


def _normalised(method: str, weights: list[Approximate], queries: Images) -> Answer:
    shares = accuracy.shares(weights, queries)
    is_unsure = shares is None and any(w.capped or w.high > -math.inf for w in weights)
    if method == "exact" and is_unsure:
        method = accuracy.BOUNDED
    return Answer(accuracy.method_of(method, shares or ()), shares, is_unsure)
