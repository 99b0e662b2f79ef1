"""Tables of drawings, completions and choices, whose columns tell their kind."""

from collections.abc import Callable
from functools import cache
from typing import Any

from gridmcmc.errors import InputError, brief, located, suggest
from gridmcmc.files.damage import DigitRuns
from gridmcmc.files.frames import is_frame
from gridmcmc.files.sheets import column_name
from gridmcmc.files.table import Row, Table, read_table
from gridmcmc.files.text import parse_json
from gridmcmc.grid.fitting.observations import CHOICES, COMPLETIONS, DRAWINGS, Observations
from gridmcmc.grid.images.image import Grid, Image, Images
from gridmcmc.grid.images.reading.text import RETYPE, parse_images
from gridmcmc.grid.models.hidden_cells import single_cells
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.stats.answers import in_order

_OF_CHOICES = {"trial_id", "choice"}
_OF_CHAINS = {"network_id", "degree", "definition"}  # as Kumar et al. published theirs
_USUAL_GROUPS = ("chain", "participant")
_INK_WORDS = {
    "1": True,
    "1.0": True,
    "#": True,
    "true": True,
    "0": False,
    "0.0": False,
    ".": False,
    "false": False,
}


def read_observations(
    source: Any,
    *,
    trials: TrialSet | None,
    by: str | None,
    given_cells: bool,
    by_ratio: bool,
    leave_out_every: int | None,
) -> tuple[Observations, str]:
    """The answers, and the column whose values are held out."""
    table = read_table(
        source.to_frame() if hasattr(source, "answers") and not is_frame(source) else source,
        is_header=lambda names: (
            "image" in names or any(c <= {*names} for c in (_OF_CHOICES, _OF_CHAINS))
        ),
        expected="the column image, or trial_id and choice",
    )
    if set(table.header) >= _OF_CHAINS and "image" not in table.header:
        table = _from_chains(table)
    task = _task(table)
    with located(table.path):
        if (task == CHOICES) != (trials is not None):
            raise InputError(
                f"this is a table of {task}. --trials goes with choices, and only with them."
            )
        if given_cells and task != DRAWINGS:
            raise InputError(f"this is a table of {task}. --given-cells is for drawings.")
        column = _group_column(table, by)
    found = Observations(task, is_normalised=task != DRAWINGS or given_cells)
    add = _choice_reader(found, trials, by_ratio) if trials else _image_reader(found, table)
    groups = [_group_of(row, column) for row in table.rows]
    left_out = set(
        in_order(groups)[leave_out_every - 1 :: leave_out_every] if leave_out_every else ()
    )
    items: dict[object, int] = {}
    for row, group in zip(table.rows, groups, strict=True):
        if group not in left_out:
            add(row)
            added = len(found.options) - len(found.groups)
            found.groups += [group] * added
            item = items.setdefault(found.choices[-1][0] if trials else row.number, len(items))
            found.items += [item] * added
            for kind, names in found.labels.items():
                names += [row.get(kind)] * added
            found.simulated |= row.get("simulated").lower() in ("true", "1", "yes")
    return found, column or "row"


def _task(table: Table) -> str:
    if "image" not in table.header:
        return CHOICES
    has_answers = {"answer", "response"} & set(table.header)
    return COMPLETIONS if has_answers else DRAWINGS


def _group_column(table: Table, by: str | None) -> str | None:
    if by is None:
        return next((name for name in _USUAL_GROUPS if name in table.header), None)
    name = column_name(by) if isinstance(by, str) else ""
    if not name or name not in table.header:
        raise InputError(f"there is no column {brief(by)}. {suggest(name, table.header)}")
    return name


def _group_of(row: Row, column: str | None) -> str:
    if column is None:
        return str(row.number)
    with row.at(column):
        if not row[column]:
            raise InputError("this cell is empty. Fill it in, or hold out by another column.")
    return row[column]


def _choice_reader(found: Observations, trials: TrialSet, by_ratio: bool) -> Callable[[Row], None]:
    by_id = {trial.id: trial for trial in trials}

    def add(row: Row) -> None:
        with row.at("trial_id"):
            trial = by_id.get(row["trial_id"]) or by_id.get(row["trial_id"].removeprefix("'"))
            if trial is None:
                raise InputError("no trial has this id. Give the trials that people saw.")
        with row.at("choice"):
            choice = row["choice"].removesuffix(".0")
            if choice not in map(str, range(len(trial.queries))):
                raise InputError(
                    f"{brief(row['choice'])} is no query's index. Count them from 0 to "
                    f"{len(trial.queries) - 1}, as `gridmcmc responses` does."
                )
        found.add_choice(trial.examples, trial.queries, int(choice), by_ratio)
        found.choices.append((trial.id, int(choice)))

    return add


def _image_reader(found: Observations, table: Table) -> Callable[[Row], None]:
    damage = DigitRuns((row["image"] for row in table.rows), RETYPE)
    parse = cache(lambda text: Images(parse_images(text)))
    answer_column = next((name for name in ("answer", "response") if name in table.header), "")

    def one(text: str, grid: Grid | None = None) -> Image:
        images: Images = parse(text)
        if len(images) != 1 or images[0].grid != (grid or images[0].grid):
            raise InputError(f"{brief(text)} should be one image{f' of {grid}' * bool(grid)}.")
        return images[0]

    def add(row: Row) -> None:
        with row.at("image"):
            damage.check(row["image"])
            image = one(row["image"])
            if bool(image.hidden) != (found.task == COMPLETIONS):
                raise InputError(
                    "a drawing has no hidden cell, and a completion has some and a column "
                    f"`answer`. This table is of {found.task}; mend the image or the columns."
                )
        with row.at("examples"):
            examples = parse(row["examples"]) if row.get("examples") else Images()
            if any(example.grid != image.grid for example in examples):
                raise InputError(f"the examples are not all {image.grid}, as the image is.")
        if found.task == DRAWINGS:
            with row.at("image"):
                return found.add_drawing(examples, image)
        with row.at(answer_column):
            ink = answered_ink(row[answer_column], image)
        for cell in single_cells(image.hidden):
            found.add_completion(examples, image, cell, bool(ink & cell))
        return None

    def answered_ink(text: str, image: Image) -> int:
        if image.hidden.bit_count() == 1 and "/" not in text:
            if text.lower() not in _INK_WORDS:
                raise InputError(f"the answer is {brief(text)}. Write 1 for ink or 0 for blank.")
            return image.hidden * _INK_WORDS[text.lower()]
        whole = one(text, image.grid)
        if whole.hidden or whole.bits & ~image.hidden != image.bits:
            raise InputError("the answer should be the image, with only its ? filled in.")
        return whole.bits

    return add


def _from_chains(table: Table) -> Table:
    """Each board has one active cell, and the answer is that cell in the chain's next board."""
    boards: dict[tuple[str, int], tuple[Row, list[int], int]] = {}
    for row in table.rows:
        with row.at("definition"):
            try:
                definition = parse_json(row["definition"])
                cells, active = [*map(int, definition["vector"])], int(definition["active_index"])
                key = row["network_id"], int(float(row["degree"]))
            except (LookupError, TypeError, ValueError):
                raise InputError("this should be JSON with vector and active_index.") from None
            if len(cells) != 16 or set(cells) - {0, 1} or active not in range(16) or key in boards:
                raise InputError("this should be the chain's only 4x4 board at this step.")
        boards[key] = row, cells, active
    rows = []
    for (chain, step), (row, cells, active) in boards.items():
        if (chain, step + 1) in boards:
            marks = "".join("?" if at == active else ".#"[x] for at, x in enumerate(cells))
            answer = boards[chain, step + 1][1][active]
            text = "/".join(marks[start : start + 4] for start in range(0, 16, 4))
            rows.append(Row(table, row.number, [chain, str(step), text, str(answer)]))
    if not rows:
        raise InputError(f"{table.path}: no chain has two steps in a row, so there is no answer.")
    return table.changed(["chain", "step", "image", "response"], rows)
