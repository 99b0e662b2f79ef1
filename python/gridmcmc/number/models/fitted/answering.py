"""From a belief that a number is in the concept to the chance of a yes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gridmcmc.stats.answering import chance_of_yes
from gridmcmc.stats.arrays import Floats, Integers

# People answer differently after 1, 2, 3, and 4 or more examples.
SET_SIZES = 4


def size_classes(sets: Sequence[Sequence[int]]) -> Integers:
    return np.array([min(len(examples), SET_SIZES) - 1 for examples in sets])


@dataclass(frozen=True, eq=False)
class Answering:
    """P(yes) = (1 - lapse) * belief ^ sharpness + lapse * lapse_yes, each by set size."""

    lapse: Floats
    lapse_yes: Floats
    sharpness: Floats

    def answers(self, sets: Sequence[Sequence[int]], beliefs: Floats) -> Floats:
        """The chance of a yes, from beliefs with a row for each set."""
        rows = size_classes(sets), np.newaxis
        return chance_of_yes(beliefs, self.lapse[rows], self.lapse_yes[rows], self.sharpness[rows])

    def to_dict(self) -> dict[str, list[float]]:
        return {name: values.tolist() for name, values in vars(self).items()}

    def check(self) -> None:
        """For values that were read from a file."""
        if any(values.shape != (SET_SIZES,) for values in vars(self).values()):
            raise ValueError("its tables do not agree in size")
        chances = np.array([self.lapse, self.lapse_yes])
        if not (np.all((chances >= 0) & (chances <= 1)) and np.all(self.sharpness > 0)):
            raise ValueError("it does not give probabilities")
