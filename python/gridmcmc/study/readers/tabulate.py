"""From the files of either task to one plain table."""

from collections.abc import Mapping
from pathlib import Path

from gridmcmc.errors import InputError
from gridmcmc.grid.trials import TrialSet
from gridmcmc.options import Progress
from gridmcmc.storage import PathLike, check_writable
from gridmcmc.study.readers.account import Account
from gridmcmc.study.readers.choices import choices_with_account, write_choices
from gridmcmc.study.readers.files import Paths, listed
from gridmcmc.study.readers.lists import lists_with_account, write_lists


def tabulate_responses(
    paths: Paths,
    out: PathLike | None = None,
    *,
    trials: TrialSet | PathLike | None = None,
    columns: Mapping[str, str] | None = None,
    counted_from: int | None = None,
    condition: str | None = None,
    n: int | None = None,
    keep_unfinished: bool = False,
    progress: Progress | None = None,
) -> Account:
    """Write the answers as a plain table without identifiers, and say what was read.

    With `trials` this reads the grid task, and without them the number task. Without `out` it only
    checks the files. The other arguments are those of `read_choices` and `read_lists`.
    """
    paths = listed(paths)
    if out is not None:
        _check_apart(out, paths if isinstance(trials, TrialSet | None) else [*paths, Path(trials)])
    if trials is None:
        if counted_from is not None or condition is not None:
            raise InputError("--counted-from and --condition are for the grid task. Give --trials.")
        lists, account = lists_with_account(paths, columns, n, False, keep_unfinished, progress)
        if out is not None:
            write_lists(out, lists)
        return account
    if n is not None:
        raise InputError("--n is for the number task, and --trials for the grid task. Give one.")
    choices, account = choices_with_account(
        paths, trials, columns, counted_from, condition, keep_unfinished, progress
    )
    if out is not None:
        write_choices(out, choices)
    return account


def _check_apart(out: PathLike, inputs: list[Path]) -> None:
    check_writable(out)
    if any(Path(out).resolve().is_relative_to(path.resolve()) for path in inputs):
        raise InputError(
            f"{out} is among the files to read, so it would replace answers or be counted with "
            "them next time. Write it elsewhere."
        )
