"""Tables as aligned text."""

import io
import re
from collections.abc import Iterable, Sequence

from gridmcmc.files.names import escaped

_NUMBER = re.compile(r"[-+]?[\d.,]*%?")


def aligned(rows: Iterable[Sequence[object]], header: Sequence[object] = ()) -> list[str]:
    """Indented lines. A column of numbers is set to the right, and a short row is left short."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[escaped(str(cell)) for cell in row] for row in rows]
    table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
    for i in range(max(map(len, [header, *cells]))):
        is_numeric = all(_NUMBER.fullmatch(row[i]) for row in cells if i < len(row))
        table.add_column(justify="right" if is_numeric else "left")
    for row in [[escaped(str(cell)) for cell in header]] * bool(header) + cells:
        table.add_row(*map(Text, row))  # a name in brackets is no markup
    text = io.StringIO()
    Console(file=text, width=100_000, color_system=None, force_jupyter=False).print(table)
    return [line.rstrip() for line in text.getvalue().splitlines()]
