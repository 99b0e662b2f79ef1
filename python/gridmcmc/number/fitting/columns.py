"""The kinds of table with a row for each answer, and the checks that they share."""

from dataclasses import replace

from gridmcmc.errors import InputError, brief
from gridmcmc.files.columns import CONDITION, COUNT, NO, PARTICIPANT, SIMULATED, YES, Column
from gridmcmc.files.naming import IGNORE, flag
from gridmcmc.files.schema import Schema
from gridmcmc.files.table import Row
from gridmcmc.number.columns import ANSWER, LARGEST_NUMBER, ONLY_MEMBERS, ROOM, SET
from gridmcmc.number.fitting.responses import MAX_FIT_EXAMPLES, MAX_FIT_SETS, Examples

VALUE = replace(ANSWER, names=f"{ANSWER.names} rating")
TARGET = Column("target", "target", str)
GROUP = replace(ROOM, names="room group fold", holds=bool)

_SHARED = (GROUP, PARTICIPANT, CONDITION, SIMULATED)
COUNTS = Schema([SET, TARGET, YES, NO], _SHARED, ONLY_MEMBERS)
JUDGMENTS = Schema([SET, TARGET, VALUE], [*_SHARED, COUNT], ONLY_MEMBERS)
LISTS = Schema([SET, VALUE], [*_SHARED, COUNT, LARGEST_NUMBER], ONLY_MEMBERS)


def note_group(groups: dict[Examples, str], examples: Examples, row: Row, group: str) -> None:
    if groups.setdefault(examples, group) != group:
        heading = row.table.heading(GROUP)
        with row.at(GROUP):
            raise InputError(
                f"the set {list(examples)} was in {brief(groups[examples])} before. Each {heading} "
                "is held out in turn, so a set can be in one only. To go on without the column, "
                f"give {flag(IGNORE, heading)}."
            )


def check_size(set_count: int, examples: Examples) -> None:
    if set_count > MAX_FIT_SETS or len(examples) > MAX_FIT_EXAMPLES:
        raise InputError(
            f"a fit takes at most {MAX_FIT_SETS:,} sets of {MAX_FIT_EXAMPLES} examples. Give fewer."
        )
