"""A network and its optimizer, one step at a time."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from gridmcmc.errors import InputError, brief
from gridmcmc.grid.networks.muon import Muon
from gridmcmc.grid.networks.network_file import Arrays, StoredNetwork
from gridmcmc.grid.networks.networks import Network, build_network, checked_tensors
from gridmcmc.grid.networks.ratios import log_ratios, paired_log_ratios
from gridmcmc.grid.networks.recipe import EXAMPLES_PER_TRIAL, Recipe

_SHARED_DISTRACTORS = 128
_MUON_RATE, _ADAM_RATE = 0.02, 0.006
_WEIGHT_DECAY = 0.02
_WARM_UP_STEPS = 50
_DECAYING_SHARE = 0.7


def contrastive_loss(network: Network, trials: NDArray[np.uint64]) -> Tensor:
    """The 9-way task's loss with more distractors: the same optimum, and more learnt an image.

    A trial's four images of one concept are exchangeable, so each is the target of the other three.
    All trials share one pool of distractors. Other trials' targets would not do for that: their
    concepts have passed four overflow checks, and a distractor's has passed one.
    """
    related, distractors = trials[:, : EXAMPLES_PER_TRIAL + 1], trials[:_SHARED_DISTRACTORS, -1]
    codes = network.encode(np.concatenate([related.ravel(), distractors]))
    own, others = torch.split(codes, [related.size, len(distractors)])
    by_trial = own.view(*related.shape, -1)
    examples = network.summarise_examples((by_trial.sum(1, keepdim=True) - by_trial).flatten(0, 1))
    right = paired_log_ratios(examples, network.summarise_queries(own))
    wrong = log_ratios(examples, network.summarise_queries(others))
    return -torch.cat([right, wrong], 1).log_softmax(1)[:, 0].mean()


class Trainer:
    """Muon trains the fully connected layers, far faster here than Adam, which trains the rest."""

    def __init__(self, recipe: Recipe, device: torch.device) -> None:
        self.recipe = recipe
        self.device = device
        self.steps_done = 0
        self.network = build_network(recipe).to(device)
        named = dict(self.network.named_parameters())
        dense = {
            name: weights
            for name, weights in named.items()
            if weights.ndim == 2 and not name.startswith(("convolution.", "ink."))
        }
        rest = {name: weights for name, weights in named.items() if name not in dense}
        dtype = torch.bfloat16 if recipe.precision == "bfloat16" else torch.float32
        self._muon = Muon(dense.values(), momentum=0.9, weight_decay=_WEIGHT_DECAY, dtype=dtype)
        self._adam = torch.optim.Adam(rest.values(), betas=(0.9, 0.98))
        # The optimizers' state is made here, so that a checkpoint can be checked against it.
        self._state = {
            f"{name}/momentum_buffer": self._muon.velocities[dense[name]] for name in dense
        }
        for name, weights in rest.items():
            state = {moment: torch.zeros_like(weights) for moment in ("exp_avg", "exp_avg_sq")}
            state["step"] = torch.zeros(())
            self._adam.state[weights] = state
            self._state |= {f"{name}/{key}": tensor for key, tensor in state.items()}

    def step(self, trials: NDArray[np.uint64]) -> None:
        in_bfloat16 = self.recipe.precision == "bfloat16"
        with torch.autocast(self.device.type, torch.bfloat16, in_bfloat16):
            loss = contrastive_loss(self.network, trials)
        self.network.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        warming = (self.steps_done + 1) / _WARM_UP_STEPS
        decaying = (1 - self.steps_done / self.recipe.steps) / _DECAYING_SHARE
        pace = min(warming, 1, decaying)
        self._muon.step(_MUON_RATE * pace)
        self._adam.param_groups[0]["lr"] = _ADAM_RATE * pace
        self._adam.step()
        self.steps_done += 1

    def stored(self) -> StoredNetwork:
        """A checkpoint loses nothing. A finished network is its weights alone, as float16."""
        finished = self.steps_done == self.recipe.steps
        return StoredNetwork(
            recipe=self.recipe,
            steps_done=self.steps_done,
            weights=_arrays(self.network.state_dict(), np.float16 if finished else np.float32),
            optimizer={} if finished else _arrays(self._state, np.float32),
        )

    def restore(self, stored: StoredNetwork) -> None:
        self.steps_done = stored.steps_done
        self.network.load_state_dict(checked_tensors(stored.weights, self.network.state_dict()))
        if not stored.finished:
            for name, tensor in checked_tensors(stored.optimizer, self._state).items():
                self._state[name].copy_(tensor)


def _arrays(tensors: dict[str, Tensor], dtype: type[np.floating]) -> Arrays:
    return {name: tensor.cpu().numpy().astype(dtype) for name, tensor in tensors.items()}


def checked_device(name: object) -> torch.device:
    """The named device, once it has been seen to compute."""
    try:
        device = torch.device(name if isinstance(name, str | torch.device) else brief(name))
        torch.ones(1, device=device).item()
    # Which of these a missing device raises depends on the device and on torch's build.
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).splitlines()[0].split(". ")[0].rstrip(".")
        raise InputError(
            f"the device {brief(name)} cannot be used ({cause}). Use cpu, or a device that this "
            "machine and its PyTorch have, such as cuda, cuda:1 or mps."
        ) from None
    return device
