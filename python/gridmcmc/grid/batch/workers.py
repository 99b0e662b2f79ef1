"""Keeping threads, or any executor, supplied with a bounded number of jobs."""

import importlib.util
import itertools
import logging
import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    InvalidStateError,
    ThreadPoolExecutor,
)
from contextlib import contextmanager, suppress
from typing import NamedTuple

from gridmcmc.errors import InputError, brief, notify
from gridmcmc.grid.batch.solving import Solution, Solver
from gridmcmc.grid.images.image import Images

_JOBS_PER_THREAD = 4
_JOBS_ON_AN_EXECUTOR = 512
_CONNECT_SECONDS = 10
_TICK_SECONDS = 0.1
_TICKS_OF_A_STALL = 20


class Job(NamedTuple):
    key: str
    solver: Solver
    images: Images


class _ExecutorLostError(Exception):
    def __init__(self, cause: str, unfinished: list[Job]) -> None:
        super().__init__(cause)
        self.unfinished = unfinished


def run_jobs(
    jobs: Iterator[Job],
    executor: Executor | None,
    threads: int,
    save: Callable[[str, Solution | str], None],
    tick: Callable[[], None],
    on_stall: Callable[[], None] | None = None,
) -> None:
    """Call `save` with each job's key and its solution, or why it failed, on this thread.

    `on_stall` is called every few seconds while the executor gives no result.
    """
    if executor is not None:
        try:
            return _supply(executor, _JOBS_ON_AN_EXECUTOR, jobs, save, tick, on_stall)
        except _ExecutorLostError as lost:
            notify(f"The executor stopped working ({lost}). Going on with local threads.")
            jobs = itertools.chain(lost.unfinished, jobs)
    with ThreadPoolExecutor(threads) as pool:
        return _supply(pool, _JOBS_PER_THREAD * threads, jobs, save, tick)


def _supply(
    executor: Executor,
    most_pending: int,
    jobs: Iterator[Job],
    save: Callable[[str, Solution | str], None],
    tick: Callable[[], None],
    on_stall: Callable[[], None] | None = None,
) -> None:
    idle_ticks = 0
    pending: dict[Future[Solution], Job] = {}
    finished: queue.SimpleQueue[Future[Solution]] = queue.SimpleQueue()
    stop = threading.Event()
    shared_stop = stop if isinstance(executor, ThreadPoolExecutor) else None
    try:
        while True:
            # Results come first, so that a kill loses only what is being computed.
            has_room = finished.empty() and len(pending) < most_pending
            if has_room and (job := next(jobs, None)):
                try:
                    future = executor.submit(_solve, job, shared_stop)
                except Exception as error:  # each kind of executor has its own
                    raise _ExecutorLostError(_named(error), [*pending.values(), job]) from None
                pending[future] = job
                future.add_done_callback(finished.put)
                continue
            if not pending:
                return
            tick()
            try:
                future = finished.get(timeout=_TICK_SECONDS)
            except queue.Empty:
                idle_ticks += 1
                if on_stall and idle_ticks % _TICKS_OF_A_STALL == 0:
                    on_stall()
                continue
            idle_ticks = 0
            if future.cancelled() or isinstance(future.exception(), BrokenExecutor):
                cause = "it cancelled a job" if future.cancelled() else "a worker died"
                raise _ExecutorLostError(cause, list(pending.values()))
            save(pending.pop(future).key, _outcome(future))
    except KeyboardInterrupt:
        for future, job in pending.items():
            if future.done() and not future.cancelled() and not future.exception():
                save(job.key, future.result())
        raise
    finally:
        stop.set()
        for future in pending:
            future.cancel()


def _solve(job: Job, stop: threading.Event | None) -> Solution:
    return job.solver.solve(job.images, stop)


def _outcome(future: Future[Solution]) -> Solution | str:
    try:
        return future.result()
    except InputError as error:
        return str(error)
    except Exception as error:
        return f"the worker failed ({_named(error)}). Run again to retry."


def _named(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:300]


@contextmanager
def dask_executor(address: str) -> Iterator[tuple[Executor, Callable[[], None]]]:
    """The cluster's executor, and a function that says so if the cluster has no workers."""
    if importlib.util.find_spec("distributed") is None:
        raise InputError('this needs Dask. In the gridmcmc folder, run: pip install ".[cluster]"')
    if not isinstance(address, str) or not address.strip():  # Dask would start its own cluster
        raise InputError(f"scheduler is {brief(address)}. Give an address such as tcp://HOST:8786.")
    from distributed import Client

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {brief(address)} ({error}). "
            "Give the address that `dask scheduler` prints."
        ) from None
    had_workers = True

    def watch(news: str = "The cluster has lost its last worker. Waiting for one to join.") -> None:
        nonlocal had_workers
        # A lost scheduler cancels the jobs, which is reported where they are.
        with suppress(OSError):
            has_workers = client.status != "running" or bool(client.nthreads())  # type: ignore[no-untyped-call]
            if had_workers and not has_workers:
                notify(f"{news} Ctrl-C stops, and keeps what is solved.")
            had_workers = has_workers

    with _without_logs_of_cancelling(), client:
        watch("The scheduler has no workers yet. Waiting for some to join.")
        yield client.get_executor(pure=False), watch  # type: ignore[no-untyped-call]


@contextmanager
def _without_logs_of_cancelling() -> Iterator[None]:
    """Dask logs a traceback for a job that is cancelled just as its result arrives."""
    import asyncio

    def is_news(record: logging.LogRecord) -> bool:
        cancelling = (CancelledError, InvalidStateError, asyncio.CancelledError)
        return not (record.exc_info and isinstance(record.exc_info[1], cancelling))

    loggers = [logging.getLogger(name) for name in ("tornado.application", "distributed.client")]
    for logger in loggers:
        logger.addFilter(is_news)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeFilter(is_news)
