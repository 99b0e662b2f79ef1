"""The concepts that a network holds, read from its weights alone.

A set of numbers counts as a concept if the network gives it back: shown an average observation of
the set, it puts that set and nothing else at or above half of its largest f.
"""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from gridmcmc.number.fitting.survey import PAPER_N
from gridmcmc.number.hypotheses.bitsets import example_counts
from gridmcmc.number.models.network import NumberNetwork, SlotNetwork
from gridmcmc.number.networks.observations import paper_concepts
from gridmcmc.stats.arrays import Floats

_EXAMPLES_SHOWN = 4
_MAX_ROUNDS = 100

Members = tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class FoundConcept:
    """A set of numbers in a network. The paper's seven concepts serve only to name it.

    Attributes:
        members: Its numbers, in rising order.
        nearest: The paper's concept that overlaps it most, or None outside 1..30.
        overlap: The size of their intersection over that of their union; 1 if they are equal.
        slots: The slots that hold this set, counted from 1.
    """

    members: Members
    nearest: str | None
    overlap: float
    slots: tuple[int, ...]


def leading_numbers(shares: Floats) -> Members:
    """Those at or above half of the largest share."""
    return tuple(int(index) + 1 for index in np.flatnonzero(shares >= shares.max() / 2))


def described(network: NumberNetwork, sets: Iterable[Members]) -> list[FoundConcept]:
    known = paper_concepts() if network.n == PAPER_N else {}
    held = slot_members(network) if isinstance(network, SlotNetwork) else []
    concepts = []
    for members in sets:
        overlaps = {
            name: len({*members} & {*other}) / len({*members, *other})
            for name, other in known.items()
        }
        concepts.append(
            FoundConcept(
                members=members,
                nearest=max(overlaps, key=overlaps.__getitem__, default=None),
                overlap=max(overlaps.values(), default=0.0),
                slots=tuple(slot for slot, own in enumerate(held, 1) if own == members),
            )
        )
    return concepts


def slot_members(network: SlotNetwork) -> list[Members]:
    return [leading_numbers(slot) for slot in network._slot_distributions()]


def found_concepts(network: NumberNetwork) -> list[FoundConcept]:
    """Those that are most like one of the paper's come first."""
    if isinstance(network, SlotNetwork):
        answers = _answers(network, sorted(set(slot_members(network))))
    else:
        answers = _search(network)
    stable = sorted(shown for shown, answer in answers.items() if shown == answer)
    return sorted(described(network, stable), key=lambda concept: -concept.overlap)


def _answers(network: NumberNetwork, sets: Sequence[Members]) -> dict[Members, Members]:
    counts = example_counts(sets, network.n)
    average = _EXAMPLES_SHOWN * counts / counts.sum(axis=1, keepdims=True)
    f = np.exp(network._read_out(average @ network.keys))
    return dict(zip(sets, map(leading_numbers, f), strict=True))


def _search(network: NumberNetwork) -> dict[Members, Members]:
    """Start from each number and each pair, and feed the answers back until none is new."""
    numbers = range(1, network.n + 1)
    pending = [start for size in (1, 2) for start in itertools.combinations(numbers, size)]
    answers: dict[Members, Members] = {}
    for _ in range(_MAX_ROUNDS):
        answers |= _answers(network, pending)
        pending = sorted(set(answers.values()) - set(answers))
        if not pending:
            break
    return answers
