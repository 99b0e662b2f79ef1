"""Progress on standard error, shown only once work has gone on for a while."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from gridmcmc.options import Progress

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LINES = 5.0


class _Display:
    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._due = time.monotonic() + _QUIET_SECONDS
        self._bar: Progress | None = None

    def __call__(self, task: str, done: float, total: float) -> None:
        if time.monotonic() < self._due:
            return
        if sys.stderr.isatty():
            self._bar = self._bar or self._start_bar()
            self._bar(task, done, total)
        else:
            count = f": {done:,.0f} of at most {total:,.0f}" if total else "..."
            print(task + count, file=sys.stderr, flush=True)
            self._due = time.monotonic() + _SECONDS_BETWEEN_LINES

    def _start_bar(self) -> Progress:
        from rich import console, markup, progress

        bar = self._stack.enter_context(
            progress.Progress(
                progress.SpinnerColumn(),
                progress.TextColumn("{task.description}"),
                progress.BarColumn(),
                progress.TaskProgressColumn(),
                progress.TimeElapsedColumn(),
                console=console.Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
        )
        row = bar.add_task("")
        return lambda task, done, total: bar.update(
            row, description=markup.escape(task), completed=done, total=total or None
        )


@contextmanager
def show_progress() -> Iterator[Progress]:
    with ExitStack() as stack:
        yield _Display(stack)
