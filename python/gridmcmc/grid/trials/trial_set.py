"""Trials of the 9-way task, and their stored form."""

import hashlib
import html
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, overload

from gridmcmc.errors import InputError, brief, located, notify
from gridmcmc.files.frames import make_frame
from gridmcmc.files.names import stored_text
from gridmcmc.files.records import AsDict, as_data
from gridmcmc.files.storage import (
    PathLike,
    checked_path,
    envelope,
    opened,
    strict_json,
    write_atomically,
)
from gridmcmc.files.text import parse_json, read_text
from gridmcmc.grid.images.image import Images, refuse_hidden
from gridmcmc.grid.images.reading.sources import stored_images
from gridmcmc.options import checked_seed, one_of, whole_number

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_WAYS = 20
MAX_EXAMPLES = 12
ID_DIGITS = 6  # of the digest, at the end of an id
_VERSION = 1


def digest_of(parts: Iterable[object]) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def images_digest(examples: Images, queries: Images) -> str:
    return digest_of([examples.texts(), queries.texts()])


def trial_id(concept: str, number: int, examples: Images, queries: Images) -> str:
    return f"{concept}-{number}-{images_digest(examples, queries)[:ID_DIGITS]}"


@dataclass(frozen=True)
class Flag:
    """A query that may spoil its trial.

    Attributes:
        kind: "duplicate" or "ambiguous".
        query: An index into the trial's queries.
        reason: What is wrong with it, in words.
    """

    kind: str
    query: int
    reason: str


@dataclass(frozen=True, kw_only=True)
class Trial(AsDict):
    """Examples of one concept, and queries of which one shows that concept.

    Attributes:
        id: The concept, the number of its test image, and a digest of all the images in order. So
            an answer cannot be matched by mistake to a trial from another seed or set.
        concept: The name of the examples' concept.
        examples: The images to learn from.
        queries: The images to choose from.
        query_concepts: The name of each query's concept.
        target: The index of the query that shows `concept`, from 0.
        flags: Duplicate and ambiguous queries.
    """

    id: str
    concept: str
    examples: Images
    queries: Images
    query_concepts: tuple[str, ...]
    target: int
    flags: tuple[Flag, ...] = ()

    def __post_init__(self) -> None:
        whole_number("the number of examples", len(self.examples), 1, MAX_EXAMPLES)
        whole_number("the number of queries", len(self.queries), 2, MAX_WAYS)
        if len({image.grid for image in self.examples + self.queries}) > 1:
            raise InputError("the images differ in size. Give all the same size.")
        refuse_hidden(self.examples + self.queries, "a trial")
        whole_number("target", self.target, 0, len(self.queries) - 1)
        if len(self.query_concepts) != len(self.queries):
            raise InputError("the queries and their concepts differ in number. Give one for each.")
        if self.query_concepts[self.target] != self.concept:
            raise InputError(f"the target is not of the concept {brief(self.concept)}.")
        for flag in self.flags:
            one_of("a flag's kind", flag.kind, ["duplicate", "ambiguous"])
            whole_number("a flag's query", flag.query, 0, len(self.queries) - 1)

    @property
    def digest(self) -> str:
        """A hash of all the images in order, as they are now."""
        return images_digest(self.examples, self.queries)

    @property
    def was_edited(self) -> bool:
        """Whether the id ends in the digest of other images. An id of the user's own has none."""
        made = re.search(rf"{re.escape(self.concept)}-\d+-([0-9a-f]{{{ID_DIGITS}}})$", self.id)
        return made is not None and not self.digest.startswith(made[1])

    def to_dict(self) -> dict[str, Any]:
        """The attributes, with images as text."""
        return super().to_dict() | {
            "query_concepts": [*self.query_concepts],
            "flags": as_data([*self.flags]),
        }

    def _repr_html_(self) -> str:
        return (
            f"{html.escape(self.id)} (target: index {self.target})<br>"
            f"{self.examples._repr_html_()} &emsp;→&emsp; {self.queries._repr_html_()}"
        )


@dataclass(frozen=True, repr=False)
class TrialSet(Sequence[Trial]):
    """A sequence of trials. Slice it, or give some of its trials to `TrialSet`, for a smaller one.

    Attributes:
        trials: Each is a `Trial`.
        seed: The one that they were built with.
        source: Where the stimuli come from; figures print it.

    Example:
        >>> trials = gridmcmc.build_trials(infer_concepts=False)[:2]
        >>> trials.save("trials.json")
        >>> gridmcmc.TrialSet.load("trials.json") == trials, len(trials.to_frame())
        (True, 18)
    """

    trials: tuple[Trial, ...]
    seed: int = 0
    source: str = ""

    def __post_init__(self) -> None:
        is_list = isinstance(self.trials, list | tuple | TrialSet)
        trials = tuple(self.trials) if is_list else (self.trials,)
        if strays := [trial for trial in trials if not isinstance(trial, Trial)]:
            raise InputError(
                f"{brief(strays[0])} is not a trial. Give a list of trials, or use TrialSet.load."
            )
        object.__setattr__(self, "trials", trials)
        object.__setattr__(self, "seed", checked_seed(self.seed))
        stored_text(self.source)
        for name, count in Counter(trial.id for trial in self.trials).items():
            if count > 1:
                raise InputError(f"{count} trials have the id {brief(name)}. Keep one.")

    @overload
    def __getitem__(self, index: int) -> Trial: ...

    @overload
    def __getitem__(self, index: slice) -> "TrialSet": ...

    def __getitem__(self, index: int | slice) -> "Trial | TrialSet":
        if isinstance(index, slice):
            return TrialSet(self.trials[index], self.seed, self.source)
        return self.trials[index]

    def __len__(self) -> int:
        return len(self.trials)

    def to_dict(self) -> dict[str, Any]:
        """What `save` writes, less the format and its version."""
        return {"seed": self.seed, "source": self.source, "trials": [t.to_dict() for t in self]}

    def to_frame(self) -> "DataFrame":
        """A row for each query of each trial. `choice` is the query's index, as in responses."""
        header = ["trial_id", "concept", "examples", "choice", "image", "query_concept"]
        rows = [
            (
                *(trial.id, trial.concept, " ".join(trial.examples.texts()), index, str(query)),
                *(trial.query_concepts[index], index == trial.target),
                next((flag.kind for flag in trial.flags if flag.query == index), None),
            )
            for trial in self
            for index, query in enumerate(trial.queries)
        ]
        return make_frame([*header, "is_target", "flag"], rows)

    def save(self, path: PathLike) -> None:
        """Write a versioned JSON file that `TrialSet.load` reads back whole."""
        document = {**envelope("trial-set", _VERSION), **self.to_dict()}
        write_atomically(path, strict_json(document, indent=1) + "\n")

    @classmethod
    def load(cls, path: PathLike) -> "TrialSet":
        """Read a file from `save`, or from `gridmcmc trials --out`."""
        with (
            located(checked_path(path)),
            opened(parse_json(read_text(path)), "trial-set", _VERSION) as stored,
        ):
            trials = []
            for number, trial in enumerate(stored["trials"], 1):
                with located(f"trial {number}"):
                    trials.append(_stored_trial(trial))
            loaded = cls(tuple(trials), stored["seed"], stored["source"])
        if edited := [trial for trial in loaded if trial.was_edited]:
            notify(
                f"{path}: the images of {len(edited)} trial(s) no longer match the digest in their "
                f"id, so answers given before the edit would pass for answers to the new images. "
                f"The first is {brief(edited[0].id)}; end its id in {edited[0].digest[:ID_DIGITS]} "
                "to keep the two apart."
            )
        return loaded

    def __repr__(self) -> str:
        flagged = sum(bool(trial.flags) for trial in self)
        return f"<TrialSet of {len(self)} trials, {flagged} flagged>"

    def _repr_html_(self) -> str:
        return "".join(f"<p>{trial._repr_html_()}</p>" for trial in self)


def _stored_trial(stored: dict[str, Any]) -> Trial:
    return Trial(
        id=stored_text(stored["id"]),
        concept=stored_text(stored["concept"]),
        examples=stored_images(stored["examples"]),
        queries=stored_images(stored["queries"]),
        query_concepts=tuple(map(stored_text, stored["query_concepts"])),
        target=stored["target"],
        flags=tuple(Flag(f["kind"], f["query"], stored_text(f["reason"])) for f in stored["flags"]),
    )
