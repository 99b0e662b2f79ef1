"""The Muon optimizer (Jordan and others, 2024), in a precision of the caller's choice.

PyTorch's own always computes in bfloat16, which makes a step ten times slower on a CPU without it.
"""

import math
from collections.abc import Iterable

import torch
from torch import Tensor

_QUINTIC = (3.4445, -4.7750, 2.0315)
_ITERATIONS = 5


def orthogonalised(matrix: Tensor) -> Tensor:
    """Newton-Schulz iterations, which bring every singular value near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = _QUINTIC
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        factor = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, factor, matrix, beta=linear)
    return matrix


class Muon:
    """Nesterov momentum whose step is orthogonalised. It trains matrices only."""

    def __init__(
        self, matrices: Iterable[Tensor], momentum: float, weight_decay: float, dtype: torch.dtype
    ) -> None:
        self.velocities = {matrix: torch.zeros_like(matrix) for matrix in matrices}
        self._momentum, self._weight_decay, self._dtype = momentum, weight_decay, dtype

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for matrix, velocity in self.velocities.items():
            if matrix.grad is None:
                continue
            velocity.lerp_(matrix.grad, 1 - self._momentum)
            direction = orthogonalised(matrix.grad.lerp(velocity, self._momentum).to(self._dtype))
            stretch = math.sqrt(max(1, matrix.shape[0] / matrix.shape[1]))
            matrix.mul_(1 - rate * self._weight_decay).sub_(direction, alpha=rate * stretch)
