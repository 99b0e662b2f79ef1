"""Reading stimuli from JSON, a table or a dictionary."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gridmcmc.errors import InputError, brief, located
from gridmcmc.files.columns import CONCEPT, LABEL, NO_STANDINGS, ROLE
from gridmcmc.files.damage import DigitRuns
from gridmcmc.files.declared import read_declared
from gridmcmc.files.formats import text_or_workbook
from gridmcmc.files.frames import TableSource, is_frame, source_name
from gridmcmc.files.names import plain_name
from gridmcmc.files.schema import Schema
from gridmcmc.files.storage import checked_path, opened
from gridmcmc.files.text import parse_json, read_bytes
from gridmcmc.grid.images.image import MAX_SIDE, Image, Images, refuse_hidden
from gridmcmc.grid.images.reading.columns import IMAGE, NO_NON_MEMBERS
from gridmcmc.grid.images.reading.sources import read_images, stored_images
from gridmcmc.grid.images.reading.text import RETYPE, parse_images
from gridmcmc.grid.trials.trial_set import MAX_EXAMPLES
from gridmcmc.options import one_of

VERSION = 1
MAX_CONCEPTS = 1000
_MAX_FILE_BYTES = 16 * 2**20
_LEARNED_BY_DEFAULT = 3
_ROLES = ("learn", "test")
_LEARNING = {"example": "learn", "train": "learn", "training": "learn", "query": "test"}
_JSON_START = re.compile(rb"[\s\0\xef\xbb\xbf\xfe\xff]*[\[{]")  # in any encoding

# A concept's name, one of its images, and that image's role or "".
_Entry = tuple[str, Image, str]


@dataclass(frozen=True)
class StimulusConcept:
    """One concept of a set of `Stimuli`.

    Attributes:
        name: The concept's name.
        learn: The images that are shown as examples.
        test: The images that serve as queries.
        program: The program that drew the images, if there is one.
    """

    name: str
    learn: Images
    test: Images
    program: str | None = None

    def __post_init__(self) -> None:
        for role, images in zip(_ROLES, (self.learn, self.test), strict=True):
            if not 1 <= len(images) <= MAX_EXAMPLES:
                raise InputError(
                    f"concept {brief(self.name)} has {len(images)} images to {role}, but needs 1 "
                    f"to {MAX_EXAMPLES}. Check how its name is spelled, and its roles: "
                    f"without roles, the first {_LEARNED_BY_DEFAULT} images are to learn from."
                )
            with located(f"concept {brief(self.name)}"):
                refuse_hidden(images, "a set of stimuli")

    @property
    def images(self) -> Images:
        """Those to learn from, then those to test."""
        return Images(self.learn + self.test)


def read_stimuli(table: TableSource) -> tuple[tuple[StimulusConcept, ...], str]:
    """The concepts in a file or a DataFrame, and a line on their source."""
    if is_frame(table):
        return _from_table(table), ""
    path = checked_path(table)
    source = plain_name(f"Stimuli from {path.name}.")
    with located(path):
        content = read_bytes(path, _MAX_FILE_BYTES)
        if path.suffix.lower() == ".json" or _JSON_START.match(content):
            text = text_or_workbook(content)
            document = parse_json(text if isinstance(text, str) else "")
            if isinstance(document, dict) and isinstance(document.get("format"), str):
                return _from_stored(document)
            return _grouped(_json_entries(document)), source
    return _from_table(path), source


def named_concepts(named: Mapping[Any, Any]) -> tuple[StimulusConcept, ...]:
    """From each concept's images, in any form that `read_images` takes, or those by role."""
    entries = []
    for name, value in named.items():
        with located(f"concept {brief(name)}"):
            for role, images in (value if isinstance(value, Mapping) else {"": value}).items():
                entries += [(_name(name), image, _role(role)) for image in read_images(images)]
    return _grouped(entries)


def _from_table(table: TableSource) -> tuple[StimulusConcept, ...]:
    path, entries = source_name(table), []
    refused = NO_NON_MEMBERS | {LABEL: NO_STANDINGS[LABEL]}
    schema = Schema([CONCEPT, IMAGE], [_ROLE], refused, has_flag=False)
    rows = read_declared(table, [schema])[0].rows
    if len(rows) > 2 * MAX_EXAMPLES * MAX_CONCEPTS:
        raise InputError(
            f"{path} has {len(rows):,} rows, but a set has at most {MAX_CONCEPTS:,} concepts of "
            f"{2 * MAX_EXAMPLES} images. Give fewer."
        )
    digit_runs = DigitRuns((row.text(IMAGE) for row in rows), RETYPE)
    for row in rows:
        with row.at(CONCEPT):
            name = _name(row.text(CONCEPT))
        with row.at(IMAGE):
            digit_runs.check(row.text(IMAGE))
            image = _image(row.text(IMAGE))
        entries.append((name, image, row[_ROLE]))
    with located(path):
        return _grouped(entries)


def _from_stored(document: Any) -> tuple[tuple[StimulusConcept, ...], str]:
    with opened(document, "stimuli", VERSION) as stored:
        concepts = tuple(
            StimulusConcept(
                _name(concept["name"]),
                stored_images(concept["learn"]),
                stored_images(concept["test"]),
                None if concept.get("program") is None else plain_name(concept["program"]),
            )
            for concept in stored["concepts"]
        )
        return concepts, plain_name(stored.get("source", ""))


def _json_entries(document: Any) -> Iterable[_Entry]:
    if isinstance(document, list):
        for number, record in enumerate(document, 1):
            with located(f"item {number}"):
                fields = _fields(record)
                if not {"concept", "image"} <= fields.keys():
                    raise InputError('it must be an object with the keys "concept" and "image".')
                role = _role(fields.get("role"))
                yield _name(fields["concept"]), _image(fields["image"]), role
        return
    if not isinstance(document, dict):
        raise InputError("this is neither an object nor a list. Give each concept its images.")
    for name, value in document.items():
        with located(f"concept {brief(name)}"):
            by_role = _fields(value) if isinstance(value, dict) else {"": value}
            for role, images in by_role.items():
                if not isinstance(images, list) or not images:
                    raise InputError(
                        f"{brief(images)} is not a list of images. Give a list, or an object with "
                        'lists under "learn" and "test".'
                    )
                for number, image in enumerate(images, 1):
                    with located(f"{role} image {number}".strip()):
                        yield _name(name), _image(image), _role(role)


def _fields(record: Any) -> dict[str, Any]:
    if not isinstance(record, dict):
        return {}
    fields = {key.strip().lower(): value for key, value in record.items()}
    if len(fields) < len(record):
        raise InputError("two keys differ only in case or spacing. Remove one.")
    return fields


def _name(value: object) -> str:
    is_name = isinstance(value, str | int | np.integer) and not isinstance(value, bool)
    if not is_name or not str(value).strip():
        raise InputError(f"the concept's name is {brief(value)}. Name the concept of every image.")
    return plain_name(str(value))


def _role(value: object) -> str:
    value = value.strip() if isinstance(value, str) else value
    return "" if value in (None, "") else one_of("role", value, _ROLES)


_ROLE = replace(ROLE, names="role", parse=lambda text: _role(_LEARNING.get(text.lower(), text)))


def _image(value: object) -> Image:
    rows = [r if isinstance(r, list) else [r] for r in value] if isinstance(value, list) else []
    kinds = {type(cell) for row in rows for cell in row}
    images: Sequence[Image] = ()
    if isinstance(value, str):
        images = parse_images(value)
    elif kinds == {str}:  # read_images could take these for the names of files
        images = parse_images("/".join(map("".join, rows)))
    elif isinstance(value, list) and kinds and kinds <= {int, float, bool, type(None)}:
        sides = len(rows), len(rows[0])  # it is one image, even if its rows could be flat ones
        images = read_images(
            value, grid=sides if 2 <= min(sides) <= max(sides) <= MAX_SIDE else None
        )
    if len(images) != 1:
        raise InputError(f"{brief(value)} is not one image. Write one, such as 010/111/010.")
    return images[0]


def _grouped(entries: Iterable[_Entry]) -> tuple[StimulusConcept, ...]:
    groups: dict[str, dict[str, list[Image]]] = {}
    for name, image, role in entries:
        groups.setdefault(name, {"": [], "learn": [], "test": []})[role].append(image)
    concepts = []
    for name, images in groups.items():
        if images[""] and (images["learn"] or images["test"]):
            raise InputError(
                f"concept {brief(name)} has images with a role and images without. "
                "Give each of them the role learn or test."
            )
        learn = images["learn"] or images[""][:_LEARNED_BY_DEFAULT]
        test = images["test"] or images[""][_LEARNED_BY_DEFAULT:]
        concepts.append(StimulusConcept(name, Images(learn), Images(test)))
    return tuple(concepts)
