"""A process of its own for each slow function, so that none holds up the pages."""

from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from typing import Any

from loky import ProcessPoolExecutor

_executors: dict[Callable[..., Any], Any] = {}


def submit(function: Callable[..., Any], *args: Any, **options: Any) -> "Future[Any]":
    """Call a function in its process, which is started with the executor's `options`."""
    if function in _executors:
        with suppress(BrokenExecutor):  # its process died over an earlier call
            return _executors[function].submit(function, *args)
    _executors[function] = ProcessPoolExecutor(max_workers=1, **options)
    return _executors[function].submit(function, *args)


def stop() -> None:
    """Kill the processes. The server would otherwise wait for their work before it could exit."""
    for executor in _executors.values():
        executor.shutdown(kill_workers=True)
    _executors.clear()
