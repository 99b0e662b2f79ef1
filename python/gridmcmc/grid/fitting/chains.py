"""Completions from chains of boards, as Kumar et al. published theirs."""

from gridmcmc.errors import InputError
from gridmcmc.files.columns import Column
from gridmcmc.files.schema import Schema
from gridmcmc.files.table import Row, Table
from gridmcmc.files.text import parse_json

CHAINS = Schema(
    [Column(name, name, str) for name in ("network_id", "degree", "definition")], unneeded="id"
)


def completions_in(table: Table) -> Table:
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
            rows.append((row.number, [chain, str(step), text, str(answer)]))
    if not rows:
        raise InputError(f"{table.path}: no chain has two steps in a row, so there is no answer.")
    return Table(table.path, (0, ["chain", "step", "image", "response"]), rows)
