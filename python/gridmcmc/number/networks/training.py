"""Training number networks. torch is imported only when training starts."""

import time
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gridmcmc import __version__
from gridmcmc.errors import InputError, Interrupted, located
from gridmcmc.extras import one_torch_thread, require_torch
from gridmcmc.files.frames import TableSource, make_frame, source_name
from gridmcmc.files.storage import PathLike, reserved_for_training
from gridmcmc.number.fitting.survey import read_survey
from gridmcmc.number.hypotheses.names import check_model_path
from gridmcmc.number.models.network import ARCHITECTURES, MAX_WIDTH, NumberNetwork
from gridmcmc.number.models.network_file import save_network
from gridmcmc.number.networks.agreement import held_out_correlation
from gridmcmc.number.networks.observations import Observations, ground_truth, human_answers
from gridmcmc.number.networks.recipe import Recipe, checked_recipe
from gridmcmc.options import Progress, checked_progress, checked_seed, no_progress, switch

if TYPE_CHECKING:
    from pandas import DataFrame

_CURVE_POINTS = 80


@dataclass(frozen=True, kw_only=True)
class NumberTraining:
    """A trained network.

    Attributes:
        network: For `predict` and `explain_number_network`.
        loss: On the training data: the mean of -ln f over all positive elements.
        steps: How many steps were taken.
        curve: Pairs of the steps taken and the loss by then.
        held_out_r: The mean r with the Bayesian model `mao`, on the four-example observations of
            its concepts that were not in the training data. None after Ctrl-C.
        seconds: The time spent training.
    """

    network: NumberNetwork
    loss: float
    steps: int
    curve: tuple[tuple[int, float], ...]
    held_out_r: float | None = None
    seconds: float

    def to_dict(self) -> dict[str, Any]:
        """What `gridmcmc number train --json` prints."""
        record = {"settings": self.network.to_dict(), "gridmcmc_version": __version__}
        return {**vars(self), "network": self.network.name, **record}

    def to_frame(self) -> "DataFrame":
        """The `curve`, with the columns step and loss."""
        return make_frame(["step", "loss"], self.curve)


def train_number_network(
    out: PathLike | None = None,
    *,
    architecture: str = "paper",
    width: int | None = None,
    survey: "TableSource | None" = None,
    unite: bool = True,
    steps: int | None = None,
    learning_rate: float | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> NumberTraining:
    """Train a network on 1..30. This needs torch.

    Args:
        out: Where to save it, as .safetensors. By default it is not saved.
        architecture: "paper" or "slots". Each has its own default width, steps and learning rate.
        width: The number of dimensions, or of slots.
        survey: The paper's survey, as a file or DataFrame, to learn from its answers to the
            sensible prompts. By default the network learns from the paper's seven concepts.
        unite: Whether a survey answer is united with its prompt.
        steps: How many steps Adam takes.
        learning_rate: Adam's step size.
        seed: For the data, the initial values and the batches.
        progress: Called now and then with (task, done, total).

    Returns:
        The network, with its loss and learning curve.

    Raises:
        Interrupted: On Ctrl-C. The training so far is its `partial`, and is saved to `out`.

    Example:
        >>> training = gridmcmc.number.train_number_network(steps=30, learning_rate=0.03)
        >>> training.loss < training.curve[0][1]
        True
    """
    widths = None if width is None else (width,)
    recipe = checked_recipe(architecture, widths=widths, steps=steps, learning_rate=learning_rate)
    seed, progress = checked_seed(seed), checked_progress(progress)
    if not switch("unite", unite) and survey is None:
        raise InputError("--no-unite goes only with --survey. Remove it, or give the survey.")
    if out is not None:
        check_model_path(out)
    require_torch()
    if survey is None:
        data, source = ground_truth(seed), "ground truth"
    else:
        answers = read_survey(survey, unite=unite).sensible
        with located(source_name(survey)):
            data = human_answers(answers)
        source = "survey answers" + (" united with their prompts" if unite else "")

    def saved(result: NumberTraining) -> NumberTraining:
        if out is not None:
            record = {**asdict(recipe), "steps": result.steps, "data": source, "seed": seed}
            save_network(out, result.network, record)
        return result

    with nullcontext() if out is None else reserved_for_training(out):
        try:
            result = saved(train_side_by_side(recipe, data, seed, progress)[0])
        except Interrupted as stop:
            raise Interrupted(saved(stop.partial[0])) from None
    return replace(result, held_out_r=held_out_correlation(result.network, data))


def initial_weights(recipe: Recipe, n: int, seed: int) -> NDArray[np.float32]:
    """Each width has its own stream, so a network starts the same alone as in a sweep."""
    weights = np.zeros((2, len(recipe.widths), recipe.starts, n, max(recipe.widths)), np.float32)
    for index, width in enumerate(recipe.widths):
        generator = np.random.default_rng([seed, width])
        drawn = generator.normal(0, recipe.initial_deviation, (recipe.starts, 2, n, width))
        weights[:, index, :, :, :width] = drawn.swapaxes(0, 1)
    return weights.reshape(2, -1, n, max(recipe.widths))


def batch_stream(seed: int) -> np.random.Generator:
    """Apart from the stream of the data, which is 0, and from those of the widths."""
    return np.random.default_rng([seed, MAX_WIDTH + 1])


def train_side_by_side(
    recipe: Recipe, data: Observations, seed: int, progress: Progress = no_progress
) -> list[NumberTraining]:
    """One network for each of the recipe's widths. Adam treats every weight on its own."""
    import torch

    from gridmcmc.number.networks.objectives import OBJECTIVES, as_tensor

    weights = torch.from_numpy(initial_weights(recipe, data.n, seed))
    optimizer = torch.optim.Adam([weights], lr=recipe.learning_rate, fused=True)
    started = time.perf_counter()
    stride = max(1, recipe.steps // _CURVE_POINTS)
    history: dict[int, list[float]] = {}
    generator = batch_stream(seed)
    done = 0
    with one_torch_thread():
        objective = OBJECTIVES[recipe.architecture](data)
        targets = objective.all_targets
        try:
            while done < recipe.steps:
                if done % stride == 0:
                    history[done] = objective.losses(weights).tolist()
                progress("training", done, recipe.steps)
                if recipe.batch_rows:
                    batch = generator.integers(data.row_count, size=recipe.batch_rows)
                    targets = as_tensor(data.targets(batch))
                weights.grad = objective.gradient(weights, targets)
                if recipe.key_penalty:
                    weights.grad[0].add_(weights[0], alpha=2 * recipe.key_penalty)
                optimizer.step()
                done += 1
        except KeyboardInterrupt:
            pass
        history[done] = objective.losses(weights).tolist()

    results = []
    for order, width in enumerate(recipe.widths):
        starts = range(order * recipe.starts, (order + 1) * recipe.starts)
        index = min(starts, key=history[done].__getitem__)
        keys, queries = weights[:, index, :, :width].double().numpy()
        results.append(
            NumberTraining(
                network=ARCHITECTURES[recipe.architecture](keys=keys, queries=queries),
                loss=history[done][index],
                steps=done,
                curve=tuple((step, losses[index]) for step, losses in history.items()),
                seconds=time.perf_counter() - started,
            )
        )
    if done < recipe.steps:
        raise Interrupted(results)
    return results
