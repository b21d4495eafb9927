"""The one way to remember what is derived from a run.

An opened run is a snapshot of its stored work, so a result can go out of date only through the
annotations, which other tabs write. Each result is kept with the run, beside a hash of every
annotation that was read for it, and is computed again once one of those differs.
"""

from collections.abc import Callable
from contextvars import ContextVar
from functools import cached_property, wraps
from threading import Lock
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from cachetools import LRUCache

Arguments = ParamSpec("Arguments")
Owner = TypeVar("Owner", bound="Remembering")
Result = TypeVar("Result")
Reads = dict[tuple[Any, ...], int]  # by a watched function and its arguments, its value's hash

_MOST = 16  # results of one function for one run: more than a page has segments
_reads: ContextVar[Reads] = ContextVar("reads")
_lock = Lock()


class Remembering(Protocol):
    """A run, or a view of one."""

    @property
    def derived(self) -> dict[tuple[str, str], LRUCache]: ...


def remember(
    compute: Callable[Concatenate[Owner, Arguments], Result],
    run: Owner,
    /,
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Result:
    """`compute(run, …)`, with hashable arguments. All tabs share the result: don't change it."""
    name, key = (compute.__module__, compute.__qualname__), (args, *kwargs.items())
    with _lock:
        results = run.derived.get(name) or run.derived.setdefault(name, LRUCache(_MOST))
        reads, result = results.get(key, (None, None))
    if reads is None or any(hash(read(*of)) != seen for (read, *of), seen in reads.items()):
        token = _reads.set(reads := {})
        try:
            result = compute(run, *args, **kwargs)
        finally:  # a caller that catches an error still depends on what led to it
            _reads.reset(token)
            _note(reads)
        with _lock:
            results[key] = reads, result
    elif reads:
        _note(reads)
    return result


def remembered(compute: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make every call of a function or method go through `remember`."""
    return wraps(compute)(lambda *args, **kwargs: remember(compute, *args, **kwargs))  # type: ignore


class remembered_property(cached_property[Result]):
    def __get__(self, run: Any, owner: Any = None) -> Any:
        return self if run is None else remember(self.func, run)


def watched(read: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Mark a function that reads from disk what may change while a run is open."""

    @wraps(read)
    def noting(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        value = read(*args, **kwargs)
        if _reads.get(None) is not None:
            _note({(read, *args): hash(value)})
        return value

    return noting


def _note(reads: Reads) -> None:
    """Whatever is being computed depends on these. Of two reads, the earlier counts."""
    outer = _reads.get({})
    outer.update(reads | outer)
