"""The refusal of a grid by whatever needs an image to fit one word of 64 bits."""

from gridmcmc.errors import InputError
from gridmcmc.grid.images.image import SMALL_SIDE, Grid, is_small


def refuse_large(grid: Grid, user: str, proviso: str = "") -> None:
    """`user` names what cannot take it, in the message."""
    if not is_small(grid):
        raise InputError(
            f"the grid is {grid}, but {user} takes at most {SMALL_SIDE}x{SMALL_SIDE}. "
            f'Use the model "scene" or "pixel"{proviso}.'
        )


def refuse_large_for_networks(grid: Grid) -> None:
    refuse_large(grid, "a network", ", without a network")
