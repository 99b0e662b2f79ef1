"""Doing several jobs side by side."""

import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from typing import TypeVar

from threadpoolctl import threadpool_limits

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")

Check = Callable[[], None]  # raises once the job is no longer wanted

_SECONDS_BETWEEN_REPORTS = 0.25


def side_by_side(
    work: Callable[[_Job, Check], _Result],
    jobs: Sequence[_Job],
    threads: int,
    report: Callable[[float, float], None],
) -> Generator[_Result, None, None]:
    """The results in order. Closing the generator abandons the jobs that remain.

    Each job runs on one thread, so its rounding does not depend on how many there are.
    """
    abandoned = threading.Event()

    def check() -> None:
        if abandoned.is_set():
            raise CancelledError

    def checked_work(job: _Job) -> _Result:
        check()
        return work(job, check)

    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        try:
            futures = [pool.submit(checked_work, job) for job in jobs]
            for done, future in enumerate(futures):
                report(done, len(jobs))
                while wait([future], _SECONDS_BETWEEN_REPORTS).not_done:
                    report(done, len(jobs))
                yield future.result()
        finally:
            abandoned.set()
