"""Images that are close to a concept without showing it, and the models' weights for them."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gridmcmc.grid.images.image import Image, Images
from gridmcmc.grid.models.drawing import child_seed
from gridmcmc.grid.models.model import MissingMethod, Model, by_method, evidences
from gridmcmc.grid.models.settings import AUTO, Settings
from gridmcmc.grid.trials.flags import why_ambiguous
from gridmcmc.grid.trials.stimuli_file import StimulusConcept
from gridmcmc.stats.arrays import Floats

_DRAWS = 500


def near_misses(
    concept: StimulusConcept,
    program: str | None,
    models: Mapping[str, Model],
    count: int,
    settings: Settings,
) -> list[Image]:
    """Up to `count` images that would not be flagged as foils, taken from each source in turn.

    A model's draws stray further from the concept when it has seen fewer examples. Flipping one
    cell needs nothing of the models, so it also serves those that cannot draw.
    """
    rng = np.random.default_rng(settings.seeded_by(concept.learn).seed)
    sizes = sorted({len(concept.learn), min(2, len(concept.learn)), 1}, reverse=True)
    sources = [_with_a_flip(concept.images, rng)]
    for model, size in itertools.product(models.values(), sizes):
        seen = Images(concept.learn[i] for i in rng.permutation(len(concept.learn))[:size])
        sources.append(_draws(model, seen, replace(settings, seed=child_seed(rng))))
    tried: set[Image] = set()

    def usable(images: Sequence[Image]) -> Iterator[Image]:
        for image in images:
            if image not in tried:
                tried.add(image)
                if image.bits and not why_ambiguous(image, concept, program):
                    yield image

    in_turn = itertools.chain.from_iterable(itertools.zip_longest(*map(usable, sources)))
    return list(itertools.islice(filter(None, in_turn), count))


def _with_a_flip(images: Images, rng: np.random.Generator) -> Sequence[Image]:
    places = [place for row in images[0].grid.places() for place in row]
    flipped = [Image(image.grid, image.bits ^ 1 << place) for image in images for place in places]
    return [flipped[index] for index in rng.permutation(len(flipped))]


def _draws(model: Model, examples: Images, settings: Settings) -> Sequence[Image]:
    def draw(settings: Settings) -> Sequence[Image]:
        [evidence] = evidences(model, [examples], settings)
        return model.draw_from(examples, None, _DRAWS, settings) if evidence.value > -np.inf else []

    try:
        return by_method(model, AUTO, settings, draw)
    except MissingMethod:
        return []


@dataclass
class QueryWeights:
    """A model's log weights for queries. A query's own evidence is computed only once."""

    model: Model
    rule: str
    settings: Settings
    _alone: dict[Image, float] = field(default_factory=dict)

    def given(self, examples: Images, queries: Sequence[Image]) -> Floats:
        weights = self._evidences([Images([*examples, query]) for query in queries])
        if self.rule == "ratio":
            possible = [query for query, w in zip(queries, weights, strict=True) if w > -np.inf]
            if new := [query for query in possible if query not in self._alone]:
                values = self._evidences([Images([query]) for query in new])
                self._alone.update(zip(new, values, strict=True))
            alone = np.array([self._alone.get(query, -np.inf) for query in queries])
            weights -= np.where(alone > -np.inf, alone, np.inf)
        return weights

    def _evidences(self, sets: Sequence[Images]) -> Floats:
        found = by_method(self.model, AUTO, self.settings, lambda s: evidences(self.model, sets, s))
        return np.array([estimate.value for estimate in found], float)
