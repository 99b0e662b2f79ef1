"""From a belief that a number is in the concept to the chance of a yes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gridmcmc.number.hypotheses.bitsets import Integers, Reals

# People answer differently after 1, 2, 3, and 4 or more examples.
SET_SIZES = 4
SMALLEST_BELIEF = 1e-9


def size_classes(sets: Sequence[Sequence[int]]) -> Integers:
    return np.array([min(len(examples), SET_SIZES) - 1 for examples in sets])


@dataclass(frozen=True, eq=False)
class Answering:
    """P(yes) = (1 - lapse) * belief ^ sharpness + lapse * lapse_yes, each by set size."""

    lapse: Reals
    lapse_yes: Reals
    sharpness: Reals

    def for_sets(self, classes: Integers) -> "Answering":
        """The same with a row for each set, ready to meet an array of sets by numbers."""
        return Answering(*(values[classes, np.newaxis] for values in vars(self).values()))

    def chance_of_yes(self, belief: Reals) -> Reals:
        sharpened = np.maximum(belief, SMALLEST_BELIEF) ** self.sharpness
        return np.asarray((1 - self.lapse) * sharpened + self.lapse * self.lapse_yes)

    def answers(self, sets: Sequence[Sequence[int]], beliefs: Reals) -> Reals:
        """The chance of a yes, from beliefs with a row for each set."""
        return self.for_sets(size_classes(sets)).chance_of_yes(beliefs)

    def to_dict(self) -> dict[str, list[float]]:
        return {name: values.tolist() for name, values in vars(self).items()}

    def check(self) -> None:
        """For values that were read from a file."""
        if any(values.shape != (SET_SIZES,) for values in vars(self).values()):
            raise ValueError("its tables do not agree in size")
        chances = np.array([self.lapse, self.lapse_yes])
        if not (np.all((chances >= 0) & (chances <= 1)) and np.all(self.sharpness > 0)):
            raise ValueError("it does not give probabilities")
