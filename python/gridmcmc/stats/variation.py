"""What a fit of parameters for each condition or participant found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gridmcmc.files.frames import TableData, make_frame
from gridmcmc.files.records import AsDict
from gridmcmc.stats.answers import CONDITION, PARTICIPANT
from gridmcmc.stats.estimates import Estimate, FittedParameter

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, kw_only=True)
class Variation(AsDict):
    """One model with parameters for each condition or participant, against one set for all.

    Attributes:
        varies: By "condition" or "participant", the parameters that differ.
        held_out: How answers were kept from the fits that predicted them, in words.
        log_loss: In nats a held-out answer.
        gain: By how much that is less than with pooled parameters, in the same folds.
        is_better: Whether the interval of the gain is above zero.
        spreads: For each parameter that differs between participants, their standard deviation on
            its log or logit scale.
        conditions: By condition and name, each a `FittedParameter`. They are those of a typical
            participant. If nothing differs between conditions, there is one, "all".
        participants: The same by participant, condition and name.
        simulated: Whether the answers are.
    """

    varies: Mapping[str, tuple[str, ...]]
    held_out: str
    log_loss: Estimate
    gain: Estimate
    is_better: bool
    spreads: Mapping[str, float]
    conditions: Mapping[str, Mapping[str, FittedParameter]] = field(repr=False)
    participants: Mapping[str, Mapping[str, Mapping[str, FittedParameter]]] = field(repr=False)
    simulated: bool

    def to_frame(self) -> "DataFrame":
        """A row for each parameter of each condition, and then of each participant."""
        return make_frame(*variation_table({"": self})).drop(columns="model")


def variation_table(variations: Mapping[str, Variation]) -> TableData:
    rows = (
        (label, condition, person, name, p.value, p.low, p.high, p.settled, found.simulated)
        for label, found in variations.items()
        for person, conditions in [(None, found.conditions), *found.participants.items()]
        for condition, parameters in conditions.items()
        for name, p in parameters.items()
    )
    return (
        "model",
        CONDITION,
        PARTICIPANT,
        "parameter",
        "value",
        "low",
        "high",
        "settled",
        "simulated",
    ), rows


def in_words(label: str, found: Variation) -> str:
    gain, better = found.gain, "predict" if found.is_better else "do not clearly predict"
    return (
        f"Under {label}, parameters for each {' and '.join(found.varies)} {better} better than "
        f"pooled ones. They gain {gain.value:z.3f} nats a held-out answer (95% interval "
        f"{gain.low:z.3f} to {gain.high:z.3f}), for a log loss of {found.log_loss.value:.3f}; "
        f"{found.held_out}."
    )
