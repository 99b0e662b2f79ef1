"""How each kind of network is trained."""

from dataclasses import dataclass, replace

from gridmcmc.number.models.network import MAX_WIDTH
from gridmcmc.options import one_of, real_number, whole_number

PAPER_DIMENSIONS = (1, 2, 3, 5, 7, 10)
_MAX_STEPS = 10_000_000


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Adam, from normal initial values.

    Attributes:
        widths: One network is trained for each, side by side.
        starts: How often each is trained from other initial values. The lowest loss is kept.
        batch_rows: How many rows are drawn, with replacement, for each step. None takes each once.
        key_penalty: This times the sum of the squared keys is added to the loss.
    """

    architecture: str
    widths: tuple[int, ...]
    starts: int
    steps: int
    batch_rows: int | None
    learning_rate: float
    initial_deviation: float
    key_penalty: float


RECIPES = {
    # The batches matter though they are as large as the data: their noise shortens Adam's steps.
    "paper": Recipe(
        architecture="paper",
        widths=(5,),
        starts=1,
        steps=10_240,
        batch_rows=1024,
        learning_rate=3e-4,
        initial_deviation=1.0,
        key_penalty=0.0,
    ),
    # About one start in ten ends with two concepts in one slot, at a clearly higher loss.
    "slots": Recipe(
        architecture="slots",
        widths=(16,),
        starts=4,
        steps=1_000,
        batch_rows=None,
        learning_rate=0.03,
        initial_deviation=0.1,
        key_penalty=1e-5,
    ),
}


def checked_recipe(
    architecture: str,
    *,
    widths: tuple[int, ...] | None = None,
    steps: int | None = None,
    learning_rate: float | None = None,
) -> Recipe:
    """The architecture's recipe, with whatever is given in place of its own."""
    recipe = RECIPES[one_of("architecture", architecture, RECIPES)]
    if widths is not None:
        widths = tuple(whole_number("width", width, 1, MAX_WIDTH) for width in widths)
        recipe = replace(recipe, widths=widths)
    if steps is not None:
        recipe = replace(recipe, steps=whole_number("steps", steps, 1, _MAX_STEPS))
    if learning_rate is not None:
        rate = real_number("the learning rate", learning_rate, 1e-8, 1)
        recipe = replace(recipe, learning_rate=rate)
    return recipe
