"""Training a network on a model's own trials, with checkpoints."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gridmcmc.errors import InputError, Interrupted, located
from gridmcmc.extras import one_torch_thread, require_torch
from gridmcmc.files.records import AsDict
from gridmcmc.files.storage import PathLike, reserved_for_training
from gridmcmc.grid.models.catalogue import ModelSource, as_model
from gridmcmc.grid.networks.network_file import StoredNetwork, read_network, write_network
from gridmcmc.grid.networks.recipe import DEFAULT_STEPS, TRIALS_PER_STEP, Recipe
from gridmcmc.grid.networks.streams import training_trials
from gridmcmc.options import Progress, checked_progress

_CHECKPOINT_SECONDS = 60.0


@dataclass(frozen=True, kw_only=True)
class Training(AsDict):
    """What `train_network` wrote.

    Attributes:
        file: Its name. It holds a network of this `architecture` for this `model`.
        parameters: The number of weights.
        steps: How many were asked for. `steps_done` and `trials` count those before a resume too.
        seconds: The time that this call took.
    """

    file: str
    model: str
    architecture: str
    parameters: int
    steps: int
    steps_done: int
    trials: int
    seconds: float


def train_network(
    model: ModelSource,
    out: PathLike,
    *,
    architecture: str = "paper",
    steps: int = DEFAULT_STEPS,
    grid: int | tuple[int, int] = 5,
    seed: int = 0,
    precision: str = "float32",
    device: str = "cpu",
    resume: bool = False,
    progress: Progress | None = None,
) -> Training:
    """Train a classifier for the 9-way task on fresh trials from `model`, and save it to `out`.

    Until the last step, `out` is a checkpoint, saved every minute. Ctrl-C saves it too, and raises
    Interrupted.

    Args:
        model: A name as for `infer`, a model file, or a `Model` that has `draw_concepts`.
        out: The safetensors file to write.
        architecture: "paper", or "deep", which is slower to train and closer to exact.
        steps: Each learns from 512 new trials.
        grid: (rows, columns), or the side of a square.
        seed: Decides the first weights and every trial.
        precision: "bfloat16" is faster on hardware that has it, and slower elsewhere.
        device: A PyTorch device, such as "cpu", "cuda" or "cuda:1".
        resume: Go on from `out` if it exists. Otherwise an existing file is refused.
        progress: Called now and then with (task, done, total).

    Returns:
        A `Training`, which says what was written.

    Example:
        >>> gridmcmc.train_network("pixel", "pixel.safetensors", grid=3, steps=2).steps_done
        2
    """
    chosen = as_model(model)
    recipe = Recipe.checked(
        model=chosen.name,
        model_settings=chosen.to_dict(),
        grid=grid,
        architecture=architecture,
        steps=steps,
        seed=seed,
        precision=precision,
    )
    require_torch()
    chosen.draw_trials(recipe.grid, 1, 0)  # a model that cannot draw is refused at once
    progress = checked_progress(progress)

    from gridmcmc.grid.networks.trainer import Trainer, checked_device

    with reserved_for_training(out):
        earlier = _earlier_run(out, recipe, resume)
        started = saved = time.perf_counter()
        trainer = Trainer(recipe, checked_device(device))
        if earlier:
            with located(out):
                trainer.restore(earlier)
        with one_torch_thread(), _deferred_interrupt() as stop:
            for trials in training_trials(chosen, recipe, trainer.steps_done):
                trainer.step(trials)
                progress(f"training the {recipe.model} network", trainer.steps_done, recipe.steps)
                if stop.is_set():
                    break
                if time.perf_counter() - saved >= _CHECKPOINT_SECONDS:
                    write_network(out, trainer.stored())
                    saved = time.perf_counter()
            write_network(out, trainer.stored())
    result = Training(
        file=str(out),
        model=recipe.model,
        architecture=recipe.architecture,
        parameters=sum(weights.numel() for weights in trainer.network.parameters()),
        steps=recipe.steps,
        steps_done=trainer.steps_done,
        trials=trainer.steps_done * TRIALS_PER_STEP,
        seconds=time.perf_counter() - started,
    )
    if stop.is_set():
        raise Interrupted(result)
    return result


def _earlier_run(out: PathLike, recipe: Recipe, resume: bool) -> StoredNetwork | None:
    if not Path(out).exists():
        return None
    if resume is not True:
        raise InputError(
            f"{out} exists. Add --resume to go on from it, or delete it, or choose another name."
        )
    earlier = read_network(out)
    for name, before in vars(earlier.recipe).items():
        if before != (now := getattr(recipe, name)):
            raise InputError(
                f"{out} was begun with --{name.removesuffix('_settings')} {before}, not {now}. "
                "Resume with the options that it began with, or train to a new file."
            )
    return earlier


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Ctrl-C only sets the event, so that no step is left half applied."""
    stop = threading.Event()
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield stop
        return
    signal.signal(signal.SIGINT, lambda *_: stop.set())
    try:
        yield stop
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
