"""A set of concepts, each with images to learn from and images to test."""

import html
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from gridmcmc.errors import InputError, brief, located, suggest
from gridmcmc.files.frames import TableSource, is_frame, make_frame, source_name
from gridmcmc.files.names import stored_text
from gridmcmc.files.storage import PathLike, envelope, strict_json, write_atomically
from gridmcmc.grid.images.image import abridged
from gridmcmc.grid.trials.stimuli_file import (
    MAX_CONCEPTS,
    VERSION,
    StimulusConcept,
    named_concepts,
    read_stimuli,
)

if TYPE_CHECKING:
    from pandas import DataFrame

Concepts: TypeAlias = "Mapping[str, Any] | DataFrame | Iterable[StimulusConcept]"
StimuliSource: TypeAlias = "Stimuli | Mapping[str, Any] | TableSource | None"


@dataclass(frozen=True, repr=False, init=False)
class Stimuli:
    """A set of concepts. Iterating gives each `StimulusConcept`, and `stimuli["name"]` one.

    Args:
        concepts: A dictionary from each concept's name to its images, in any form that
            `read_images` takes. The first three are to learn from and the others to test, unless
            they are given as {"learn": ..., "test": ...}. It may also be a DataFrame as for
            `load`, or a list of another set's concepts.
        source: Where the set comes from. Figures print it.

    Attributes:
        concepts: The concepts, in order.
        source: As given.

    Example:
        >>> dot = {"learn": ["10/00", "01/00"], "test": "00/01"}
        >>> stimuli = gridmcmc.Stimuli({"dot": dot, "bar": "11/00 00/11 10/10 01/01"})
        >>> stimuli["bar"].test.texts(), stimuli.to_frame().shape
        (['.#/.#'], (7, 3))
    """

    concepts: tuple[StimulusConcept, ...]
    source: str = ""

    def __init__(self, concepts: "Concepts", source: str = "") -> None:
        object.__setattr__(self, "source", source)
        if isinstance(concepts, Mapping):
            concepts = named_concepts(concepts)
        elif is_frame(concepts):
            concepts = read_stimuli(concepts)[0]
        given: Any = concepts
        concepts = tuple(given) if isinstance(given, list | tuple | Stimuli) else (given,)
        if strays := [entry for entry in concepts if not isinstance(entry, StimulusConcept)]:
            raise InputError(
                f"{brief(strays[0])} is not a concept of a set. Give a dictionary from names to "
                "images, or read a file with Stimuli.load."
            )
        object.__setattr__(self, "concepts", concepts)
        stored_text(self.source)
        if not 1 <= len(self.concepts) <= MAX_CONCEPTS:
            raise InputError(f"there are {len(self):,} concepts. Give 1 to {MAX_CONCEPTS:,}.")
        for name, count in Counter(concept.name for concept in self).items():
            if count > 1:
                raise InputError(f"{count} concepts are named {brief(name)}. Rename all but one.")
        grid = self.concepts[0].learn[0].grid
        for concept in self:
            for image in concept.images:
                if image.grid != grid:
                    raise InputError(
                        f"concept {brief(concept.name)}: the image {abridged(image)} is "
                        f"{image.grid}, but the first of the set is {grid}. Give all the same size."
                    )

    @classmethod
    def builtin(cls) -> "Stimuli":
        """The built-in set. The paper's stimuli are not public, so these are the project's own.

        Returns:
            Twenty model-designed concepts.
        """
        return cls.load(Path(__file__).with_name("stimuli.json"))

    @classmethod
    def load(cls, path: TableSource) -> "Stimuli":
        """Read a set of stimuli.

        Args:
            path: A JSON file, or a table or DataFrame with the columns concept, image and
                optionally role.

        Returns:
            The stimuli.
        """
        concepts, source = read_stimuli(path)
        with located(source_name(path)):
            return cls(concepts, source)

    def to_frame(self) -> "DataFrame":
        """A pandas DataFrame with a row for each image: its `concept`, `role` and `image`."""
        rows = (
            [concept.name, role, text]
            for concept in self
            for role, images in (("learn", concept.learn), ("test", concept.test))
            for text in images.texts()
        )
        return make_frame(["concept", "role", "image"], rows)

    def save(self, path: PathLike) -> None:
        """Write a versioned JSON file that `Stimuli.load` reads back.

        Args:
            path: The file to write.
        """
        concepts = [
            {"name": c.name, "program": c.program, "learn": c.learn.texts(), "test": c.test.texts()}
            for c in self
        ]
        document = {**envelope("stimuli", VERSION), "source": self.source, "concepts": concepts}
        write_atomically(path, strict_json(document, indent=1) + "\n")

    def __len__(self) -> int:
        return len(self.concepts)

    def __iter__(self) -> Iterator[StimulusConcept]:
        return iter(self.concepts)

    def __getitem__(self, name: str) -> StimulusConcept:
        for concept in self:
            if isinstance(name, str) and concept.name == name:
                return concept
        names = [concept.name for concept in self]
        raise InputError(f"there is no concept {brief(name)}. {suggest(brief(name), names)}")

    def __repr__(self) -> str:
        return f"<Stimuli of {len(self)} concepts>"

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><th>{html.escape(c.name)}</th><td>{c.learn._repr_html_()}</td>"
            f"<td>{c.test._repr_html_()}</td></tr>"
            for c in self
        )
        return f"<table><tr><th></th><th>Learn</th><th>Test</th></tr>{rows}</table>"


def as_stimuli(stimuli: StimuliSource) -> Stimuli:
    """None stands for the built-in set."""
    if stimuli is None:
        return Stimuli.builtin()
    if isinstance(stimuli, Mapping):
        return Stimuli(stimuli)
    return stimuli if isinstance(stimuli, Stimuli) else Stimuli.load(stimuli)


def check_not_stimuli(out: PathLike, stimuli: StimuliSource) -> None:
    if isinstance(stimuli, str | os.PathLike) and os.path.realpath(out) == os.path.realpath(
        stimuli
    ):
        raise InputError(f"{out} holds the stimuli, and would be replaced. Choose another --out.")
