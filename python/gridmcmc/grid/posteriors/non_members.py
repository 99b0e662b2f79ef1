"""Images that do not show the concept, and the chance that an image does."""

from typing import Any

from gridmcmc.errors import InputError
from gridmcmc.grid.images.image import Grid, Images, refuse_hidden
from gridmcmc.grid.images.reading.sources import read_images
from gridmcmc.grid.models.model import Model, models_in


def read_non_members(source: Any, grid: Grid, model: Model, **options: Any) -> Images:
    if source is None or (isinstance(source, list | tuple) and not source):
        return Images()
    check_support(model, "non-members")
    images = read_images(source, grid=grid, noun="non-member", **options)
    refuse_hidden(images, "a non-member")
    return images


def check_support(model: Model, wanted: str) -> None:
    if not model.takes_non_members:
        *_, part = (part for part in models_in(model) if not part.takes_non_members)
        cause = (
            "its one concept can draw every image"
            if part.name == "pixel"
            else "it does not say which images a concept can draw (see takes_non_members)"
        )
        raise InputError(
            f"the {part.name} model cannot be used with {wanted}, since {cause}. Use scene, "
            "figure, program, chunk or patch."
        )
