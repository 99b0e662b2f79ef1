"""A set of concepts, each with images to learn from and images to test."""

import html
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from gridmcmc.errors import InputError, brief, located, suggest
from gridmcmc.files.names import stored_text
from gridmcmc.files.storage import PathLike, envelope, strict_json, write_atomically
from gridmcmc.grid.trials.stimuli_file import MAX_CONCEPTS, VERSION, StimulusConcept, read_stimuli


@dataclass(frozen=True, repr=False)
class Stimuli:
    """Iterating gives the concepts, and `stimuli["name"]` one of them.

    Begin with `builtin` or `load`. Give a list of a set's concepts to `Stimuli` for a smaller one.

    Attributes:
        concepts: Each has a `name`, and images in `learn` and `test`.
        source: Where the set comes from; figures print it.
    """

    concepts: tuple[StimulusConcept, ...]
    source: str = ""

    def __post_init__(self) -> None:
        is_list = isinstance(self.concepts, list | tuple | Stimuli)
        concepts = tuple(self.concepts) if is_list else (self.concepts,)
        if strays := [entry for entry in concepts if not isinstance(entry, StimulusConcept)]:
            raise InputError(
                f"{brief(strays[0])} is not a concept of a set. Read your own with Stimuli.load."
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
                        f"concept {brief(concept.name)}: the image {image} is {image.grid}, but "
                        f"the first of the set is {grid}. Give all the same size."
                    )

    @classmethod
    def builtin(cls) -> "Stimuli":
        """This project's own 20 model-designed concepts. The paper's are not public."""
        return cls.load(Path(__file__).with_name("stimuli.json"))

    @classmethod
    def load(cls, path: PathLike) -> "Stimuli":
        """From JSON, or from a table with the columns concept, image and optionally role."""
        concepts, source = read_stimuli(path)
        with located(path):
            return cls(concepts, source)

    def save(self, path: PathLike) -> None:
        """Write a versioned JSON file that `Stimuli.load` reads back."""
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


def as_stimuli(stimuli: Stimuli | PathLike | None) -> Stimuli:
    """None stands for the built-in set."""
    if stimuli is None:
        return Stimuli.builtin()
    return stimuli if isinstance(stimuli, Stimuli) else Stimuli.load(stimuli)


def check_not_stimuli(out: PathLike, stimuli: Stimuli | PathLike | None) -> None:
    if isinstance(stimuli, str | os.PathLike) and os.path.realpath(out) == os.path.realpath(
        stimuli
    ):
        raise InputError(f"{out} holds the stimuli, and would be replaced. Choose another --out.")
