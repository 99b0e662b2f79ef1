"""What the rows of every table of answers share: who gave them, and how often."""

from gridmcmc.errors import InputError, notify
from gridmcmc.files.columns import CONDITION, COUNT, PARTICIPANT, AnyColumn
from gridmcmc.files.table import Row, Table

Who = tuple[str, str]  # the participant and the condition, either of which may be ""


def who_answered(table: Table) -> list[Who]:
    """Each row's participant and condition."""
    people = table.ids(PARTICIPANT)
    if any(people) and "" in people:
        notify(
            f"{table.path}: {people.count(''):,} row(s) name no participant, the first being row "
            f"{table.rows[people.index('')].number}. They count as one person. Fill them in."
        )
    return list(zip(people, table.ids(CONDITION), strict=True))


def count_of(row: Row) -> int:
    return row[COUNT] if row.table.has(COUNT) else 1


def drop_unanswered(table: Table, column: AnyColumn) -> None:
    if missing := [row.number for row in table.rows if not row.text(column)]:
        table.rows = [row for row in table.rows if row.text(column)]
        if not table.rows:
            raise InputError(f"{table.path}: no row has an answer. Check the export.")
        notify(
            f"{table.path}: {len(missing)} rows have no {table.heading(column)} and were left "
            f"out, the first being row {missing[0]}."
        )
