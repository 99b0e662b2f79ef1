"""Reading drawings and completions into the plain tables that `fit` takes."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gridmcmc.errors import InputError
from gridmcmc.files.cells import named
from gridmcmc.files.columns import CONCEPT, CONDITION, NO_STANDINGS, Column
from gridmcmc.files.names import escaped
from gridmcmc.files.naming import ColumnNames
from gridmcmc.files.schema import Schema
from gridmcmc.grid.images.image import Image, Images
from gridmcmc.grid.images.reading.columns import EXAMPLES, IMAGE, NO_NON_MEMBERS, one_image
from gridmcmc.options import Progress, no_progress
from gridmcmc.study.readers.account import Account
from gridmcmc.study.readers.files import Source, files_in
from gridmcmc.study.readers.layout import ConditionNames, Entry, Layout, Task
from gridmcmc.study.readers.participants import Exclusions, read_participants

_ITEM = Column("item", "item", str)
_ANSWER = replace(IMAGE, role="answer", names="answer response")
_DRAWN = replace(IMAGE, names="image drawing", content="answers")
_SHARED = (CONDITION, CONCEPT, EXAMPLES)
_SCHEMAS = {
    "draw": Schema(
        [replace(_ITEM, names=f"item {EXAMPLES.names}", stems=EXAMPLES.stems), _DRAWN],
        _SHARED,
        NO_NON_MEMBERS | NO_STANDINGS,
    ),
    "complete": Schema(
        [replace(_ITEM, names="item image"), _ANSWER], [*_SHARED, IMAGE], NO_NON_MEMBERS
    ),
}
_EXPECTED = {"draw": "the columns examples and image", "complete": "the columns image and answer"}
_MARK = re.compile(rb'"task": ?"grid-(draw|complete)"')

DRAWING_TASKS = tuple(_SCHEMAS)


def drawing_task_in(paths: Sequence[Path]) -> str | None:
    """The task that the experiment's own results name, if it is "draw" or "complete"."""
    # A pipe can be read only once.
    if stored := [path for path in paths if os.path.isfile(path) or os.path.isdir(path)]:  # noqa: PTH112, PTH113
        for file in files_in(stored, no_progress):
            if isinstance(file.content, bytes) and (marked := _MARK.search(file.content)):
                return marked[1].decode()
    return None


def read_drawings(
    source: Source,
    task: str,
    columns: ColumnNames,
    condition: str | None,
    exclusions: Exclusions,
    progress: Progress | None,
) -> tuple[list[str], list[list[object]], Account]:
    """The header, a row for each answer, and the account. `task` is "draw" or "complete"."""
    conditions = ConditionNames(condition)

    def parse(entry: Entry) -> tuple[tuple[str, ...], str]:
        examples, given, answer = _images_in(entry, task)
        labels = conditions.of(entry.row), entry.question, named(entry.row[CONCEPT])
        return (*map(escaped, labels), " ".join(examples.texts()), *given.texts()), str(answer)

    words = Task(f"grid-{task}", _SCHEMAS[task], lambda _: "", lambda _: False, _EXPECTED[task])
    layout = Layout.of(words, columns)
    people, account = read_participants(source, layout, parse, exclusions, progress)
    images = ["image"] if task == "draw" else ["image", "answer"]
    rows: list[list[object]] = [
        [participant, *question, answer]
        for participant, person in enumerate(people)
        for question, answer in person.items()
    ]
    return ["participant", "condition", "item", "concept", "examples", *images], rows, account


def _images_in(entry: Entry, task: str) -> tuple[Images, Images, Image]:
    """The examples, the image that was to be completed (if any), and the answer."""
    examples = entry.row[_EXAMPLES]
    with entry.row.at(entry.answer_column):
        answer = one_image(_parsed(entry.answer))
        if answer.hidden:
            raise InputError("the answer still has hidden cells. Fill them in, or empty the cell.")
        if any(example.grid != answer.grid for example in examples):
            raise InputError("the answer and the examples differ in size. Correct one of them.")
    if task == "draw":
        return examples, Images(), answer
    with entry.row.at(IMAGE):
        given = one_image(_parsed(entry.row.text(IMAGE)))
        if not given.hidden:
            raise InputError("the image has no hidden cell. Write ? for each cell that was hidden.")
        if given.grid != answer.grid or given.bits != answer.bits & ~given.hidden:
            raise InputError(
                "the answer differs from the image in cells that were seen. Correct it."
            )
    return examples, Images([given]), answer


def _parsed(text: str) -> Images:
    """The message leaves the cell's text out, since a wrong column may hold an identifier."""
    try:
        return IMAGE.parse(text)
    except InputError:
        raise InputError(
            "this is not an image such as ##./.#., or a spreadsheet has changed it. Correct it, or "
            "name the right column by --column."
        ) from None


_EXAMPLES = replace(EXAMPLES, parse=_parsed)
