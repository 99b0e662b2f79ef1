"""Yes and no judgments of whether an image belongs, in the form of sets with evidences."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gridmcmc.errors import notify
from gridmcmc.grid.images.image import Image, Images
from gridmcmc.grid.models import accuracy
from gridmcmc.grid.models.findings import LogEstimate
from gridmcmc.grid.models.fitted import unsure
from gridmcmc.grid.models.model import Model, evidences
from gridmcmc.grid.models.settings import Settings
from gridmcmc.stats.parameters import Values


class Judgment(Images):
    """The examples and then the image, with the non-members and one of the two answers."""

    non_members: Images
    is_yes: bool

    @classmethod
    def of(cls, examples: Images, non_members: Images, image: Image, is_yes: bool) -> "Judgment":
        made = cls((*examples, image))
        made.non_members, made.is_yes = non_members, is_yes
        return made

    def _key(self) -> tuple[object, ...]:
        return *self, self.non_members, self.is_yes

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Judgment) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())


@dataclass(frozen=True, eq=False)
class Judging(Model):
    """Its evidence for a `Judgment` is the chance that the answer is right."""

    model: Model
    name: str
    always_exact: bool

    def with_parameters(self, values: Values) -> Model:
        return replace(self, model=self.model.with_parameters(values))

    def log_evidences(self, sets: Sequence[Images], settings: Settings) -> list[LogEstimate]:
        judgments = [each for each in sets if isinstance(each, Judgment)]
        chances: dict[tuple[Images, Images], dict[Image, float]] = defaultdict(dict)
        for each in judgments:
            chances[Images(each[:-1]), each.non_members][each[-1]] = 0.5
        for (examples, non_members), asked in chances.items():
            taught = replace(settings, non_members=non_members)
            if evidences(self.model, [examples], taught)[0].value > -math.inf:
                found = self.model.memberships(Images(asked), examples, None, taught)
                asked.update(zip(asked, found, strict=True))
            else:
                notify(
                    f"No concept draws the examples {examples.texts()} and none of their "
                    "non-members, so their judgments count as guesses. Check them, or allow noise."
                )

        def log_chance(each: Judgment) -> LogEstimate:
            yes = accuracy.approximate(chances[Images(each[:-1]), each.non_members][each[-1]])
            chance = yes if each.is_yes else accuracy.complement(yes)
            return accuracy.estimate_of(accuracy.mapped(chance, lambda x: math.log(unsure(x))))

        return [*map(log_chance, judgments)]

    def _inner_models(self) -> Sequence[Model]:
        return [self.model]
