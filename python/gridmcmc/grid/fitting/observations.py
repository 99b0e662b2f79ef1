"""People's answers as choices from menus, whose utilities are sums of log evidences."""

import hashlib
import itertools
import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gridmcmc.errors import InputError
from gridmcmc.grid.fitting.judging import Judgment
from gridmcmc.grid.images.image import Image, Images
from gridmcmc.grid.models.hidden_cells import single_cells, with_cell
from gridmcmc.stats.answers import CONDITION, PARTICIPANT, Answers, Label, Menus, in_order

DRAWINGS, COMPLETIONS, CHOICES = "drawings", "completions", "choices"
NO_SET = -1
_MOST_OPTIONS = 300_000


@dataclass
class Observations:
    """An option's utility is the log evidence of its set, less that of its `divisor`.

    A drawing that is not conditioned on its number of cells is a menu of one option, whose utility
    is its log probability.
    """

    task: str
    is_normalised: bool = True  # whether a menu lists all that could have been answered
    simulated: bool = False
    sets: dict[Images, int] = field(default_factory=dict)
    # By option.
    joints: list[int] = field(default_factory=list)
    divisors: list[int] = field(default_factory=list)
    # By menu.
    starts: list[int] = field(default_factory=list)
    log_sizes: list[float] = field(default_factory=list)  # of all that could have been answered
    # By answer.
    options: list[int] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)
    items: list[int] = field(default_factory=list)  # the trial, or else the row
    groups: list[str] = field(default_factory=list)
    labels: dict[str, list[str]] = field(default_factory=lambda: {PARTICIPANT: [], CONDITION: []})
    choices: list[tuple[str, int]] = field(default_factory=list)  # trial ids and queries
    _menus: dict[Hashable, dict[Hashable, int]] = field(default_factory=dict)

    def answers(self, group_name: str) -> Answers:
        sizes = np.diff(self.starts, append=len(self.joints))
        return Answers(
            menus=Menus(sizes, np.arange(len(self.joints)), -np.repeat(self.log_sizes, sizes)),
            option=np.array(self.options),
            count=np.array(self.counts, float),
            item=np.array(self.items),
            group=Label.of(self.groups, in_order(self.groups)).codes,
            group_name=group_name,
            labels={kind: Label.of(names) for kind, names in self.labels.items() if any(names)},
            simulated=self.simulated,
        )

    def describe_new(self, count: int, item: int, group: str, who: tuple[str, str]) -> None:
        """Of the answers that were added last. `who` is the participant and the condition."""
        columns: list[list[Any]] = [self.counts, self.items, self.groups, *self.labels.values()]
        for column, value in zip(columns, (count, item, group, *who), strict=True):
            column += [value] * (len(self.options) - len(column))

    def add_completion(self, examples: Images, image: Image, cell: int, is_ink: bool) -> None:
        """A menu's second option is ink."""
        options = ((ink, (*examples, with_cell(image, cell, ink)), ()) for ink in (False, True))
        self._answer((examples, image, cell), options, is_ink)

    def add_judgment(
        self, examples: Images, non_members: Images, image: Image, is_yes: bool
    ) -> None:
        """A menu's second option is yes."""
        options = (
            (yes, Judgment.of(examples, non_members, image, yes), ()) for yes in (False, True)
        )
        self._answer((examples, non_members, image), options, is_yes)

    def add_choice(self, examples: Images, queries: Images, choice: int, by_ratio: bool) -> None:
        options = ((i, (*examples, q), (q,) * by_ratio) for i, q in enumerate(queries))
        self._answer((examples, queries), options, choice)

    def add_drawing(self, examples: Images, image: Image) -> None:
        grid, count = image.grid, image.bits.bit_count()
        cells = single_cells(grid.all_cells)
        if not self.is_normalised:
            anything = Image(grid, 0, grid.all_cells)
            only = [(0, (*examples, image), (*examples, anything))]
            return self._answer((examples, image), only, 0, len(cells) * math.log(2))
        is_new = (examples, grid, count) not in self._menus
        if is_new and len(self.joints) + math.comb(len(cells), count) > _MOST_OPTIONS:
            raise InputError(
                f"conditioning on the number of cells lists over {_MOST_OPTIONS:,} images, the "
                "limit. Leave it out."
            )
        boards = map(sum, itertools.combinations(cells, count))
        options = ((bits, (*examples, Image(grid, bits)), ()) for bits in boards)
        return self._answer((examples, grid, count), options, image.bits)

    def _answer(
        self,
        menu: Hashable,
        options: Iterable[tuple[Hashable, Sequence[Image], Sequence[Image]]],
        chosen: Hashable,
        log_size: float | None = None,
    ) -> None:
        if menu not in self._menus:
            places = self._menus[menu] = {}
            self.starts.append(len(self.joints))
            for key, joint, divisor in options:
                places[key] = len(self.joints)
                self.joints.append(self._set(joint))
                self.divisors.append(self._set(divisor) if divisor else NO_SET)
            self.log_sizes.append(log_size or math.log(len(places)))
        self.options.append(self._menus[menu][chosen])

    def _set(self, images: Sequence[Image]) -> int:
        return self.sets.setdefault(
            images if isinstance(images, Images) else Images(images), len(self.sets)
        )


def _digest(choices: Iterable[tuple[str, int]]) -> str:
    """Of one participant's trial ids and choices, in any order."""
    return hashlib.sha256(repr(sorted(choices)).encode()).hexdigest()[:8]


def choice_digests(
    answers: Iterable[tuple[Hashable, tuple[str, int]]],
) -> tuple[set[str], list[str]]:
    """Digests of the trials and of each participant, from participants with their choices."""
    by_person: dict[Hashable, list[tuple[str, int]]] = {}
    for person, choice in answers:
        by_person.setdefault(person, []).append(choice)
    trials = {_digest([(trial, 0)]) for row in by_person.values() for trial, _ in row}
    return trials, [_digest(row) for row in by_person.values()]
