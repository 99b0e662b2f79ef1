"""Running models forward: what a program or a prior draws, and how well a program fits."""

import math
import time
from dataclasses import dataclass
from functools import partial
from typing import Any

from gridmcmc import _core
from gridmcmc.errors import InputError
from gridmcmc.files.storage import PathLike
from gridmcmc.grid.images.image import Images, checked_grid
from gridmcmc.grid.images.reading.sources import ImageSource, read_images
from gridmcmc.grid.models import answers
from gridmcmc.grid.models.catalogue import ModelSource, as_model
from gridmcmc.grid.models.core_calls import core_errors, observed
from gridmcmc.grid.models.model import check_grid
from gridmcmc.grid.models.program.grammar import Grammar, as_grammar
from gridmcmc.grid.models.program.language import Language
from gridmcmc.grid.models.settings import MAX_DRAWS, checked_noise
from gridmcmc.options import Progress, checked_progress, checked_seed, whole_number


@dataclass(frozen=True, kw_only=True)
class Score:
    """What `score` found. The logarithm of zero is minus infinity.

    Attributes:
        program: As the package prints it.
        examples: As they were read.
        noise: The chance that a cell flips.
        log_prior: log P(program).
        log_likelihood: log P(examples | program).
        standard_error: That of the log likelihood, and 0 where it is exact.
        seconds: The time spent computing.
    """

    program: str
    examples: Images
    noise: float
    log_prior: float
    log_likelihood: float
    standard_error: float
    seconds: float

    def to_dict(self) -> dict[str, Any]:
        """What `gridmcmc score --json` prints."""
        fields = {**vars(self), "examples": self.examples.texts()}
        return {name: None if value == -math.inf else value for name, value in fields.items()}

    def _repr_html_(self) -> str:
        return (
            f"{self.examples._repr_html_()}<br>log prior {self.log_prior:.4f}, "
            f"log likelihood {self.log_likelihood:.4f}"
        )


def score(
    program: str,
    examples: ImageSource,
    *,
    noise: float = 0.0,
    grammar: Grammar | PathLike | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Score:
    """The log prior of a program, and the log likelihood of the examples under it.

    The likelihood sums over all `any` draws and placements. Where that is too many terms it is
    estimated without bias from `seed`, and comes with a standard error.

    Args:
        program: Text such as "GROW(r,3) -> COPY(1)", in any letter case.
        examples: Anything that `read_images` takes. They set the size of the grid.
        noise: The chance that a cell flips.
        grammar: The prior over programs: a Grammar, or a TOML file.
        seed: For a likelihood that has to be estimated.
        progress: Called now and then with (task, done, total).

    Returns:
        A `Score`.

    Example:
        >>> round(float(np.exp(gridmcmc.score("ADD(1x1)", "10/00").log_likelihood)), 6)
        0.25
    """
    images = read_images(examples, noun="example")
    noise, seed = checked_noise(noise), checked_seed(seed)
    tick = partial(checked_progress(progress), "scoring", 0, 0)
    started = time.perf_counter()
    language = Language(as_grammar(grammar), images[0].grid)
    code = language.parse(program)
    try:
        with core_errors():
            value, error = _core.log_likelihood(
                language.core, code, observed(images), noise, seed, tick
            )
    except _core.TooLarge as refusal:
        raise InputError(f"{refusal}. Use fewer `any` values or copies, or some noise.") from None
    return Score(
        program=language.text(code),
        examples=images,
        noise=noise,
        log_prior=language.core.log_prior(code),
        log_likelihood=value,
        standard_error=error,
        seconds=time.perf_counter() - started,
    )


def draw(
    program: str,
    count: int = 6,
    *,
    grid: int | tuple[int, int] = 5,
    noise: float = 0.0,
    grammar: Grammar | PathLike | None = None,
    seed: int = 0,
) -> Images:
    """Run a program several times. A run that overflows the grid is discarded and made again.

    Args:
        program: Text such as "GROW(r,3) -> COPY(1)", in any letter case.
        count: How many images, up to a million.
        grid: (rows, columns), or the side of a square.
        noise: The chance that a cell flips.
        grammar: The one that the program is written in: a Grammar, or a TOML file.
        seed: The same seed gives the same images.

    Returns:
        The `Images`.

    Example:
        >>> gridmcmc.draw("GROW(dr,3)", 1, grid=3).texts()
        ['#../.#./..#']
    """
    language = Language(as_grammar(grammar), checked_grid(grid))
    programs = [language.parse(program)]
    count = whole_number("count", count, 0, MAX_DRAWS)
    with core_errors():
        boards = _core.draw_images(
            language.core, programs, count, checked_noise(noise), checked_seed(seed)
        )
    return Images.from_bits(language.grid, boards)


def draw_concepts(
    model: ModelSource = "program",
    count: int = 1,
    images_each: int = 3,
    *,
    grid: int | tuple[int, int] = 5,
    seed: int = 0,
) -> list[tuple[str, Images]]:
    """Concepts from a model's prior, each in words and with its own images.

    A program is replaced by a new one if any of its images overflows.

    Args:
        model: A name as for `infer`, a model file, or a `Model` that has `draw_concepts`.
        count: How many concepts.
        images_each: How many images of each, up to a million in all.
        grid: (rows, columns), or the side of a square.
        seed: The same seed gives the same result.

    Returns:
        A pair for each concept: its name and its `Images`.

    Example:
        >>> [(name, images)] = gridmcmc.draw_concepts("chunk", images_each=4)
        >>> name, len(images)
        ('LINE(...)', 4)
    """
    size = checked_grid(grid)
    count = whole_number("count", count, 0, MAX_DRAWS)
    images_each = whole_number("images_each", images_each, 1, MAX_DRAWS // max(count, 1))
    chosen = as_model(model)
    check_grid(chosen, size)
    drawn = chosen.draw_concepts(size, count, images_each, checked_seed(seed))
    return answers.concepts(chosen.name, drawn, size, count, images_each)
