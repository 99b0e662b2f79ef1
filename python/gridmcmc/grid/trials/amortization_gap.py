"""How far a network's answers are from the exact ones."""

import math
import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridmcmc.errors import InputError, Interrupted, notify
from gridmcmc.files.records import AsDict
from gridmcmc.files.storage import PathLike
from gridmcmc.grid.images.image import Images, checked_grid
from gridmcmc.grid.models.catalogue import ModelSource, as_model
from gridmcmc.grid.models.large_grids import refuse_large_for_networks
from gridmcmc.grid.networks.predict import network_probabilities
from gridmcmc.grid.networks.recipe import EXAMPLES_PER_TRIAL
from gridmcmc.grid.networks.streams import held_out_trials
from gridmcmc.grid.trials.classification import TrialAnswers, classify_trials
from gridmcmc.options import Progress, checked_seed, thread_count, whole_number

DEFAULT_TRIALS = 1000
MAX_TRIALS = 100_000
# Answers this close to the largest are tied with it, and differ only by rounding.
_TIE = 1e-9


@dataclass(frozen=True)
class Mean:
    """A mean over independent trials."""

    value: float
    standard_error: float

    @classmethod
    def _of(cls, values: NDArray[np.float64]) -> "Mean":
        return cls(float(values.mean()), float(values.std(ddof=1)) / math.sqrt(len(values)))


@dataclass(frozen=True, kw_only=True)
class AmortizationGap(AsDict):
    """How far a network is from the exact answers.

    Each measure is a mean over the trials, with a `value` and a `standard_error`.

    Attributes:
        model: The model's name.
        trials: How many were answered.
        exact_accuracy: How often the exact top choice is the target. A tie shares its credit.
        network_accuracy: The same for the network.
        accuracy_gap: The first less the second, paired by trial.
        expected_gap: The same with less noise: each top choice scores its exact probability of
            being the target.
        kl: KL(exact || network), in nats.
        agreement: How often the network's top choice is an exact top choice.
        seconds: The time spent computing.
    """

    model: str
    trials: int
    exact_accuracy: Mean
    network_accuracy: Mean
    accuracy_gap: Mean
    expected_gap: Mean
    kl: Mean
    agreement: Mean
    seconds: float


class _Trial(NamedTuple):
    examples: Images
    queries: Images


def amortization_gap(
    model: ModelSource,
    network: PathLike | None = None,
    *,
    trials: int = DEFAULT_TRIALS,
    grid: int | tuple[int, int] = 5,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> AmortizationGap:
    """Compare a network with the exact answers, on trials drawn afresh from its model.

    Args:
        model: A name as for `infer`, a model file, or a `Model` that has `draw_concepts`.
        network: A file from `train_network`, "paper" for the shipped network of the paper's
            architecture, or None for the shipped network that is closest to exact.
        trials: How many, up to 100,000.
        grid: (rows, columns), or the side of a square.
        seed: Picks the trials, from random streams apart from those of training.
        threads: For the exact answers. By default, all cores.
        progress: Called now and then with (task, done, total).

    Returns:
        An `AmortizationGap`.

    Raises:
        Interrupted: On Ctrl-C after two trials or more, with their gap as its `partial`.

    Example:
        >>> gridmcmc.amortization_gap("pixel", trials=20).agreement.value > 0.5
        True
    """
    model, size = as_model(model), checked_grid(grid)
    refuse_large_for_networks(size)
    trials, threads = whole_number("trials", trials, 2, MAX_TRIALS), thread_count(threads)
    started = time.perf_counter()
    boards = held_out_trials(model, size, trials, checked_seed(seed))
    examples, queries = np.hsplit(boards, [EXAMPLES_PER_TRIAL])
    # The network comes first, so that a wrong file is refused before the slow part.
    approximate = network_probabilities(model, size, examples, queries, network)
    drawn = [
        _Trial(Images.from_bits(size, shown), Images.from_bits(size, asked))
        for shown, asked in zip(examples, queries, strict=True)
    ]

    name = model.name

    def gap(answers: TrialAnswers) -> AmortizationGap:
        done = len(answers.probabilities)
        if answers.unanswered:
            raise InputError(
                f"{len(answers.unanswered)} of the {done} trials have no exact answer on a {size} "
                "grid, and the rest are not a fair sample. Use a smaller grid."
            )
        if answers.method != "exact":
            notify("Some trials were too large for the exact method, and were answered by MCMC.")
        measures = compare(np.array(answers.probabilities), approximate[:done])
        seconds = time.perf_counter() - started
        return AmortizationGap(model=name, trials=done, **measures, seconds=seconds)

    try:
        return gap(classify_trials(drawn, model=model, threads=threads, progress=progress))
    except Interrupted as stop:
        if len(stop.partial.probabilities) < 2:
            raise KeyboardInterrupt from None
        raise Interrupted(gap(stop.partial)) from None


def compare(exact: NDArray[np.float64], network: NDArray[np.float64]) -> dict[str, Mean]:
    """The measures of AmortizationGap, from answers whose first column is the target."""
    exact_choice, network_choice = _top_choices(exact), _top_choices(network)
    smallest = np.finfo(np.float64).tiny
    log_ratio = np.log(np.maximum(exact, smallest)) - np.log(np.maximum(network, smallest))
    return {
        "exact_accuracy": Mean._of(exact_choice[:, 0]),
        "network_accuracy": Mean._of(network_choice[:, 0]),
        "accuracy_gap": Mean._of(exact_choice[:, 0] - network_choice[:, 0]),
        "expected_gap": Mean._of((exact * (exact_choice - network_choice)).sum(1)),
        "kl": Mean._of((exact * log_ratio).sum(1)),
        "agreement": Mean._of((network_choice * (exact_choice > 0)).sum(1)),
    }


def _top_choices(answers: NDArray[np.float64]) -> NDArray[np.float64]:
    """The chance of picking each query, if ties are broken at random."""
    top = answers >= answers.max(1, keepdims=True) * (1 - _TIE)
    return np.asarray(top / top.sum(1, keepdims=True))
