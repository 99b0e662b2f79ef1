"""From the files of either task to one plain table."""

from collections.abc import Mapping

from gridmcmc.errors import InputError
from gridmcmc.files.storage import PathLike, check_writable
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.options import Progress
from gridmcmc.study.outputs import check_apart
from gridmcmc.study.readers.account import Account
from gridmcmc.study.readers.choices import choices_with_account
from gridmcmc.study.readers.files import Paths, listed
from gridmcmc.study.readers.lists import read_lists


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

    Args:
        paths: Files, folders and zip archives.
        out: The CSV file to write. Without it the files are only checked.
        trials: With them the grid task is read, and without them the number task.
        columns: Other names of columns, as for `read_choices`. In the number task a key is
            participant, room, set, answer or n; or for a form, a prompt such as "4 12 16".
        n: The number task's largest number. By default what the rows say, or else 30.
        counted_from, condition, keep_unfinished, progress: As for `read_choices`.
    """
    paths = listed(paths)
    if out is not None:
        check_writable(out)
        check_apart(out, paths if isinstance(trials, TrialSet | None) else [*paths, trials])
    if trials is None:
        if counted_from is not None or condition is not None:
            raise InputError("--counted-from and --condition are for the grid task. Give --trials.")
        lists = read_lists(
            paths, columns=columns, n=n, keep_unfinished=keep_unfinished, progress=progress
        )
        save, account = lists.save, lists.account
    elif n is not None:
        raise InputError("--n is for the number task, and --trials for the grid task. Give one.")
    else:
        choices, account = choices_with_account(
            paths, trials, columns, counted_from, condition, keep_unfinished, progress
        )
        save = choices.save
    if out is not None:
        save(out)
    return account
