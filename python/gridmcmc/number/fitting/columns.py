"""The columns and checks that all tables of answers share."""

from collections.abc import Iterable

from gridmcmc.errors import InputError, brief
from gridmcmc.files.table import Row, Table
from gridmcmc.number.fitting.responses import MAX_FIT_EXAMPLES, MAX_FIT_SETS, Examples, Who
from gridmcmc.stats.answers import CONDITION

SET_NAMES = ("set", "examples", "prompt")
VALUE_NAMES = ("response", "rating", "answer")
GROUP_NAMES = ("room", "group", "fold")
_PARTICIPANT_NAMES = (
    "participant",
    "participant_id",
    "participant id",
    "subject",
    "subject_id",
    "id",
)


def column_among(table: Table, names: Iterable[str]) -> str:
    """The one of these columns that the table has, or ""."""
    found = [name for name in names if name in table.header]
    if len(found) > 1:
        raise InputError(
            f"{table.path}: it is unclear whether to read {' or '.join(found)}. "
            "Rename the one that is not meant."
        )
    return found[0] if found else ""


def participant_column(table: Table) -> str:
    """The column that says who answered, or "". One named id may only number the rows."""
    column = next((name for name in _PARTICIPANT_NAMES if table.header.count(name) == 1), "")
    numbers_rows = column == "id" and len({row[column] for row in table.rows}) == len(table.rows)
    return "" if numbers_rows else column


def who_answered(row: Row, person_column: str) -> Who:
    return person_column and row[person_column], row.get(CONDITION)


def note_group(groups: dict[Examples, str], examples: Examples, row: Row, column: str) -> None:
    group = row[column] if column else ""
    if groups.setdefault(examples, group) != group:
        with row.at(column):
            raise InputError(
                f"the set {list(examples)} was in {brief(groups[examples])} before. Each {column} "
                "is held out in turn, so a set can be in one only. Rename the column to ignore it."
            )


def check_size(set_count: int, examples: Examples) -> None:
    if set_count > MAX_FIT_SETS or len(examples) > MAX_FIT_EXAMPLES:
        raise InputError(
            f"a fit takes at most {MAX_FIT_SETS:,} sets of {MAX_FIT_EXAMPLES} examples. Give fewer."
        )
