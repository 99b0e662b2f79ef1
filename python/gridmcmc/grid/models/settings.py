"""How an inference is to be run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gridmcmc.errors import InputError
from gridmcmc.grid.images.image import Images
from gridmcmc.options import (
    Progress,
    checked_progress,
    checked_seed,
    one_of,
    real_number,
    switch,
    thread_count,
    whole_number,
)

METHODS = ("exact", "mcmc")
MAX_DRAWS = 1_000_000
AUTO = "auto"  # exact where that can be done, and MCMC elsewhere
FALLBACK_NOISE = 0.02
DEFAULT_TOP = 10
DEFAULT_CHAINS = 4
DEFAULT_TOLERANCE = 0.008
DEFAULT_MAX_STEPS = 25_000_000
# For the runs that only estimate an evidence, of which one answer needs many.
EVIDENCE_TOLERANCE = 0.02
EVIDENCE_MAX_STEPS = 6_000_000


def checked_noise(noise: object) -> float:
    level = real_number("noise, the chance that a cell flips,", noise, 0, 0.5)
    if 0 < level < 1e-4:
        raise InputError(f"noise is {level}, which is too small. Use 0, or at least 0.0001.")
    return level


def checked_method(method: object, choices: Sequence[str] = METHODS) -> str:
    """None is AUTO."""
    return AUTO if method is None else one_of("method", method, [*choices, AUTO])


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of a call, as a model's methods get them.

    Attributes:
        method: "exact" or "mcmc".
        noise: As in `infer`, like `seed`, `threads`, `top`, `chains`, `tolerance`, `max_steps` and
            `exact_help`.
        progress: Call it now and then with (task, done, total); that is also how work is stopped.
        screening: Quick estimates will do. Mark rough ones as capped, and those that matter will
            be asked for again.
        non_members: Images that do not show the concept, for a model that `takes_non_members`. Each
            multiplies a concept's likelihood by `noise` if it can draw the image, and otherwise by
            1 - `noise`.
    """

    method: str
    noise: float
    seed: int
    threads: int
    top: int
    chains: int
    tolerance: float
    max_steps: int
    exact_help: bool
    progress: Progress
    screening: bool = False
    non_members: Images = field(default_factory=Images)
    # Given the steps, the log evidence and the best program, whenever chains need another round.
    _between_rounds: Callable[[int, float, str], None] | None = None

    def seeded_by(self, images: Images) -> "Settings":
        """Each set of images gets a random stream of its own, whatever their order."""
        stream = np.random.SeedSequence(
            [self.seed, *sorted(images.bits), *sorted(filter(None, images.hidden))]
        )
        return replace(self, seed=int(stream.generate_state(1, np.uint64)[0]))

    def report_solving(self) -> None:
        """For work whose length is not known beforehand."""
        self.progress("solving", 0, 0)

    @classmethod
    def checked(
        cls,
        *,
        method: str,
        noise: float | None,
        seed: int = 0,
        threads: int | None = None,
        top: int = DEFAULT_TOP,
        chains: int = DEFAULT_CHAINS,
        tolerance: float = DEFAULT_TOLERANCE,
        max_steps: int = DEFAULT_MAX_STEPS,
        exact_help: bool = True,
        progress: Progress | None = None,
    ) -> "Settings":
        """Settings with the defaults of `infer`. A value that cannot be used is an `InputError`."""
        return cls(
            method=one_of("method", method, METHODS),
            noise=0.0 if noise is None else checked_noise(noise),
            seed=checked_seed(seed),
            threads=thread_count(threads),
            top=whole_number("top", top, 1, 100_000),
            chains=whole_number("chains", chains, 2, 64),
            tolerance=real_number("tolerance", tolerance, 0, 1),
            max_steps=whole_number("max_steps", max_steps, 1000, 10**13),
            exact_help=switch("exact_help", exact_help),
            progress=checked_progress(progress),
        )
