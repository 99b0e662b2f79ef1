"""What a number network has learned, and why it answers as it does."""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from gridmcmc import __version__
from gridmcmc.errors import InputError, brief
from gridmcmc.files.frames import TableSource, make_frame
from gridmcmc.files.records import AsDict
from gridmcmc.files.storage import PathLike
from gridmcmc.number.fitting.survey import read_survey
from gridmcmc.number.lists import parse_examples
from gridmcmc.number.models.network import AttentionNetwork, NumberNetwork, SlotNetwork
from gridmcmc.number.models.network_file import load_network
from gridmcmc.number.networks.components import Component, components
from gridmcmc.number.networks.concepts import (
    FoundConcept,
    Members,
    described,
    found_concepts,
    leading_numbers,
    slot_members,
)

if TYPE_CHECKING:
    from pandas import DataFrame

_LEAST_ATTENTION = 0.01


@dataclass(frozen=True, kw_only=True)
class Attended:
    """What a slot network attends to.

    Attributes:
        concept: A set of numbers that some slots hold.
        weight: The share of the attention that those slots get.
    """

    concept: FoundConcept
    weight: float


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How the network takes one set of examples.

    Attributes:
        examples: As they were given.
        leading: The numbers at or above half of the largest f.
        summed_keys: By principal component for the paper's network, and else by slot.
        attention: For a slot network, the sets that get at least 1% of its attention.
        answer_queries: For the paper's network and a survey prompt, the mean query of the new
            numbers that people gave, by principal component.
        cosine: Of `summed_keys` and `answer_queries`. Above 0, the network favours those numbers.
    """

    examples: Members
    leading: Members
    summed_keys: tuple[float, ...]
    attention: tuple[Attended, ...]
    answer_queries: tuple[float, ...] | None
    cosine: float | None


@dataclass(frozen=True, kw_only=True)
class NetworkExplanation(AsDict):
    """What `explain_number_network` found.

    Attributes:
        network: Its name.
        concepts: The sets of numbers that it gives back when it is shown them.
        components: The principal components of the paper's network. A slot network has none.
        readings: One for the examples, and one for each prompt of the survey.
        seconds: The time spent computing.
        settings: The network's `to_dict()`.
        gridmcmc_version: The version that computed this.
    """

    network: str
    concepts: tuple[FoundConcept, ...]
    components: tuple[Component, ...]
    readings: tuple[Reading, ...]
    seconds: float
    settings: Mapping[str, Any] = field(repr=False, compare=False)
    gridmcmc_version: str = field(default=__version__, repr=False)

    def to_frame(self) -> "DataFrame":
        """A row for each of the `concepts`."""
        return make_frame(["members", "nearest", "overlap", "slots"], map(astuple, self.concepts))


def explain_number_network(
    network: NumberNetwork | PathLike,
    examples: str | Iterable[int] | None = None,
    *,
    survey: "TableSource | None" = None,
) -> NetworkExplanation:
    """Read the concepts out of a network. This does not need torch.

    Args:
        network: A trained network, or its file.
        examples: A set of examples to give a reading of.
        survey: The paper's survey, as a file or DataFrame, to give a reading of each prompt.

    Returns:
        Its concepts, its components and the readings.

    Example:
        >>> network = gridmcmc.number.train_number_network(steps=5).network
        >>> gridmcmc.number.explain_number_network(network, [12, 16]).readings[0].examples
        (12, 16)
    """
    started = time.perf_counter()
    if isinstance(network, str | os.PathLike):
        network = load_network(network)
    if not isinstance(network, NumberNetwork):
        raise InputError(f"network is {brief(network)}. Give a trained network, or its file.")
    cases: list[tuple[Members, list[int]]] = []
    if examples is not None:
        cases.append((parse_examples(examples, network.n), []))
    if survey is not None:
        cases += _new_numbers(survey, network.n).items()
    axes = network._principal_axes() if isinstance(network, AttentionNetwork) else None
    return NetworkExplanation(
        network=network.name,
        concepts=tuple(found_concepts(network)),
        components=tuple(components(axes)) if axes else (),
        readings=tuple(_reading(axes or network, *case) for case in cases),
        seconds=time.perf_counter() - started,
        settings=network.to_dict(),
    )


def _new_numbers(path: TableSource, n: int) -> dict[Members, list[int]]:
    survey = read_survey(path)
    if survey.n != n:
        raise InputError(
            f"the survey is on 1..{survey.n}, but the network on 1..{n}. Leave the survey out."
        )
    given: dict[Members, list[int]] = {}
    for answer in survey.answers:
        examples = answer.prompt.examples
        given.setdefault(examples, []).extend(answer.numbers.difference(examples))
    return dict(sorted(given.items()))


def _reading(network: NumberNetwork, examples: Members, answers: Sequence[int]) -> Reading:
    summed = network._summed_keys([examples])[0]
    answer_queries = cosine = None
    if answers and isinstance(network, AttentionNetwork):
        mean = network.queries[np.array(answers) - 1].mean(axis=0)
        answer_queries = tuple(mean.tolist())
        cosine = float(mean @ summed / (np.linalg.norm(mean) * np.linalg.norm(summed) or 1))
    return Reading(
        examples=examples,
        leading=leading_numbers(network._distributions([examples])[0]),
        summed_keys=tuple(summed.tolist()),
        attention=_attended(network, examples) if isinstance(network, SlotNetwork) else (),
        answer_queries=answer_queries,
        cosine=cosine,
    )


def _attended(network: SlotNetwork, examples: Members) -> tuple[Attended, ...]:
    attention = network._attention([examples])[0]
    attended = [
        Attended(concept=concept, weight=float(attention[np.array(concept.slots) - 1].sum()))
        for concept in described(network, dict.fromkeys(slot_members(network)))
    ]
    attended.sort(key=lambda entry: -entry.weight)
    return tuple(entry for entry in attended if entry.weight >= _LEAST_ATTENTION)
