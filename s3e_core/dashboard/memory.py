"""Runs and results kept between reruns, for as long as the store's versions of them hold."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import streamlit as st

from s3e_core.analysis import sharing
from s3e_core.dashboard.policy import Policy
from s3e_core.store.folder import RunFolder, work_version
from s3e_core.store.run import Run
from s3e_core.store.workspace import Workspace
from s3e_core.store.xmi_run import XmiRun

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def workspace() -> Workspace:
    return Workspace.at(Policy.current().workspace)


@st.cache_resource(max_entries=8, show_spinner=False)
def _open(name: str, version: str | None) -> Run | XmiRun:
    return workspace().open(name)


@st.cache_resource(max_entries=8, show_spinner=False)
def _shared(versions: tuple[str, str], _run: Run | XmiRun) -> Run | XmiRun:
    return sharing.shared(_run)


def _open_whole(name: str) -> Run | XmiRun:
    path = workspace().find(name)
    return _open(name, work_version(path) if path else None)


def open_run(name: str) -> Run | XmiRun:
    """A read-only server's pages get only what a pack holds, so that none can show more."""
    run = _open_whole(name)
    if Policy.current().read_only:
        return _shared((run.version, run.annotations.version), run)
    return run


def left_out(name: str) -> str | None:
    """Of the run's pack."""
    return remember(sharing.left_out, _open_whole(name))


@st.cache_resource(max_entries=256, show_spinner=False)
def _kept(key: str, _compute: Callable[[], Any]) -> Any:
    return _compute()


def remember_scored(
    compute: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """`remember` for a function that reads no annotation, which a click may change."""
    return _kept(_key(compute, args, kwargs, False), lambda: compute(*args, **kwargs))


def remember(
    compute: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """Call a function of runs and plain values once. All tabs share the result: don't change it."""
    return _kept(_key(compute, args, kwargs, True), lambda: compute(*args, **kwargs))


def _key(compute: Any, args: tuple[Any, ...], kwargs: dict[str, Any], annotated: bool) -> str:
    values = [
        (v.version, annotated and v.annotations.version) if isinstance(v, RunFolder) else v
        for v in (*args, *kwargs.values())
    ]
    return repr((compute.__module__, compute.__qualname__, [*kwargs], values))
