"""Run work in another thread, so that Ctrl-C still works while it runs."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

_Result = TypeVar("_Result")


def in_background(function: Callable[..., _Result], *arguments: Any) -> Future[_Result]:
    """Unlike an executor's, this thread is not waited for when Python exits."""
    future: Future[_Result] = Future()

    def work() -> None:
        try:
            future.set_result(function(*arguments))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return future
