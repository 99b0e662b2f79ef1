"""From a model's evidence, or its network, to probabilities over the queries."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gridmcmc.files.storage import PathLike
from gridmcmc.grid.images.image import Grid, Image, Images, refuse_hidden
from gridmcmc.grid.models.findings import LogEstimate
from gridmcmc.grid.models.model import Model, by_method
from gridmcmc.grid.models.settings import Settings

# A first, short run of the sampler shows which queries are worth a long one.
_SCREENING_STEPS = 600_000
_NEGLIGIBLE_SHARE = 1e-4


@dataclass(frozen=True)
class Answer:
    method: str
    probabilities: tuple[float, ...] | None
    standard_errors: tuple[float, ...] | None = None
    capped: int = 0  # runs of the sampler that mattered and did not converge


@dataclass(frozen=True)
class ReadOut:
    model: Model
    method: str
    rule: str
    settings: Settings
    network: PathLike | None

    def answer(self, examples: Images, queries: Images) -> Answer:
        if self.method == "network":
            return next(self._by_network([(examples, queries)]))

        def solve(settings: Settings) -> Answer:
            weigh = self._weights if settings.method == "exact" else self._screened_weights
            return _normalised(settings.method, weigh(examples, queries, settings), queries)

        return by_method(self.model, self.method, self.settings, solve)

    def answers(self, questions: Sequence[tuple[Images, Images]]) -> Iterator[Answer]:
        if self.method == "network":
            return self._by_network(questions)
        return itertools.starmap(self.answer, questions)

    def _weights(
        self, examples: Images, queries: Sequence[Image], settings: Settings
    ) -> list[LogEstimate]:
        """Each query's log weight. P(examples) is left out, since it is the same for all."""
        distinct = list(dict.fromkeys(queries))
        sets = [Images((*examples, query)) for query in distinct]
        if self.rule == "ratio":
            sets += [Images([query]) for query in distinct]
        evidences = self.model.log_evidences(sets, settings)
        weights = dict(zip(distinct, evidences, strict=False))
        for query, alone in zip(distinct, evidences[len(distinct) :], strict=False):
            joint = weights[query]
            weights[query] = LogEstimate(
                joint.value - alone.value if alone.value > -math.inf else -math.inf,
                math.hypot(joint.standard_error, alone.standard_error),
                joint.capped + alone.capped,
            )
        return [weights[query] for query in queries]

    def _screened_weights(
        self, examples: Images, queries: Sequence[Image], settings: Settings
    ) -> list[LogEstimate]:
        screening = replace(settings, max_steps=min(settings.max_steps, _SCREENING_STEPS))
        weights = self._weights(examples, queries, screening)
        floor = max(weight.value for weight in weights) + math.log(_NEGLIGIBLE_SHARE)
        unsettled = [
            index
            for index, weight in enumerate(weights)
            if weight.capped and not -math.inf < weight.value + 4 * weight.standard_error < floor
        ]
        weights = [weight._replace(capped=0) for weight in weights]
        if unsettled:
            refined = self._weights(examples, [queries[i] for i in unsettled], settings)
            for index, weight in zip(unsettled, refined, strict=True):
                weights[index] = weight
        return weights

    def _by_network(self, questions: Sequence[tuple[Images, Images]]) -> Iterator[Answer]:
        # Imported here, so that the other methods do not load safetensors.
        from gridmcmc.grid.networks.predict import network_probabilities

        for shown, asked in questions:
            refuse_hidden(shown + asked, "an amortized network")

        def shape(question: tuple[Images, Images]) -> tuple[Grid, int, int]:
            return question[0][0].grid, len(question[0]), len(question[1])

        for (grid, _, _), alike in itertools.groupby(questions, shape):
            examples, queries = (
                np.array([images.bits for images in column], dtype=np.uint64)
                for column in zip(*alike, strict=True)
            )
            rows = network_probabilities(self.model, grid, examples, queries, self.network)
            yield from (Answer("network", tuple(row)) for row in rows.tolist())


def _normalised(method: str, weights: list[LogEstimate], queries: Images) -> Answer:
    capped = sum(weight.capped for weight in weights)
    values = np.array([weight.value for weight in weights])
    if values.max() == -math.inf:
        return Answer(method, None, None, capped)
    shares = np.exp(values - values.max())
    shares /= shares.sum()
    if method == "exact":
        return Answer(method, tuple(shares.tolist()))
    # The delta method: d share[i] / d value[j] is share[i] * ([i == j] - share[j]).
    slopes = np.diag(shares) - np.outer(shares, shares)
    terms = slopes * [weight.standard_error for weight in weights]
    # Equal queries share one estimate, so their errors add.
    same = [[query == distinct for distinct in dict.fromkeys(queries)] for query in queries]
    errors = np.linalg.norm(terms @ same, axis=1)
    return Answer(method, tuple(shares.tolist()), tuple(errors.tolist()), capped)
