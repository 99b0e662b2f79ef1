"""The two architectures. Each encodes images one by one, and scores a query against examples."""

from abc import ABC, abstractmethod

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from gridmcmc.errors import InputError
from gridmcmc.grid.images.boards import cells_of, to_corner
from gridmcmc.grid.images.image import Grid
from gridmcmc.grid.networks.network_file import Arrays
from gridmcmc.grid.networks.ratios import Summary, log_ratios
from gridmcmc.grid.networks.recipe import Recipe

_IMAGES_PER_BATCH = 4096
_WINDOW = 5
_CHANNELS_WITH_POSITION = 8


class Network(nn.Module, ABC):
    """Examples enter only through the sum of their codes, so their order cannot matter."""

    def __init__(self, grid: Grid, ignores_position: bool) -> None:
        super().__init__()
        self.grid = grid
        self.ignores_position = ignores_position

    @abstractmethod
    def _encode_cells(self, cells: Tensor) -> Tensor: ...

    @abstractmethod
    def summarise_examples(self, summed_codes: Tensor) -> Summary: ...

    @abstractmethod
    def summarise_queries(self, codes: Tensor) -> Summary: ...

    def encode(self, boards: NDArray[np.uint64]) -> Tensor:
        """A code for each image, along a new last axis. Equal images are encoded once."""
        flat = to_corner(boards.ravel()) if self.ignores_position else boards.ravel()
        distinct, places = np.unique(flat, return_inverse=True)
        # Each new shape costs torch a new kernel, so the shapes are kept few.
        distinct = np.pad(distinct, (0, -len(distinct) % 64))
        device = next(self.parameters()).device
        codes = self._encode_cells(torch.from_numpy(cells_of(distinct, self.grid)).to(device))
        rows = torch.from_numpy(places).to(device)
        return codes.float().index_select(0, rows).view(*boards.shape, -1)

    @torch.no_grad()
    def answer(
        self, examples: NDArray[np.uint64], queries: NDArray[np.uint64]
    ) -> NDArray[np.float64]:
        """For each trial, the probability that each query is the target."""
        answers = np.empty(queries.shape)
        batch = max(1, _IMAGES_PER_BATCH // (examples.shape[1] + queries.shape[1]))
        for start in range(0, len(queries), batch):
            trials = slice(start, start + batch)
            # Sorted, so that not even rounding depends on the order given.
            order = np.argsort(queries[trials], axis=1)
            summed = self.encode(np.sort(examples[trials], axis=1)).sum(1, keepdim=True)
            codes = self.encode(np.take_along_axis(queries[trials], order, axis=1))
            scores = log_ratios(self.summarise_examples(summed), self.summarise_queries(codes))
            chances = scores[:, 0].cpu().double().softmax(1).numpy()
            np.put_along_axis(answers[trials], order, chances, axis=1)
        return answers


class Convolution(nn.Module):
    """One layer of 5x5 filters. A few keep their positions, and the rest are summed over cells."""

    def __init__(self, grid: Grid, summed_channels: int) -> None:
        super().__init__()
        self.filters = nn.Linear(_WINDOW**2, summed_channels)
        self.filters_with_position = nn.Linear(_WINDOW**2, _CHANNELS_WITH_POSITION)
        self.size = summed_channels + _CHANNELS_WITH_POSITION * grid.rows * grid.columns
        # On images this small, plain matrix products are much faster than Conv2d or unfold.
        single_cells = torch.eye(grid.rows * grid.columns).view(-1, *grid)
        padded = functional.pad(single_cells, [_WINDOW // 2] * 4)
        windows = padded.unfold(1, _WINDOW, 1).unfold(2, _WINDOW, 1).flatten(1)
        self.to_windows: Tensor
        self.register_buffer("to_windows", windows, persistent=False)

    def forward(self, cells: Tensor) -> Tensor:
        windows = (cells.flatten(1) @ self.to_windows).view(-1, _WINDOW**2)
        summed = self.filters(windows).relu_().unflatten(0, (len(cells), -1)).sum(1) / _WINDOW
        placed = self.filters_with_position(windows).relu_().view(len(cells), -1)
        return torch.cat([summed, placed], 1)


class PaperNetwork(Network):
    """One convolutional layer and two fully connected layers of 200 units."""

    UNITS = 200
    VECTOR = 100

    def __init__(self, grid: Grid) -> None:
        super().__init__(grid, ignores_position=False)
        self.convolution = Convolution(grid, 96)
        self.first = nn.Linear(self.convolution.size, self.UNITS)
        self.second = nn.Linear(self.UNITS, self.UNITS)
        self.log_prior = nn.Parameter(torch.zeros(self.UNITS - self.VECTOR))

    def _encode_cells(self, cells: Tensor) -> Tensor:
        codes: Tensor = self.second(self.first(self.convolution(cells)).relu_())
        return codes

    def summarise_examples(self, summed_codes: Tensor) -> Summary:
        vector, log_likelihoods = self.summarise_queries(summed_codes)
        return Summary(vector / self.VECTOR**0.5, log_likelihoods + self.log_prior)

    def summarise_queries(self, codes: Tensor) -> Summary:
        return Summary(*torch.split(codes, [self.VECTOR, self.UNITS - self.VECTOR], -1))


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.inner = nn.Linear(width, width)
        self.outer = nn.Linear(width, width)

    def forward(self, features: Tensor) -> Tensor:
        change: Tensor = self.outer(self.inner(self.norm(features)).relu_())
        return features + change


class DeepNetwork(Network):
    """Residual layers for each image, and more for the examples together."""

    WIDTH = 256
    BLOCKS = 3
    VECTOR = 192
    CONCEPTS = 192

    def __init__(self, grid: Grid, ignores_position: bool) -> None:
        super().__init__(grid, ignores_position)
        self.convolution = Convolution(grid, 128)
        self.entry = nn.Linear(self.convolution.size, self.WIDTH)
        self.ink = nn.Embedding(grid.rows * grid.columns + 1, self.WIDTH)
        nn.init.zeros_(self.ink.weight)
        self.blocks = nn.Sequential(*(Residual(self.WIDTH) for _ in range(self.BLOCKS)))
        self.norm = nn.LayerNorm(self.WIDTH)
        self.exit = nn.Linear(self.WIDTH, self.VECTOR + self.CONCEPTS)
        self.joint = nn.Sequential(
            nn.Linear(self.VECTOR + self.CONCEPTS, self.WIDTH),
            nn.ReLU(inplace=True),
            nn.Linear(self.WIDTH, self.VECTOR + self.CONCEPTS),
        )

    def _encode_cells(self, cells: Tensor) -> Tensor:
        features = self.entry(self.convolution(cells))
        features = features + self.ink(cells.sum((1, 2)).long()).to(features.dtype)
        codes: Tensor = self.exit(self.norm(self.blocks(features)))
        return codes

    def summarise_examples(self, summed_codes: Tensor) -> Summary:
        vector, log_weights = self.summarise_queries(summed_codes + self.joint(summed_codes))
        return Summary(vector / self.VECTOR**0.5, log_weights)

    def summarise_queries(self, codes: Tensor) -> Summary:
        return Summary(*torch.split(codes, [self.VECTOR, self.CONCEPTS], -1))


def build_network(recipe: Recipe) -> Network:
    """With first weights from the recipe's seed. The caller's random state is left as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(recipe.seed)
        if recipe.architecture == "paper":
            return PaperNetwork(recipe.grid)
        # The other models place everything uniformly: moving an image changes no likelihood.
        return DeepNetwork(recipe.grid, ignores_position=recipe.model != "pixel")


def restore_network(recipe: Recipe, weights: Arrays) -> Network:
    network = build_network(recipe)
    network.load_state_dict(checked_tensors(weights, network.state_dict()))
    return network


def checked_tensors(arrays: Arrays, like: dict[str, Tensor]) -> dict[str, Tensor]:
    """Stored arrays as float32 tensors, if they have just the names and shapes of `like`."""
    for name in sorted({*arrays, *like}):
        if name not in arrays or name not in like or arrays[name].shape != like[name].shape:
            raise InputError(
                f"this network is damaged ({name} does not fit its architecture). "
                "Restore it from a copy, or train it again."
            )
    return {name: torch.tensor(array, dtype=torch.float32) for name, array in arrays.items()}
