"""The columns of images in tables, and which rows of a table are examples."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from gridmcmc.errors import InputError, brief, notify
from gridmcmc.files.columns import (
    CONCEPT,
    COUNT,
    EXAMPLE,
    LABEL,
    NO_STANDINGS,
    NON_MEMBER,
    NON_MEMBERS,
    ROLE,
    AnyColumn,
    Column,
    are_labels,
)
from gridmcmc.files.naming import IGNORE, flag
from gridmcmc.files.schema import Schema
from gridmcmc.files.table import Row
from gridmcmc.grid.images.image import Image, Images
from gridmcmc.grid.images.reading.block import Blocks
from gridmcmc.grid.images.reading.text import parse_images


def _images(text: str) -> Images:
    images = Images(parse_images(text, blocks := Blocks()))
    if (doubt := blocks.doubt(len(images))) and doubt.size != doubt.shape:
        notify(
            f"In a table's cell, {doubt.shape.rows} rows of {doubt.shape.columns} cells are read "
            f"as images of {doubt.size}. If they are one image, join its rows with /."
        )
    return images


def _are_images(texts: Sequence[str]) -> bool:
    """Whether most of the first cells are."""
    found = 0
    for text in texts[:20]:
        with suppress(InputError):
            found += len(text) > 4 and bool(parse_images(text))
    return 2 * found > len(texts[:20])


IMAGE = Column("image", "image images", _images, holds=_are_images, is_exclusive=True)
EXAMPLES = replace(IMAGE, role="examples", names="examples example", stems="example examples ex")
# One column of a problem's images, whichever of those it is called.
SHOWN = replace(
    EXAMPLES, names=f"{EXAMPLES.names} {IMAGE.names}", stems=f"{EXAMPLES.stems} {IMAGE.names}"
)
QUERIES = replace(IMAGE, role="queries", names="queries query", stems="query queries")

_NON_MEMBERS = replace(NON_MEMBERS, holds=lambda texts: _are_images(texts) or are_labels(texts))
REFUSED = replace(IMAGE, role=NON_MEMBERS.role, names=NON_MEMBERS.names, stems=NON_MEMBERS.stems)

NO_COUNTS: dict[AnyColumn, str] = {COUNT: "holds counts. Repeat an image's row instead."}
NO_NON_MEMBERS: dict[AnyColumn, str] = {
    _NON_MEMBERS: "holds non-members, which cannot be used here."
}
PROMPTS = Schema([IMAGE], [EXAMPLES, CONCEPT], NO_NON_MEMBERS | NO_STANDINGS)


def one_image(images: Images) -> Image:
    if len(images) != 1:
        raise InputError(f"the cell holds {len(images)} images. Give one, such as ##./.#..")
    return images[0]


def shown_in(row: Row, column: Column[Images] = IMAGE) -> tuple[Image, Images]:
    """The row's one image, and its examples."""
    images, examples = row[column], row[EXAMPLES]
    with row.at(column):
        image = one_image(images)
    with row.at(EXAMPLES):
        if any(example.grid != image.grid for example in examples):
            raise InputError(f"the examples are not all {image.grid}, as the image is.")
    return image, examples


def standing(row: Row) -> str:
    """Example, non-member or query, by the row's role and label."""
    found = (row[column] for column in (ROLE, LABEL) if row.table.has(column))
    return next((kind for kind in found if kind != EXAMPLE), EXAMPLE)


def notice_of_other_rows(source: object, rows: Sequence[Row], advice: str = "") -> None:
    """For rows that were left out of the examples. `advice` is about non-members."""
    if rows:
        table, kinds = rows[0].table, dict.fromkeys(map(standing, rows))
        column = ROLE if table.has(ROLE) and rows[0][ROLE] != EXAMPLE else LABEL
        notify(
            f"{source}: the column {brief(table.heading(column))} marks {len(rows):,} row(s) as "
            f"{' or '.join(kinds)}, the first being row {rows[0].number}. They were left out "
            f"of the examples. {advice * (NON_MEMBER in kinds)}To take them as examples, give "
            f"{flag(IGNORE, table.heading(column))}."
        )
