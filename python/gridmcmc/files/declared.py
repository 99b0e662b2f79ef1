"""Reading a table through its schema, with one notice of what was passed over."""

from collections.abc import Callable, Iterable, Sequence

from gridmcmc.errors import InputError, brief, located, notify
from gridmcmc.files.frames import TableSource, source_name
from gridmcmc.files.names import short
from gridmcmc.files.naming import ColumnNames, Naming
from gridmcmc.files.schema import Schema
from gridmcmc.files.sheets import ROW_NAMES, Sheet
from gridmcmc.files.table import Table, find_table, sheets_of

_MOST_LISTED = 30


def read_declared(
    source: TableSource,
    schemas: Sequence[Schema],
    columns: ColumnNames = None,
    *,
    expected: str = "",
    used: Sequence[str] = (),
    lenient: bool = False,
    sheets: Callable[[TableSource], Iterable[Sheet]] = sheets_of,
) -> tuple[Table, Schema]:
    """The table, and the first of the schemas that fits it. A notice names the unused columns.

    `expected` says in words which columns are needed. `used` are further headings, which the
    caller reads by itself. If `lenient`, the caller checks the width of each row.
    """
    naming = Naming.of(columns, (role for schema in schemas for role in schema.roles))

    def fitting(header: list[str]) -> Schema | None:
        return next((schema for schema in schemas if schema.fits(header, naming)), None)

    name = source_name(source)
    needed = (naming.roles.get(column.role, column.role) for column in schemas[-1].needed)
    with located(name):
        table, first = find_table(name, sheets(source), lambda h: bool(fitting(h)), lenient)
        if table is None and not first:
            raise InputError("the file is empty. Check that the export finished.")
        if table is None:
            raise InputError(
                f"no header was found with {expected or 'the columns ' + ', '.join(needed)}. It "
                f"begins {brief(', '.join(first))}. Name the columns in a row above them."
            )
        if not table.rows:
            raise InputError("the table has a header and no rows. Check that the export finished.")
        schema = fitting(table.header) or schemas[-1]
        is_read = schema.is_question or used.__contains__
        schema.bind(table, naming, [i for i, text in enumerate(table.header) if is_read(text)])
    if schema.takes_others:
        _tell_of_rows(name, table)
    else:
        tell_passed_over(name, table, schema.has_flag)
    return table, schema


def tell_passed_over(source: object, table: Table, has_flag: bool = True) -> None:
    _tell_of_rows(source, table)
    notice_of_unused(source, table.spelled(table.unused), has_flag)


def _tell_of_rows(source: object, table: Table) -> None:
    for rows in table.passed_over:
        notify(f"{source}: {rows}")


def notice_of_unused(source: object, headings: Iterable[str], has_flag: bool = True) -> None:
    names = list(dict.fromkeys(headings))
    listed = [repr(short(name, 30)) for name in names if name != ROW_NAMES]
    if len(listed) > _MOST_LISTED:
        listed[_MOST_LISTED:] = [f"and {len(listed) - _MOST_LISTED:,} more"]
    parts = [f"the column{'s' * (len(listed) > 1)} {', '.join(listed)}"] * bool(listed)
    if ROW_NAMES in names:
        parts.append(f"each row's first cell, as {ROW_NAMES!r}, since the header is one cell short")
    if parts:
        advice = " --column ROLE=NAME uses a column, and --column ignore=NAME silences this."
        notify(f"{source}: passed over {' and '.join(parts)}.{advice * has_flag}")
