"""A folder of figures and tables."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from gridmcmc.files.figures import save_figure
from gridmcmc.files.storage import PathLike, check_writable, make_folder, write_atomically
from gridmcmc.files.write import write_csv

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ("pdf", "svg", "png")

_Item = TypeVar("_Item")


class Folder:
    """Where the results go. It remembers what was written."""

    def __init__(self, path: PathLike, figure_format: str) -> None:
        self.path, self.figure_format = make_folder(path), figure_format
        self.written: list[Path] = []
        check_writable(self.path / "notes.txt")

    def figure(self, name: str, figure: "Figure") -> Path:
        path = self.path / f"{name}.{self.figure_format}"
        save_figure(figure, path)
        self.written.append(path)
        return path

    def table(self, name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        path = self.path / f"{name}.csv"
        write_csv(path, header, rows)
        self.written.append(path)

    def text(self, name: str, content: str) -> None:
        write_atomically(self.path / name, content)
        self.written.append(self.path / name)

    def notes(self, lines: Iterable[str]) -> None:
        self.text("notes.txt", "".join(f"{line}\n" for line in lines))


def paged(name: str, items: Sequence[_Item], size: int) -> list[tuple[str, list[_Item]]]:
    """Pages are numbered only if there are several."""
    return [
        (name if len(items) <= size else f"{name}-{number:02}", list(items[start : start + size]))
        for number, start in enumerate(range(0, len(items), size), 1)
    ]
