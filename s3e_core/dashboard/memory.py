"""Runs and results kept between reruns, until their files change."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import streamlit as st

from s3e_core.dashboard.policy import Policy
from s3e_core.store.folder import RunFolder
from s3e_core.store.run import Run
from s3e_core.store.workspace import Workspace
from s3e_core.store.xmi_run import XmiRun

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def workspace() -> Workspace:
    return Workspace.at(Policy.current().workspace)


def _stamp(*paths: Path) -> tuple[Any, ...]:
    """Every write renames a file into its folder, which changes the folder's time."""
    return tuple((str(path), path.exists() and path.stat().st_mtime_ns) for path in paths)


@st.cache_resource(max_entries=8, show_spinner=False)
def _open(name: str, stamp: Any) -> Run | XmiRun:
    return workspace().open(name)


def open_run(name: str) -> Run | XmiRun:
    path = workspace().find(name)
    return _open(name, path and _stamp(path, path / "parts"))


@st.cache_resource(max_entries=256, show_spinner=False)
def _kept(key: str, _compute: Callable[[], Any]) -> Any:
    return _compute()


def _key(value: Any) -> Any:
    if not isinstance(value, RunFolder):
        return value
    return _stamp(value.path / "manifest.json", value.path / "parts", value.notes / "labels.json")


def remember(
    compute: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """Call a function of runs and plain values once.

    Every session shares the result: don't change it.
    """
    values = [*args, *kwargs.values()]
    # Marks change with every click of a reviewer, so only results that name them depend on them.
    uses_marks = any(isinstance(value, str) and value == "marks" for value in values)
    marks = [
        _stamp(v.notes / "marks.json") for v in values if uses_marks and isinstance(v, RunFolder)
    ]
    key = repr((compute.__module__, compute.__qualname__, [*kwargs], [*map(_key, values)], marks))
    return _kept(key, lambda: compute(*args, **kwargs))
