"""From the files of any task to one plain table."""

from collections.abc import Mapping

from gridmcmc.errors import InputError
from gridmcmc.files.storage import PathLike, check_writable
from gridmcmc.grid.trials.trial_set import TrialSet
from gridmcmc.options import Progress, one_of
from gridmcmc.study.outputs import check_apart
from gridmcmc.study.readers.account import Account
from gridmcmc.study.readers.choices import choices_with_account
from gridmcmc.study.readers.drawings import DRAWING_TASKS, drawing_task_in, read_drawings
from gridmcmc.study.readers.files import Paths, listed
from gridmcmc.study.readers.lists import read_lists

TASKS = ("number", *DRAWING_TASKS)


def tabulate_responses(
    paths: Paths,
    out: PathLike | None = None,
    *,
    trials: TrialSet | PathLike | None = None,
    task: str | None = None,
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
        trials: The trials that were shown, for choices in the grid task.
        task: Without trials: "number", "draw" or "complete". By default, drawings or completions
            if `experiment` saved any in these files, and otherwise the number task.
        columns: Other names of columns, as for `read_choices`. In the number task a key is
            participant, room, set, answer or n; or for a form, a prompt such as "4 12 16".
        n: The number task's largest number. By default what the rows say, or else 30.
        counted_from, condition, keep_unfinished, progress: As for `read_choices`.
    """
    paths = listed(paths)
    if out is not None:
        check_writable(out)
        check_apart(out, paths if isinstance(trials, TrialSet | None) else [*paths, trials])
    if task is not None and trials is not None:
        raise InputError("--trials is for choices, and --task for the other tasks. Give one.")
    if trials is None:
        task = drawing_task_in(paths) if task is None else one_of("the task", task, TASKS)
    if task in DRAWING_TASKS:
        if counted_from is not None or n is not None:
            raise InputError("--counted-from and --n are not for drawn images. Leave them out.")
        drawings = read_drawings(
            paths,
            task,
            columns=columns,
            condition=condition,
            keep_unfinished=keep_unfinished,
            progress=progress,
        )
        save, account = drawings.save, drawings.account
    elif trials is None:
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
