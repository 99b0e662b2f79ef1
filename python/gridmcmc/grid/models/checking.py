"""Whether a model's numbers behave as probabilities."""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from gridmcmc.errors import InputError
from gridmcmc.grid.images.image import Image, Images, checked_grid
from gridmcmc.grid.models import answers
from gridmcmc.grid.models.catalogue import ModelSource, as_model
from gridmcmc.grid.models.hidden_cells import completions
from gridmcmc.grid.models.model import MissingMethod, Model, by_method, evidences, own_models_in
from gridmcmc.grid.models.settings import AUTO, Settings
from gridmcmc.options import Progress
from gridmcmc.stats.arrays import Floats

_MOST_CELLS = 16
# Each first image is followed by every image of the grid, so a larger grid gets fewer.
_FIRST_IMAGES, _FEWEST_FIRST_IMAGES, _MOST_PAIRS = 16, 2, 16 * 512
_DRAWS = 4000
_ROUNDING = 1e-6
_MOST_ERRORS = 7  # standard errors, by which estimates may miss
_LEAST_P_VALUE = 1e-6


def check_model(
    model: ModelSource,
    *,
    grid: int | tuple[int, int] = 2,
    noise: float = 0.0,
    seed: int = 0,
    progress: Progress | None = None,
) -> tuple[str, ...]:
    """Test a model on every image of a small grid.

    Its probabilities must sum to at most one, sets must be consistent with their subsets, order
    must not matter, a hidden cell must be the sum of its two values, and draws must match the
    probabilities. A model that cannot draw is spared the last test, and one whose `order_matters`
    is spared that of order. An estimate may miss by seven of its standard errors.

    Args:
        model: A model, or a name or file of one.
        grid: (rows, columns), or the side of a square; 16 cells at most. On 4x4, the model is
            asked about half a million sets.
        noise: The chance that a cell flips. Draws come before noise, and are tested without.
        seed: For the draws, and for the sets that are tried.
        progress: Called now and then with (task, done, total).

    Returns:
        The names of the tests that were run, all of which passed.

    Raises:
        InputError: For the first test that fails, with the images and figures that show it.

    Example:
        >>> gridmcmc.check_model("pixel")
        ('sum', 'subsets', 'order', 'hidden cells', 'prior draws', 'posterior draws')
    """
    size = checked_grid(grid)
    if size.rows * size.columns > _MOST_CELLS:
        raise InputError(
            f"a {size} grid has too many images to list. Use up to {_MOST_CELLS} cells."
        )
    settings = Settings.checked(method="exact", noise=noise, seed=seed, progress=progress)
    chosen = as_model(model)
    images = [whole for [whole] in completions(Images([Image(size, 0, size.all_cells)]), "")]
    try:
        checks = _Checks(chosen, images, settings)
    except Exception as error:
        error.add_note(f"check_model showed the model {size} images. Choose others with grid=.")
        raise
    clean = _Checks(chosen, images, replace(settings, noise=0.0)) if noise else checks
    tests: dict[str, Callable[[], None]] = {
        "sum": checks.total,
        "subsets": checks.subsets,
        "order": checks.order,
        "hidden cells": checks.hidden_cells,
        "prior draws": clean.prior_draws,
        "posterior draws": clean.posterior_draws,
    }
    if any(part.order_matters for part in own_models_in(chosen)):
        del tests["order"]
    passed = []
    for name, test in tests.items():
        try:
            test()
        except MissingMethod:
            continue
        except _FailedError as failure:
            raise InputError(
                f'the {chosen.name} model fails the test "{name}": {failure}'
            ) from None
        passed.append(name)
    return tuple(passed)


class _FailedError(Exception):
    pass


class _Chances(NamedTuple):
    values: Floats
    variances: Floats

    def summed(self, members: Floats | None = None) -> "_Chances":
        """In all, or for each row of `members`."""
        return _Chances(*(x.sum() if members is None else members @ x for x in self))

    def at(self, index: int | np.integer) -> "_Chances":
        return _Chances(self.values[index], self.variances[index])

    @property
    def slack(self) -> Floats:
        """The factor by which each may be off."""
        errors = np.sqrt(self.variances) / np.maximum(self.values, np.finfo(float).tiny)
        return np.asarray(np.exp(_MOST_ERRORS * errors))

    def exceeds(self, other: "_Chances") -> bool:
        return bool(
            self.values > other.values * self.slack * other.slack * (1 + _ROUNDING) + 1e-300
        )

    def differs(self, other: "_Chances") -> bool:
        return self.exceeds(other) or other.exceeds(self)


_ONE = _Chances(np.ones(()), np.zeros(()))


class _Checks:
    def __init__(self, model: Model, images: list[Image], settings: Settings) -> None:
        self.model, self.images, self.settings = model, images, settings
        self.rng = np.random.default_rng(settings.seed)
        self.after = cache(self._after)
        self.alone = self.after()
        if not self.alone.values.any():
            raise InputError(
                f"the {model.name} model gives every {images[0].grid} image zero probability. "
                "Check it on another, such as grid=4."
            )
        order = self.rng.permutation(np.flatnonzero(self.alone.values))
        order = np.append(order, np.flatnonzero(self.alone.values == 0))
        count = np.clip(_MOST_PAIRS // len(images), _FEWEST_FIRST_IMAGES, _FIRST_IMAGES)
        self.firsts: list[int] = order[:count].tolist()

    def chances(self, sets: Sequence[Sequence[Image]]) -> _Chances:
        solve = partial(evidences, self.model, [Images(images) for images in sets])
        estimates = by_method(self.model, AUTO, self.settings, solve)
        values = np.exp([estimate.value for estimate in estimates])
        return _Chances(values, np.square(values * [x.standard_error for x in estimates]))

    def _after(self, *shown: Image) -> _Chances:
        return self.chances([[*shown, image] for image in self.images])

    def total(self) -> None:
        if (total := self.alone.summed()).exceeds(_ONE):
            raise _FailedError(
                f"the probabilities of all images sum to {total.values:.6g}. Normalise them."
            )

    def subsets(self) -> None:
        # A model whose concepts sometimes draw nothing loses some mass with every image.
        is_proper = not self.alone.summed().differs(_ONE)
        sets = [[self.images[first]] for first in self.firsts]
        for shown in [*sets, sets[0] * 2, sets[0] + sets[-1]]:
            whole, total = self.chances([shown]).at(0), self.after(*shown).summed()
            if total.differs(whole) if is_proper else total.exceeds(whole):
                raise _FailedError(
                    f"{Images(shown).texts()} has probability {whole.values:.6g}, but its "
                    f"extensions by one image sum to {total.values:.6g}. Each image must be a "
                    "proper draw, given those before it."
                )

    def order(self) -> None:
        for first in self.firsts:
            shown = [self.images[first]]
            for _ in range(2):
                if not (weights := self.after(*shown).values).any():
                    break
                shown.append(self.images[self.rng.choice(len(weights), p=weights / weights.sum())])
                orders = list(itertools.permutations(shown))
                found = self.chances(orders)
                chances = found.values
                if found.at(chances.argmax()).exceeds(found.at(chances.argmin())):
                    raise _FailedError(
                        f"{Images(orders[chances.argmax()]).texts()} has probability "
                        f"{chances.max():.6g}, but {chances.min():.6g} in another order. Examples "
                        "must be independent, given the concept. If the order is meant to matter, "
                        "set order_matters = True in the class."
                    )

    def hidden_cells(self) -> None:
        for first in self.firsts[:4]:
            image = self.images[first]
            hidden = self.images[self.rng.integers(1, len(self.images))].bits
            shown = Images([image, Image(image.grid, image.bits & ~hidden, hidden)])
            whole = self.chances([shown]).at(0)
            if whole.differs(total := self.chances([*completions(shown, "")]).summed()):
                raise _FailedError(
                    f"{shown.texts()} has probability {whole.values:.6g}, but its completions sum "
                    f"to {total.values:.6g}. Sum over the hidden cells, or set sees_hidden_cells "
                    "to False."
                )

    def prior_draws(self) -> None:
        grid = self.images[0].grid
        drawn = self.model.draw_concepts(grid, _DRAWS, 1, self.settings.seed)
        concepts = answers.concepts(self.model.name, drawn, grid, _DRAWS, 1)
        self.compare([images[0] for _, images in concepts], self.alone, "draw_concepts")

    def posterior_draws(self) -> None:
        for first in self.firsts[:2]:
            shown = Images([self.images[first]])
            if (expected := self.after(*shown)).values.any():
                draw = partial(self.model.draw_from, shown, None, _DRAWS)
                drawn = by_method(self.model, AUTO, self.settings, draw)
                self.compare(drawn, expected, f"after {shown[0]}, draw_images")

    def compare(self, drawn: Sequence[Image], chances: _Chances, source: str) -> None:
        from scipy.stats import binom

        counts = Counter(drawn)
        seen = np.array([counts[image] for image in self.images])
        names = [*map(str, self.images)]
        # Among many images each is too rare to show a fault, so kinds of image are counted too.
        cells = np.asarray(Images(self.images)).reshape(len(names), -1) > 0
        kinds = {f"ink in cell {i + 1}": column for i, column in enumerate(cells.T)}
        kinds |= {f"{n} inked cells": cells.sum(1) == n for n in range(cells.shape[1] + 1)}
        members = np.array([*kinds.values()])
        names += kinds
        seen = np.append(seen, members @ seen)
        both = _Chances(*map(np.append, chances, chances.summed(members)))
        total = chances.summed()
        shares, slack = np.minimum(both.values / total.values, 1), both.slack * total.slack
        tails = np.minimum(
            binom.cdf(seen, _DRAWS, shares / slack),
            binom.sf(seen - 1, _DRAWS, np.minimum(shares * slack, 1)),
        )
        if 2 * len(seen) * tails.min() < _LEAST_P_VALUE:
            worst = int(tails.argmin())
            raise _FailedError(
                f"{source} gave {names[worst]} in {seen[worst]} of {_DRAWS} draws, where "
                f"log_evidence implies {_DRAWS * shares[worst]:.1f}. Make the two agree."
            )
